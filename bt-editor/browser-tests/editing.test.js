import assert from "node:assert/strict";
import { eventually, largeTree } from "./harness.js";
import { editorTest, outline } from "./suite.js";

const leaf = (name) => ({ type: "Succeed", name });
const files = {
  "a.bt.json": {
    root: { type: "Selector", children: [{ type: "Sequence", children: [leaf("One"), leaf("Two")] }, leaf("Three")] },
  },
};

editorTest("a tree is built from nothing, bound, mended, undone, saved and run", {}, async (editor) => {
  const { page, node, input, button } = editor;
  await page.locator(".welcome").getByRole("button", { name: "New tree" }).click();
  await editor.answer("sentry", "Create");
  await page
    .locator(".starters")
    .getByRole("button", { name: /^Sequence/ })
    .click();
  await editor.pick("a", "wait");

  await input("Duration").fill("-3");
  await page.locator("[data-field=duration] .problem.error").waitFor();
  await page.locator(".row.error", { hasText: "Wait" }).waitFor();
  await input("Duration").fill("2");
  await page.getByText("No problems").waitFor();

  await input("Source of Duration").getByText("Var").click();
  // The text box has the same label until the next frame replaces it.
  await input("Duration").and(page.locator("select")).selectOption({ label: "New variable…" });
  await editor.answer("patience", "Add");
  await node("Wait").locator(".token.variable", { hasText: "patience" }).waitFor();

  await node("Wait").click();
  await editor.pick("a", "idle");
  await node("Idle").waitFor();
  await editor.keys("Control+z");
  await node("Idle").waitFor({ state: "detached" });

  assert.deepEqual(await editor.save("sentry.bt.json"), {
    version: 1,
    name: "sentry",
    blackboard: { patience: 0 },
    root: {
      type: "Sequence",
      children: [{ type: "Wait", config: { duration: 2 }, bindings: { duration: "patience" } }],
    },
  });

  await button("Simulate").click();
  await button("Step").click();
  await page.locator(".row.running", { hasText: "Wait" }).waitFor();
  await button("Step").click();
  await page.locator(".row.succeeded", { hasText: "Wait" }).waitFor();
});

editorTest("the keyboard reorders, wraps, copies, disables, deletes and redoes", { files }, async (editor) => {
  const shape = async () => outline((await editor.save("a.bt.json")).root);
  await editor.keys("ArrowDown", "ArrowDown", "ArrowDown", "Alt+ArrowRight");
  assert.equal(await shape(), "Selector(Sequence(Two, One), Three)");
  await editor.pick("w", "inverter");
  await editor.keys("Alt+ArrowUp");
  assert.equal(await shape(), "Selector(Sequence(Two), Inverter(One), Three)");
  await editor.keys("Control+c", "ArrowLeft", "Control+v");
  assert.equal(await shape(), "Selector(Sequence(Two, Inverter(One)), Inverter(One), Three)");
  await editor.keys("ArrowUp", "Delete");
  assert.equal(await shape(), "Selector(Sequence(Two, One), Inverter(One), Three)");
  await editor.keys("d", "Control+z", "Control+Shift+z");
  assert.equal((await editor.save("a.bt.json")).root.children[0].children[1].disabled, true);
});

editorTest("the mouse drags nodes from the palette and about the tree", { files }, async (editor) => {
  const { page, node } = editor;
  await editor.drag(node("Three"), node("One"), 0.1);
  await editor.input("Search nodes").fill("retry");
  await editor.drag(page.locator(".palette .item", { hasText: "Retry" }), node("Two"), 0.5);
  await editor.drag(node("One"), node("Selector"), 0.5);
  await editor.drag(node("Sequence"), node("Three"), 0.9);
  assert.equal(outline((await editor.save("a.bt.json")).root), "Selector(Sequence(Three, Retry(Two)), One)");
  assert.equal(
    await page
      .locator(".card", { has: node("Retry") })
      .getByRole("treeitem")
      .count(),
    2,
  );
});

