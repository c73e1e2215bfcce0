// Documents as values: an edit makes a new one and shares the rest.

import { isObject, withMember } from "./json.js";

/** A node's members, in the order in which new ones are written. */
export const NODE_KEYS = "type id name description disabled abortType config bindings editor children".split(" ");

let lastUid = 0;

export function newUid() {
  return ++lastUid;
}

/**
 * @param {Json} json
 * @returns {TreeNode}
 */
export function nodeFrom(json) {
  const uid = newUid();
  if (!isObject(json)) return { uid, json: {}, children: [], opaque: { value: json } };
  if (!Array.isArray(json.children) || json.children.length === 0) return { uid, json, children: [] };
  return { uid, json: withMember(json, "children", undefined), children: json.children.map(nodeFrom) };
}

/**
 * Returns a document that was not read from text.
 * @param {JsonObject} json
 * @returns {Doc}
 */
export function docFrom({ root, blackboard, ...head }) {
  const declared = isObject(blackboard)
    ? Object.entries(blackboard).map(([name, value]) => ({ name, default: value }))
    : [blackboard ?? []].flat();
  return {
    head: { ...head, root: null },
    root: root == null ? null : nodeFrom(root),
    variables: declared.map(nodeFrom),
    parked: [],
    style: { newline: "\n", step: "  ", isGlobals: false },
  };
}

/**
 * @param {TreeNode | null | undefined} root
 * @param {TreeNode[]} [list]
 */
export function preorder(root, list = []) {
  if (root) {
    list.push(root);
    for (const child of root.children) preorder(child, list);
  }
  return list;
}

/**
 * Returns the root, if there is one, and the parked branches.
 * @param {Doc} doc
 */
export function topsOf({ root, parked }) {
  return root ? [root, ...parked] : parked;
}

/**
 * Returns every node, in the order in which the server numbers them.
 * @param {Doc} doc
 */
export function nodesOf(doc) {
  return topsOf(doc).reduce((list, top) => preorder(top, list), /** @type {TreeNode[]} */ ([]));
}

/** @type {WeakMap<Doc, Map<number, {node: TreeNode, parent: TreeNode | null}>>} */
const indexes = new WeakMap();

/**
 * @param {Doc} doc
 * @param {number | null | undefined} uid
 */
export function locate(doc, uid) {
  if (uid == null) return undefined;
  let index = indexes.get(doc);
  if (!index) {
    index = new Map(topsOf(doc).map((node) => [node.uid, { node, parent: null }]));
    for (const parent of nodesOf(doc)) {
      for (const node of parent.children) index.set(node.uid, { node, parent });
    }
    indexes.set(doc, index);
  }
  return index.get(uid);
}

/**
 * The nodes above one, nearest first.
 * @param {Doc} doc
 * @param {number} uid
 */
export function ancestors(doc, uid) {
  const above = [];
  for (let at = locate(doc, uid)?.parent; at; at = locate(doc, at.uid)?.parent) above.push(at);
  return above;
}

/**
 * Puts any number of nodes in the place of each of some. Several at the root get a Sequence over them.
 * @param {Doc} doc
 * @param {number | Iterable<number>} uids
 * @param {(node: TreeNode) => readonly TreeNode[]} replacement Gets a node whose children are already replaced.
 * @returns {Doc}
 */
export function replace(doc, uids, replacement) {
  const wanted = new Set([...(typeof uids === "number" ? [uids] : uids)].filter((uid) => locate(doc, uid)));
  if (wanted.size === 0) return doc;
  const above = new Set([...wanted].flatMap((uid) => ancestors(doc, uid)));
  /** @type {(node: TreeNode) => readonly TreeNode[]} */
  const visit = (node) => {
    const rebuilt = above.has(node) ? { ...node, children: node.children.flatMap(visit) } : node;
    return wanted.has(node.uid) ? replacement(rebuilt) : [rebuilt];
  };
  const roots = doc.root ? visit(doc.root) : [];
  const root = roots.length > 1 ? { ...nodeFrom({ type: "Sequence" }), children: roots } : (roots[0] ?? null);
  return { ...doc, root, parked: doc.parked.flatMap(visit) };
}

/**
 * @param {Doc} doc
 * @param {readonly TreeNode[]} nodes To go around a node, each wraps the next.
 * @param {Placement} at
 * @returns {Doc}
 */
export function insert(doc, nodes, at) {
  if (at.where === "parked" || (at.where === "root" && doc.root)) return { ...doc, parked: [...doc.parked, ...nodes] };
  if (at.where === "root") return replace({ ...doc, root: nodes[0] }, nodes[0].uid, () => nodes);
  return replace(doc, at.uid ?? [], (target) => {
    if (at.where === "into") return [{ ...target, children: [...target.children, ...nodes] }];
    if (at.where === "around") return [nodes.reduceRight((inner, node) => ({ ...node, children: [inner] }), target)];
    return at.where === "before" ? [...nodes, target] : [target, ...nodes];
  });
}

/**
 * @param {TreeNode} node
 * @param {string} key
 * @param {Json} value Undefined removes it.
 * @returns {TreeNode}
 */
export function withPart(node, key, value) {
  const entries = Object.entries(node.json);
  const later = entries.findIndex(([other]) => NODE_KEYS.indexOf(other) > NODE_KEYS.indexOf(key));
  const makesRoom = later >= 0 && !Object.hasOwn(node.json, key);
  const json = makesRoom ? Object.fromEntries(entries.toSpliced(later, 0, [key, value])) : node.json;
  return { ...node, opaque: undefined, json: withMember(json, key, value) };
}

/**
 * @param {TreeNode} node
 * @param {"config" | "bindings"} group
 * @param {string} field
 * @param {Json} value Undefined removes it.
 */
export function withField(node, group, field, value) {
  const fields = withMember(node.json[group], field, value);
  return withPart(node, group, Object.keys(fields).length > 0 ? fields : undefined);
}

/**
 * Returns copies to paste into `doc`. Ids that are taken there are left out.
 * @param {readonly TreeNode[]} nodes
 * @param {Doc} doc
 */
export function copiesFor(nodes, doc) {
  const taken = new Set(nodesOf(doc).map((node) => node.json.id));
  /** @type {(node: TreeNode) => TreeNode} */
  const copy = (node) => ({
    ...(node.json.id !== undefined && taken.has(node.json.id) ? withPart(node, "id", undefined) : node),
    uid: newUid(),
    extracted: undefined,
    children: node.children.map(copy),
  });
  return nodes.map(copy);
}
