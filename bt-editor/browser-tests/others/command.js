// Holds the page to the `bt` command. Run by the tests of bt-cli, which have that binary.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { eventually, fixture } from "../server.js";
import { editorTest } from "../suite.js";

const bt = (...args) => execFileSync(process.env.BT, args, { encoding: "utf8" });
const editing = (path) => (folder) => [process.env.BT, "edit", path ?? folder, "--no-open"];
const VILLAGER = join(import.meta.dirname, "../../../examples/villager");
const TICKS = 40;

/** Returns what the page shows of the tick in view, in the form of a line of `bt run --json`. */
function shown() {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const value = (row) => {
    const input = row.querySelector("input");
    return input.type === "checkbox" ? input.checked : input.value === "" ? undefined : JSON.parse(input.value);
  };
  const variables = all(".watch").map((row) => [row.querySelector(".variable").textContent, value(row)]);
  return {
    tick: Number(document.querySelector(".clock").textContent.match(/\d+/)[0]),
    status: document.querySelector(".row").className.match(/running|succeeded|failed/)?.[0],
    blackboard: Object.fromEntries(variables.filter(([, value]) => value !== undefined)),
    log: all(".event.log:not(.earlier) span")
      .map((line) => line.textContent)
      .reverse(),
    running: all(".row.running").map((row) => row.ariaLabel),
  };
}

const STATES = { running: "running", success: "succeeded", failure: "failed" };
const sentry = {
  blackboard: { laps: 0, roll: 0, tired: false },
  root: {
    type: "Selector",
    children: [
      {
        type: "Sequence",
        children: [
          { type: "Check", abortType: "lower-priority", config: { expr: "laps % 3 == 2" } },
          { type: "Log", config: { message: "rests after {laps}" } },
          { type: "SetBlackboardValue", config: { key: "tired" }, bindings: { value: { expr: "!tired" } } },
          { type: "ModifyBlackboardValue", config: { key: "laps", value: 1 } },
        ],
      },
      {
        type: "Timeout",
        config: { timeout: 0.45 },
        children: [
          {
            type: "Sequence",
            children: [
              { type: "SetRandom", config: { key: "roll", max: 6, whole: true } },
              { type: "Wait", bindings: { duration: { expr: "roll / 10" } } },
              { type: "ModifyBlackboardValue", config: { key: "laps", value: 1 } },
              { type: "Patrol" },
            ],
          },
        ],
      },
    ],
  },
};

for (const [name, tree] of Object.entries({ door: fixture("door.bt.json"), sentry })) {
  const options = { files: { "a.bt.json": tree }, program: editing() };
  editorTest(`at every tick the page shows what bt run prints: ${name}`, options, async (editor) => {
    const { page, server } = editor;
    const look = async (tick) => {
      await page.locator(".clock", { hasText: `tick ${tick} ` }).waitFor();
      return page.evaluate(shown);
    };
    await editor.button("Simulate").click();
    await look(0);
    await editor.keys("f");
    const seen = [];
    for (let tick = 1; tick <= TICKS; tick++) {
      await editor.keys(".");
      seen.push(await look(tick));
    }
    await editor.button("Save as a scenario…").click();
    await editor.answer(null, "Save");
    await eventually(() => editor.read("a.scenario.json"));
    assert.match(bt("test", server.path("a.scenario.json")), /1 passed/);

    const trace = server.path("a.jsonl");
    const lines = bt("run", "--scenario", server.path("a.scenario.json"), "--json", "--trace", trace);
    const printed = lines.trim().split("\n").map(JSON.parse);
    assert.equal(printed.length, TICKS);
    for (const [at, { tick, status, blackboard, log, calls }] of printed.entries()) {
      const { running, ...rest } = seen[at];
      assert.deepEqual(rest, { tick, status: STATES[status], blackboard, log });
      assert.equal(running.includes("Patrol"), /Patrol:(start|tick)$/.test(calls.join()));
    }

    // The past stays as it was, and the command's trace of it shows the same.
    const lookBack = async () => {
      await page.locator("#canvas").focus();
      for (let tick = TICKS - 1; tick > 0; tick--) {
        await editor.keys(",");
        const { running, ...rest } = await look(tick);
        assert.deepEqual({ ...rest, running: running.sort() }, { ...seen[tick - 1], running: seen[tick - 1].running.sort() });
      }
    };
    await lookBack();
    const chooser = page.waitForEvent("filechooser");
    await editor.button("Open a trace file").click();
    await (await chooser).setFiles(trace);
    await look(TICKS);
    await page.locator("#canvas").press("f");
    await lookBack();
  });
}

editorTest("the villager opens without a problem, and simulates", { program: editing(VILLAGER) }, async (editor) => {
  await editor.page.locator("#problems", { hasText: "No problems" }).waitFor();
  await editor.button("Simulate").click();
  await editor.button("Step").click();
  await editor.keys("f");
  await editor.page.locator(".row.running", { hasText: "Work" }).waitFor();
});
