// What a run looks like on a tree's cards, at the tick or the event in view.

import { inlineUid } from "../canvas/inline.js";

/** @import { Tab } from "../model/tab.js" */
/** @import { Session } from "./session.js" */

/** How many ticks a result stays faintly on its node. */
const AFTERGLOW = 40;
const RESULTS = { success: "succeeded", failure: "failed", fault: "failed", halt: "halted" };

/**
 * Returns the uid that a node of the program has in a tab, which may show it in an expanded subtree.
 * @param {Session} session
 * @param {Tab} tab
 * @param {number | null | undefined} node
 * @returns {number | undefined}
 */
export function drawnAs(session, tab, node) {
  const [place, { nodes }] = [session.places[node ?? -1], session.program];
  if (place?.tab === tab) return place.uid;
  if (node == null || !place || tab.expanded.size === 0) return undefined;
  let host = nodes[node].parent;
  while (host !== null && nodes[host].document === nodes[node].document) host = nodes[host].parent;
  const drawnHost = drawnAs(session, tab, host);
  return drawnHost && tab.expanded.has(drawnHost) ? inlineUid(drawnHost, place.uid) : undefined;
}

/**
 * @param {Session} session
 * @param {Tab} tab
 * @returns {Map<number, string>} Class names, by node.
 */
export function statesIn(session, tab) {
  const { frames, index, cursor } = session;
  const states = new Map();
  /** @type {(node: number | null | undefined, look: string) => unknown} */
  const mark = (node, look) => {
    const uid = drawnAs(session, tab, node);
    return uid && states.set(uid, look);
  };
  for (const frame of frames.slice(Math.max(0, index - AFTERGLOW), index + 1)) {
    const age = frame === session.frame ? "" : " earlier";
    for (const { kind, node, by, holds } of age ? frame.events : session.events) {
      const result = Reflect.get(RESULTS, kind);
      if (result) mark(node, result + age);
      // An observer is asked outside the trace, so only the halt tells of its new answer.
      if (holds !== undefined) mark(by, (holds ? "succeeded" : "failed") + age);
    }
  }
  // A tick from earlier does not stay on a condition that no longer holds.
  for (const { node, holds } of session.gauges) {
    const uid = drawnAs(session, tab, node) ?? 0;
    if (holds === false && states.get(uid) === "succeeded earlier") states.delete(uid);
  }
  for (const node of session.running) mark(node, "running");
  const stop = drawnAs(
    session,
    tab,
    cursor === null ? (session.pinned ? null : session.stoppedAt?.node) : session.events.at(-1)?.node,
  );
  if (stop) states.set(stop, `${states.get(stop) ?? ""} stopped`);
  return states;
}

/**
 * @param {Session} session
 * @param {Tab} tab
 * @returns {Map<number, number>} By node, how many agents are in it now.
 */
export function countsIn(session, tab) {
  const counts = new Map();
  for (const [node, count] of session.counts) {
    const uid = count > 0 && drawnAs(session, tab, node);
    if (uid) counts.set(uid, (counts.get(uid) ?? 0) + count);
  }
  return counts;
}
