import assert from "node:assert/strict";
import { eventually, fixture } from "./harness.js";
import { editorTest, outline } from "./suite.js";

const FILE = "machine.bt.json";
const files = { [FILE]: fixture(FILE) };
const arrows = async ({ page }, which = ":not(.chosen)") =>
  ((await page.locator(`.arrow.head${which}`).getAttribute("d")) ?? "").split("z").length - 1;

editorTest("transitions are drawn as arrows, edited in a form, and taken in a run", { files }, async (editor) => {
  assert.equal(await arrows(editor), 5);
  await editor.select("Dead");
  await editor.button("Add a transition").click();
  await editor.input("Transition 1 to").selectOption("Search");
  await editor.input("Transition 1 on").selectOption("at any time");
  await editor.input("Transition 1 event").fill("revive");
  await eventually(async () => assert.deepEqual([await arrows(editor), await arrows(editor, ".chosen")], [5, 1]));
  assert.deepEqual((await editor.save(FILE)).root.children[3].config.transitions, [{ to: "Search", event: "revive" }]);

  await editor.button("Simulate").click();
  await editor.button("Step").click();
  await editor.select("State Machine");
  await editor.keys("b");
  await editor.input("Stop when State Machine").selectOption("changes state");
  await editor.button("Play").click();
  await editor.input("seen").click();
  await editor.page.getByText("Stopped at State Machine, which changes state").waitFor();
  await editor.page.locator('.row.running[aria-label="Fight"]').waitFor();
  await editor.page.getByText("State Machine went from Patrol to Fight when seen (seen is true)").waitFor();
});

editorTest("a transition that is moved takes its comment along", { files }, async (editor) => {
  await editor.select("Patrol");
  await editor.button("Try Transition 2 earlier").click();
  assert.match(await editor.saveText(FILE), /"noise" \},\n {6}\{ "to": "Fight", "when": "seen" \} \/\/ Sight/);
});

editorTest(
  "a renamed state keeps its transitions, and a node added to a machine becomes a state",
  { files },
  async (editor) => {
    await editor.select("Search");
    await editor.input("Name").fill("Look");
    await editor.keys("Enter");
    assert.equal(await editor.saveText(FILE), files[FILE].replaceAll("Search", "Look"));
    await editor.select("State Machine");
    await editor.pick("a", "succeed");
    assert.equal(outline((await editor.save(FILE)).root.children.at(-1)), "Succeed(Succeed)");
  },
);

const idle = { type: "Idle" };
const roles = {
  blackboard: { n: 0 },
  root: {
    type: "Finally",
    children: [
      { type: "If", children: [{ type: "Succeed" }, idle, idle] },
      { type: "Switch", config: { cases: [1, "two"] }, bindings: { value: "n" }, children: [idle, idle, idle] },
    ],
  },
};

editorTest(
  "the children of If, Switch and Finally are labelled",
  { files: { "a.bt.json": roles } },
  async ({ page }) => {
    const expected = ["body", "if", "then", "else", "clean-up", "case 1", "case two", "otherwise"];
    assert.deepEqual(await page.locator(".role").allTextContents(), expected);
  },
);

const moods = {
  blackboard: { mood: "calm", rest: 1 },
  root: {
    type: "Switch",
    config: { cases: ["calm", "angry"] },
    bindings: { value: "mood" },
    children: ["Stroll", "Attack", "Default"].map((name) => ({ type: "Wait", name })),
  },
};

editorTest("a Switch's cases go with their children", { files: { "a.bt.json": moods } }, async (editor) => {
  const cases = async () => (await editor.save("a.bt.json")).root.config.cases;
  await editor.select("Attack");
  await editor.keys("Alt+ArrowLeft");
  assert.deepEqual(await cases(), ["angry", "calm"]);
  await editor.pick("w", "cooldown");
  assert.deepEqual(await cases(), ["angry", "calm"]);
  await editor.select("Attack");
  await editor.keys("Control+d");
  assert.deepEqual(await cases(), ["angry", null, "calm"]);
  await editor.keys("Delete");
  assert.deepEqual(await cases(), ["angry", "calm"]);
  await editor.select("Attack");
  await editor.keys("Delete");
  assert.deepEqual(await cases(), ["calm"]);
});

editorTest("a formula can be typed as soon as ƒx is chosen", { files: { "a.bt.json": moods } }, async (editor) => {
  await editor.select("Stroll");
  await editor.button("ƒx").first().click();
  await editor.page.keyboard.type("rest*2");
  assert.deepEqual((await editor.save("a.bt.json")).root.children[0].bindings, { duration: { expr: "rest*2" } });
});

editorTest("a new transition's first condition or event replaces its stand-in trigger", { files }, async (editor) => {
  const add = async (number) => {
    await editor.button("Add a transition").click();
    assert.equal(await editor.page.evaluate(() => document.activeElement.ariaLabel), `Transition ${number} to`);
  };
  await editor.select("Dead");
  await add(1);
  await editor.input("Transition 1 when").pressSequentially("seen");
  await add(2);
  await editor.input("Transition 2 event").fill("revive");
  await add(3);
  for (const ending of ["on success", "on either end"]) await editor.input("Transition 3 on").selectOption(ending);
  await editor.input("Transition 3 when").fill("seen");
  await editor.select("State Machine");
  await add(2);
  await editor.input("Transition 2 event").fill("reset");
  const { root } = await editor.save(FILE);
  const triggers = [...root.children[3].config.transitions, root.config.transitions[1]].map(({ to, ...rest }) => rest);
  assert.deepEqual(triggers, [{ when: "seen" }, { event: "revive" }, { on: "end", when: "seen" }, { event: "reset" }]);
});
