// Keeps a Switch's cases with their children, when those are moved, added or deleted.

import { isSame, member } from "./json.js";
import { isBuiltIn } from "./machine.js";
import { locate, nodesOf, preorder, replace, withField } from "./tree.js";

/**
 * Returns `after`, with each case in the place that its child has moved to since `before`.
 * @param {Doc} before
 * @param {Doc} after
 */
export function withCasesInStep(before, after) {
  const switches = nodesOf(after).filter((node) => isBuiltIn(node, "Switch"));
  return switches.reduce((doc, { uid, json, children }) => {
    const [old, cases] = [locate(before, uid)?.node, member(json.config, "cases")];
    if (!old || !Array.isArray(cases) || old.children === children) return doc;
    const next = casesFor(old.children, children, cases);
    return isSame(next, cases) ? doc : replace(doc, uid, (node) => [withField(node, "config", "cases", next)]);
  }, after);
}

/**
 * A child without a case gets null where a later one has a case.
 * @param {readonly TreeNode[]} olds
 * @param {readonly TreeNode[]} children
 * @param {Json[]} cases
 */
function casesFor(olds, children, cases) {
  const places = children.map(({ uid }) => olds.findIndex((old) => old.uid === uid));
  // A branch that was wrapped or unwrapped has another top.
  const branches = olds.map((old) => new Set(preorder(old).map(({ uid }) => uid)));
  children.forEach((child, at) => {
    if (places[at] >= 0) return;
    const inside = preorder(child);
    places[at] = branches.findIndex((uids, old) => !places.includes(old) && inside.some(({ uid }) => uids.has(uid)));
  });
  const own = places.map((place) => (place in cases ? cases[place] : undefined));
  const given = own.slice(0, own.findLastIndex((one) => one !== undefined) + 1);
  return [...given.map((one) => one ?? null), ...cases.slice(olds.length)];
}
