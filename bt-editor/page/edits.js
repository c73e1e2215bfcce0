// Edits of the tree in view, and what is selected after each.

import { reveal } from "./canvas/camera.js";
import { withCasesInStep } from "./model/cases.js";
import { isStacked, metaOf, stackBottom, stackTop, takesChild } from "./model/catalog.js";
import { member } from "./model/json.js";
import { asStates, isMachine, isState } from "./model/machine.js";
import { areWrappers, carriedWith, moved, without, wrapped } from "./model/shape.js";
import { ancestors, insert, locate, replace, withField, withPart } from "./model/tree.js";
import { byId } from "./ui/dom.js";

/** @import { Tab } from "./model/tab.js" */

/**
 * @param {Tab} tab
 * @param {Doc} doc
 * @param {number[]} selection
 */
function commit(tab, doc, selection) {
  tab.edit(withCasesInStep(tab.doc, doc));
  reveal(tab, selection);
  byId("canvas").focus();
}

/**
 * Where new nodes belong, given what is selected.
 * @param {Tab} tab
 * @param {readonly TreeNode[]} nodes
 * @param {boolean} [isSibling]
 * @returns {Placement}
 */
export function naturalPlace(tab, nodes, isSibling) {
  const anchor = tab.nodes.at(-1) ?? tab.doc.root;
  if (!anchor) return { where: "root" };
  if (nodes.every(isState) && isMachine(stackBottom(anchor)) && !isSibling)
    return { uid: stackBottom(anchor).uid, where: "into" };
  if (areWrappers(nodes)) return { uid: anchor.uid, where: "around" };
  const bottom = stackBottom(anchor);
  if (takesChild(bottom) && !isSibling) return { uid: bottom.uid, where: "into" };
  return { uid: stackTop(tab.doc, anchor).uid, where: "after" };
}

/**
 * @param {Tab} tab
 * @param {readonly TreeNode[]} nodes
 * @param {Placement} [at]
 * @param {Doc} [doc] The tab's, with other changes that belong to the same step.
 */
export function add(tab, nodes, at = naturalPlace(tab, nodes), doc = tab.doc) {
  commit(
    tab,
    asStates(
      insert(doc, nodes, at),
      nodes.map(({ uid }) => uid),
    ),
    nodes.map((node) => stackBottom(node).uid),
  );
}

/**
 * @param {Tab} tab
 * @param {readonly TreeNode[]} nodes
 * @param {Placement} at
 */
export function move(tab, nodes, at) {
  const carried = carriedWith(tab.doc, nodes);
  commit(
    tab,
    asStates(
      moved(tab.doc, carried, at),
      carried.map(({ uid }) => uid),
    ),
    nodes.map(({ uid }) => uid),
  );
}

/** @param {Tab} tab */
export function remove(tab) {
  const { nodes } = tab;
  const doc = without(tab.doc, carriedWith(tab.doc, nodes));
  const [first, last] = [nodes[0], nodes[nodes.length - 1]];
  const { parent, previous } = neighbours(tab, first);
  const heirs = [isStacked(first) && first.children[0], neighbours(tab, last).next, previous];
  const heir = [...heirs.map((node) => node && stackBottom(node)), parent].find(
    (node) => node && locate(doc, node.uid),
  );
  commit(tab, doc, heir ? [heir.uid] : []);
}

/**
 * @param {Tab} tab
 * @param {NodeMeta} meta
 */
export function wrap(tab, meta) {
  const { doc, wrappers } = wrapped(tab.doc, tab.nodes, meta);
  const inside = wrappers.flatMap((uid) => locate(doc, uid)?.node.children ?? []);
  commit(
    tab,
    asStates(
      doc,
      inside.map(({ uid }) => uid),
    ),
    wrappers,
  );
}

/**
 * Disables the selected nodes, or enables them if all are disabled.
 * @param {Tab} tab
 */
export function toggleDisabled(tab) {
  const disabled = tab.nodes.some(({ json }) => !json.disabled) || undefined;
  tab.edit(replace(tab.doc, tab.selection, (node) => [withPart(node, "disabled", disabled)]));
}