const withVariables = {
  "a.bt.json": {
    blackboard: { hp: 5, seen: false },
    root: {
      type: "Sequence",
      children: [
        { type: "Wait", bindings: { duration: "hp" } },
        { type: "Check", config: { expr: "hp > 1 and seen" } },
        { type: "Log", config: { message: "hp is {hp}" } },
        { type: "ModifyBlackboardValue", config: { key: "hp" } },
      ],
    },
  },
};

editorTest(
  "pickers offer what fits, and a renamed variable takes its uses along",
  { files: withVariables },
  async (editor) => {
    await editor.node("Wait").click();
    const offered = await editor.input("Duration").locator("option").allTextContents();
    assert.deepEqual(
      offered.filter((text) => text.includes("·")),
      ["hp  ·  number"],
    );

    await editor.page.locator(".blackboard .item", { hasText: "hp" }).click();
    await editor.input("Variable name").fill("life");
    await editor.keys("Enter");
    const renamed = JSON.stringify(withVariables["a.bt.json"]).replace(/hp(?! is)/g, "life");
    assert.equal(JSON.stringify(await editor.save("a.bt.json")), renamed);
  },
);

editorTest("a branch is extracted, and its SubTree opens it", { files }, async (editor) => {
  await editor.node("Sequence").click({ button: "right" });
  await editor.page.getByRole("menuitem", { name: /Extract/ }).click();
  await editor.answer("steps", "Extract");
  assert.equal(outline((await editor.save("a.bt.json")).root), "Selector(SubTree, Three)");
  assert.equal(outline(JSON.parse(editor.read("steps.bt.json")).root), "Sequence(One, Two)");
  await editor.button("Open the subtree").first().click();
  await editor.node("Two").waitFor();
});

editorTest(
  "search finds a node in a folded branch of a large tree",
  { files: { "a.bt.json": largeTree() } },
  async (editor) => {
    const { page, node } = editor;
    await page.getByText("100 more").nth(3).waitFor();
    await editor.keys("Shift+C");
    await node("Top").click();
    await editor.keys("c");
    await page.getByText("1010 more").waitFor();
    await editor.keys("Control+f");
    await page.keyboard.type("Step 9.9.7");
    await page.locator(".row.selected.found", { hasText: "Step 9.9.7" }).waitFor();
    await eventually(async () => assert((await page.locator(".card").count()) < 60, "only cards in view are drawn"));
  },
);

const markup = '<img src=x onerror="document.title=1">';
const hostile = {
  "a.bt.json": `{"name": ${JSON.stringify(markup)}, "blackboard": {"__proto__": 1, ${JSON.stringify(markup)}: 2},
    "root": {"type": "Sequence", "name": ${JSON.stringify(markup)}, "children": [{"type": ${JSON.stringify(markup)}}, 7]}}`,
};

editorTest("names and values stay text", { files: hostile }, async (editor) => {
  await editor.node(markup).last().click();
  await editor.page.locator(".inspector .problem", { hasText: "<img" }).waitFor();
  assert.equal(await editor.page.locator("img[src=x]").count(), 0);
  await editor.keys("d");
  const saved = await editor.save("a.bt.json");
  assert.deepEqual(Object.keys(saved.blackboard), ["__proto__", markup]);
  assert.deepEqual(saved.root.children, [{ type: markup, disabled: true }, 7]);
});

const behavior3 = (title) => ({ id: title, title, root: "n", nodes: { n: { id: "n", name: "Runner" } } });
const project = { "ai.b3": { scope: "project", trees: ["Patrol", "Attack"].map(behavior3) } };

editorTest(
  "the named tree of a file opens first, and again after a reload",
  { files: project, tree: "Attack" },
  async ({ page }) => {
    await page.locator(".tab.current", { hasText: "Attack" }).waitFor();
    await page.reload();
    await page.locator(".tab.current", { hasText: "Attack" }).waitFor();
  },
);
