// State machines, and the nodes whose children each have a role.

import { metaOf } from "./catalog.js";
import { brief, isObject, member } from "./json.js";
import { locate, nodeFrom, replace, withField, withPart } from "./tree.js";

/** @type {(node: TreeNode | null | undefined, type: string) => boolean} */
export function isBuiltIn(node, type) {
  const meta = node && metaOf(node);
  return meta?.name === type && meta.plugin?.name === "bt-nodes";
}

/** @param {TreeNode | null | undefined} node */
export const isMachine = (node) => isBuiltIn(node, "StateMachine");

/** @param {TreeNode | null | undefined} node */
export const isState = (node) => isBuiltIn(node, "State");

/**
 * @param {TreeNode} node
 * @returns {JsonObject[]}
 */
export function transitionsOf(node) {
  const list = (isMachine(node) || isState(node)) && member(node.json.config, "transitions");
  return Array.isArray(list) ? list.filter(isObject) : [];
}

/**
 * Returns the machine whose states a node's transitions lead to.
 * @param {Doc} doc
 * @param {TreeNode} node
 */
export function machineOf(doc, node) {
  return [node, locate(doc, node.uid)?.parent].find(isMachine) ?? undefined;
}

/**
 * Returns what the child at `index` is to its parent, if its place has a meaning.
 * @param {TreeNode} parent
 * @param {number} index
 * @returns {string | undefined}
 */
export function roleOf(parent, index) {
  const { config } = parent.json;
  if (isBuiltIn(parent, "If")) return ["if", "then", "else"][index];
  if (isBuiltIn(parent, "Finally")) return ["body", "clean-up"][index];
  if (isBuiltIn(parent, "Switch")) {
    const cases = [member(config, "cases") ?? []].flat();
    return index < cases.length ? `case ${brief(cases[index])}` : index === cases.length ? "otherwise" : undefined;
  }
  if (!isMachine(parent)) return undefined;
  const initial = member(config, "initial");
  const first = parent.children.findIndex(({ json }) => (initial ? json.name === initial : !json.disabled));
  return index === first ? "start" : undefined;
}

/**
 * Puts each of these nodes that is directly under a machine into a State, and gives it a name of its own.
 * @param {Doc} doc
 * @param {number[]} uids
 */
export function asStates(doc, uids) {
  return uids.reduce((result, uid) => {
    const { node, parent } = locate(result, uid) ?? {};
    if (!node || !parent || !isMachine(parent)) return result;
    const taken = new Set(parent.children.filter((other) => other !== node).map(({ json }) => json.name));
    const wanted = String(node.json.name ?? (isState(node) ? "State" : node.json.type));
    let name = wanted;
    for (let count = 2; taken.has(name); count++) name = `${wanted} ${count}`;
    const state = isState(node) ? node : { ...nodeFrom({ type: "State" }), children: [node] };
    return replace(result, uid, () => [withPart(state, "name", name)]);
  }, doc);
}

/**
 * Renames a state, and every transition that leads to it.
 * @param {Doc} doc
 * @param {TreeNode} state
 * @param {string} name
 */
export function renameState(doc, state, name) {
  const [machine, old] = [machineOf(doc, state), state.json.name];
  const family = machine && old !== undefined ? [machine, ...machine.children] : [];
  return replace(
    doc,
    [state, ...family].map(({ uid }) => uid),
    (node) => {
      let next = node.uid === state.uid ? withPart(node, "name", name) : node;
      if (family.length === 0) return [next];
      if (member(node.json.config, "initial") === old) next = withField(next, "config", "initial", name);
      const transitions = transitionsOf(node);
      if (!transitions.some(({ to }) => to === old)) return [next];
      return [
        withField(
          next,
          "config",
          "transitions",
          transitions.map((one) => (one.to === old ? { ...one, to: name } : one)),
        ),
      ];
    },
  );
}
