// Makes docs/editor.png: the outpost, paused just after an abort.

import { join } from "node:path";
import { launch, openEditor } from "./harness.js";

const browser = await launch();
const editor = await openEditor(browser, { game: true, colorScheme: "dark", viewport: { width: 1440, height: 840 } });
const { page, button } = editor;
await button("Debug game").click();
await page.getByRole("button", { name: /Bram/ }).click();
await page.locator(".bars").nth(6).waitFor({ timeout: 60_000 });
await editor.node("Chase").click();
await editor.keys("b");
await page.getByText("Stopped at Chase").waitFor({ timeout: 60_000 });
await editor.node("Sees intruder").click();
await editor.input("Panel").getByText("Nodes").click();
await page.mouse.move(700, 80);
await page.screenshot({ path: join(import.meta.dirname, "../../docs/editor.png") });
await editor.close();
await browser.close();
