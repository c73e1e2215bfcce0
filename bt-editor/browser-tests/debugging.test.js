// What the debugger shows must be so.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { eventually } from "./harness.js";
import { editorTest } from "./suite.js";

const fit = { type: "Check", name: "Fit", abortType: "self", config: { expr: "health > 30" } };
const count = { type: "ModifyBlackboardValue", config: { key: "laps", value: 1 } };
const patrol = { type: "ExecuteAction", config: { actionName: "patrol" } };
const files = {
  "a.bt.json": { blackboard: { health: 100, laps: 0 }, root: { type: "Sequence", children: [fit, count, patrol] } },
  "b.bt.json": { root: { type: "Idle" } },
};

const clock = ({ page }, tick) => page.locator(".clock", { hasText: `tick ${tick} ` }).waitFor();
const row = ({ page }, classes, hasText) => page.locator(`.row.${classes}`, { hasText });
const shows = (editor, name, value) =>
  eventually(async () => assert.equal(await editor.input(name).inputValue(), value));

async function simulate(editor, ticks) {
  await editor.button("Simulate").click();
  await clock(editor, 0);
  for (let tick = 0; tick < ticks; tick++) await editor.keys(".");
  await clock(editor, ticks);
}

async function set(editor, name, value) {
  await editor.input(name).fill(value);
  await editor.keys("Enter");
}

editorTest(
  "setting a variable leaves the past alone, and a Check that stops holding says so",
  { files },
  async (editor) => {
    await simulate(editor, 2);
    await editor.page.locator(".pill", { hasText: "paused" }).waitFor();
    await set(editor, "health", "10");
    await editor.page.getByText("changed since tick 2").waitFor();
    await editor.keys(".");
    await editor.page.getByText("patrol was aborted: Fit no longer holds (health is 10)").waitFor();
    await row(editor, "failed", "Fit").waitFor();
    await editor.keys(",");
    await clock(editor, 2);
    await shows(editor, "health", "100");
    assert.deepEqual(await editor.page.locator(".lane button").allTextContents(), ["Modify laps", "patrol"]);
  },
);

editorTest(
  "Space plays after a click on Simulate, and a changed mock keeps what was set",
  { files },
  async (editor) => {
    await simulate(editor, 0);
    await editor.keys("Space");
    await editor.button("Pause").click();
    await set(editor, "health", "50");
    await editor.input("Result of patrol").getByText("Fail").click();
    await editor.page.getByText("changed since tick 0").waitFor();
    await shows(editor, "health", "50");
  },
);

editorTest("a tick is stepped through event by event", { files }, async (editor) => {
  await simulate(editor, 1);
  await editor.keys("]", "]");
  await row(editor, "running.stopped", "Fit").waitFor();
  await shows(editor, "laps", "0");
  await editor.keys("]", "]", "]");
  await row(editor, "running.stopped", "Modify").waitFor();
  await shows(editor, "laps", "1");
  assert.equal(await row(editor, "running", "Execute").count(), 0);
});

editorTest("breakpoints have a moment and a condition, also in a tab that was closed", { files }, async (editor) => {
  const { page, input, button } = editor;
  await simulate(editor, 0);
  await editor.file("b.bt.json").click();
  await button("Close a").click();
  await editor.file("a.bt.json").click();
  await input("Speed").getByText("4×").click();
  await editor.select("Execute Action");
  await editor.keys("b");
  await input("Stop when Execute Action").selectOption("succeeds");
  await input("Condition for Execute Action").fill("laps ==");
  await editor.keys("Enter");
  await page.locator(".toast.error", { hasText: "is not a valid condition" }).waitFor();
  await input("Condition for Execute Action").fill("laps == 2");
  await Promise.all([page.waitForResponse(/condition/), editor.keys("Enter")]);
  await button("Play").click();
  await page.getByText("Stopped at patrol, which succeeds").waitFor();
  await clock(editor, 20);
  await row(editor, "succeeded.stopped", "Execute").waitFor();

  await button("Stop when laps changes").click();
  await button("Play").click();
  await page.getByText("Stopped at laps, which changed").waitFor();
  await clock(editor, 21);
});

const chain = (depth) => (depth ? { type: "Sequence", children: [chain(depth - 1)] } : { type: "Idle" });
const tall = { "a.bt.json": { root: { type: "Selector", children: [chain(7)] } } };

