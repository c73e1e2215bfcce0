import assert from "node:assert/strict";
import { eventually } from "./harness.js";
import { editorTest } from "./suite.js";

const sentry = {
  root: {
    type: "Selector",
    children: [
      {
        type: "Sequence",
        children: [
          { type: "ExecuteCondition", name: "Sees", abortType: "both", config: { conditionName: "sees" } },
          { type: "WaitForEvent", name: "Await orders", config: { event: "fire" } },
        ],
      },
      { type: "Patrol" },
    ],
  },
};

editorTest(
  "a simulation takes mocks, variables and events, scrubs back, and becomes a scenario",
  { files: { "a.bt.json": sentry } },
  async (editor) => {
    const { page, button, input } = editor;
    const row = (state, name) => page.locator(`.row.${state}:not(.earlier)`, { hasText: name });
    await button("Simulate").click();
    await input("Result of Patrol").getByText("Run on").click();
    await button("Play").click();
    await row("running", "Patrol").waitFor();
    await input("sees holds").click();
    await row("running", "Await orders").waitFor();
    await button("Pause").click();

    await input("Event").fill("fire");
    await button("Send").click();
    await button("Step").click();
    await row("succeeded", "Await orders").waitFor();

    await button("Previous abort").click();
    await row("halted", "Patrol").waitFor();
    await page.getByText("Patrol was aborted: Sees now holds, and its branch comes first").waitFor();

    await button("Save as a scenario…").click();
    await editor.answer(null, "Save");
    const { mocks, steps } = await eventually(() => JSON.parse(editor.read("a.scenario.json")));
    assert.equal(mocks.Patrol.result, "running");
    assert.deepEqual(steps.find((step) => step.set).expect.calls, ["Patrol:halt"]);
    assert.deepEqual([steps.at(-1).send, steps.at(-1).expect.status], [{ fire: null }, "success"]);
  },
);

editorTest(
  "a game's agent stops at a breakpoint, takes a variable, and is hot-reloaded",
  { game: true },
  async (editor) => {
    const { page, button, input, node } = editor;
    await button("Debug game").click();
    await page.getByRole("button", { name: /Bram/ }).click();
    await page.locator(".row.running", { hasText: "Guard" }).waitFor();

    await node("SubTree").click();
    await editor.keys("b");
    await input("health").fill("5");
    await editor.keys("Enter");
    await page.getByText("Stopped at retreat").waitFor();
    const clock = await page.locator(".clock").textContent();
    await page.waitForTimeout(400);
    assert.equal(await page.locator(".clock").textContent(), clock);

    await node("SubTree").dblclick();
    await page.locator(".row.running", { hasText: "Run to a post" }).waitFor();
    await node("Set Blackboard Value").click();
    await input("Value").fill("1000");
    await editor.save("retreat.bt.json");
    await button("Play").click();
    await eventually(async () => assert(Number(await input("health").inputValue()) > 100));
  },
);

const trace = [
  { btTrace: { version: 1 } },
  {
    tree: {
      number: 0,
      name: "old",
      nodes: [
        { type: "Timeout", kind: "decorator", parent: null, depth: 0 },
        { type: "Dig", kind: "action", parent: 0, depth: 1 },
      ],
    },
  },
  { tick: { tick: 1, time: 1, status: "running", entries: [0, 1].map((at) => ({ is: "start", node: [0, at] })) } },
  {
    tick: { tick: 2, time: 2, status: "failure", entries: [{ is: "halt", node: [0, 1], cause: "parent", by: [0, 0] }] },
  },
];

editorTest("a trace file opens with its own tree, and is scrubbed", {}, async ({ page, button }) => {
  const chooser = page.waitForEvent("filechooser");
  await button("Open a trace file").click();
  const buffer = Buffer.from(trace.map((line) => `${JSON.stringify(line)}\n`).join(""));
  await (await chooser).setFiles({ name: "run.jsonl", mimeType: "text/plain", buffer });
  await page.getByText("Dig was aborted: Timeout ran out of time").waitFor();
  await page.getByRole("slider", { name: "Tick" }).click({ position: { x: 5, y: 5 } });
  await page.locator(".row.running", { hasText: "Dig" }).waitFor();
});
