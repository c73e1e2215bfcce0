// Files that change under the page, and pages and servers that go away.

import assert from "node:assert/strict";
import { readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { eventually, fixture } from "./harness.js";
import { editorTest } from "./suite.js";

const FILE = "commented.bt.json";
const original = fixture(FILE);
const files = { [FILE]: original };
const swing = (text, duration) => text.replace("0.50", duration);
const pulled = original.replace("Help!", "Run!").replace(/.*"Rest"/, '\t\t\t{ "type": "Idle" }, // theirs\n$&');

async function setSwing(editor, duration) {
  await editor.select("Swing");
  await editor.input("Duration").fill(duration);
  await editor.keys("Escape");
  await editor.page.locator(".tab.dirty").waitFor();
}

const stored = ({ server }) => readdirSync(server.state, { recursive: true });
const backedUp = (editor, count = 1) =>
  eventually(() => assert.equal(stored(editor).filter((name) => /unsaved/.test(name)).length, count));

editorTest("undo takes back one's own edit, and not a teammate's", { files }, async (editor) => {
  await setSwing(editor, "7");
  await editor.save(FILE);
  editor.write(FILE, swing(pulled, "7"));
  await editor.node("Idle").waitFor();
  await editor.keys("Control+z");
  assert.equal(await editor.saveText(FILE), pulled);
  assert(await editor.button("Undo").isDisabled());
});

editorTest("undo leaves a value that a teammate has changed since, and says so", { files }, async (editor) => {
  await setSwing(editor, "7");
  await editor.save(FILE);
  editor.write(FILE, swing(pulled, "9"));
  await editor.node("Idle").waitFor();
  await editor.keys("Control+z");
  await editor.page.locator(".toast", { hasText: "changed on disk since: Swing" }).waitFor();
  assert.equal(await editor.page.locator(".tab.dirty").count(), 0);
});

editorTest("a save merges with changes to other nodes, also in a node that was moved", { files }, async (editor) => {
  await editor.drag(editor.node("Shout"), editor.node("Sees"), 0.9);
  editor.write(FILE, pulled);
  const shout = pulled.match(/\t\t\t\/\/ shout before running\n.*\n/)[0];
  assert.equal(await editor.saveText(FILE), pulled.replace(shout, "").replace(/.*"Swing"/, `${shout}$&`));
});

editorTest("conflicts are shown, and each is settled on its own", { files }, async (editor) => {
  await setSwing(editor, "7");
  await editor.select("Shout");
  await editor.keys("Delete");
  editor.write(FILE, swing(pulled, "9"));
  await editor.page.locator(".row.conflict", { hasText: "Swing" }).waitFor();
  await editor.keys("Control+s");
  const conflict = (name) => editor.dialog("has changed on disk").getByRole("group", { name });
  await conflict("Swing · duration").getByRole("radio", { name: "Yours 7" }).check();
  await conflict("Shout").getByRole("radio", { name: "On disk edited" }).check();
  assert.equal(editor.read(FILE), swing(pulled, "9"));
  await editor.answer(null, "Merge");
  await eventually(() => assert.equal(editor.read(FILE), swing(pulled, "7")));
});

editorTest("conflict markers in the file cost no edit", { files }, async (editor) => {
  await setSwing(editor, "7");
  const marked = original.replace(/.*"Shout".*\n/, "<<<<<<< HEAD\n$&=======\n>>>>>>> main\n");
  editor.write(FILE, marked);
  await editor.button("Show why").click();
  await editor.dialog("conflict markers").getByText("Close").click();
  await setSwing(editor, "8");
  await editor.keys("Control+s");
  await editor.dialog("cannot be read").getByText("Cancel").click();
  assert.equal(editor.read(FILE), marked);
  editor.write(FILE, pulled);
  await editor.node("Idle").waitFor();
  assert.equal(await editor.saveText(FILE), swing(pulled, "8"));
});

editorTest("unsaved edits survive a reload, with the text that was being typed", { files }, async (editor) => {
  await setSwing(editor, "7");
  await editor.input("Comment").fill("one swing");
  editor.page.on("dialog", (dialog) => dialog.accept());
  await editor.page.reload();
  assert.equal(await editor.saveText(FILE), swing(original, "7").replace("animation length", "one swing"));
  await backedUp(editor, 0);
});

editorTest("unsaved edits survive a crash of the browser and the server, and a pull", { files }, async (editor) => {
  await setSwing(editor, "7");
  await backedUp(editor);
  await editor.server.stop();
  await editor.page.close();
  editor.write(FILE, pulled);
  await editor.server.start();
  const second = await editor.openPage({ isNewBrowser: true });
  assert.equal(await second.saveText(FILE), swing(pulled, "7"));
  for (const name of process.platform === "win32" ? [] : stored(editor)) {
    assert.equal(statSync(join(editor.server.state, name)).mode & 0o077, 0, `others can read ${name}`);
  }
});

editorTest("the page outlives its server, and saves through the next one", { files }, async (editor) => {
  const { url } = editor.server;
  await editor.server.stop();
  await editor.banner("is not running").waitFor();
  await setSwing(editor, "7");
  await editor.server.start();
  await editor.banner("is not running").waitFor({ state: "detached" });
  assert.equal(await editor.saveText(FILE), swing(original, "7"));
  assert.notEqual(editor.server.url, url);
  assert(editor.page.url().startsWith(editor.server.url));
});

editorTest("edits made while the server is down survive the page too", { files }, async (editor) => {
  await editor.server.stop();
  await setSwing(editor, "7");
  await eventually(async () => assert.match(await editor.page.evaluate(() => JSON.stringify(localStorage)), /unsaved/));
  await editor.page.close();
  await editor.server.start();
  assert.equal(await (await editor.openPage()).saveText(FILE), swing(original, "7"));
});

editorTest("a tab follows a file that is moved, and keeps one that is deleted", { files }, async (editor) => {
  await setSwing(editor, "7");
  renameSync(editor.server.path(FILE), editor.server.path("moved.bt.json"));
  assert.equal(await editor.saveText("moved.bt.json"), swing(original, "7"));
  assert(!editor.server.exists(FILE));

  rmSync(editor.server.path("moved.bt.json"));
  await editor.button("Save it again").click();
  await editor.answer(null, "Save");
  await eventually(() => assert.equal(editor.read("moved.bt.json"), swing(original, "7")));
});

editorTest("saving a file that another tab has edited says so, and both edits last", { files }, async (editor) => {
  const second = await editor.openPage();
  await setSwing(second, "7");
  await editor.banner("unsaved edits in another tab").waitFor();
  await editor.select("Shout");
  await editor.input("Message").fill("Run! {health}");
  await editor.keys("Control+s");
  await editor.dialog("has unsaved edits in another tab").getByRole("button", { name: "Save" }).click();
  await second.node("Shout").getByText("Run!").waitFor();
  await second.page.close();
  await editor.button("Recover").click();
  assert.equal(await editor.saveText(FILE), swing(original, "7").replace("Help!", "Run!"));
});

async function settle(editor, subject, choice) {
  await editor.button("Resolve…").click();
  const conflict = editor.dialog("has changed on disk").getByRole("group", { name: subject });
  await conflict.getByRole("radio", { name: choice }).check();
  await editor.answer(null, "Merge");
  await editor.dialog("has changed on disk").waitFor({ state: "detached" });
}

editorTest("undoing the choice of one's own value brings back the teammate's", { files }, async (editor) => {
  await setSwing(editor, "7");
  editor.write(FILE, swing(original, "9"));
  await settle(editor, "Swing", "Yours 7");
  assert.equal(await editor.saveText(FILE), swing(original, "7"));
  await editor.button("Undo").click();
  assert.equal(await editor.saveText(FILE), swing(original, "9"));
});

editorTest("a value and a teammate's binding of the same field are one choice", { files }, async (editor) => {
  await setSwing(editor, "7");
  editor.write(FILE, original.replace('"config": { "duration": 0.50 }', '"bindings": { "duration": "restTime" }'));
  await editor.button("Resolve…").click();
  await editor.dialog("bound to restTime").getByText("Cancel").click();
  await settle(editor, "Swing", "Yours 7");
  const { config, bindings } = (await editor.save(FILE)).root.children[1].children[1];
  assert.deepEqual([config, bindings], [{ duration: 7 }, undefined]);
});

editorTest("a teammate's edit in an extracted branch is shown, and can take its place", { files }, async (editor) => {
  await editor.select("Fight");
  await editor.keys("x");
  await editor.answer("fight", "Extract");
  await editor.page.locator(".tab.dirty").waitFor();
  editor.write(FILE, swing(original, "0.9"));
  await editor.button("Resolve…").click();
  await editor.dialog("extracted to fight.bt.json").getByText("Cancel").click();
  await settle(editor, "Fight", "On disk edited: Swing, duration 0.9");
  await editor.node("Swing").waitFor();
  assert.equal(await editor.page.locator(".tab.dirty").count(), 0);
});

editorTest("of two wrappers around one node, the one that is not chosen goes", { files }, async (editor) => {
  await editor.select("Swing");
  await editor.pick("w", "cooldown");
  editor.write(
    FILE,
    original.replace(/\{ "type": "Wait", {2}"name": "Swing".*\} \}/, '{ "type": "Repeater", "children": [$&] }'),
  );
  await settle(editor, "Swing", "Yours");
  const { children } = (await editor.save(FILE)).root.children[1];
  assert.deepEqual(
    children.map(({ type }) => type),
    ["Check", "Cooldown"],
  );
});

editorTest("Enter does not overwrite a file that cannot be read", { files }, async (editor) => {
  await setSwing(editor, "7");
  editor.write(FILE, `<<<<<<< HEAD\n${original}`);
  await editor.button("Show why").waitFor();
  await editor.keys("Control+s");
  await editor.dialog("cannot be read").waitFor();
  await editor.keys("Enter");
  await editor.dialog("cannot be read").waitFor({ state: "detached" });
  await editor.button("Show why").click();
  assert.match(editor.read(FILE), /^<<<<<<< HEAD/);
});