editorTest(
  "the root stays in view when a run starts, unless the view follows the running node",
  { files: tall },
  async (editor) => {
    const isInView = async (name) => {
      const [canvas, box] = [await editor.page.locator("#canvas").boundingBox(), await editor.node(name).boundingBox()];
      assert(box.y >= canvas.y && box.y + box.height <= canvas.y + canvas.height, `${name} is out of view`);
    };
    await simulate(editor, 0);
    await isInView("Selector");
    await editor.button("Follow the running node").click();
    await editor.button("Step").click();
    await eventually(() => isInView("Idle"));
  },
);

editorTest("a trace that is larger than a request opens whole, and the timeline zooms", {}, async (editor) => {
  const { page, button } = editor;
  const tree = { number: 0, name: "long", nodes: [{ type: "Dig", kind: "action", parent: null, depth: 0 }] };
  const entries = (tick) => [
    { is: "start", node: [0, 0] },
    { is: "finish", node: [0, 0], status: tick % 2 ? "failure" : "success" },
  ];
  const tickLine = (_, at) =>
    JSON.stringify({ tick: { tick: at + 1, time: at, status: "success", entries: entries(at) } });
  const lines = [
    JSON.stringify({ btTrace: { version: 1 } }),
    JSON.stringify({ tree }),
    ...Array.from({ length: 25_000 }, tickLine),
  ];
  editor.write("long.jsonl", lines.map((line) => `${line.padEnd(1400)}\n`).join(""));
  const chooser = page.waitForEvent("filechooser");
  await button("Open a trace file").click();
  await (await chooser).setFiles(editor.server.path("long.jsonl"));
  await page.locator(".clock", { hasText: "tick 25000 " }).waitFor({ timeout: 120_000 });
  const ruler = page.getByRole("slider", { name: "Tick" });
  assert.equal(await ruler.getAttribute("aria-valuemin"), "1");
  assert.match(await page.locator(".bars .body.success").getAttribute("d"), /^M0 0H60\dV1H0z$/);
  await button("Zoom the timeline in").click();
  await eventually(async () => assert.equal(await ruler.getAttribute("aria-valuemin"), "18751"));
});

async function watchBram({ page, button }) {
  await button("Debug game").click();
  await page.getByRole("button", { name: /Bram/ }).click();
  await page.locator(".row.running", { hasText: "Guard" }).waitFor();
}

editorTest(
  "the page says which agents got a save, and while the game runs another version",
  { game: true },
  async (editor) => {
    const toast = (hasText) => editor.page.locator(".toast", { hasText }).waitFor();
    const guard = editor.read("guard.bt.json");
    await editor.file("retreat.bt.json").click();
    await editor.select("Set Blackboard Value");
    await editor.input("Value").fill("70");
    await editor.banner("without your unsaved edits").waitFor();
    await editor.save("retreat.bt.json");
    await toast("It reached 3 agents.");

    editor.write("guard.bt.json", guard.replace('"Patrol"', '"Nonsense"'));
    await editor.input("Value").fill("80");
    await editor.save("retreat.bt.json");
    await toast("It reached 0 of 3 agents");
    await editor.banner("because of an error in guard.bt.json").waitFor();
    editor.write("guard.bt.json", guard);
    await editor.button("Send the saved one").click();
    await editor.page.locator(".banner").waitFor({ state: "detached" });
  },
);

editorTest("the page outlives the game, with its agent and its breakpoints", { game: true }, async (editor) => {
  const { page } = editor;
  await watchBram(editor);
  await editor.select("SubTree");
  await editor.keys("b");
  await editor.server.stop();
  await page.getByText("The game is gone").waitFor();
  await editor.server.start();
  await page.locator("#timeline .pill.running").waitFor();
  await page.locator(".agents .current", { hasText: "Bram" }).waitFor();
  await set(editor, "health", "5");
  await page.getByText("Stopped at retreat").waitFor();
});

editorTest("the cards count the agents, and a live run is saved as a trace", { game: true }, async (editor) => {
  await watchBram(editor);
  await editor.input("Count the agents in each node").click();
  await editor.page
    .locator(".card", { has: editor.node("Guard") })
    .locator(".crowd", { hasText: "3" })
    .waitFor();
  await editor.button("Pause").click();
  await editor.page.locator(".pill", { hasText: "paused" }).waitFor();
  const [download] = await Promise.all([
    editor.page.waitForEvent("download"),
    editor.button("Save as a trace").click(),
  ]);
  assert.match(readFileSync(await download.path(), "utf8"), /^\{"btTrace".*\n\{"tree"/);
});
