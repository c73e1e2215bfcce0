// Saves another tool's trees as native files.

import { metaOf } from "../model/catalog.js";
import { member } from "../model/json.js";
import { nodesOf, replace, withField } from "../model/tree.js";
import { state } from "../state.js";
import { askText, toast } from "../ui/dialog.js";
import { refresh } from "./disk.js";
import { named, saveUnder } from "./managing.js";
import { folderOf, pathFor, slug, stemOf, unused, withoutEnding } from "./names.js";
import { load, treesCalled } from "./tabs.js";

/** @import { Tab } from "../model/tab.js" */

/**
 * @param {Tab} tab
 * @returns {Promise<boolean>} Whether it was saved.
 */
export async function convert(tab) {
  const path = tab.file?.path ?? "";
  const entries = state.trees.filter((entry) => entry.path === path);
  if (entries.length > 1) return convertProject(path, entries);
  const name = await askText({
    title: "Save as a native tree",
    note: `${path} is in another tool's format, and stays as it is.`,
    details: tab.losses,
    label: "File name",
    initial: pathFor(withoutEnding(path)),
    action: "Save",
  });
  if (!name || !(await saveUnder(tab, pathFor(name), tab.doc))) return false;
  toast(`Saved ${pathFor(name)}`);
  await refresh();
  return true;
}

/**
 * Each tree gets a file, and a name that the original does not have, by which the others find it.
 * @param {string} path
 * @param {TreeEntry[]} entries
 */
async function convertProject(path, entries) {
  const tabs = await Promise.all(entries.map(load));
  const typed = await askText({
    title: "Save as native trees",
    note: `Each of the ${entries.length} trees gets a file, and their SubTrees stay linked. ${path} stays as it is.`,
    details: [...new Set(tabs.flatMap(({ losses }) => losses))],
    label: "The files' names begin with",
    initial: withoutEnding(path),
    action: "Save",
  });
  if (!typed) return false;
  const prefix = pathFor(typed);
  /** @type {string[]} */
  const names = [];
  /** @param {string} name */
  const isTaken = (name) =>
    names.includes(name) || [name, folderOf(prefix) + name].some((one) => treesCalled(one).length > 0);
  for (const { title } of tabs) names.push(unused(`${stemOf(prefix)}-${slug(title)}`, isTaken));

  /** @param {TreeNode} node */
  const callee = (node) =>
    metaOf(node)?.flow === "subTree"
      ? entries.findIndex(({ aliases }) => aliases.includes(member(node.json.config, "treeAssetId")))
      : -1;
  const docs = tabs.map(({ doc }, index) => {
    const links = nodesOf(doc)
      .filter((node) => callee(node) >= 0)
      .map(({ uid }) => uid);
    return named(
      replace(doc, links, (node) => [withField(node, "config", "treeAssetId", names[callee(node)])]),
      names[index],
    );
  });
  for (const [index, tab] of tabs.entries()) {
    if (!(await saveUnder(tab, pathFor(folderOf(prefix) + names[index]), docs[index]))) return false;
  }
  toast(`Saved ${names.join(", ")}`);
  await refresh();
  return true;
}
