// Live values on cards, and what a simulation lets one change.

import assert from "node:assert/strict";
import { eventually } from "./harness.js";
import { editorTest } from "./suite.js";

const wait = (name, duration) => ({ type: "Wait", name, config: { duration } });
const score = (name, expr) => ({ type: "Score", name, bindings: { value: { expr } }, children: [{ type: "Idle" }] });
const state = (name, transitions, child) => ({ type: "State", name, config: { transitions }, children: [child] });
const prepare = [
  { type: "Check", name: "Calm", config: { expr: "danger < 5" } },
  { type: "Check", name: "Fit", abortType: "self", config: { expr: "hunger < 90" } },
  { type: "Cooldown", config: { cooldownTime: 9 }, children: [{ type: "Succeed" }] },
  wait("Pack", 0.3),
];
const choose = { type: "UtilitySelector", children: [score("Eat", "hunger"), score("Hide", "danger * 10")] };
const files = {
  "globals.json": { danger: 1 },
  "a.bt.json": {
    blackboard: { hunger: 30 },
    root: {
      type: "StateMachine",
      name: "Day",
      children: [
        state("Morning", [{ to: "Noon", on: "end" }], { type: "Sequence", children: prepare }),
        state("Noon", [], choose),
      ],
    },
  },
};

const says = ({ node }, name, ...texts) =>
  eventually(async () => assert.deepEqual(await node(name).locator(".gauge").allTextContents(), texts));

async function start({ button, keys, page }) {
  await button("Simulate").click();
  await button("Step").click();
  await page.locator(".clock", { hasText: "tick 1 " }).waitFor();
  await keys("f");
}

editorTest("cards show answers, scores, timers and the state, as of the tick in view", { files }, async (editor) => {
  await start(editor);
  await says(editor, "Day", "Morning");
  await says(editor, "Calm", "true");
  await says(editor, "Cooldown", "9.0 s left");
  await says(editor, "Pack", "0.3 s left");
  await says(editor, "Hide", "score 10");
  await editor.keys(".");
  await says(editor, "Pack", "0.2 s left");

  assert.equal(await editor.input("danger").inputValue(), "1");
  await editor.input("danger").fill("7");
  await editor.keys("Enter");
  await says(editor, "Calm", "false");
  await says(editor, "Hide", "score 70");
  assert.doesNotMatch(await editor.node("Calm").getAttribute("class"), /succeeded/);

  await editor.keys(".", ".");
  await says(editor, "Day", "Noon");
  await says(editor, "Pack");
  await editor.keys(",", ",");
  await says(editor, "Day", "Morning");
  await says(editor, "Calm", "true");
});

editorTest("a forced result is shown, and named as the cause of a halt", { files }, async (editor) => {
  await start(editor);
  await editor.select("Fit");
  await editor.input("Force Fit").getByText("Fail").click();
  await says(editor, "Fit", "forced ✕");
  await editor.button("Step").click();
  await editor.page.getByText("Pack was aborted: Fit no longer holds (the result is forced)").waitFor();
});
