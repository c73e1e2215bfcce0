import assert from "node:assert/strict";
import { eventually } from "./harness.js";
import { editorTest, outline } from "./suite.js";

const handWritten = `{
\t"editor": { "owner": 18446744073709551615, "zoom": 1.50 },
\t"root": { "type": "sequence", "Children": [
\t\t// Catch its breath.
\t\t{ "type": "Wait", "config": { "Duration": 1.0 }, "colour": "red" },
\t\t{ "type": "Idle" }
\t] }
}
`;
const files = { "a.bt.json": handWritten };

editorTest("a save changes only what was edited, in a tree that has errors", { files }, async (editor) => {
  await editor.node("Wait").click();
  await editor.input("Duration").fill("2.5");
  await editor.save("a.bt.json");
  assert.equal(editor.read("a.bt.json"), handWritten.replace("1.0 ", "2.5 "));
});

editorTest("a deleted node takes its comments, and no others", { files }, async (editor) => {
  await editor.node("Wait").click();
  await editor.keys("Delete");
  assert.equal(await editor.saveText("a.bt.json"), handWritten.replace(/\t\t\/\/.*\n.*\n/, ""));
});

editorTest("leaving with unsaved work warns", { files }, async (editor) => {
  await editor.node("Idle").click();
  await editor.keys("Delete");
  await editor.button("Close a").click();
  await editor.answer(null, "Cancel");
  const warning = editor.page.waitForEvent("dialog");
  await editor.page.evaluate(() => void setTimeout(() => location.reload()));
  assert.equal((await warning).type(), "beforeunload");
  await (await warning).dismiss();
  await editor.page.locator(".tab.dirty").waitFor();
});

editorTest(
  "a file with broken syntax says where, and opens once it is mended",
  { files: { "a.bt.json": '{\n"root" {}}' } },
  async (editor) => {
    await editor.page.locator(".welcome pre", { hasText: "a.bt.json:2:8" }).waitFor();
    editor.write("a.bt.json", { root: { type: "Idle" } });
    await editor.node("Idle").waitFor();
  },
);

const behavior3 = JSON.stringify({
  title: "door",
  root: "1",
  nodes: { 1: { id: "1", name: "MemSequence", children: ["2"] }, 2: { id: "2", name: "Runner" } },
});

editorTest("an imported file is saved as a new native one", { files: { "door.json": behavior3 } }, async (editor) => {
  await editor.button("Save as a native tree").click();
  await editor.answer(null, "Save");
  await eventually(() => assert.match(outline(JSON.parse(editor.read("door.bt.json")).root), /^Sequence\(Idle\)$/));
  assert.equal(editor.read("door.json"), behavior3);
});
