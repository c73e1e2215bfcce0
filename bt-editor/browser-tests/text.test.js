// Random edits of random commented files, through the page's model and the server's reader.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { amend, declare, replaceVariable } from "../page/model/blackboard.js";
import { canonical } from "../page/model/json.js";
import { carriedWith, moved, without, wrapped } from "../page/model/shape.js";
import { Tab } from "../page/model/tab.js";
import {
  ancestors,
  copiesFor,
  insert,
  locate,
  nodeFrom,
  nodesOf,
  preorder,
  replace,
  withField,
  withPart,
} from "../page/model/tree.js";
import { state } from "../page/state.js";
import { identify } from "../page/sync/identify.js";
import { merge } from "../page/sync/merge.js";
import { NEW_NOTE, notesOf, withNote } from "../page/text/notes.js";
import { printDoc } from "../page/text/print.js";
import { readDoc } from "../page/text/read.js";
import { commentsOf } from "../page/text/trivia.js";
import { dice, randomFile } from "./random-files.js";
import { fixture, startServer } from "./server.js";

const SEEDS = Array.from({ length: Number(process.env.BT_SEEDS ?? 150) }, (_, seed) => seed);

// What the page needs of a browser, and Node.js 20 lacks.
globalThis.requestAnimationFrame = () => {};
Map.groupBy ??= (items, keyOf) => {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
};

const server = await startServer();
after(() => server.remove());
state.project = await server.call("project", {});
const read = async (text) => readDoc(await server.call("parse", { path: "a.bt.json", text }));

