import { crowdFiles, debugCrowd } from "./crowd.js";
import { example } from "./server.js";
import { editorTest } from "./suite.js";

for (const storage of ["plain", "manager", "hecs", "watcher"]) {
  const program = (folder) => [example("crowd"), folder, storage, "3"];
  editorTest(`a crowd is debugged: ${storage}`, { files: crowdFiles, program }, debugCrowd);
}
