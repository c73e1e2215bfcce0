// One session of debugging, which every way of keeping agents must pass.

import assert from "node:assert/strict";
import { eventually } from "./server.js";

const errand = (name, trips) => ({
  type: "SubTree",
  name,
  config: { treeAssetId: "errand", args: { trips } },
});

export const crowdFiles = {
  "bt.project.json": { version: 1, globals: "globals.json" },
  "globals.json": { alarm: false },
  "errand.bt.json": {
    blackboard: [{ name: "trips", type: "number", parameter: "in" }],
    root: {
      type: "Sequence",
      children: [
        { type: "Check", name: "Has trips", abortType: "self", config: { expr: "trips > 0" } },
        { type: "Wait", name: "Walk", config: { duration: 900 } },
      ],
    },
  },
  "worker.bt.json": {
    blackboard: { rested: 0 },
    root: {
      type: "Selector",
      children: [
        {
          type: "Sequence",
          children: [
            { type: "Check", name: "Alarmed", abortType: "both", config: { expr: "alarm" } },
            { type: "Idle", name: "Hide" },
          ],
        },
        errand("Water", 2),
        errand("Wood", 5),
      ],
    },
  },
};

/** The game has three agents. */
export async function debugCrowd(editor) {
  const { page, button, input, node } = editor;
  const isRunning = (hasText) => page.locator(".row.running", { hasText }).waitFor();
  const toast = (hasText) => page.locator(".toast", { hasText }).waitFor();
  const timeLeft = async () => Number.parseFloat(await node("Walk").locator(".gauge").textContent());
  await editor.file("worker.bt.json").click();
  await button("Debug game").click();
  await page.locator(".agents .item").nth(1).click();
  await isRunning("Water");
  const agent = await page.locator(".agents .current .grow").textContent();

  // Each use of the subtree has its own variable.
  assert.equal(await input("trips in Wood").inputValue(), "5");
  await input("trips in Water").fill("0");
  await editor.keys("Enter");
  await page.getByText("Walk was aborted: Has trips no longer holds (trips is 0)").waitFor();
  await isRunning("Wood");
  await input("Count the agents in each node").click();
  await page
    .locator(".card", { has: node("Water") })
    .locator(".crowd", { hasText: "2" })
    .waitFor();

  await editor.select("Alarmed");
  await input("Force Alarmed").getByText("Succeed").click();
  await isRunning("Hide");
  await button("Stop forcing Alarmed").click();
  await isRunning("Water");

  // The timer runs down, though the agent would sleep.
  await node("Water").dblclick();
  const before = await timeLeft();
  await eventually(async () => assert((await timeLeft()) < before));

  await editor.select("Walk");
  await input("Duration").fill("5000");
  await editor.save("errand.bt.json");
  await toast("It reached 3 agents.");
  await eventually(async () => assert((await timeLeft()) > 4000));

  await editor.keys("Escape");
  await editor.select("Walk");
  await editor.keys("b");
  await input("Stop when Walk").selectOption("is aborted");
  await editor.server.stop();
  await page.getByText("The game is gone").waitFor();
  await editor.server.start();
  await page.locator("#timeline .pill.running").waitFor();
  assert.equal(await page.locator(".agents .current .grow").textContent(), agent);
  await input("alarm").click();
  await page.getByText("Stopped at Walk, which is aborted").waitFor();
  await page.getByText("Alarmed now holds, and its branch comes first (alarm is true)").waitFor();
}
