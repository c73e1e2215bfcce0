// Opening, saving and making files, and noticing when they change on disk.

import { call } from "./api.js";
import { variablesOf, withVariables } from "./model/blackboard.js";
import { metaOf, stackTop, titleOf } from "./model/catalog.js";
import { member } from "./model/json.js";
import { Tab } from "./model/tab.js";
import { docFrom, docToJson, nodeFrom, nodeToJson, preorder, replace } from "./model/tree.js";
import { changed, state } from "./state.js";
import { ask, askText, toast } from "./ui/dialog.js";
import { byId, h } from "./ui/dom.js";

/** Counts the starts and ends of writes, so that a listing taken meanwhile is not believed. */
let writes = 0;

/** @param {Tab | null} tab */
export function show(tab) {
  state.tab = tab;
  state.variable = null;
  if (tab) tab.checked = null;
  history.replaceState(null, "", `#${encodeURIComponent(tab?.file?.path ?? "")}`);
  changed();
  requestAnimationFrame(() => document.querySelector(".tab.current")?.scrollIntoView({ block: "nearest" }));
}

/** @param {{path: string, index: number}} entry */
export function tabOf({ path, index }) {
  return state.tabs.find(({ file }) => file?.path === path && file.index === index);
}

/**
 * The tab of a tree, which is opened if need be and not shown.
 * @param {{path: string, index: number}} entry
 */
export async function load(entry) {
  const opened = tabOf(entry) ? null : await call("open", { path: entry.path, index: entry.index });
  let tab = tabOf(entry);
  if (!tab) {
    tab = new Tab(opened.tree ?? {}, opened.file);
    [tab.unreadable, tab.losses] = [opened.unreadable, opened.losses];
    state.tabs.push(tab);
  }
  return tab;
}

/** @param {{path: string, index: number}} entry */
export async function open(entry) {
  show(await load(entry));
  byId("canvas").focus();
}

/** @param {TreeNode} node */
export function subtreeOf(node) {
  const wanted = metaOf(node)?.flow === "subTree" && member(node.json.config, "treeAssetId");
  return wanted ? state.trees.find(({ aliases }) => aliases.includes(wanted)) : undefined;
}

/** @param {Tab} tab */
export async function close(tab) {
  if (tab.isDirty) {
    const note = h("p", {}, "Its changes are lost if you do not.");
    const result = await ask(`Save ${tab.title}?`, note, ["Save", "Discard changes"]);
    if (!result || (result.answer === "Save" && !(await save(tab)))) return;
  }
  const index = state.tabs.indexOf(tab);
  state.tabs = state.tabs.filter((other) => other !== tab);
  if (state.tab === tab) show(state.tabs[index] ?? state.tabs.at(-1) ?? null);
  changed();
}

/**
 * Takes the file as it is on disk. That can be undone.
 * @param {Tab} tab
 */
export async function revert(tab) {
  const before = tab.doc;
  const opened = await call("open", { path: tab.file?.path, index: tab.file?.index });
  if (tab.doc !== before) return;
  const types = (/** @type {Doc} */ doc) => preorder(doc.root).map(({ json }) => json.type);
  const fresh = docFrom(opened.tree ?? {});
  const doc = String(types(fresh)) === String(types(before)) ? docFrom(opened.tree ?? {}, before) : fresh;
  if (tab.unreadable === null && opened.unreadable === null) tab.edit(doc);
  if (tab.unreadable !== null) tab.camera = null;
  Object.assign(tab, { doc, saved: doc, file: opened.file, unreadable: opened.unreadable });
  changed();
}

/**
 * The version on disk, if it is not the one that the tab was read from.
 * @param {Tab} tab
 */
export function newerOnDisk({ file }) {
  return state.trees.find(({ path, version }) => path === file?.path && version !== file.version);
}

/** Lists the folder again. Trees without unsaved changes follow their files. */
export async function refresh() {
  const writesBefore = writes;
  const { trees, hasGame = state.project.hasGame } = await call("trees").catch(() => ({}));
  if (writes !== writesBefore) return;
  if (state.offline !== !trees || state.project.hasGame !== hasGame) changed();
  [state.offline, state.project.hasGame] = [!trees, hasGame];
  if (!trees || JSON.stringify(trees) === JSON.stringify(state.trees)) return;
  state.trees = trees;
  for (const tab of state.tabs) tab.checked = null;
  changed();
  await Promise.all(state.tabs.filter((tab) => !tab.isDirty && newerOnDisk(tab)).map(revert));
}

