import assert from "node:assert/strict";
import { FUNCTIONS } from "../page/model/expressions.js";
import { eventually } from "./harness.js";
import { editorTest, outline } from "./suite.js";

const leaf = (name) => ({ type: "Succeed", name });
const row = { type: "Sequence", name: "Row", children: ["A", "B", "C"].map(leaf) };
const files = { "a.bt.json": { root: { type: "Selector", children: [row, leaf("D")] } } };
const shift = { modifiers: ["Shift"] };

editorTest("several nodes are moved, wrapped, copied, disabled and deleted at once", { files }, async (editor) => {
  const shape = async () => outline((await editor.save("a.bt.json")).root);
  await editor.select("C");
  await editor.select("A", shift);
  await editor.drag(editor.node("A"), editor.node("D"), 0.9);
  assert.equal(await shape(), "Selector(Row(B), D, A, C)");
  await editor.keys("Alt+ArrowLeft");
  await editor.pick("w", "inverter");
  assert.equal(await shape(), "Selector(Row(B), Inverter(A), Inverter(C), D)");
  await editor.pick("w", "parallel");
  assert.equal(await shape(), "Selector(Row(B), Parallel(Inverter(A), Inverter(C)), D)");

  await editor.select("A");
  await editor.keys("Shift+ArrowRight", "Control+c");
  await editor.select("Row");
  await editor.keys("Control+v");
  assert.equal(await shape(), "Selector(Row(B, Inverter(A), Inverter(C)), Parallel(Inverter(A), Inverter(C)), D)");
  await editor.keys("d");
  assert.equal((await editor.saveText("a.bt.json")).match(/disabled/g).length, 2);
  await editor.keys("Delete");
  assert.equal(await shape(), "Selector(Row(B), Parallel(Inverter(A), Inverter(C)), D)");
});

editorTest("a box selects the cards that it touches", { files }, async (editor) => {
  const { mouse, keyboard } = editor.page;
  const [from, to] = [await editor.node("A").boundingBox(), await editor.node("B").boundingBox()];
  await keyboard.down("Shift");
  await mouse.move(from.x - 20, from.y + from.height + 30);
  await mouse.down();
  await mouse.move(to.x + 10, to.y + 10, { steps: 3 });
  await mouse.up();
  await keyboard.up("Shift");
  await editor.keys("Delete");
  assert.equal(outline((await editor.save("a.bt.json")).root), "Selector(Row(C), D)");
});

editorTest("a branch is parked in the file, outside the tree, and put back", { files }, async (editor) => {
  const original = editor.read("a.bt.json");
  await editor.drag(editor.node("Row"), { x: 400, y: 780 });
  const saved = await editor.save("a.bt.json");
  assert.deepEqual([outline(saved.root), saved.editor], ["Selector(D)", { parked: [row] }]);
  await editor.page.reload();
  await editor.page.getByText("Parked: not run").waitFor();
  await editor.drag(editor.node("Row"), editor.node("D"), 0.1);
  assert.equal(await editor.saveText("a.bt.json"), original);
});

const use = (name) => ({ type: "SubTree", name, config: { treeAssetId: "inner" } });
const nested = {
  "a.bt.json": { root: { type: "Sequence", children: [use("First"), use("Second")] } },
  "inner.bt.json": { root: { type: "Idle", name: "Linger" } },
};

editorTest("a subtree is expanded in place, and each use shows its own state", { files: nested }, async (editor) => {
  for (const name of ["First", "Second"]) {
    await editor.select(name);
    await editor.keys("c");
  }
  await editor.node("Linger").nth(1).waitFor();
  await editor.button("Simulate").click();
  await editor.button("Step").click();
  const running = editor.page.locator(".row.running", { hasText: "Linger" });
  assert.equal(
    (await running.boundingBox()).x + (await running.boundingBox()).width / 2,
    await editor
      .node("First")
      .boundingBox()
      .then(({ x, width }) => x + width / 2),
  );
  await running.dblclick();
  await editor.page.locator(".tab.current", { hasText: "inner" }).waitFor();
});

const formula = (expr) => ({
  "a.bt.json": {
    blackboard: { health: 1, "hit points": 2, home: { x: 0, y: 0 } },
    root: { type: "Check", config: { expr } },
  },
});

editorTest("a formula completes names, with their types", { files: formula("true") }, async (editor) => {
  const { page } = editor;
  await editor.select("Check");
  await editor.input("Expr").fill("");
  await page.keyboard.type("h");
  const offered = () => page.locator(".suggestions .item").allTextContents();
  await eventually(async () => assert.deepEqual(await offered(), ["healthnumber", "hit pointsnumber", "homevector2"]));
  await editor.keys("ArrowDown", "Enter");
  await page.keyboard.type(" > fl");
  await editor.keys("Tab");
  await page.keyboard.type("home.");
  await page.getByRole("option", { name: "y number" }).click();
  await page.keyboard.type(")");
  assert.equal((await editor.save("a.bt.json")).root.config.expr, "var('hit points') > floor(home.y)");
  await page.locator(".formula", { hasText: "boolean" }).waitFor();
});

editorTest("the functions that are offered are the compiler's", { files: formula("nonesuch(1)") }, async (editor) => {
  const help = await editor.server.call("check", { draft: { path: "a.bt.json", text: editor.read("a.bt.json") } });
  const known = help.problems[0].help
    .replace("the functions are ", "")
    .split(", ")
    .filter((name) => name !== "var");
  assert.deepEqual(Object.keys(FUNCTIONS), known.sort());
});

editorTest('one click accepts a "did you mean"', { files: formula("helth > 1") }, async (editor) => {
  const before = editor.read("a.bt.json");
  await editor.select("Check");
  await editor.button("Use health").click();
  assert.equal(await editor.saveText("a.bt.json"), before.replace("helth", "health"));
  await editor.page.locator(".row.selected").waitFor();
});

editorTest("no card cuts off a stock name or a short formula", { files: formula("true") }, async (editor) => {
  const { nodes } = await editor.server.call("project", {});
  const check = { type: "Check", config: { expr: "distance(position, home) > 12.5" } };
  const children = [check, ...nodes.map(({ name }) => ({ type: name }))];
  const groups = Object.values(
    Object.fromEntries(children.map((_, at) => [at >> 3, children.slice(at & ~7, (at & ~7) + 8)])),
  );
  editor.write("a.bt.json", {
    root: { type: "Selector", children: groups.map((group) => ({ type: "Sequence", children: group })) },
  });
  await editor.page.setViewportSize({ width: 3000, height: 2400 });
  await editor.node("Selector").first().waitFor();
  await editor.keys("l", "f");
  await eventually(async () => assert((await editor.page.locator(".row").count()) > nodes.length));
  const cut = await editor.page
    .locator(".row .name, .row .token")
    .evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.textContent));
  assert.deepEqual(cut, []);
});
