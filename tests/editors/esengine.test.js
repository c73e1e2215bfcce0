import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { EditorFormatConverter, NodeTemplates } from "@esengine/behavior-tree";
import { bt, exported } from "./exports.js";

const ours = new Map(exported("esengine").map((template) => [template.className, template]));
const theirs = NodeTemplates.getAllTemplates();
const pick = (object, keys) => Object.fromEntries(keys.map((key) => [key, object?.[key]]));

test("the package's own templates are all here", () => assert.equal(theirs.length, 27));

for (const real of theirs) {
  test(`${real.className} has the package's form, fields and defaults`, () => {
    const template = ours.get(real.className);
    const shape = ["type", "icon", "color", "maxChildren", "requiresChildren"];
    assert.deepEqual(pick(template, shape), pick(real, shape));
    assert.deepEqual(Object.keys(template).sort(), Object.keys(real).sort());
    // A Parallel of one child is fine here.
    assert.equal(template.minChildren, real.minChildren && 1);

    // The package calls its Root's type "unknown", and the editor itself writes "root".
    const defaults = real.type === "root" ? { nodeType: "root" } : real.defaultConfig;
    assert.deepEqual(pick(template.defaultConfig, Object.keys(defaults)), defaults);

    for (const property of real.properties) {
      const own = template.properties.find(({ name }) => name === property.name);
      const ranges = ["min", "max"].filter((key) => key in property);
      const keys = ["type", "label", "defaultValue", "options", "renderConfig", ...ranges];
      assert.deepEqual(pick(own, keys), pick(property, keys));
    }
  });
}

test("a tree made of our templates runs, also as the package's asset", (t) => {
  const node = (id, type, data, children = []) => {
    const template = ours.get(type);
    return { id, template, data: { ...template.defaultConfig, ...data }, position: { x: 0, y: 0 }, children };
  };
  const variable = {
    id: "v",
    template: { type: "action" },
    data: { nodeType: "blackboard-variable", variableName: "n" },
  };
  const file = {
    nodes: [
      node("root", "Root", {}, ["steps"]),
      node("steps", "Sequence", {}, ["patrol", "above", "each"]),
      node("patrol", "Patrol", { home: '{"x": 1, "y": 2}' }),
      node("above", "AllAbove", {}),
      node("each", "ForEach", { items: "[7]", key: "item" }, ["add"]),
      node("add", "ModifyBlackboardValue", { key: "n", value: 2 }),
      variable,
    ],
    connections: [{ from: "v", to: "above", connectionType: "property", toProperty: "numbers" }],
    blackboard: { n: 1 },
  };
  const folder = mkdtempSync(join(tmpdir(), "bt-"));
  t.after(() => rmSync(folder, { recursive: true }));
  for (const form of [file, EditorFormatConverter.toAsset(file)]) {
    const path = join(folder, "tree.btree");
    writeFileSync(path, JSON.stringify(form));
    const tick = JSON.parse(bt("run", path, "--json", "--nodes", "tests/fixtures/formats/game.manifest.json"));
    assert.deepEqual(pick(tick, ["status", "blackboard"]), { status: "success", blackboard: { n: 3, item: 7 } });
  }
});
