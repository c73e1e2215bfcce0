// What the server says of node types, and how that shapes a tree on the canvas.

import { state } from "../state.js";
import { locate } from "./tree.js";

/** @type {WeakMap<NodeMeta[], Map<string, NodeMeta>>} */
const indexes = new WeakMap();

/** @param {TreeNode} node */
export function metaOf(node) {
  const { nodes } = state.project;
  if (!indexes.has(nodes)) indexes.set(nodes, new Map(nodes.map((meta) => [meta.name, meta])));
  const [index, type] = [indexes.get(nodes), String(node.json.type)];
  return index?.get(type) ?? index?.get(type.replace(/^(bt|game):/, ""));
}

/** @param {NodeMeta | undefined} meta */
export function kindOf(meta) {
  return meta?.flow === "subTree" ? "subtree" : (meta?.kind ?? "unknown");
}

/** @param {TreeNode} node */
export function typeLabel(node) {
  return metaOf(node)?.displayName || String(node.json.type ?? "Not a node");
}

/** @param {TreeNode} node */
export function titleOf(node) {
  return String(node.json.name ?? "") || typeLabel(node);
}

/** @param {NodeMeta | undefined} meta */
export function wraps(meta) {
  return meta?.kind === "decorator" || meta?.kind === "service";
}

/**
 * Whether a node is drawn on its child's card.
 * @param {TreeNode} node
 */
export function isStacked(node) {
  return node.children.length === 1 && wraps(metaOf(node));
}

/** @param {TreeNode} node */
export function takesChild(node) {
  const meta = metaOf(node);
  if (!meta) return node.children.length > 0;
  return meta.kind === "composite" || (wraps(meta) && node.children.length === 0);
}

/**
 * The first node on the card of this one.
 * @param {Doc} doc
 * @param {TreeNode} node
 * @returns {TreeNode}
 */
export function stackTop(doc, node) {
  const parent = locate(doc, node.uid)?.parent;
  return parent && isStacked(parent) ? stackTop(doc, parent) : node;
}

/**
 * The last node on the card of this one.
 * @param {TreeNode} node
 * @returns {TreeNode}
 */
export function stackBottom(node) {
  return isStacked(node) ? stackBottom(node.children[0]) : node;
}

/**
 * `maxAttempts` as "Max attempts".
 * @param {string} name
 */
export function inWords(name) {
  const words = name.replace(/([a-z\d])([A-Z])/g, (_, end, start) => `${end} ${start.toLowerCase()}`);
  return words.charAt(0).toUpperCase() + words.slice(1);
}

const KIND_ORDER = ["composite", "decorator", "service", "condition", "action"];

const COMMON =
  /^(Se(quence|lector)|Conditional|Cooldown|Inverter|Repeater|Blackboard\w+|Check|Wait|SubTree|SetBlackboardValue)$/;

/** Words that people search for, and the built-in nodes that they mean, the likeliest first. */
const SEARCH_WORDS = Object.entries({
  "timer countdown seconds": ["Wait", "Timeout", "Cooldown", "Delay", "Every"],
  "sleep pause": ["Wait", "Delay", "Idle"],
  "loop while forever": ["Repeater", "UntilFail", "UntilSuccess", "ForEach", "Retry", "Every"],
  "cleanup defer": ["Finally"],
  "print debug console": ["Log"],
  once: ["RunLimit"],
  "not negate": ["Inverter"],
  fallback: ["Selector"],
  chance: ["RandomProbability"],
  "variable assign": ["SetBlackboardValue", "ModifyBlackboardValue", "ClearBlackboardValue"],
});

/** The rank of a node that only one of those words finds. */
const BY_SEARCH_WORD = 3;

/** @param {string} text */
const folded = (text) => text.toLowerCase().replace(/[\s-]/g, "");

/** @param {NodeMeta} meta */
const isRare = (meta) => !COMMON.test(meta.name);

/** @param {NodeMeta} meta */
const isBuiltIn = (meta) => meta.plugin?.name === "bt-nodes";

/**
 * The node types to offer for a search: the closest first, and of those the game's own.
 * @param {string} query
 */
export function findTypes(query) {
  const wanted = folded(query);
  const meant = SEARCH_WORDS.flatMap(([words, names]) =>
    wanted && words.split(" ").some((word) => word.startsWith(wanted)) ? names : [],
  );
  /** @param {NodeMeta} meta */
  const likelihood = (meta) => (isBuiltIn(meta) ? meant.indexOf(meta.name) : -1);
  /** @param {NodeMeta} meta */
  const rank = (meta) => {
    const [name, shown, prose] = [meta.name, meta.displayName, meta.category + meta.description].map(folded);
    return [
      name === wanted || shown === wanted,
      name.startsWith(wanted) || shown.startsWith(wanted),
      name.includes(wanted) || shown.includes(wanted),
      likelihood(meta) >= 0,
      prose.includes(wanted),
    ].indexOf(true);
  };
  return state.project.nodes
    .filter((meta) => !meta.deprecated && rank(meta) >= 0)
    .sort(
      (a, b) =>
        rank(a) - rank(b) ||
        Number(isBuiltIn(a)) - Number(isBuiltIn(b)) ||
        (rank(a) === BY_SEARCH_WORD ? likelihood(a) - likelihood(b) : 0) ||
        KIND_ORDER.indexOf(a.kind) - KIND_ORDER.indexOf(b.kind) ||
        Number(isRare(a)) - Number(isRare(b)),
    );
}