/**
 * Takes the selected branches out of the tree, or puts parked ones back at its end.
 * @param {Tab} tab
 */
export function togglePark(tab) {
  const { doc } = tab;
  const cards = [...new Set(tab.nodes.map(stackBottom))];
  const isParked = cards.every((node) => doc.parked.includes(ancestors(doc, node.uid).at(-1) ?? node));
  const top = doc.root && stackBottom(doc.root);
  if (!isParked) move(tab, cards, { where: "parked" });
  else if (!doc.root || !top) move(tab, cards, { where: "root" });
  else move(tab, cards, takesChild(top) ? { uid: top.uid, where: "into" } : { uid: doc.root.uid, where: "after" });
}

/**
 * @param {Tab} tab
 * @param {TreeNode} node
 */
function neighbours(tab, node) {
  const top = stackTop(tab.doc, node);
  const parent = locate(tab.doc, top.uid)?.parent;
  const index = parent?.children.indexOf(top) ?? 0;
  return { parent, previous: parent?.children[index - 1], next: parent?.children[index + 1] };
}

/**
 * Moves the selected cards among their siblings, out of their parent, or into the sibling beside
 * them. A decorator moves out and in along its own card.
 * @param {Tab} tab
 * @param {"previous" | "next" | "parent" | "child"} toward
 */
export function shift(tab, toward) {
  const { doc, nodes } = tab;
  const cards = [...new Set(nodes.map(stackBottom))];
  const outermost = carriedWith(doc, cards);
  const { parent, previous } = neighbours(tab, outermost[0]);
  const { next } = neighbours(tab, outermost[outermost.length - 1]);
  const decorator = nodes.length === 1 && isStacked(nodes[0]) && nodes[0];
  const above = locate(doc, nodes[0].uid)?.parent;
  if (toward === "previous" && previous) move(tab, cards, { uid: previous.uid, where: "before" });
  else if (toward === "next" && next) move(tab, cards, { uid: next.uid, where: "after" });
  else if (toward === "parent" && decorator && above && isStacked(above)) {
    move(tab, nodes, { uid: above.uid, where: "around" });
  } else if (toward === "child" && decorator && isStacked(decorator.children[0])) {
    move(tab, nodes, { uid: decorator.children[0].children[0].uid, where: "around" });
  } else if (toward === "parent" && parent && stackTop(doc, parent) !== doc.root) {
    move(tab, cards, { uid: stackTop(doc, parent).uid, where: "after" });
  } else if (toward === "child") {
    const host = [previous, next].map((sibling) => sibling && stackBottom(sibling)).find((n) => n && takesChild(n));
    if (host) move(tab, cards, { uid: host.uid, where: "into" });
  }
}

/**
 * @param {Tab} tab
 * @param {"previous" | "next" | "parent" | "child"} toward
 * @param {boolean} [isAdding] Whether what is selected stays so.
 */
export function walk(tab, toward, isAdding) {
  const { node, doc } = tab;
  if (!node) return reveal(tab, doc.root?.uid ?? null);
  const sibling = toward === "previous" || toward === "next" ? neighbours(tab, node)[toward] : undefined;
  const target = { parent: locate(doc, node.uid)?.parent, child: node.children[0] }[String(toward)];
  const { uid } = target ?? (sibling && stackBottom(sibling)) ?? node;
  reveal(tab, [...(isAdding ? tab.selection.filter((other) => other !== uid) : []), uid]);
}

/**
 * Changes a node's type. It keeps its children, and the fields that the new type has too.
 * @param {Tab} tab
 * @param {TreeNode} node
 * @param {NodeMeta} meta
 */
export function retype(tab, { uid }, meta) {
  tab.editNode(uid, (node) => {
    let next = withPart(node, "type", meta.name);
    for (const group of /** @type {const} */ (["config", "bindings"])) {
      for (const { name } of metaOf(node)?.fields ?? []) {
        const isGone =
          member(node.json[group], name) !== undefined && !meta.fields.some((field) => field.name === name);
        if (isGone) next = withField(next, group, name, undefined);
      }
    }
    return next;
  });
}
