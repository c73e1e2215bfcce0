// The form of the selected node, or of the tree while none is selected.

import { commands } from "../commands.js";
import { rename, showUses, usesOf } from "../files/renaming.js";
import { kindOf, metaOf, typeLabel } from "../model/catalog.js";
import { brief, isObject, withMember } from "../model/json.js";
import { isState, renameState } from "../model/machine.js";
import { locate, NODE_KEYS, preorder, withField, withPart } from "../model/tree.js";
import { commandButton, heading, iconButton, problemNote, prose, segmented, toggle } from "../ui/controls.js";
import { toast } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { nodeIcon } from "../ui/icons.js";
import { inProgress } from "../ui/typing.js";
import { fieldView } from "./field.js";
import { noteRows } from "./notes.js";
import { parametersOf, parameterView } from "./parameters.js";

/** @import { Tab } from "../model/tab.js" */

const TREE_KEYS = "$schema version name description blackboard root editor".split(" ");
const ABORTS = [
  { id: "none", text: "None", title: "Looked at only when its branch is entered." },
  { id: "self", text: "Self", title: "Stops its own branch when it no longer holds." },
  { id: "lower-priority", text: "Lower", title: "Interrupts later branches when it starts to hold." },
  { id: "both", text: "Both", title: "Interrupts later branches when it starts to hold, and its own when it stops." },
];

/** @param {Tab} tab */
export function inspector(tab) {
  const { node, selection } = tab;
  if (selection.length > 1) return selectionForm(tab);
  const form = node ? nodeForm(tab, node) : treeForm(tab);
  return h(
    "section.inspector",
    { key: `${tab.id} ${node?.uid}`, class: tab.doc.style.isGlobals && "brief" },
    node ? nodeHeading(node) : heading(tab.doc.style.isGlobals ? "File" : "Tree"),
    h("div.scroll", {}, h("fieldset", { disabled: !tab.isEditable }, form)),
  );
}

/** @param {Tab} tab */
function selectionForm(tab) {
  const { wrap, copy, duplicate, disable, park, remove } = commands;
  const buttons = [wrap, copy, duplicate, disable, park, remove].map((command) => commandButton(command, ""));
  return h("section.inspector", { key: "several" }, heading(`${tab.nodes.length} nodes`), h("div.block", {}, buttons));
}

/** @param {TreeNode} node */
function nodeHeading(node) {
  const meta = metaOf(node);
  return h(
    "header.heading.node",
    {},
    nodeIcon(meta),
    h("h2", {}, typeLabel(node), h("small", {}, kindOf(meta))),
    commands.open.enabled() && commandButton(commands.open),
    commandButton(commands.remove),
    commandButton(commands.menu),
  );
}

/**
 * @param {string} label
 * @param {Json} value
 * @param {(text: string | undefined) => void} set
 * @param {import("../ui/dom.js").Props} [props]
 */
function textRow(label, value, set, props) {
  const oninput = (/** @type {{target: HTMLInputElement}} */ { target }) => set(target.value || undefined);
  return h(
    "label.pair",
    {},
    label,
    h(label === "Description" ? "textarea" : "input", { value, oninput, autocomplete: "off", ...props }),
  );
}

/**
 * Members that no form covers. They stay in the file until they are removed here.
 * @param {Json} object
 * @param {string[]} known
 * @param {(key: string) => void} remove
 */
function strayRows(object, known, remove) {
  return Object.entries(isObject(object) ? object : {})
    .filter(([key]) => !known.includes(key))
    .map(([key, value]) =>
      h(
        "div.inline.stray",
        {},
        h("code", {}, key),
        h("span.grow.muted", {}, brief(value)),
        iconButton("trash", `Remove ${key}`, () => remove(key)),
      ),
    );
}

/**
 * @param {Tab} tab
 * @param {TreeNode} node
 */
