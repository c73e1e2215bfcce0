// Making, copying, renaming and deleting files.

import { call } from "../api.js";
import { declarationsFor } from "../clipboard.js";
import { adopt, asParameter } from "../model/blackboard.js";
import { metaOf, stackTop, titleOf } from "../model/catalog.js";
import { member } from "../model/json.js";
import { docFrom, locate, nodeFrom, preorder, replace } from "../model/tree.js";
import { state } from "../state.js";
import { printDoc } from "../text/print.js";
import { askText, confirm, toast } from "../ui/dialog.js";
import { settle } from "../ui/typing.js";
import { inTurn, refresh } from "./disk.js";
import { endingOf, folderOf, pathFor, slug, stemOf, unused, withoutEnding } from "./names.js";
import { rename, usesOf } from "./renaming.js";
import { writeNew } from "./saving.js";
import { drop, load, open, referenceTo, show, treesCalled } from "./tabs.js";

/** @import { Tab } from "../model/tab.js" */

/** @type {(doc: Doc, name: string) => Doc} */
export const named = (doc, name) => ({ ...doc, head: { ...doc.head, name } });

/** A copy with its original's name would make every SubTree of that name ambiguous. @type {(doc: Doc, path: string) => Doc} */
const asCopy = (doc, path) => (doc.head.name === undefined ? doc : named(doc, freeName(path)));

/** @param {string} path Returns its stem, unless another file's tree has that name. */
function freeName(path) {
  return unused(stemOf(path), (name) => treesCalled(name).some((entry) => entry.name === name && entry.path !== path));
}

/** @param {string} path */
const freePath = (path) => unused(path, (name) => treesCalled(pathFor(name)).length > 0);

/** @param {string} path */
const tabsOf = (path) => state.tabs.filter(({ file }) => file?.path === path);

/**
 * @param {string} path
 * @param {Doc} doc
 * @returns {Promise<TreeEntry | undefined>}
 */
async function create(path, doc) {
  const saved = await writeNew("save", { path, text: printDoc(doc) });
  await refresh();
  return saved?.file;
}

/**
 * Writes `doc` to another file, which the tab stands for from then on.
 * @param {Tab} tab
 * @param {string} path
 * @param {Doc} doc
 */
export async function saveUnder(tab, path, doc) {
  const saved = await writeNew("save", { path, text: printDoc(doc) });
  if (!saved) return false;
  for (const other of tabsOf(path)) if (other !== tab) drop(other);
  tab.rebase(saved.file, doc, doc);
  if (state.tab === tab) show(tab);
  return true;
}

export async function newTree() {
  const note = "To put it in a folder, write a name such as enemies/guard.";
  const typed = await askText({ title: "New tree", label: "Name", action: "Create", note });
  if (!typed) return;
  const path = pathFor(typed);
  const file = await create(path, docFrom({ version: 1, name: freeName(path) }));
  if (file) await open(file);
}

/** @param {Tab} tab */
export async function saveAs(tab) {
  await settle();
  const from = tab.file?.path ?? "";
  const typed = await askText({
    title: "Save as",
    label: "File name",
    initial: freePath(withoutEnding(from)),
    action: "Save",
  });
  if (!typed) return;
  const path = pathFor(typed);
  const keepsName = path === from || tab.disk?.kind === "missing";
  if (await saveUnder(tab, path, keepsName ? tab.doc : asCopy(tab.doc, path))) toast(`Saved ${path}`);
  await refresh();
}

/** @param {TreeEntry} entry */
export async function duplicateFile(entry) {
  const initial = freePath(`${withoutEnding(entry.path)}-copy`);
  const typed = await askText({ title: `Duplicate ${entry.path}`, label: "File name", initial, action: "Duplicate" });
  if (!typed) return;
  const [path, { doc, isEditable }] = [pathFor(typed), await load(entry)];
  if (!isEditable) return toast(`${entry.path} cannot be read.`, "error");
  const file = await create(path, asCopy(doc, path));
  if (file) await open(file);
}

/** @param {TreeEntry} entry */
export async function renameFile({ path: from }) {
  const note = "To move it to a folder, write a name such as enemies/guard.";
  const typed = await askText({
    title: `Rename ${from}`,
    note,
    label: "File name",
    initial: withoutEnding(from),
    action: "Rename",
  });
  const to = typed && pathFor(typed, endingOf(from));
  if (!to || to === from) return;
  await rename(from, { subject: { file: {} }, from, to }, undefined, () => {
    for (const tab of tabsOf(from)) tab.file &&= { ...tab.file, path: to };
    show(state.tab);
  });
}

/** @param {TreeEntry} entry */
export async function deleteFile({ path, version }) {
  const isEdited = tabsOf(path).some(({ isDirty }) => isDirty);
  const users = [
    ...new Set((await usesOf(path).catch(() => [])).filter(({ kind }) => kind !== "may-choose").map((use) => use.path)),
  ];
  const warning =
    users.length > 0 ? `It is used by ${users.slice(0, 8).join(", ")}${users.length > 8 ? " and others" : ""}. ` : "";
  const note = `${warning}The file is deleted from the disk${isEdited ? ", and its unsaved edits are lost" : ""}. That cannot be undone.`;
  if (!(await confirm(`Delete ${path}?`, note, "Delete", { isRisky: true }))) return;
  await inTurn(async () => {
    await call("delete", { path, base: version });
    tabsOf(path).forEach(drop);
  });
  await refresh();
}

/** @type {(branch: TreeNode, name: string) => boolean} */
function writes(branch, name) {
  return preorder(branch).some((node) =>
    metaOf(node)?.fields.some((field) => field.writes && member(node.json.config, field.name) === name),
  );
}

/**
 * Moves a branch to a file of its own, whose parameters are the variables that it uses.
 * The file goes beside the tree's, where every command finds it without being told of a folder.
 * @param {Tab} tab
 * @param {TreeNode} node
 */
export async function extract(tab, node) {
  const own = tab.file?.path ?? "";
  const folder = folderOf(own);
  const typed = await askText({
    title: "Extract as a subtree",
    note: `The branch is written to a new file${folder && ` in ${folder}`} now, and a SubTree node takes its place.`,
    label: "Name",
    initial: freePath(folder + slug(titleOf(node))).slice(folder.length),
    action: "Extract",
    refusal: (name) =>
      pathFor(folder + name).toLowerCase() === own.toLowerCase() &&
      "That is this tree's own file. Choose another name.",
  });
  const latest = locate(tab.doc, node.uid)?.node;
  if (!typed || !latest) return;
  const [path, root] = [pathFor(folder + typed), stackTop(tab.doc, latest)];
  const subtree = { ...docFrom({ version: 1, name: freeName(path) }), root, style: tab.doc.style };
  const used = await declarationsFor(tab, [root]);
  const parameters = used.map((variable) => asParameter(variable, writes(root, variable.json.name) ? "out" : "in"));
  const file = await create(path, adopt(subtree, parameters));
  if (!file) return;
  // Mapped to the variables that they were, the parameters change nothing in how the tree runs.
  const remap = used.length > 0 && { remap: Object.fromEntries(used.map(({ json }) => [json.name, json.name])) };
  const stand = nodeFrom({ type: "SubTree", config: { treeAssetId: referenceTo(file), ...remap } });
  tab.edit(replace(tab.doc, root.uid, () => [{ ...stand, extracted: { uid: root.uid, path } }]));
  tab.select(stand.uid);
}
