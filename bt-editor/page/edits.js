// Changes to a tree's shape. A node takes the decorators on its card along; a decorator goes alone.

import { reveal } from "./canvas/camera.js";
import { isStacked, metaOf, stackBottom, stackTop, takesChild, wraps } from "./model/catalog.js";
import { isObject, member } from "./model/json.js";
import { copyFor, insert, locate, nodeToJson, replace, withField, withPart } from "./model/tree.js";
import { byId } from "./ui/dom.js";

/** @import { Tab } from "./model/tab.js" */

/**
 * @param {Tab} tab
 * @param {TreeNode | null} root
 * @param {TreeNode | null | undefined} selection
 */
function commit(tab, root, selection) {
  tab.edit({ ...tab.doc, root });
  reveal(tab, selection?.uid ?? null);
  byId("canvas").focus();
}

/**
 * What goes when this node is moved, copied or deleted.
 * @param {Tab} tab
 * @param {TreeNode} node
 * @returns {TreeNode}
 */
export function carriedWith(tab, node) {
  return isStacked(node) ? { ...node, children: [] } : stackTop(tab.doc.root, node);
}

/**
 * @param {Tab} tab
 * @param {TreeNode} node
 */
function without(tab, node) {
  return replace(tab.doc.root, carriedWith(tab, node).uid, () => (isStacked(node) ? node.children : []));
}

/**
 * Where a new node belongs, given what is selected.
 * @param {Tab} tab
 * @param {TreeNode} node
 * @param {boolean} [isSibling]
 * @returns {Placement | null}
 */
export function naturalPlace(tab, node, isSibling) {
  const anchor = tab.node ?? tab.doc.root;
  if (!anchor) return null;
  if (wraps(metaOf(node)) && node.children.length === 0) return { uid: anchor.uid, where: "around" };
  const bottom = stackBottom(anchor);
  if (takesChild(bottom) && !isSibling) return { uid: bottom.uid, where: "into" };
  return { uid: stackTop(tab.doc.root, anchor).uid, where: "after" };
}

/**
 * @param {Tab} tab
 * @param {TreeNode} node
 * @param {Placement | null} [at]
 */
export function add(tab, node, at = naturalPlace(tab, node)) {
  commit(tab, insert(tab.doc.root, node, at), at?.where === "around" ? node : stackBottom(node));
}

/**
 * @param {Tab} tab
 * @param {TreeNode} node
 * @param {Placement} at
 */
export function move(tab, node, at) {
  const rest = without(tab, node);
  if (locate(rest, at.uid)) commit(tab, insert(rest, carriedWith(tab, node), at), node);
}

/**
 * @param {Tab} tab
 * @param {TreeNode} node
 */
export function remove(tab, node) {
  const { parent, previous, next } = neighbours(tab, node);
  const heir = isStacked(node) ? node.children[0] : (next ?? previous);
  commit(tab, without(tab, node), heir ? stackBottom(heir) : parent);
}

/**
 * @param {Tab} tab
 * @param {TreeNode} node
 */
function neighbours(tab, node) {
  const top = stackTop(tab.doc.root, node);
  const parent = locate(tab.doc.root, top.uid)?.parent;
  const index = parent?.children.indexOf(top) ?? 0;
  return { parent, previous: parent?.children[index - 1], next: parent?.children[index + 1] };
}

/**
 * Moves a card among its siblings, out of its parent, or into the sibling beside it. A decorator
 * moves out and in along its own card.
 * @param {Tab} tab
 * @param {TreeNode} node
 * @param {"previous" | "next" | "parent" | "child"} toward
 */
export function shift(tab, node, toward) {
  const { root } = tab.doc;
  const { parent, previous, next } = neighbours(tab, node);
  const bottom = stackBottom(node);
  const above = locate(root, node.uid)?.parent;
  if (toward === "previous" && previous) move(tab, bottom, { uid: previous.uid, where: "before" });
  else if (toward === "next" && next) move(tab, bottom, { uid: next.uid, where: "after" });
  else if (toward === "parent" && isStacked(node) && above && isStacked(above)) {
    move(tab, node, { uid: above.uid, where: "around" });
  } else if (toward === "child" && isStacked(node) && isStacked(node.children[0])) {
    move(tab, node, { uid: node.children[0].children[0].uid, where: "around" });
  } else if (toward === "parent" && parent && stackTop(root, parent) !== root) {
    move(tab, bottom, { uid: stackTop(root, parent).uid, where: "after" });
  } else if (toward === "child") {
    const host = [previous, next].map((sibling) => sibling && stackBottom(sibling)).find((n) => n && takesChild(n));
    if (host) move(tab, bottom, { uid: host.uid, where: "into" });
  }
}

/**
 * @param {Tab} tab
 * @param {"previous" | "next" | "parent" | "child"} toward
 */
export function walk(tab, toward) {
  const { node, doc } = tab;
  if (!node) return reveal(tab, doc.root?.uid ?? null);
  const sibling = toward === "previous" || toward === "next" ? neighbours(tab, node)[toward] : undefined;
  const target = { parent: locate(doc.root, node.uid)?.parent, child: node.children[0] }[String(toward)];
  reveal(tab, (target ?? (sibling && stackBottom(sibling)) ?? node).uid);
}

/**
 * Changes a node's type. It keeps its children, and the fields that the new type has too.
 * @param {Tab} tab
 * @param {TreeNode} node
 * @param {NodeMeta} meta
 */
export function retype(tab, node, meta) {
  let next = withPart(node, "type", meta.name);
  for (const group of /** @type {const} */ (["config", "bindings"])) {
    for (const { name } of metaOf(node)?.fields ?? []) {
      const isGone = member(node.json[group], name) !== undefined && !meta.fields.some((field) => field.name === name);
      if (isGone) next = withField(next, group, name, undefined);
    }
  }
  tab.editNode(node.uid, () => next);
}

/**
 * A node as text for the clipboard: the JSON that a file has for it.
 * @param {Tab} tab
 * @param {TreeNode} node
 */
export function clip(tab, node) {
  return JSON.stringify(nodeToJson(carriedWith(tab, node)), null, 2);
}

/**
 * @param {Tab} tab
 * @param {Json} json
 * @param {boolean} [isSibling]
 * @returns {boolean} Whether it was a node.
 */
export function paste(tab, json, isSibling) {
  if (!isObject(json) || typeof json.type !== "string") return false;
  const copy = copyFor(json, tab.doc.root);
  add(tab, copy, naturalPlace(tab, copy, isSibling));
  return true;
}
