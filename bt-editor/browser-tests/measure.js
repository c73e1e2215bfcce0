// Prints the page's work for one step of panning and of editing, in a tree of 1,011 nodes
// and a folder of 2,000 files.

import { largeTree, launch, manyFiles, openEditor } from "./harness.js";

const STEPS = 120;

const browser = await launch();
const editor = await openEditor(browser, { files: { "large.bt.json": largeTree(), ...manyFiles() } });
const { page } = editor;
const devtools = await page.context().newCDPSession(page);
await devtools.send("Performance.enable", { timeDomain: "threadTicks" });

async function busySeconds() {
  const { metrics } = await devtools.send("Performance.getMetrics");
  return metrics.find(({ name }) => name === "TaskDuration").value;
}

async function measure(name, step) {
  const before = await busySeconds();
  for (let index = 0; index < STEPS; index++) {
    await step(index);
    await page.evaluate(() => new Promise(requestAnimationFrame));
  }
  console.log(`${name}: ${((((await busySeconds()) - before) * 1000) / STEPS).toFixed(1)} ms`);
}

const pan = (index) => page.mouse.wheel(index < STEPS / 2 ? 40 : -40, 0);
await editor.keys("Shift+C", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown");
await page.mouse.move(700, 700);
await measure("pan, close up", pan);
await measure("move a node", (index) => editor.keys(index % 2 ? "Alt+ArrowLeft" : "Alt+ArrowRight"));
await editor.keys("F2");
await measure("type a name", (index) => editor.keys(index % 2 ? "Backspace" : "x"));
await editor.keys("Escape", "-", "-", "-", "-");
await measure("pan, at 29%", pan);
await editor.keys("f");
await measure("pan, whole tree", pan);
await editor.file("large.bt.json").hover();
await measure("scroll the files", () => page.mouse.wheel(0, 120));
await editor.close();
await browser.close();
