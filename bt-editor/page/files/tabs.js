// The files that are open, and finding a tree among the folder's.

import { call } from "../api.js";
import { metaOf } from "../model/catalog.js";
import { member } from "../model/json.js";
import { Tab } from "../model/tab.js";
import { docFrom } from "../model/tree.js";
import { changed, state } from "../state.js";
import { readDoc } from "../text/read.js";
import { byId } from "../ui/dom.js";

/** @typedef {{path: string, index: number}} Which */

/** @param {Tab | null} tab */
export function show(tab) {
  if (state.tab !== tab) state.variable = null;
  state.tab = tab;
  if (tab) tab.checked = null;
  history.replaceState(null, "", `#${encodeURIComponent(tab?.file?.path ?? "")}`);
  changed();
  requestAnimationFrame(() => document.querySelector(".tab.current")?.scrollIntoView({ block: "nearest" }));
}

/** @type {(a: Which | null | undefined, b: Which) => boolean} */
export const isSameTree = (a, b) => a?.path === b.path && a.index === b.index;

/** @param {Which} entry */
export function tabOf(entry) {
  return state.tabs.find(({ file }) => isSameTree(file, entry));
}

/**
 * Reads text as the file `path` would be read.
 * @param {string} path
 * @param {string} text
 */
export async function parse(path, text) {
  return readDoc(await call("parse", { path, text }), state.project.globalsFile === path);
}

/**
 * @param {Which} entry
 * @returns {Promise<{file: TreeEntry, doc: Doc | null, unreadable: string | null, losses: string[]}>}
 */
export async function read({ path, index }) {
  const { syntax, ...opened } = await call("open", { path, index });
  return { ...opened, doc: syntax && readDoc(syntax, opened.file.isGlobals) };
}

/**
 * The tab of a tree, which is opened if need be and not shown.
 * @param {Which} entry
 */
export async function load(entry) {
  const known = tabOf(entry);
  if (known) return known;
  // A run knows its trees by their tabs, so one that was closed meanwhile comes back.
  const closed = state.session?.tabs.find(({ file }) => isSameTree(file, entry));
  if (closed) {
    state.tabs.push(closed);
    return closed;
  }
  const { file, doc, unreadable, losses } = await read(entry);
  const tab = tabOf(entry) ?? Object.assign(new Tab(doc ?? docFrom({}), file), { unreadable, losses });
  state.tabs = [...new Set([...state.tabs, tab])];
  changed();
  return tab;
}

/** @param {Which} entry */
export async function open(entry) {
  show(await load(entry));
  byId("canvas").focus();
}

/**
 * Closes a tab without a question.
 * @param {Tab} tab
 */
export function drop(tab) {
  const index = state.tabs.indexOf(tab);
  Object.assign(tab, { doc: tab.saved, past: [], future: [], disk: null });
  state.tabs = state.tabs.filter((other) => other !== tab);
  if (state.tab === tab) show(state.tabs[index] ?? state.tabs.at(-1) ?? null);
  changed();
}

/** @type {WeakMap<TreeEntry[], Map<string, TreeEntry[]>>} */
const aliases = new WeakMap();

/**
 * Returns the trees that go by a name, an id or a path.
 * @param {string} alias
 */
export function treesCalled(alias) {
  let index = aliases.get(state.trees);
  if (!index) {
    index = new Map();
    for (const entry of state.trees) {
      for (const name of new Set(entry.aliases)) index.set(name, [...(index.get(name) ?? []), entry]);
    }
    aliases.set(state.trees, index);
  }
  return index.get(alias) ?? [];
}

/**
 * Returns what a SubTree should call a tree: its name, unless another has that too.
 * @param {TreeEntry} entry
 */
export function referenceTo(entry) {
  const isOwn = (/** @type {string} */ alias) => treesCalled(alias).length === 1;
  return (
    [entry.name ?? [], entry.aliases.includes(entry.path) ? entry.path : [], entry.aliases].flat().find(isOwn) ??
    entry.path
  );
}

/** @param {TreeNode} node */
export function subtreeOf(node) {
  const wanted = metaOf(node)?.flow === "subTree" && member(node.json.config, "treeAssetId");
  const found = wanted ? treesCalled(wanted) : [];
  return found.find(({ name }) => name === wanted) ?? found.at(0);
}
