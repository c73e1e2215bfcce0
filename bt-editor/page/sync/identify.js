// Tells which nodes of a text that was written elsewhere are nodes that the page knows.

import { preorder } from "../model/tree.js";
import { contentOf, fromForest, indexOf, toForest, VARIABLES } from "./forest.js";

/** @typedef {(node: TreeNode) => unknown} Trait Undefined if a node lacks it. */

/**
 * Returns `doc` with the uids that its nodes and variables have in `base`.
 * @param {Doc} doc Newly read.
 * @param {Doc} base The version that it was made from.
 * @param {Doc} [ours] Another version. What both have added alike is one node.
 */
export function identify(doc, base, ours = base) {
  const forest = toForest(doc);
  const [nodes, known, mine] = [preorder(forest), indexOf(toForest(base)), indexOf(toForest(ours))];
  /** By new uid, the old. */
  const matches = new Map(nodes.filter(({ uid }) => uid < 0).map(({ uid }) => [uid, uid]));
  const taken = new Set(matches.values());

  /** @type {(news: readonly TreeNode[], olds: readonly TreeNode[], trait: Trait, mustBeUnique: boolean) => void} */
  const match = (news, olds, trait, mustBeUnique) => {
    const unmatched = news.filter(({ uid }) => !matches.has(uid));
    if (unmatched.length === 0) return;
    const candidates = Map.groupBy(
      olds.filter(({ uid }) => !taken.has(uid)),
      trait,
    );
    for (const [value, group] of Map.groupBy(unmatched, trait)) {
      const alike = value === undefined ? [] : (candidates.get(value) ?? []);
      if (mustBeUnique && (group.length > 1 || alike.length > 1)) continue;
      alike.slice(0, group.length).forEach((old, at) => {
        matches.set(group[at].uid, old.uid);
        taken.add(old.uid);
      });
    }
  };

  const branch = branchNumbers();
  /** @type {Trait} */
  const name = ({ json }) => json.name;
  /** @type {Trait} */
  const typeAndName = ({ json }) => json.name && `${json.type} ${json.name}`;
  /** A node that holds what a known one held. @type {(node: TreeNode) => number | undefined} */
  const family = ({ uid, children }) =>
    known.has(uid) ? uid : children.map((child) => known.get(matches.get(child.uid) ?? 0)?.parent).find(Boolean);
  /** @type {Trait} */
  const typeAndFamily = (node) => family(node) && `${node.json.type} ${family(node)}`;

  const variables = new Set([...doc.variables, ...base.variables]);
  match(doc.variables, base.variables, name, false);
  match(doc.variables, base.variables, (node) => contentOf({ ...node, json: { ...node.json, name: "" } }), true);
  const [news, olds] = [nodes, [...known.values()].map(({ node }) => node)].map((all) =>
    all.filter((node) => !variables.has(node)),
  );

  /** @param {Trait[]} traits */
  const amongSiblings = (traits) => {
    for (const { uid, children } of news.filter((node) => node.uid !== VARIABLES)) {
      const old = known.get(matches.get(uid) ?? 0)?.node;
      if (!old) continue;
      for (const [now, before] of unmoved(children, old.children, branch)) match([now], [before], branch, false);
      for (const trait of traits) match(children, old.children, trait, false);
    }
  };
  match(news, olds, ({ json }) => json.id, true);
  // From the surest sign to the least sure. Each round can settle what the last left in doubt.
  for (const traits of [[branch], [branch, typeAndFamily, contentOf], [branch, contentOf, name, typeAndFamily]]) {
    amongSiblings(traits);
    for (const trait of [branch, typeAndName]) match(news, olds, trait, true);
    for (const node of news.toReversed()) {
      const old = matches.has(node.uid) ? undefined : known.get(family(node) ?? 0)?.node;
      if (old && old.json.type === node.json.type) match([node], [old], () => true, true);
    }
  }
  amongSiblings([branch, contentOf, name, family, ({ json }) => json.type]);

  for (const { uid, children } of ours === base ? [] : nodes) {
    const added = mine.get(matches.get(uid) ?? 0)?.node.children.filter((child) => !known.has(child.uid)) ?? [];
    match(children, added, uid === VARIABLES ? name : branch, false);
  }

  /** @type {(node: TreeNode) => TreeNode} */
  const renumber = (node) => ({
    ...node,
    uid: matches.get(node.uid) ?? node.uid,
    children: node.children.map(renumber),
  });
  return fromForest(renumber(forest), doc.style);
}

/**
 * Returns the pairs of equal siblings that have kept their place. Only that tells twins apart.
 * @param {readonly TreeNode[]} news
 * @param {readonly TreeNode[]} olds
 * @param {Trait} trait
 * @returns {[TreeNode, TreeNode][]}
 */
function unmoved(news, olds, trait) {
  const [shorter, growth] = [Math.min(news.length, olds.length), news.length - olds.length];
  /** @type {(at: number, shift: number) => boolean} */
  const isEqual = (at, shift) => trait(news[at + shift]) === trait(olds[at]);
  let [front, back] = [0, 0];
  while (front < shorter && isEqual(front, 0)) front++;
  while (front + back < shorter && isEqual(olds.length - 1 - back, growth)) back++;
  return olds.flatMap((old, at) => {
    if (at >= olds.length - back) return [[news[at + growth], old]];
    return at < front || (growth === 0 && isEqual(at, 0)) ? [[news[at], old]] : [];
  });
}

/** Returns a function that numbers branches, equal ones alike. */
function branchNumbers() {
  /** @type {Map<string, number>} */
  const byContent = new Map();
  /** @type {Map<TreeNode, number>} */
  const byNode = new Map();
  /** @type {(node: TreeNode) => number} */
  const numberOf = (node) => {
    let number = byNode.get(node);
    if (number === undefined) {
      const content = `${contentOf(node)} ${node.children.map(numberOf)}`;
      number = byContent.get(content) ?? byContent.size;
      byContent.set(content, number);
      byNode.set(node, number);
    }
    return number;
  };
  return numberOf;
}