let fresh = 1000;
const tags = (text) => text.match(/\w+#\d+/g)?.sort() ?? [];
const nameOf = ({ json }) => json.name;

/** What a document says, with the comments that each node and variable owns. */
function meaning(doc, withComments = true) {
  const describe = ({ json, source, children }) => ({
    json: canonical({ ...json, children: undefined }),
    comments: withComments && tags(commentsOf(source).join(" ")),
    children: children.map(describe),
  });
  return [doc.root ? [doc.root] : [], doc.parked, doc.variables].map((nodes) => nodes.map(describe));
}

/** Returns an edited document, and the names of what may be written differently now. */
function randomEdit(doc, { below, oneIn, pick }) {
  const nodes = nodesOf(doc);
  const [node, variable] = [pick(nodes), pick(doc.variables)];
  const some = nodes.filter((other) => other === node || oneIn(12));
  const family = (group) => group.flatMap((one) => [...preorder(one), ...ancestors(doc, one.uid).slice(0, 1)]);
  const lifted = () => family([...some, ...carriedWith(doc, some)]).map(nameOf);
  const host = pick(nodes.filter(({ json }) => /^Se/.test(json.type)));
  const sibling = pick(host?.children ?? []);
  const at =
    sibling && oneIn(2)
      ? { uid: sibling.uid, where: pick(["before", "after"]) }
      : { uid: host?.uid, where: host ? "into" : "parked" };
  const change = (edit) => [replace(doc, node.uid, (old) => [edit(old)]), [nameOf(node)]];
  const everyVariable = ["blackboard", ...doc.variables.map(nameOf)];
  const comment = (owner) => {
    const note = pick([NEW_NOTE, ...notesOf(owner.source)]);
    const old = notesOf(owner.source).find((one) => one.spot === note.spot && `${one.path}` === `${note.path}`);
    return { ...owner, source: withNote(owner.source, note, `${old?.text ?? ""}\nnew#${++fresh} */`) };
  };
  const edits = [
    () => [moved(doc, carriedWith(doc, some), at), lifted()],
    () => [moved(doc, carriedWith(doc, some), { where: "parked" }), lifted()],
    () => [
      wrapped(doc, some, pick([{ name: "Retry", kind: "decorator" }, { name: "Sequence" }])).doc,
      family(carriedWith(doc, some).flatMap((one) => [locate(doc, one.uid).node]))
        .concat(
          family(some.flatMap((one) => ancestors(doc, one.uid).filter(({ json }) => /Inverter|Retry/.test(json.type)))),
        )
        .map(nameOf),
    ],
    () => [without(doc, carriedWith(doc, some)), lifted()],
    () => [insert(doc, copiesFor([node], doc), at), []],
    () => [insert(doc, [nodeFrom({ type: "Wait", name: `n${++fresh}` })], at), []],
    () => change((old) => withField(old, "config", "duration", ++fresh)),
    () => change((old) => withField(old, "config", "duration", undefined)),
    () => change((old) => withField(old, "bindings", "duration", { expr: `${++fresh}` })),
    () => change((old) => withPart(old, "disabled", !old.json.disabled || undefined)),
    () => change(comment),
  ];
  const variableEdits = [
    () => [amend(doc, variable.uid, { default: ++fresh }), [nameOf(variable)]],
    () => [amend(doc, variable.uid, { name: `v${++fresh}` }), [nameOf(variable)]],
    () => [amend(doc, variable.uid, pick([{ readonly: true }, { default: undefined }])), everyVariable],
    () => [replaceVariable(doc, variable.uid, () => []), [nameOf(variable), "blackboard"]],
    () => [replaceVariable(doc, variable.uid, (old) => [comment(old)]), [nameOf(variable)]],
  ];
  const declaration = () => [declare(doc, `v${++fresh}`, "number"), []];
  const possible = [...(node ? edits : []), ...(variable ? variableEdits : []), declaration];
  return possible[below(possible.length)]();
}

function editRandomly(tab, random, count) {
  return Array.from({ length: count }).flatMap(() => {
    const [doc, touched] = randomEdit(tab.doc, random);
    tab.edit(doc);
    return touched;
  });
}

async function forSeeds(body) {
  const failures = [];
  for (const seed of SEEDS) {
    const random = dice(seed);
    const file = randomFile(random);
    const tab = new Tab(await read(file.text), {});
    await body(tab, file, random).catch((error) => {
      failures.push(`seed ${seed}\n${file.text}\n--- became ---\n${printDoc(tab.doc)}\n${error.message}`);
    });
  }
  const [shortest] = failures.sort((a, b) => a.length - b.length);
  assert.equal(failures.length, 0, `${failures.length} seeds fail, such as ${shortest}`);
}

test("edits lose no comment, leave other lines alone, and are undone to the byte", () =>
  forSeeds(async (tab, file, random) => {
    assert.equal(printDoc(tab.doc), file.text);
    const originals = [...nodesOf(tab.doc), ...tab.doc.variables];
    for (const owner of originals) {
      assert.deepEqual(
        tags(commentsOf(owner.source).join(" ")),
        tags(file.text).filter((tag) => tag.startsWith(`${nameOf(owner)}#`)),
      );
    }
    const touched = new Set(editRandomly(tab, random, 1 + random.below(6)));
    const text = printDoc(tab.doc);
    assert.deepEqual(meaning(await read(text)), meaning(tab.doc));

    const left = new Set([...nodesOf(tab.doc), ...tab.doc.variables].map(({ uid }) => uid));
    const owners = new Set(["file", ...originals.filter(({ uid }) => left.has(uid)).map(nameOf)]);
    for (const tag of tags(file.text))
      assert(!owners.has(tag.split("#")[0]) || tags(text).includes(tag), `${tag} is lost`);

    // A line may gain or lose the comma that follows it.
    const lines = text.replaceAll(",", "").split(/\r?\n/);
    let at = 0;
    for (const { text: line } of file.lines.filter(({ owner }) => owner && !touched.has(owner))) {
      at = lines.indexOf(line.replaceAll(",", ""), at) + 1;
      assert(at > 0, `this line has changed: ${line}`);
    }

    while (tab.past.length > 0) tab.undo();
    assert.equal(printDoc(tab.doc), file.text);
    while (tab.future.length > 0) tab.redo();
    assert.equal(printDoc(tab.doc), text);
  }));

test("a merge keeps both sides' work, and undo takes back only ours", async () => {
  let clean = 0;
  await forSeeds(async (tab, file, random) => {
    const teammate = new Tab(await read(file.text), {});
    editRandomly(teammate, random, 1 + random.below(3));
    editRandomly(tab, random, 1 + random.below(3));
    const [ourText, theirText] = [printDoc(tab.doc), printDoc(teammate.doc)];
    const theirs = identify(await read(theirText), tab.saved, tab.doc);
    assert.equal(printDoc(theirs), theirText);
    const choice = random.oneIn(2);
    const { doc, conflicts } = merge(tab.saved, tab.doc, theirs, () => choice);
    const uids = nodesOf(doc).map(({ uid }) => uid);
    assert.equal(new Set(uids).size, uids.length);
    assert.deepEqual(meaning(await read(printDoc(doc))), meaning(doc));
    if (conflicts.length > 0) return;

    clean++;
    // Whatever is new has a number of four digits.
    const news = (text) => text.match(/\d{4,}/g) ?? [];
    for (const mark of [...news(ourText), ...news(theirText)])
      assert(news(printDoc(doc)).includes(mark), `${mark} is lost from\n${theirText}\n---\n${printDoc(doc)}`);
    tab.rebase({}, theirs, doc);
    const left = [];
    while (tab.past.length > 0) left.push(...tab.undo());
    const undone = news(printDoc(tab.doc));
    for (const mark of news(theirText)) assert(undone.includes(mark), `undo took ${mark} from\n${theirText}`);
    for (const mark of left.length > 0 ? [] : news(ourText)) assert(!undone.includes(mark), `undo left ${mark}`);
  });
  assert(clean > SEEDS.length / 2, `only ${clean} merges had no conflict`);
});

test("edits of equal siblings stay with the right one", async () => {
  const file = (durations) =>
    JSON.stringify({
      root: { type: "Sequence", children: durations.map((duration) => ({ type: "Wait", config: { duration } })) },
    });
  const cases = [
    { theirs: [2, 1, 1, 1], merged: [2, 1, 9, 1] },
    { theirs: [2, 1, 1, 3], merged: [2, 1, 9, 3] },
    { theirs: [1, 2, 3, 1, 1], merged: [1, 2, 3, 9, 1] },
  ];
  for (const { theirs, merged } of cases) {
    const base = await read(file([1, 1, 1, 1]));
    const ours = replace(base, base.root.children[2].uid, (node) => [withField(node, "config", "duration", 9)]);
    const { doc, conflicts } = merge(base, ours, identify(await read(file(theirs)), base, ours), () => true);
    assert.deepEqual([printDoc(doc), conflicts], [file(merged), []]);
  }
});

test("each line ending is kept, and used for new lines", async () => {
  const unix = fixture("commented.bt.json");
  const edited = async (text) => {
    const doc = await read(text);
    assert.equal(printDoc(doc), text);
    return printDoc(wrapped(doc, [doc.root], { name: "Sequence" }).doc);
  };
  for (const newline of ["\r\n", "\r"]) {
    assert.equal(await edited(unix.replaceAll("\n", newline)), (await edited(unix)).replaceAll("\n", newline));
  }
  assert.match(await edited(unix.replace("Help!", "Help!\n\t\t\t")), /Help!\n\t\t\t \{/);
});

test("any valid text is written back as it was read", async () => {
  const { below, pick } = dice(1);
  const space = () => pick(["", " ", "\n", "\n\t", "\r\n  ", ' // a, "b\n', "/* é\n, */"]);
  const value = (depth) => {
    const kind = depth === 0 ? 0 : below(3);
    if (kind === 0) return pick(["1.0", "null", '"//\\""', "[ ]", "{}", "[/**/]", '"\\u00e9"']);
    const keys = ["children", "2", "parked", "1", "__proto__"].slice(0, 1 + below(5));
    const parts = keys.map(
      (key) => space() + (kind === 1 ? `"${key}"${space()}:` : "") + space() + value(depth - 1) + space(),
    );
    const inside = parts.join() + pick(["", ","]) + space();
    return kind === 1 ? `{${inside}}` : `[${inside}]`;
  };
  for (const _ of SEEDS) {
    const members = ["editor", "root", "blackboard"].map((key) => `${space()}"${key}":${space()}${value(3)}${space()}`);
    const text = `${space()}{${members.join()}}${space()}`;
    assert.equal(printDoc(await read(text)), text);
  }
});
