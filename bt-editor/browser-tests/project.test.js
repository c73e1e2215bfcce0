import assert from "node:assert/strict";
import { eventually } from "./harness.js";
import { editorTest } from "./suite.js";

const files = {
  "bt.project.json": {},
  "flee.bt.json": { name: "flee", blackboard: { hp: 0 }, root: { type: "Check", config: { expr: "hp < 3" } } },
  "guard.bt.json": {
    blackboard: { hp: 9 },
    root: { type: "Sequence", children: [{ type: "Idle" }, { type: "SubTree", config: { treeAssetId: "flee" } }] },
  },
  "guard.scenario.json": { tree: "guard.bt.json", steps: [{ set: { hp: 1 } }] },
};
const texts = (editor) => Object.keys(files).map(editor.read);

editorTest(
  "a variable renamed in a subtree is renamed in its parent and scenario, after a preview",
  { files },
  async (editor) => {
    const before = texts(editor);
    await editor.variable("hp").click();
    await editor.input("Variable name").fill("life");
    await editor.keys("Enter");
    await editor.dialog("Rename hp to life").getByText("guard.scenario.json").waitFor();
    await editor.answer(null, "Cancel");
    assert.deepEqual(texts(editor), before);

    await editor.input("Initial value").fill("77");
    await editor.input("Variable name").fill("life");
    await editor.keys("Control+s");
    await editor.answer(null, "Rename");
    await editor.variable("life").waitFor();
    assert.deepEqual(
      texts(editor),
      before.map((text) => text.replace('"hp": 0', '"hp": 77').replaceAll("hp", "life")),
    );

    await editor.keys("Escape", "Control+z");
    assert.deepEqual((await editor.save("flee.bt.json")).blackboard, { life: 0 });
  },
);

editorTest("a tree's users are listed, and follow its new name and its new path", { files }, async (editor) => {
  await editor.input("Name").fill("run");
  await editor.keys("Enter");
  await editor.answer(null, "Rename");
  await editor.page.locator(".tab.current", { hasText: "run" }).waitFor();
  await editor.button("Who uses this tree?").click();
  await editor.dialog("Uses of run").getByText("includes run").click();
  await editor.page.locator(".row.selected", { hasText: "SubTree" }).getByText("run").waitFor();

  await editor.file("guard.bt.json").press("F2");
  await editor.answer("enemies/guard", "Rename");
  await editor.dialog("guard.scenario.json").getByRole("button", { name: "Rename" }).click();
  await eventually(() => assert.equal(JSON.parse(editor.read("guard.scenario.json")).tree, "enemies/guard.bt.json"));
});

editorTest("a variable's uses lead to their nodes in other trees", { files }, async (editor) => {
  await editor.file("guard.bt.json").click();
  await editor.node("Idle").waitFor();
  await editor.variable("hp").click();
  await editor.button("All uses…").click();
  await editor.dialog("Uses of hp").getByText("reads hp").click();
  await editor.page.locator(".row.selected", { hasText: "Check" }).waitFor();
});

editorTest("a banner asks for a restart once the project file has changed", { files }, async (editor) => {
  editor.write("globals.json", {});
  editor.write("bt.project.json", { globals: "globals.json" });
  await editor.banner("Restart bt edit").waitFor();
  await editor.server.stop();
  await editor.server.start();
  await editor.file("globals.json").click();
  await editor.banner("Restart bt edit").waitFor({ state: "detached" });
  await editor.page.getByRole("heading", { name: "Globals", level: 2 }).waitFor();
  await editor.button("New variable").click();
  await editor.answer("tax", "Add");
  assert.deepEqual(await editor.save("globals.json"), { tax: 0 });
});

editorTest("a tree is saved with a scenario only once the scenario may be written", { files }, async (editor) => {
  const before = texts(editor);
  await editor.file("guard.bt.json").click();
  await editor.select("Idle");
  await editor.input("Name").fill("Rest");
  await editor.button("Simulate").click();
  await editor.button("Step").click();
  const saveAnd = async (choice) => {
    await editor.button("Save as a scenario…").click();
    await editor.answer(null, "Save");
    await editor.dialog("already exists").getByRole("button", { name: choice }).click();
  };
  await saveAnd("Cancel");
  assert.deepEqual(texts(editor), before);
  await saveAnd("Overwrite");
  await eventually(() => assert.match(editor.read("guard.scenario.json"), /Rest:running/));
  assert.match(editor.read("guard.bt.json"), /Rest/);
});
