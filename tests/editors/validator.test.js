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

const read = (...path) => JSON.parse(readFileSync(join(workspace, ...path), "utf8"));

/** The tree with each mocked type marked as a game's, which a schema passes over. */
function withMocks(tree, mocks = {}) {
  return JSON.parse(JSON.stringify(tree, (key, value) => (key === "type" && value in mocks ? `game:${value}` : value)));
}

test("accepts the tree of every rule's scenario", () => {
  const names = readdirSync(join(workspace, "tests/scenarios/rules"));
  assert.ok(names.length > 0);
  for (const name of names) {
    const { tree, mocks } = read("tests/scenarios/rules", name);
    assertValid(withMocks(tree, mocks));
  }
});

test("the stored schema accepts the villager example", () => {
  const { tree, mocks } = read("examples/villager/villager.scenario.json");
  assertValid(withMocks(read("examples/villager", tree), mocks), validator(read("schemas/tree.schema.json")));
});

test("accepts what bt convert writes", () => {
  assertValid(JSON.parse(bt("convert", "tests/fixtures/formats/lamp.btree.json")));
});
