// Prints what the editor costs a game of 100,000 agents, on Linux. Build it first:
// `cargo build --release -p bt-editor --example crowd`.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { crowdFiles } from "./crowd.js";
import { launch } from "./harness.js";
import { startServer } from "./server.js";

const CROWD = join(import.meta.dirname, "../../target/release/examples/crowd");
const FRAMES_A_LINE = 60;

const browser = await launch();
for (const storage of ["manager", "hecs"]) {
  const server = await startServer({ files: crowdFiles, program: (folder) => [CROWD, folder, storage, "100000"] });
  // The processor time of the game's thread, which other programs do not add to.
  const busyMs = () => Number.parseInt(readFileSync(`/proc/${server.pid}/schedstat`, "utf8"), 10) / 1e6;
  const measure = async (name) => {
    // The first of the game's lines is partly of the frames before.
    await once(server.lines, "line");
    const before = busyMs();
    await once(server.lines, "line");
    const [last] = await once(server.lines, "line");
    console.log(`${storage}, ${name}: ${((busyMs() - before) / (2 * FRAMES_A_LINE)).toFixed(2)} ms a frame (${last})`);
  };
  const page = await browser.newPage();
  page.setDefaultTimeout(90_000);
  await measure("no page");
  await page.goto(`${server.url}#worker.bt.json`);
  await measure("a page that edits");
  await page.getByRole("button", { name: "Debug game" }).click();
  await page.locator(".agents .item").first().click();
  await measure("one agent watched");
  const began = performance.now();
  await page.getByLabel("Search agents").fill("99999");
  await page.locator(".agents .item", { hasText: "99999" }).waitFor();
  console.log(`${storage}: the search answered in ${Math.round(performance.now() - began)} ms`);
  await measure("searching");
  await page.getByLabel("Search agents").fill("");
  await page.getByLabel("Count the agents in each node").click();
  await page.locator(".crowd", { hasText: "100,000" }).first().waitFor();
  await measure("counting by node");
  await page.getByLabel("Count the agents in each node").click();
  await page.getByRole("treeitem", { name: "Hide" }).click();
  await page.keyboard.press("b");
  await page.getByLabel("Hide for any agent").click();
  await measure("a breakpoint for any agent");
  await page.goto("about:blank");
  await measure("the page closed");
  await server.remove();
}
await browser.close();
