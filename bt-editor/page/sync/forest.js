// A document as one tree, in which its root, parked branches and variables are all nodes.

import { canonical } from "../model/json.js";
import { preorder } from "../model/tree.js";

export const [FILE, VARIABLES, ROOT, PARKED] = [-1, -2, -3, -4];

/**
 * @param {Doc} doc
 * @returns {TreeNode}
 */
export function toForest({ head, source, root, variables, parked }) {
  /** @type {(uid: number, children: readonly TreeNode[]) => TreeNode} */
  const holder = (uid, children) => ({ uid, json: {}, children });
  const children = [holder(VARIABLES, variables), holder(ROOT, root ? [root] : []), holder(PARKED, parked)];
  return { uid: FILE, json: head, source, children };
}

/**
 * A second root is parked.
 * @param {TreeNode} forest
 * @param {Doc["style"]} style
 * @returns {Doc}
 */
export function fromForest({ json, source, children: [variables, roots, parked] }, style) {
  const [root = null, ...others] = roots.children;
  return { head: json, source, root, variables: variables.children, parked: [...parked.children, ...others], style };
}

/**
 * @param {TreeNode} forest
 * @returns {Map<number, {node: TreeNode, parent?: number}>} In preorder.
 */
export function indexOf(forest) {
  /** @type {ReturnType<typeof indexOf>} */
  const index = new Map(preorder(forest).map((node) => [node.uid, { node }]));
  for (const { node } of index.values()) {
    for (const child of node.children) index.set(child.uid, { node: child, parent: node.uid });
  }
  return index;
}

/**
 * Returns a node's own values, without its children, as text to compare.
 * @param {TreeNode} node
 */
export function contentOf({ json, opaque }) {
  return canonical(opaque ? opaque.value : { ...json, children: undefined });
}
