// What a breakpoint stops at, and what the page keeps and says when the game or the run changes.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { eventually, example } from "./server.js";
import { editorTest } from "./suite.js";

const add = (name, key) => ({ type: "ModifyBlackboardValue", name, config: { key, value: 1 } });
const wait = (name, duration) => ({ type: "Wait", name, config: { duration } });
const check = (name, expr) => ({ type: "Check", name, abortType: "self", config: { expr } });
const sequence = (...children) => ({ type: "Sequence", children });
const chore = { type: "SubTree", name: "Chore", config: { treeAssetId: "chore", shareBlackboard: false } };
const fight = sequence(
  check("Alarmed", "alarm"),
  check("Strong", "kills < 2"),
  wait("Swing", 0.1),
  add("Kill", "kills"),
);
const files = {
  "globals.json": { alarm: false, kills: 0 },
  "chore.bt.json": { blackboard: { laps: 0 }, root: sequence(wait("Dig", 0.1), add("Lap", "laps")) },
  "worker.bt.json": { root: { type: "Selector", children: [fight, chore] } },
};
const crowd = { files, program: (folder) => [example("crowd"), folder, "manager", "3"] };

const tickOf = async ({ page }) => Number((await page.locator(".clock").textContent()).match(/\d+/)[0]);
const sees = ({ page }, text) => page.getByText(text).first().waitFor();

async function watch(editor, at) {
  await editor.file("worker.bt.json").click();
  await editor.button("Debug game").click();
  await editor.page.locator(".agents .item").nth(at).click();
  await editor.page.locator(".clock").waitFor();
}

/** Waits until the game has the page's breakpoints, for a change that does not come from the page. */
async function settled({ page }) {
  for (let poll = 0; poll < 3; poll++) await page.waitForResponse(/game\/poll/);
}

async function setCondition(editor, name, text) {
  await editor.input(`Condition for ${name}`).fill(text);
  await Promise.all([editor.page.waitForResponse(/condition/), editor.keys("Enter")]);
}

async function download({ page, button }, name) {
  const [file] = await Promise.all([page.waitForEvent("download"), button(name).click()]);
  return readFileSync(await file.path(), "utf8");
}

editorTest("a breakpoint for any agent shows the tick that hit it", crowd, async (editor) => {
  await watch(editor, 2);
  await editor.select("Kill");
  await editor.keys("b");
  await editor.input("Kill for any agent").click();
  await editor.input("alarm").click();
  await sees(editor, "Stopped at Kill");
  await sees(editor, "Kill succeeded");
  await eventually(async () => assert.equal(await editor.input("kills").inputValue(), "2"));
  await eventually(async () => assert.equal(await editor.node("Strong").locator(".gauge").textContent(), "false"));
  const tick = await tickOf(editor);
  await editor.button("Step").click();
  await eventually(async () => assert.equal(await tickOf(editor), tick + 1));
});

editorTest(
  "an agent that is not watched stops on a private variable, and on a Check's abort",
  crowd,
  async (editor) => {
    await watch(editor, 2);
    await editor.button("Pause").click();
    await editor.file("chore.bt.json").click();
    await editor.select("Lap");
    await editor.keys("b");
    await setCondition(editor, "Lap", "laps > 1");
    await editor.input("Lap for any agent").click();
    await sees(editor, "Stopped at Lap");
    await editor.button("Remove the breakpoint on Lap").click();

    // Play ends the stop. Paused again, the watched agent leaves the next breakpoint to the others.
    await editor.button("Play").click();
    await editor.button("Pause").click();
    await editor.file("worker.bt.json").click();
    await editor.select("Strong");
    await editor.keys("b");
    await editor.input("Stop when Strong").selectOption("fails");
    await editor.input("Strong for any agent").click();
    await editor.input("kills").fill("1");
    await editor.keys("Enter");
    await editor.input("alarm").click();
    await sees(editor, "Stopped at Strong, which fails");
    await sees(editor, "Swing was aborted: Strong no longer holds (kills is 2)");
  },
);

editorTest("Play does not overtake the removal of a breakpoint", crowd, async (editor) => {
  await watch(editor, 0);
  await editor.file("chore.bt.json").click();
  await editor.select("Lap");
  await editor.keys("b");
  await sees(editor, "Stopped at Lap");
  const tick = await tickOf(editor);
  // A lap is much shorter than this delay.
  await editor.page.route(/game\/poll/, (route) => setTimeout(() => route.continue().catch(() => {}), 500));
  await editor.button("Remove the breakpoint on Lap").click();
  await editor.button("Play").click();
  await eventually(async () => assert((await tickOf(editor)) > tick + 30));
});

