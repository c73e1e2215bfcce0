// Changes to a tree's shape. A node takes the decorators on its card along; a decorator goes alone.

import { isStacked, metaOf, stackBottom, stackTop, wraps } from "./catalog.js";
import { ancestors, insert, locate, nodeFrom, replace } from "./tree.js";

/**
 * Returns what goes when these nodes are moved, copied or deleted. A decorator comes without its child.
 * @param {Doc} doc
 * @param {readonly TreeNode[]} nodes In the order of the tree.
 * @returns {TreeNode[]}
 */
export function carriedWith(doc, nodes) {
  const branches = new Set(nodes.filter((node) => !isStacked(node)).map((node) => stackTop(doc, node)));
  return nodes.flatMap((node) => {
    const top = isStacked(node) ? node : stackTop(doc, node);
    if (ancestors(doc, top.uid).some((above) => branches.has(above))) return [];
    if (!isStacked(node)) return [top];
    return branches.has(node) ? [] : [{ ...node, children: [] }];
  });
}

/**
 * Whether these are decorators that have nothing in them, and so wrap what they are put on.
 * @param {readonly TreeNode[]} nodes
 */
export function areWrappers(nodes) {
  return nodes.every((node) => wraps(metaOf(node)) && node.children.length === 0);
}

/**
 * @param {Doc} doc
 * @param {readonly TreeNode[]} carried From `carriedWith`.
 */
export function without(doc, carried) {
  const alone = new Set(carried.filter(({ children }) => children.length === 0).map(({ uid }) => uid));
  return replace(
    doc,
    carried.map(({ uid }) => uid),
    (node) => (alone.has(node.uid) ? node.children : []),
  );
}

/**
 * @param {Doc} doc
 * @param {readonly TreeNode[]} carried
 * @param {Placement} at
 */
export function moved(doc, carried, at) {
  const rest = without(doc, carried);
  return at.uid === undefined || locate(rest, at.uid) ? insert(rest, carried, at) : doc;
}

/**
 * A decorator goes around each of the nodes. A composite takes all their cards, in the place of the first.
 * @param {Doc} doc
 * @param {readonly TreeNode[]} nodes
 * @param {NodeMeta} meta
 * @returns {{doc: Doc, wrappers: number[]}}
 */
export function wrapped(doc, nodes, meta) {
  /** @type {number[]} */
  const wrappers = [];
  /** @param {readonly TreeNode[]} children */
  const around = (children) => {
    const wrapper = { ...nodeFrom({ type: meta.name }), children };
    wrappers.push(wrapper.uid);
    return [wrapper];
  };
  if (wraps(meta)) {
    const outermost = nodes.length > 1 ? carriedWith(doc, nodes) : nodes;
    return {
      doc: replace(
        doc,
        outermost.map(({ uid }) => uid),
        (node) => around([node]),
      ),
      wrappers,
    };
  }
  const cards = carriedWith(doc, [...new Set(nodes.map(stackBottom))]);
  return { doc: replace(without(doc, cards.slice(1)), cards[0].uid, () => around(cards)), wrappers };
}
