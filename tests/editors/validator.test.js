import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import Ajv from "ajv";
import { bt, exported, workspace } from "./exports.js";
import { broken, valid } from "./mistakes.js";

/** Strict about keywords, so that a misspelt one in the schema is an error. */
function validator(schema) {
  const forEditors =
    "allowComments allowTrailingCommas defaultSnippets deprecationMessage doNotSuggest enumDescriptions";
  return new Ajv({ keywords: forEditors.split(" "), strictTypes: false }).compile(schema);
}

const validate = validator(exported("json-schema"));
const assertValid = (tree, check = validate) => assert.ok(check(tree), JSON.stringify(check.errors));

for (const [name, tree] of Object.entries(valid)) {
  test(`accepts ${name}`, () => assertValid(tree));
}

for (const [name, [tree]] of Object.entries(broken)) {
  test(`refuses ${name}`, () => assert.equal(validate(tree), false));
}

test("accepts the tree of every rule's scenario, given its mocks", () => {
  const folder = join(workspace, "tests/scenarios/rules");
  const names = readdirSync(folder);
  assert.ok(names.length > 0);
  for (const name of names) {
    const { tree, mocks = {} } = JSON.parse(readFileSync(join(folder, name), "utf8"));
    const asGameNode = (key, value) => (key === "type" && value in mocks ? `game:${value}` : value);
    assertValid(JSON.parse(JSON.stringify(tree, asGameNode)));
  }
});

test("the stored schema accepts the example that uses only built-ins", () => {
  const read = (path) => JSON.parse(readFileSync(join(workspace, path), "utf8"));
  assertValid(read("examples/villager/villager.bt.json"), validator(read("schemas/tree.schema.json")));
});

test("accepts what bt convert writes", () => {
  assertValid(JSON.parse(bt("convert", "tests/fixtures/formats/lamp.btree.json")));
});
