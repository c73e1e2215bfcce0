import assert from "node:assert/strict";
import { editorTest } from "./suite.js";

const FILE = "orders.bt.json";
const variants = [
  { name: "hold" },
  { name: "give", data: { type: "tuple", items: [{ type: "string" }, { type: "integer" }] } },
  { name: "goTo", data: { type: "struct", fields: [{ name: "place", type: "vector2" }] } },
];
const fields = [{ name: "order", type: "variants", variants, default: "hold" }];
const files = {
  "game.manifest.json": { version: 1, nodes: [{ name: "Command", kind: "action", fields }] },
  [FILE]: { root: { type: "Command" } },
};

editorTest("an enum with data is a choice of variant, and a form for its data", { files }, async (editor) => {
  const saved = async () => (await editor.save(FILE)).root.config.order;
  await editor.select("Command");
  assert.equal(await editor.input("Order").inputValue(), "hold");

  await editor.input("Order").selectOption("give");
  await editor.input("Order Give 1").fill("arrow");
  await editor.input("Order Give 2").fill("5");
  assert.deepEqual(await saved(), { give: ["arrow", 5] });

  await editor.input("Order").selectOption("goTo");
  await editor.input("Order Go to Place y").fill("2");
  assert.deepEqual(await saved(), { goTo: { place: { x: 0, y: 2 } } });

  await editor.input("Order").selectOption("hold");
  assert.equal(await saved(), "hold");
});
