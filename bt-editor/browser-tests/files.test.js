import assert from "node:assert/strict";
import { eventually, fixture, manyFiles, parseCommented } from "./harness.js";
import { editorTest, outline } from "./suite.js";

const tree = (name, type = "Idle") => ({ name, root: { type } });
const files = { "a.bt.json": tree("a"), "enemies/b.bt.json": tree("Brute", "Fail") };
const menu = async (editor, path, name) => {
  await editor.file(path).click({ button: "right" });
  await editor.page.getByRole("menuitem", { name }).click();
};

editorTest("the file list searches, renames, duplicates and deletes", { files }, async (editor) => {
  const { server } = editor;
  await editor.keys("Control+p");
  await editor.page.keyboard.type("brute");
  await editor.file("a.bt.json").waitFor({ state: "detached" });
  await editor.keys("Enter");
  await editor.select("Fail");
  await editor.keys("d");
  await editor.input("Search trees").fill("");

  await menu(editor, "enemies/b.bt.json", "Rename the file");
  await editor.answer("bosses/brute", "Rename");
  await editor.file("bosses/brute.bt.json").waitFor();
  assert.equal((await editor.save("bosses/brute.bt.json")).root.disabled, true);
  assert(!server.exists("enemies/b.bt.json"));

  await menu(editor, "a.bt.json", "Duplicate");
  await editor.answer(null, "Duplicate");
  await editor.page.locator(".tab.current", { hasText: "a-copy" }).waitFor();
  assert.deepEqual(JSON.parse(editor.read("a-copy.bt.json")), tree("a-copy"));

  await editor.file("a-copy.bt.json").press("Delete");
  await editor.answer(null, "Delete");
  await editor.page.locator(".tab", { hasText: "a-copy" }).waitFor({ state: "detached" });
  assert(!server.exists("a-copy.bt.json"));
});

editorTest(
  "Save all saves every tab, and Save as warns of the edits that it would replace",
  { files },
  async (editor) => {
    const disableBoth = async () => {
      for (const [path, type] of [
        ["a.bt.json", "Idle"],
        ["enemies/b.bt.json", "Fail"],
      ]) {
        await editor.file(path).click();
        await editor.select(type);
        await editor.keys("d");
      }
    };
    await disableBoth();
    await editor.keys("Control+Alt+s");
    await eventually(() => assert(Object.keys(files).every((path) => /disabled/.test(editor.read(path)))));

    await disableBoth();
    await editor.keys("Control+Shift+s");
    await editor.answer("a", "Save");
    await editor.dialog("unsaved edits in another tab").getByText("Cancel").click();
    await editor.keys("Control+Shift+s");
    await editor.answer("c", "Save");
    await editor.page.locator(".tab.current:not(.dirty)").waitFor();
    assert.deepEqual(JSON.parse(editor.read("c.bt.json")), tree("c", "Fail"));
    assert.match(editor.read("enemies/b.bt.json"), /disabled/);
  },
);

editorTest(
  "a branch is extracted beside its tree, under a name that no other tree has",
  { files: { "enemies/guard.bt.json": fixture("commented.bt.json"), "z.bt.json": tree("flee") } },
  async (editor) => {
    await editor.select("Flee");
    await editor.keys("x");
    await editor.answer(null, "Extract");
    const { root } = await editor.save("enemies/guard.bt.json");
    assert.equal(root.children[0].config.treeAssetId, "flee-2");
    assert.equal(parseCommented(editor.read("enemies/flee.bt.json")).name, "flee-2");
  },
);

const behavior3 = (id, title, name) => ({ id, title, root: "n", nodes: { n: { id: "n", name } } });

editorTest(
  "a converted tree can be picked as a SubTree beside its original",
  { files: { "door.json": behavior3("d", "door", "Runner"), "main.bt.json": tree("main", "SubTree") } },
  async (editor) => {
    await editor.button("Save as a native tree").click();
    await editor.answer(null, "Save");
    await editor.file("door.bt.json").waitFor();
    await editor.file("main.bt.json").click();
    await editor.select("SubTree");
    await editor.page.locator(".row.error").waitFor();
    await editor.input("Tree asset id").selectOption("door.bt.json");
    await editor.page.getByText("No problems").waitFor();
    await editor.button("Open the subtree").first().click();
    await editor.page.locator(".trees .current[title='door.bt.json']").waitFor();
  },
);

const project = { scope: "project", trees: [behavior3("t1", "Main", "t2"), behavior3("t2", "Go on patrol", "Runner")] };

editorTest(
  "a behavior3 project becomes a file for each tree, still linked",
  { files: { "ai.b3": project } },
  async (editor) => {
    await editor.node("SubTree").waitFor();
    await editor.button("Save as a native tree").click();
    await editor.answer(null, "Save");
    await editor.file("ai-go-on-patrol.bt.json").click();
    assert.equal(JSON.parse(editor.read("ai-main.bt.json")).root.config.treeAssetId, "ai-go-on-patrol");
    await editor.select("Idle");
    await editor.pick("t", "fail");
    assert.equal(outline((await editor.save("ai-go-on-patrol.bt.json")).root), "Fail");

    await editor.file("ai-main.bt.json").click();
    await editor.button("Simulate").click();
    await editor.button("Step").click();
    await editor.page.locator(".row.failed", { hasText: "SubTree" }).waitFor();
  },
);

const globals = '{\n  "$version": 1,\n  "alarm": 0.0 // how alert the camp is\n}\n';
const usesGlobal = { root: { type: "Check", config: { expr: "alarm > 2" } } };

editorTest(
  "the globals can be seen and edited",
  { files: { "a.bt.json": usesGlobal, "globals.json": globals } },
  async (editor) => {
    await editor.variable("alarm").click();
    await editor.button("Edit").click();
    await editor.input("Initial value").fill("5");
    assert.equal(await editor.variable("$version").count(), 0);
    assert.equal(await editor.saveText("globals.json"), globals.replace("0.0", "5"));

    await editor.file("a.bt.json").click();
    await editor.variable("alarm").getByText("5").waitFor();
    await editor.button("Simulate").click();
    await editor.button("Step").click();
    await editor.page.locator(".row.succeeded").waitFor();
  },
);

editorTest(
  "of 2,000 files only those in view are drawn, and any can be reached",
  { files: manyFiles() },
  async (editor) => {
    assert((await editor.page.locator(".trees .item").count()) < 60);
    await editor.page.locator(".trees .scroll").evaluate((list) => list.scrollTo(0, list.scrollHeight));
    await editor.file("zone9/t989.bt.json").click();
    await editor.page.locator(".tab.current", { hasText: "t989" }).waitFor();
  },
);