/**
 * Writes a file, and asks before anything on disk is lost.
 * @param {string} route
 * @param {JsonObject} request
 * @returns {Promise<Json>} The server's answer, or null if the user declined.
 */
export async function write(route, request) {
  writes++;
  const answer = await call(route, request).finally(() => writes++);
  if (answer.conflict === "comments") {
    const body = [h("p", {}, "What they stood beside is gone or has moved:"), h("pre", {}, answer.comments.join("\n"))];
    const agreed = await ask("Saving will drop some comments", body, ["Save without them"]);
    return agreed && write(route, { ...request, dropComments: true });
  }
  if (answer.conflict) {
    const [title, note] =
      answer.conflict === "exists"
        ? [`${request.path} already exists`, "Overwriting it loses what it holds now."]
        : [`${request.path} has changed on disk`, "Overwriting it loses the changes made outside this editor."];
    const agreed = await ask(title, h("p", {}, note), ["Overwrite"]);
    return agreed && write(route, { ...request, base: answer.version });
  }
  return answer;
}

/**
 * @param {string} name As typed, perhaps with folders and an ending.
 * @param {string} ending
 */
export function pathFor(name, ending) {
  return name.endsWith(ending) ? name : name + ending;
}

/**
 * @param {Tab} tab
 * @returns {Promise<boolean>} Whether it was saved.
 */
export async function save(tab) {
  if (!tab.file) return false;
  let { path } = tab.file;
  const { imported, version } = tab.file;
  if (imported) {
    const name = await askText({
      title: "Save as a native tree",
      note: `${path} is in another tool's format, and stays as it is.`,
      details: tab.losses,
      label: "File name",
      initial: pathFor(path.replace(/(\.bt|\.btree)?\.\w+$/, ""), ".bt.json"),
      action: "Save",
    });
    if (!name) return false;
    path = pathFor(name, ".bt.json");
  }
  const { doc } = tab;
  const saved = await write("save", { path, tree: docToJson(doc), base: imported ? null : version });
  if (!saved) return false;
  state.tabs = state.tabs.filter((other) => other === tab || other.file?.path !== path);
  state.trees = state.trees.map((entry) => (entry.path === path ? saved.file : entry));
  Object.assign(tab, { saved: doc, file: saved.file });
  if (state.tab === tab) show(tab);
  if (saved.refused) toast(`Saved ${path}. ${saved.refused}`, "error");
  else toast(saved.isSent ? `Saved ${path}, and sent it to the game` : `Saved ${path}`);
  await refresh();
  return true;
}

/**
 * Asks for a name, and writes a new tree file.
 * @param {{title: string, action: string, initial?: string, note?: string}} question
 * @param {(doc: Doc) => Doc} fill
 * @returns {Promise<TreeEntry | undefined>}
 */
async function create(question, fill) {
  const typed = await askText({ ...question, label: "Name" });
  if (!typed) return undefined;
  const path = pathFor(typed, ".bt.json");
  const name = path.replace(/^.*\/|\.bt\.json$/g, "");
  const saved = await write("save", { path, tree: docToJson(fill(docFrom({ version: 1, name }))), base: null });
  await refresh();
  return saved?.file;
}

export async function newTree() {
  const note = "To put it in a folder, write a name such as enemies/guard.";
  const file = await create({ title: "New tree", action: "Create", note }, (doc) => doc);
  if (file) await open(file);
}

/**
 * Moves a branch to a file of its own, with the declarations of the variables that it uses.
 * @param {Tab} tab
 * @param {TreeNode} node
 */
export async function extract(tab, node) {
  const branch = stackTop(tab.doc.root, node);
  const inside = new Set(preorder(branch).map(({ uid }) => uid));
  const used = variablesOf(tab.doc).filter(({ name }) => tab.uses.get(name)?.some((uid) => inside.has(uid)));
  const question = {
    title: "Extract as a subtree",
    note: "The branch moves to a new file, and a SubTree node takes its place.",
    initial: titleOf(node)
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, "-"),
    action: "Extract",
  };
  const file = await create(question, (doc) => withVariables({ ...doc, root: nodeFrom(nodeToJson(branch)) }, used));
  if (!file) return;
  const isOnlyOne = state.trees.filter(({ name }) => name === file.name).length === 1;
  const stand = nodeFrom({ type: "SubTree", config: { treeAssetId: isOnlyOne ? file.name : file.path } });
  tab.edit({ ...tab.doc, root: replace(tab.doc.root, branch.uid, () => [stand]) });
  tab.select(stand.uid);
}
