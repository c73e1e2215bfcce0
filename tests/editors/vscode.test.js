import assert from "node:assert/strict";
import { test } from "node:test";
import languageService from "vscode-json-languageservice";
import { exported } from "./exports.js";
import { broken, valid } from "./mistakes.js";

const service = languageService.getLanguageService({});
service.configure({ schemas: [{ uri: "test:/tree", fileMatch: ["*.bt.json"], schema: exported("json-schema") }] });

/** Opens a text in which `|` is the cursor. */
function open(text) {
  const document = languageService.TextDocument.create("test:/a.bt.json", "json", 1, text.replace("|", ""));
  return [document, document.positionAt(text.indexOf("|")), service.parseJSONDocument(document)];
}

async function messages(text) {
  const [document, , json] = open(text);
  const problems = await service.doValidation(document, json, { comments: "error", trailingCommas: "error" });
  return problems.map((problem) => problem.message);
}

async function completions(root) {
  const { items } = await service.doComplete(...open(`{ "root": ${root} }`));
  return new Map(items.map((item) => [item.label.replaceAll('"', ""), item.documentation]));
}

async function hover(root) {
  const { contents } = await service.doHover(...open(`{ "root": ${root} }`));
  return contents.join("").replaceAll("\\", "");
}

for (const [name, tree] of Object.entries(valid)) {
  test(`marks nothing in ${name}`, async () => assert.deepEqual(await messages(JSON.stringify(tree)), []));
}

for (const [name, [tree, expected]] of Object.entries(broken)) {
  test(`marks ${name} with one message`, async () => {
    const found = await messages(JSON.stringify(tree));
    assert.equal(found.length, 1, found.join("\n"));
    assert.match(found[0], expected);
  });
}

test("allows comments and trailing commas", async () => {
  assert.deepEqual(await messages('{ /* idle */ "root": { "type": "Idle" }, }'), []);
});

test("passes on the advice for what is deprecated", async () => {
  assert.deepEqual(await messages('{ "root": { "type": "Attack", "config": { "loud": true } } }'), ["Use a Log node."]);
  assert.deepEqual(await messages('{ "root": { "type": "Scan", "children": [{ "type": "Idle" }] } }'), ["Use Sight."]);
});

test("completes node types, with their descriptions", async () => {
  const types = await completions('{ "type": | }');
  assert.ok(types.has("Sequence"));
  assert.equal(types.get("Patrol"), "Walks a route.");
});

test("completes the fields of this node alone, without the deprecated ones", async () => {
  const fields = await completions('{ "type": "Attack", "config": { | } }');
  assert.deepEqual([...fields.keys()].sort(), ["damage", "hits", "style", "taunt"]);
  assert.equal(fields.get("damage"), "Damage per hit.");
  const required = await completions('{ "type": "Patrol", "config": { | } }');
  assert.deepEqual([...required.keys()].sort(), ["home", "speed", "stops"]);
});

test("completes only the fields that bind under bindings", async () => {
  assert.deepEqual([...(await completions('{ "type": "Attack", "bindings": { | } }')).keys()], ["damage"]);
});

test("completes options, with their descriptions", async () => {
  const options = await completions('{ "type": "Attack", "config": { "style": | } }');
  assert.equal(options.get("ranged"), "From afar.");
  assert.ok(options.has("melee"));
});

test("shows descriptions on hover", async () => {
  assert.match(await hover('{ "type": "Pat|rol" }'), /Walks a route/);
  assert.match(await hover('{ "type": "Attack", "config": { "dam|age": 1 } }'), /Damage per hit/);
});