function nodeForm(tab, node) {
  const { uid, json } = node;
  const meta = metaOf(node);
  const fields = meta?.fields ?? [];
  const names = fields.map(({ name }) => name);
  const problems = tab.problems.filter((problem) => problem.uid === uid);
  /** @type {(key: string, value: Json, typingIn?: string) => void} */
  const set = (key, value, typingIn) => tab.editNode(uid, (latest) => withPart(latest, key, value), typingIn);
  const strays = /** @type {const} */ (["config", "bindings"]).flatMap((group) =>
    strayRows(json[group], names, (key) => tab.editNode(uid, (latest) => withField(latest, group, key, undefined))),
  );
  return [
    h(
      "div.block",
      {},
      meta?.description && h("p.about", {}, prose(meta.description)),
      problems.filter(({ field }) => !names.includes(field ?? "")).map(problemNote),
      !meta && commandButton(commands.retype, ""),
      textRow("Name", json.name, (text) => isState(node) || set("name", text, "name"), {
        id: "node-name",
        onchange: isState(node) ? ({ target }) => nameState(tab, uid, target.value.trim()) : undefined,
        placeholder: typeLabel(node),
      }),
      noteRows(node.source, (change, typingIn) =>
        tab.editNode(uid, (latest) => ({ ...latest, source: change(latest.source) }), typingIn),
      ),
    ),
    h(
      "div.block.fields",
      {},
      fields
        .filter(({ name, deprecated }) => !deprecated || problems.some(({ field }) => field === name))
        .flatMap((field) => [
          fieldView(
            tab,
            node,
            field,
            problems.filter((problem) => problem.field === field.name),
          ),
          field.name === "treeAssetId" &&
            h(
              "div.parameters",
              {},
              parametersOf(node).map((one) => parameterView(tab, node, one)),
            ),
        ]),
      abortField(node, (abortType) => set("abortType", abortType === "none" ? undefined : abortType)),
      strays,
      strayRows(json, NODE_KEYS, (key) => set(key, undefined)),
    ),
    h(
      "div.block",
      {},
      textRow("Id", json.id, (text) => set("id", text, "id"), { placeholder: "Keeps its state on reload" }),
      textRow("Description", json.description, (text) => set("description", text, "description")),
      h(
        "label.pair",
        {},
        "Enabled",
        toggle("Enabled", !json.disabled, (isOn) => set("disabled", isOn ? undefined : true)),
      ),
    ),
  ];
}

/** @type {(tab: Tab, uid: number, name: string) => void} */
function nameState(tab, uid, name) {
  const { node, parent } = locate(tab.doc, uid) ?? {};
  if (!node || !name) return;
  if (parent?.children.some((other) => other !== node && other.json.name === name))
    toast(`Another state is called ${name}.`, "error");
  else tab.edit(renameState(tab.doc, node, name));
}

/**
 * @param {TreeNode} node
 * @param {(abortType: string) => void} set
 */
function abortField(node, set) {
  const meta = metaOf(node);
  const current = String(node.json.abortType ?? "none");
  const observes = meta?.kind === "condition" && !meta.chance ? "both" : (meta?.observes ?? "none");
  const choices = ABORTS.filter(({ id }) => observes === "both" || ["none", observes, current].includes(id));
  if (choices.length < 2) return null;
  const hint = ABORTS.find(({ id }) => id === current)?.title;
  return h(
    "div.field",
    {},
    h("header", {}, "Aborts"),
    segmented("Aborts", choices, current, set),
    h("p.hint", {}, hint),
  );
}

/**
 * @param {Tab} tab
 * @param {string} to
 */
async function renameTree(tab, to) {
  const [from, { file }] = [tab.doc.head.name, tab];
  if (!file || to === (from ?? "")) return;
  if (from && to && !file.imported) return rename(file.path, { subject: { tree: {} }, from, to }, tab);
  const isUsed = from && !file.imported && (await usesOf(file.path)).some(({ name }) => name === from);
  if (isUsed) return toast(`Other trees find this one as ${from}, so it needs a name.`, "error");
  tab.edit({ ...tab.doc, head: withMember(tab.doc.head, "name", to || undefined) });
}

/** @param {Tab} tab */
function treeForm(tab) {
  const { head, root } = tab.doc;
  /** @type {(key: string, value: Json) => void} */
  const set = (key, value) => tab.edit({ ...tab.doc, head: withMember(tab.doc.head, key, value) }, key);
  const count = preorder(root).length;
  const notes = noteRows(tab.doc.source, (change, typingIn) =>
    tab.edit({ ...tab.doc, source: change(tab.doc.source) }, typingIn),
  );
  if (tab.doc.style.isGlobals) return h("div.block", {}, notes);
  return h(
    "div.block",
    {},
    tab.problems.filter(({ uid, variable }) => uid === undefined && !variable).map(problemNote),
    textRow("Name", head.name, () => {}, {
      onchange: ({ target }) => inProgress(renameTree(tab, target.value.trim())),
    }),
    textRow("Description", head.description, (text) => set("description", text)),
    notes,
    tab.file && h("button.link", { onclick: () => showUses(tab) }, "Who uses this tree?"),
    strayRows(head, TREE_KEYS, (key) => set(key, undefined)),
    h(
      "p.hint",
      {},
      `${count} node${count === 1 ? "" : "s"}. Select one to edit it, or press `,
      h("kbd", {}, "A"),
      " to add one.",
    ),
  );
}
