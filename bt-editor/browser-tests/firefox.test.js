// The main flows, in Firefox. Playwright cannot drive a stock Firefox, and Puppeteer can.

import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { eventually, findProgram, fixture, PATIENCE_MS, startServer } from "./server.js";

const executablePath = process.env.FIREFOX ?? findProgram(["firefox-esr", "firefox"]);
const skip = !executablePath && !process.env.BT_NEEDS_BROWSER && "Firefox is not on the PATH, and FIREFOX is not set";
const FILE = "commented.bt.json";
const original = fixture(FILE);

test("Firefox edits, merges, saves, recovers and simulates", { skip }, async (context) => {
  const server = await startServer({ files: { [FILE]: original } });
  context.after(() => server.remove());
  const browser = await puppeteer.launch({ browser: "firefox", executablePath, timeout: 120_000 });
  context.after(() => browser.close());
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.stack));
  page.on("dialog", (dialog) => dialog.accept());
  page.setDefaultTimeout(PATIENCE_MS);
  await page.setViewport({ width: 1280, height: 720 });
  await page.goto(server.url);

  const { keyboard, mouse } = page;
  const see = (selector) => page.waitForSelector(selector);
  const click = (selector) => page.locator(selector).click();
  const node = (name) => `.row[aria-label="${name}"]`;
  const chord = async (modifier, key) => {
    await keyboard.down(modifier);
    await keyboard.press(key);
    await keyboard.up(modifier);
  };
  const retype = async (selector, text) => {
    await click(selector);
    await chord("Control", "a");
    await keyboard.type(text);
  };
  const saves = async (expected) => {
    await chord("Control", "s");
    await eventually(() => assert.equal(server.read(FILE), expected));
    await see(".tab.current:not(.dirty)");
  };

  const [from, to] = await Promise.all(["Shout", "Sees"].map(async (name) => (await see(node(name))).boundingBox()));
  await mouse.move(from.x + 30, from.y + 10);
  await mouse.down();
  await mouse.move(to.x + to.width * 0.9, to.y + 10, { steps: 4 });
  await mouse.up();
  const shout = original.match(/\t\t\t\/\/ shout before running\n.*\n/)[0];
  await saves(original.replace(shout, "").replace(/.*"Swing"/, `${shout}$&`));
  await chord("Control", "z");
  await saves(original);

  await click(node("Swing"));
  await chord("Control", "c");
  await chord("Control", "v");
  await saves(original.replace(/(.*"Swing".* \} \})( \/\/ animation length\n)/, "$1,$2$&"));
  await keyboard.press("Delete");
  await saves(original);

  await click(".blackboard .item");
  await retype('[aria-label="Variable name"]', "life");
  const renamed = original.replaceAll("health", "life");
  await saves(renamed);

  await click(node("Swing"));
  await retype('input[aria-label="Duration"]', "7");
  await see(".tab.dirty");
  await page.reload();
  await see(".tab.dirty");
  await server.stop();
  await see(".banner");
  server.write(FILE, renamed.replace("Help!", "Run!"));
  await server.start();
  await page.waitForSelector(".banner", { hidden: true });
  await saves(renamed.replace("Help!", "Run!").replace("0.50", "7"));

  await click('[aria-label="Simulate"]');
  await click('[aria-label="Step"]');
  await see(`${node("Rest")}.running`);
  assert.deepEqual(errors, []);
});
