// Run by bt-c/tests/c/run, which builds the game.

import assert from "node:assert/strict";
import { crowdFiles, debugCrowd } from "../crowd.js";
import { editorTest } from "../suite.js";

const program = (folder) => [process.env.BT_C_GAME, folder];

editorTest("a crowd is debugged: C", { files: crowdFiles, program }, debugCrowd);

const files = { ...crowdFiles, "tune.bt.json": { root: { type: "Whistle", name: "Busk" } } };

editorTest("a node that is written in C has its fields in the editor", { files, program }, async (editor) => {
  await editor.file("tune.bt.json").click();
  await editor.page.locator(".palette .item", { hasText: "Whistle" }).waitFor();
  await editor.select("Busk");
  await editor.input("Tune").fill("a reel");
  await editor.keys("Enter");
  assert.deepEqual((await editor.save("tune.bt.json")).root.config, { tune: "a reel" });
});
