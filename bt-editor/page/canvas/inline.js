// Subtrees that are drawn in place, under their SubTree nodes. They can only be looked at there.

import { load, subtreeOf, tabOf } from "../files/tabs.js";
import { newUid } from "../model/tree.js";
import { changed } from "../state.js";

/** @import { Tab } from "../model/tab.js" */

/** @type {Map<string, number>} */
const uids = new Map();

/**
 * Returns the uid under which a subtree's node is drawn for one use of that subtree.
 * @param {number} host The SubTree node, as it is drawn.
 * @param {number} uid
 */
export function inlineUid(host, uid) {
  const key = `${host} ${uid}`;
  const known = uids.get(key) ?? newUid();
  uids.set(key, known);
  return known;
}

/**
 * Returns a copy of the tree to draw under a node, if that is an expanded SubTree.
 * @param {Tab} tab
 * @param {TreeNode} host
 */
export function inlineTree(tab, host) {
  const entry = tab.expanded.has(host.uid) && subtreeOf(host);
  const root = entry && tabOf(entry)?.doc.root;
  if (!entry || !root) return undefined;
  const top = host.origin?.top ?? host.uid;
  /** @type {(node: TreeNode) => TreeNode} */
  const copy = (node) => ({
    ...node,
    uid: inlineUid(host.uid, node.uid),
    origin: { entry, uid: node.uid, top },
    children: node.children.map(copy),
  });
  return copy(root);
}

/**
 * @param {Tab} tab
 * @param {TreeNode} node
 */
export async function toggleInline(tab, node) {
  const entry = subtreeOf(node);
  if (!entry) return;
  if (inlineTree(tab, node)) tab.expanded.delete(node.uid);
  else await load(entry).then(() => tab.expanded.add(node.uid));
  changed();
}
