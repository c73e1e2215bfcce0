// Run by the tests of bt-bevy, whose binary is the game.

import { crowdFiles, debugCrowd } from "../crowd.js";
import { editorTest } from "../suite.js";

const program = () => [process.env.BT_BEVY_TESTS, "editor::game", "--exact", "--ignored", "--nocapture"];

editorTest("a crowd is debugged: Bevy", { files: crowdFiles, program }, debugCrowd);
