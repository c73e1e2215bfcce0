import assert from "node:assert/strict";
import { eventually, fixture } from "./harness.js";
import { editorTest } from "./suite.js";

const FILE = "commented.bt.json";
const original = fixture(FILE);
const files = { [FILE]: original };
const shout = original.match(/\t\t\t\/\/ shout before running\n.*\n/)[0];
const comments = (text) => text.match(/\/\/.*|\/\*.*?\*\//g).sort();

editorTest("a comment goes with its node to another parent, and undo restores the bytes", { files }, async (editor) => {
  await editor.drag(editor.node("Shout"), editor.node("Sees"), 0.9);
  assert.equal(await editor.saveText(FILE), original.replace(shout, "").replace(/.*"Swing"/, `${shout}$&`));

  await editor.select("Swing");
  await editor.input("Duration").fill("3");
  await editor.keys("Escape");
  await editor.pick("w", "cooldown");
  const wrapped = await editor.saveText(FILE);
  assert.match(wrapped, /"children": \[\n\t+\{ "type": "Wait", {2}"name": "Swing".* 3 \} \} \/\/ animation length\n/);
  assert.deepEqual(comments(wrapped), comments(original));

  await editor.keys("Control+z", "Control+z", "Control+z");
  assert.equal(await editor.saveText(FILE), original);
});

editorTest("comments show as notes, and can be edited, added and removed", { files }, async (editor) => {
  await editor.node("Run").locator(".note", { hasText: "tuned by QA · keep it short" }).waitFor();
  await editor.variable("health").getByText("hit points").waitFor();
  await editor.select("Run");
  await editor.input("Comment on Duration").fill("tuned again");
  await editor.input("Comment").fill("");
  await editor.select("Rest");
  await editor.input("Comment").fill("Two\nlines");
  await editor.variable("seen").click();
  await editor.page.locator(".blackboard").getByLabel("Comment").fill("set by the eyes");
  const expected = original
    .replace("by QA", "again")
    .replace(" // keep it short", "")
    .replace(/.*"Rest"/, "\t\t\t// Two\n\t\t\t// lines\n$&")
    .replace("by the game", "by the eyes");
  assert.equal(await editor.saveText(FILE), expected);
});

editorTest(
  "a copy brings its comments and its variables to another tree, in another tab too",
  {
    files: { ...files, "other.bt.json": { root: { type: "Selector" } } },
    permissions: ["clipboard-read", "clipboard-write"],
  },
  async (editor) => {
    await editor.select("Flee");
    await editor.keys("Control+c");
    await eventually(async () =>
      assert.match(await editor.page.evaluate(() => JSON.stringify(localStorage)), /hit points/),
    );
    const second = await editor.openPage();
    await second.file("other.bt.json").click();
    await second.select("Selector");
    await second.keys("Control+v");
    const text = await second.saveText("other.bt.json");
    assert.match(text, /"blackboard": \{\n {4}"health" {3}: 100 {3}\/\/ hit points\n {2}\}/);
    const expected = [
      "/* tuned by QA */",
      "// 1. Flee first",
      "// hit points",
      "// hurt?",
      "// keep it short",
      "// shout before running",
    ];
    assert.deepEqual(comments(text), expected);
    await second.page.getByText("No problems").waitFor();
  },
);

editorTest("an extracted branch takes its comments, and never its own tree's file", { files }, async (editor) => {
  await editor.select("Fight");
  await editor.keys("x");
  await editor.answer("commented", "Extract");
  assert.match(
    await editor
      .dialog("Extract")
      .locator("input")
      .evaluate((input) => input.validationMessage),
    /own file/,
  );
  await editor.answer("fight", "Extract");
  const parent = await editor.saveText(FILE);
  assert.deepEqual(comments(editor.read("fight.bt.json")), [
    "// 2. Fight",
    "// animation length",
    "// set by the game",
  ]);
  assert.match(editor.read("fight.bt.json"), /0\.50/);
  assert.doesNotMatch(parent, /2\. Fight|animation length/);
});

editorTest("retyping a variable's value changes that value alone", { files }, async (editor) => {
  await editor.variable("health").click();
  await editor.input("Initial value").click();
  await editor.keys("End", "Backspace", "Backspace", "Backspace", "8", "0");
  assert.equal(await editor.saveText(FILE), original.replace(": 100,", ": 80,"));

  await editor.input("Read-only").click();
  assert.deepEqual(comments(await editor.saveText(FILE)), comments(original));
});

editorTest("a save includes the name that is being typed", { files }, async (editor) => {
  await editor.variable("restTime").click();
  await editor.input("Variable name").fill("pause");
  await editor.keys("Control+s");
  await eventually(() => assert.equal(editor.read(FILE), original.replaceAll("restTime", "pause")));
});

editorTest("Delete acts on what has the focus", { files }, async (editor) => {
  await editor.select("Fight");
  await editor.variable("restTime").click();
  await editor.keys("Delete");
  await editor.variable("restTime").getByText("undeclared").waitFor();
  await editor.keys("Delete");
  assert.equal(await editor.saveText(FILE), original.replace(/.*"restTime" :.*\n/, ""));
});

editorTest("a formula is still there after a look at the fixed value", { files }, async (editor) => {
  const source = (name) => editor.input("Source of Duration").getByText(name).click();
  await editor.select("Swing");
  await source("ƒx");
  await editor.page.locator(".formula input").fill("restTime * 2");
  await source("Value");
  await editor.node("Swing").getByText("0.5").waitFor();
  await source("ƒx");
  assert.match(
    await editor.saveText(FILE),
    /0\.50 \}, "bindings": \{ "duration": \{ "expr": "restTime \* 2" \} \} \} \/\/ anim/,
  );
});

const noted = '{ "root": { "type": "Wait", "config": {\n  "duration": 1 // old\n} } }';

editorTest("a comment that is erased can be typed again", { files: { "a.bt.json": noted } }, async (editor) => {
  await editor.select("Wait");
  await editor.input("Comment on Duration").fill("");
  await editor.page.keyboard.type("a new word", { delay: 30 });
  assert.equal(await editor.saveText("a.bt.json"), noted.replace("old", "a new word"));
});
