// Trees as values: an edit makes a new root and shares the rest, so undo is a list of roots.

import { isObject, withMember } from "./json.js";

/** A node's members, in the order in which new ones are written. */
export const NODE_KEYS = "type id name description disabled abortType config bindings editor children".split(" ");

let lastUid = 0;

/**
 * @param {Json} json
 * @param {number[]} [uids] Ids to reuse, in reverse preorder. They are taken out.
 * @returns {TreeNode}
 */
export function nodeFrom(json, uids = []) {
  const uid = uids.pop() ?? ++lastUid;
  if (!isObject(json)) return { uid, json: {}, children: [], opaque: { value: json } };
  if (!Array.isArray(json.children)) return { uid, json, children: [] };
  return { uid, json: { ...json, children: [] }, children: json.children.map((child) => nodeFrom(child, uids)) };
}

/**
 * @param {TreeNode} node
 * @returns {Json}
 */
export function nodeToJson(node) {
  if (node.opaque) return node.opaque.value;
  if (node.children.length === 0) return node.json;
  return { ...node.json, children: node.children.map(nodeToJson) };
}

/**
 * @param {JsonObject} json
 * @param {Doc} [sameShape] An earlier version whose nodes these still are.
 * @returns {Doc}
 */
export function docFrom(json, sameShape) {
  const uids = preorder(sameShape?.root).map((node) => node.uid);
  return { head: { ...json, root: null }, root: json.root == null ? null : nodeFrom(json.root, uids.reverse()) };
}

/** @param {Doc} doc */
export function docToJson(doc) {
  return { ...doc.head, root: doc.root && nodeToJson(doc.root) };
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

/** @type {WeakMap<TreeNode, Map<number, {node: TreeNode, parent: TreeNode | null}>>} */
const indexes = new WeakMap();

/**
 * @param {TreeNode | null} root
 * @param {number | null | undefined} uid
 */
export function locate(root, uid) {
  if (!root || uid == null) return undefined;
  let index = indexes.get(root);
  if (!index) {
    index = new Map([[root.uid, { node: root, parent: null }]]);
    for (const parent of preorder(root)) {
      for (const node of parent.children) index.set(node.uid, { node, parent });
    }
    indexes.set(root, index);
  }
  return index.get(uid);
}

/**
 * The nodes above one, nearest first.
 * @param {TreeNode | null} root
 * @param {number} uid
 */
export function ancestors(root, uid) {
  const above = [];
  for (let at = locate(root, uid)?.parent; at; at = locate(root, at.uid)?.parent) above.push(at);
  return above;
}

/**
 * Puts any number of nodes in the place of one. Several at the top get a Sequence over them.
 * @param {TreeNode | null} root
 * @param {number} uid
 * @param {(node: TreeNode) => readonly TreeNode[]} replacement
 * @returns {TreeNode | null}
 */
export function replace(root, uid, replacement) {
  const found = locate(root, uid);
  if (!found) return root;
  let [old, nodes] = [found.node, replacement(found.node)];
  for (const parent of ancestors(root, uid)) {
    nodes = [{ ...parent, children: parent.children.flatMap((child) => (child === old ? nodes : [child])) }];
    old = parent;
  }
  return nodes.length > 1 ? { ...nodeFrom({ type: "Sequence" }), children: nodes } : (nodes[0] ?? null);
}

/**
 * @param {TreeNode | null} root
 * @param {TreeNode} node
 * @param {Placement | null} at Null makes it the root.
 */
export function insert(root, node, at) {
  if (!at) return node;
  return replace(root, at.uid, (target) => {
    if (at.where === "into") return [{ ...target, children: [...target.children, node] }];
    if (at.where === "around") return [{ ...node, children: [target] }];
    return at.where === "before" ? [node, target] : [target, node];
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
  return { uid: node.uid, children: node.children, json: withMember(json, key, value) };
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
 * A copy to paste under `root`. Ids that are taken there are left out.
 * @param {Json} json
 * @param {TreeNode | null} root
 */
export function copyFor(json, root) {
  const taken = new Set(preorder(root).map((node) => node.json.id));
  /** @type {(node: TreeNode) => TreeNode} */
  const clear = (node) => ({
    ...(node.json.id !== undefined && taken.has(node.json.id) ? withPart(node, "id", undefined) : node),
    children: node.children.map(clear),
  });
  return clear(nodeFrom(json));
}
