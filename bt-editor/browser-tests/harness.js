// Opens the page of a fresh server in Chromium.

import assert from "node:assert/strict";
import { chromium } from "playwright-core";
import { findProgram, PATIENCE_MS, startServer } from "./server.js";

export { eventually, fixture } from "./server.js";

export function launch() {
  const executablePath = process.env.CHROMIUM ?? findProgram(["chromium", "chromium-browser", "google-chrome"]);
  assert(executablePath, "Chromium is not on the PATH, and CHROMIUM is not set");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Takes the options of `startServer`, and of a browser context. */
export async function openEditor(browser, { files = {}, game = false, tree, program, ...options } = {}) {
  const server = await startServer({ files, game, tree, program });
  const [contexts, errors] = [[], []];
  /** Opens the page in a new tab. With `isNewBrowser`, nothing that the browser has stored is there. */
  const openPage = async ({ isNewBrowser = false } = {}) => {
    if (isNewBrowser)
      contexts.unshift(await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options }));
    const page = await contexts[0].newPage();
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => errors.push(error.stack));
    page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && errors.push(message.text()));
    await page.goto(server.url);
    await page.locator(".card, .welcome").first().waitFor();
    if (game || Object.keys(files).length > 0) await page.locator(".tab.current").waitFor();
    return actionsOn(page, server);
  };
  return {
    ...(await openPage({ isNewBrowser: true })),
    server,
    read: server.read,
    write: server.write,
    openPage,
    async close() {
      for (const context of contexts) await context.close();
      await server.remove();
      assert.deepEqual(errors, []);
    },
  };
}

function actionsOn(page, server) {
  const node = (name) => page.getByRole("treeitem", { name, exact: true });
  const nextFrame = () => page.evaluate(() => new Promise(requestAnimationFrame));
  const saveText = async (name) => {
    await page.locator(".tab.current.dirty").waitFor();
    await page.keyboard.press("Control+s");
    await page.locator(".tab.current:not(.dirty)").waitFor();
    return server.read(name);
  };
  return {
    page,
    node,
    saveText,
    button: (name) => page.getByRole("button", { name, exact: true }),
    input: (label) => page.getByLabel(label, { exact: true }),
    variable: (name) => page.locator(".blackboard .item", { has: page.getByText(name, { exact: true }) }),
    file: (path) => page.locator(`.trees .item[title="${path}"]`),
    dialog: (hasText) => page.locator("dialog[open]", { hasText }),
    banner: (hasText) => page.locator(".banner", { hasText }),
    /** Clicks a node, and waits for its form. */
    async select(name, options) {
      await node(name).click(options);
      await nextFrame();
    },
    async keys(...keys) {
      for (const key of keys) await page.keyboard.press(key);
    },
    /** Opens a list of node types with `key`, and picks one. */
    async pick(key, type) {
      await page.keyboard.press(key);
      await page.locator(".picker input").fill(type);
      await page.keyboard.press("Enter");
    },
    async answer(text, action) {
      if (text !== null) await page.locator("dialog[open] input").first().fill(text);
      await page.locator("dialog[open]").getByRole("button", { name: action, exact: true }).click();
    },
    /** Drags a node onto another, `across` its width, or to a point. */
    async drag(from, to, across = 0.5) {
      // A redraw that is still due would replace the elements while they are measured.
      await nextFrame();
      const [start, end] = [await from.boundingBox(), to.x ? { ...to, width: 0, height: 0 } : await to.boundingBox()];
      await page.mouse.move(start.x + start.width / 2, start.y + start.height / 3);
      await page.mouse.down();
      await page.mouse.move(end.x + end.width * across, end.y + end.height / 2, { steps: 4 });
      await page.mouse.up();
      await nextFrame();
    },
    /** Saves the tree in view, and returns what its file then holds. */
    save: async (name) => parseCommented(await saveText(name)),
  };
}

export function parseCommented(text) {
  const without = (pattern, from) => from.replace(new RegExp(`("(?:[^"\\\\]|\\\\.)*")|${pattern.source}`, "g"), "$1");
  return JSON.parse(without(/,(?=\s*[\]}])/, without(/\/\/.*|\/\*[\s\S]*?\*\//, text)));
}

/** A tree of about a thousand nodes. */
export function largeTree() {
  const range = (count, make) => Array.from({ length: count }, (_, index) => make(index));
  const leaf = (name) => ({ type: "Wait", name, bindings: { duration: "patience" } });
  const task = (name) => ({ type: "Sequence", children: range(8, (index) => leaf(`${name}.${index}`)) });
  const guarded = (name) => ({ type: "Cooldown", children: [task(name)] });
  const plan = (plan) => ({ type: "Selector", children: range(10, (index) => guarded(`Step ${plan}.${index}`)) });
  return { blackboard: { patience: 1 }, root: { type: "Selector", name: "Top", children: range(10, plan) } };
}

/** Two thousand small trees, in twenty folders. */
export function manyFiles() {
  const file = (at) => [`zone${at % 20}/t${at}.bt.json`, { name: `t${at}`, root: { type: "Idle" } }];
  return Object.fromEntries(Array.from({ length: 2000 }, (_, at) => file(at)));
}
