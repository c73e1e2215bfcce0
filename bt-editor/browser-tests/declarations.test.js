// Parameters and options.

import assert from "node:assert/strict";
import { eventually, fixture, parseCommented } from "./harness.js";
import { editorTest } from "./suite.js";

const walk = {
  name: "walk",
  blackboard: [
    { name: "pace", type: "number", default: 1, parameter: "in" },
    { name: "gait", type: "string", options: ["sneak", "run"], default: "run", parameter: "in" },
    { name: "steps", type: "number", parameter: "out" },
  ],
  root: { type: "SetBlackboardValue", config: { key: "steps" }, bindings: { value: "pace" } },
};
const user = { blackboard: { speed: 3, total: 0 }, root: { type: "SubTree", config: { treeAssetId: "walk" } } };

editorTest(
  "a SubTree's form sets its parameters",
  { files: { "a.bt.json": user, "walk.bt.json": walk } },
  async (editor) => {
    await editor.select("SubTree");
    await editor.input("gait").selectOption("sneak");
    await editor.input("steps").selectOption("total");
    await editor.input("Source of pace").getByText("ƒx").click();
    await editor.page.locator("[data-parameter=pace] .formula input").fill("speed * 2");
    assert.deepEqual((await editor.save("a.bt.json")).root.config, {
      treeAssetId: "walk",
      args: { gait: "sneak", pace: { expr: "speed * 2" } },
      remap: { steps: "total" },
    });
    await editor.button("Simulate").click();
    await editor.button("Step").click();
    await eventually(async () => assert.equal(await editor.input("total").inputValue(), "6"));
  },
);

const moody = {
  blackboard: { mood: "calm" },
  root: {
    type: "Sequence",
    children: [
      { type: "SetBlackboardValue", config: { key: "mood", value: "calm" } },
      { type: "Check", config: { expr: "true" } },
    ],
  },
};

editorTest("a variable's options are lists to pick from", { files: { "a.bt.json": moody } }, async (editor) => {
  await editor.variable("mood").click();
  await editor.input("Options").fill("calm\nangry");
  await editor.select("Set Blackboard Value");
  await editor.input("Value").selectOption("angry");
  await editor.select("Check");
  await editor.input("Expr").fill("mood == 'a");
  await editor.keys("Enter");
  const { blackboard, root } = await editor.save("a.bt.json");
  assert.deepEqual(blackboard, [{ name: "mood", type: "string", default: "calm", options: ["calm", "angry"] }]);
  assert.deepEqual(
    root.children.map(({ config }) => config.value ?? config.expr),
    ["angry", "mood == 'angry'"],
  );
  await editor.button("Simulate").click();
  await editor.input("mood").selectOption("angry");
  await editor.page.getByText("changed since tick 0").waitFor();
});

editorTest(
  "extracting makes parameters, and the tree runs as before",
  { files: { "door.bt.json": fixture("door.bt.json") } },
  async (editor) => {
    const run = async () => {
      const draft = { path: "door.bt.json", text: editor.read("door.bt.json") };
      const { id } = await editor.server.call("simulation/start", { draft, seed: 0, dt: 0.1 });
      const { frames } = await editor.server.call("simulation/step", { id, ticks: 30 });
      return frames.map(({ status, variables }) => [status, variables]);
    };
    const before = await run();
    await editor.select("Sequence");
    await editor.keys("x");
    await editor.answer("swing", "Extract");
    assert.deepEqual((await editor.save("door.bt.json")).root.config.remap, { open: "open" });
    assert.equal(parseCommented(editor.read("swing.bt.json")).blackboard[0].parameter, "out");
    assert.deepEqual(await run(), before);
  },
);
