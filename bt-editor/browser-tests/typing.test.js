// What is typed reaches the field that it is meant for, and is not lost.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "./harness.js";
import { editorTest } from "./suite.js";

const FILE = "a.bt.json";
const haggle = { type: "SubTree", name: "Haggle", config: { treeAssetId: "haggle" } };
const files = {
  [FILE]: {
    blackboard: { coins: 0, mood: "" },
    root: { type: "Sequence", children: [haggle, { type: "Switch", children: [{ type: "Idle" }] }] },
  },
  "haggle.bt.json": { blackboard: [{ name: "price", parameter: "in", default: 1 }], root: { type: "Idle" } },
};
const focused = ({ page }) => page.evaluate(() => document.activeElement.getAttribute("aria-label"));

function isBackedUp({ server }, text) {
  const stored = () =>
    readdirSync(server.state, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8"));
  return eventually(() => assert(stored().join().includes(text), text));
}

editorTest("comments and options are backed up while they are typed", { files }, async (editor) => {
  await editor.input("Comment").pressSequentially("of the tree");
  await isBackedUp(editor, "// of the tree");
  await editor.select("Haggle");
  await editor.input("Comment").pressSequentially("of a\nnode", { delay: 20 });
  await isBackedUp(editor, "// node");
  await editor.keys("Escape", "Control+z");
  await eventually(async () => assert.equal(await editor.input("Comment").inputValue(), ""));

  await editor.variable("mood").click();
  await editor.page.locator(".blackboard").getByLabel("Comment").pressSequentially("of a variable");
  await isBackedUp(editor, "// of a variable");
  await editor.input("Options").pressSequentially("calm\nangry", { delay: 20 });
  await isBackedUp(editor, "angry");
  const { options, default: initial } = (await editor.save(FILE)).blackboard[1];
  assert.deepEqual([options, initial], [["calm", "angry"], "calm"]);
});

editorTest("a button that reveals a field gives it the focus", { files }, async (editor) => {
  await editor.select("Haggle");
  await editor.page.getByRole("group", { name: "Source of price" }).getByText("ƒx").click();
  await editor.page.keyboard.type("round(coins)");
  await editor.node("Haggle").getByText("price ←").waitFor();
  await editor
    .node("Haggle")
    .locator(".token.expression", { hasText: /^round\(coins\)$/ })
    .waitFor();
  await editor.button("Add an entry").first().click();
  assert.match(await focused(editor), / name 1$/);
  await editor.select("Switch");
  await editor.button("Add an item").click();
  assert.equal(await focused(editor), "Cases 1");
  await editor.button("New variable").click();
  await editor.answer("debt", "Add");
  await eventually(async () => assert.equal(await focused(editor), "Initial value"));
  await editor.page.keyboard.type("7");
  const { blackboard, root } = await editor.save(FILE);
  assert.deepEqual([blackboard.debt, root.children[0].config.args.price], [7, { expr: "round(coins)" }]);
});

editorTest("while the server is down, the page asks to be kept open", { files }, async (editor) => {
  await editor.server.stop();
  await editor.banner("Keep this tab open").waitFor();
  await editor.select("Haggle");
  await editor.input("Comment").pressSequentially("unsent");
  const asked = editor.page.waitForEvent("dialog");
  await editor.page.close({ runBeforeUnload: true });
  assert.equal((await asked).type(), "beforeunload");
  await (await asked).dismiss();
});

editorTest("the palette finds nodes by everyday words", { files }, async (editor) => {
  const firsts = {
    timer: "Wait",
    loop: "Repeater",
    cleanup: "Finally",
    sleep: "Wait",
    print: "Log",
    "Clean up": "Finally",
  };
  for (const [word, first] of Object.entries(firsts)) {
    await editor.input("Search nodes").fill(word);
    await eventually(async () =>
      assert.equal(await editor.page.locator(".palette .item").first().textContent(), first),
    );
  }
});

const purse = { [FILE]: { blackboard: { coins: 0 }, root: { type: "Idle" } } };

editorTest("a decimal comma in a running number is explained", { files: purse }, async (editor) => {
  await editor.button("Simulate").click();
  await editor.input("coins").fill("0,2");
  await editor.keys("Enter");
  await editor.page.getByText("Use a decimal point and no comma, as in 0.2").waitFor();
});
