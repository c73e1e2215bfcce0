// The passing states of nodes: selected, found, wrong, running.

import { titleOf } from "../model/catalog.js";
import { ancestors, nodesOf } from "../model/tree.js";
import { statesIn } from "../run/states.js";
import { state } from "../state.js";
import { commentsOf } from "../text/trivia.js";

/** @import { Tab } from "../model/tab.js" */

/**
 * The nodes that the search box finds, by name, type, id, comment or the value of a field.
 * @param {Tab} tab
 */
export function matches(tab) {
  const wanted = state.search?.trim().toLowerCase();
  if (!wanted) return [];
  return nodesOf(tab.doc).filter((node) => {
    const { type, id, description, config, bindings } = node.json;
    const fields = [...Object.values(config ?? {}), ...Object.values(bindings ?? {})];
    const parts = [titleOf(node), type, id, description, ...fields, ...commentsOf(node.source)];
    return parts.some((part) =>
      (typeof part === "string" ? part : JSON.stringify(part))?.toLowerCase().includes(wanted),
    );
  });
}

/**
 * @param {Tab} tab
 * @param {Layout} layout
 * @returns {Map<number, string>} Class names, by node.
 */
export function marksOf(tab, layout) {
  const marks = state.session ? statesIn(state.session, tab) : new Map();
  /** @type {(uid: number, mark: string) => void} */
  const add = (uid, mark) => void marks.set(uid, `${marks.get(uid) ?? ""} ${mark}`);
  /** What is folded away shows on the card that hides it. @param {number} uid */
  const shown = (uid) =>
    layout.byUid.has(uid) ? uid : (ancestors(tab.doc, uid).find((node) => layout.byUid.has(node.uid))?.uid ?? uid);

  for (const uid of tab.selection) add(uid, "selected");
  for (const { uid } of tab.disk?.conflicts ?? []) add(shown(uid), "conflict");
  for (const { uid } of tab.breakpoints) if (uid) add(uid, "breakpoint");
  for (const node of matches(tab)) add(shown(node.uid), "found");
  for (const uid of tab.uses.get(state.variable ?? "") ?? []) add(shown(uid), "found");
  for (const { uid, severity } of tab.problems) if (uid !== undefined) add(shown(uid), severity);
  return marks;
}