editorTest("a banner stays while the game runs other globals", crowd, async (editor) => {
  await editor.file("globals.json").click();
  await editor.variable("kills").waitFor();
  await editor.button("New variable").click();
  await editor.answer("morale", "Add");
  await editor.save("globals.json");
  await sees(editor, "The game gets these globals only when it restarts.");
  await editor.file("worker.bt.json").click();
  await editor.select("Swing");
  await editor.input("Duration").fill("2");
  await editor.save("worker.bt.json");
  await sees(editor, "It runs on 3 agents, but with the old globals.");
  await editor.banner("other globals").waitFor();
  await editor.server.stop();
  await editor.banner("is not running").waitFor();
  await editor.server.start();
  await editor.page.waitForResponse(/game\/usage/);
  await editor.page.locator(".banner").waitFor({ state: "detached" });
});

editorTest("a breakpoint leaves the focus in the field that is typed in", crowd, async (editor) => {
  await watch(editor, 0);
  await editor.select("Kill");
  await editor.keys("b");
  await settled(editor);
  await editor.select("Swing");
  await editor.input("Name").fill("Swing ");
  await editor.server.call("game/order", { set: { name: "alarm", value: true } });
  await sees(editor, "Stopped at Kill");
  await editor.page.keyboard.type("drop");
  await editor.node("Swing drop").waitFor();
});

editorTest("the ticks before a crash are saved, also once the game is back", crowd, async (editor) => {
  await watch(editor, 0);
  await sees(editor, "Lap succeeded");
  await editor.server.stop();
  await sees(editor, "Waiting for the game.");
  const [tick, text] = [await tickOf(editor), await download(editor, "Save as a trace")];
  await editor.server.start();
  assert.equal(await download(editor, "Save the run before the restart"), text);

  const chooser = editor.page.waitForEvent("filechooser");
  await editor.button("Open a trace file").click();
  const buffer = Buffer.from(`${text}{"tick":{"ti`);
  await (await chooser).setFiles({ name: "crash.jsonl", mimeType: "text/plain", buffer });
  await editor.banner("crash.jsonl is cut off").waitFor();
  assert.equal(await tickOf(editor), tick);
});

editorTest("picking another agent says that it lifts a forced result", crowd, async (editor) => {
  await watch(editor, 0);
  await editor.select("Strong");
  await editor.input("Force Strong").getByText("Fail").click();
  await sees(editor, "Picking another agent lifts these.");
  await editor.page.locator(".agents .item").nth(1).click();
  await sees(editor, "The results that were forced on Agent 0v0 are lifted.");
});

editorTest("a condition reads private variables, and an unknown name is reported", { files }, async (editor) => {
  await editor.file("worker.bt.json").click();
  await editor.button("Simulate").click();
  await editor.page.locator(".clock").waitFor();
  await editor.file("chore.bt.json").click();
  await editor.select("Lap");
  await editor.keys("b");
  await setCondition(editor, "Lap", "lapps == 3");
  await sees(editor, "lapps is no variable that this breakpoint can read");
  await setCondition(editor, "Lap", "laps == 3 && !alarm");
  await editor.page.locator(".breakpoints .problem").waitFor({ state: "detached" });
  await editor.button("Play").click();
  await sees(editor, "Stopped at Lap");
  assert.equal(await editor.input("laps in Chore").inputValue(), "3");
});

editorTest("a Check fails when it aborts its branch, and a new clock asks first", { files }, async (editor) => {
  await editor.file("worker.bt.json").click();
  await editor.button("Simulate").click();
  await editor.input("alarm").click();
  await editor.button("Step").click();
  await sees(editor, "Swing started");
  await editor.select("Alarmed");
  await editor.keys("b");
  await editor.input("Stop when Alarmed").selectOption("fails");
  await editor.input("alarm").click();
  await editor.button("Step").click();
  await sees(editor, "Stopped at Alarmed, which fails");

  for (const [answer, tick, dt] of [
    ["Cancel", 2, "0.1"],
    ["Restart", 0, "0.5"],
  ]) {
    await editor.input("Seconds a tick").fill("0.5");
    await editor.keys("Enter");
    await editor.answer(null, answer);
    await eventually(async () =>
      assert.deepEqual([await tickOf(editor), await editor.input("Seconds a tick").inputValue()], [tick, dt]),
    );
  }
});
