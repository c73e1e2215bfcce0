// The live values on cards: a condition's answer, a score, a timer, a machine's state, a forced result.

import { brief } from "../model/json.js";
import { drawnAs } from "./states.js";

/** @import { Tab } from "../model/tab.js" */
/** @import { Session } from "./session.js" */

/**
 * @param {Session} session
 * @param {Tab} tab
 * @returns {Map<number, Badge[]>} By node.
 */
export function badgesIn(session, tab) {
  const { nodes } = session.program;
  const running = new Set(session.running);
  /** By node of the program. @type {Map<number, Badge[]>} */
  const own = new Map(session.gauges.map((gauge) => [gauge.node, badgesOf(gauge)]));
  for (const node of running) {
    const { parent, label, isState } = nodes[node];
    if (isState && parent !== null) own.set(parent, [{ kind: "state", text: label, title: "The current state" }]);
  }
  for (const [node, succeeds] of session.pinned ? [] : session.forced) {
    own.set(node, [{ kind: "forced", text: succeeds ? "forced ✓" : "forced ✕", title: "Its result is forced" }]);
  }
  // A subtree's own tab stands for all its uses. It shows those that run, if they agree.
  /** @type {(node: number) => boolean} */
  const isInUse = (node) => {
    const { parent, document } = nodes[node];
    return parent === null || (nodes[parent].document === document ? isInUse(parent) : running.has(parent));
  };
  const badges = new Map();
  for (const [uid, all] of Map.groupBy(own, ([node]) => drawnAs(session, tab, node))) {
    const inUse = all.length > 1 ? all.filter(([node]) => isInUse(node)) : [];
    const [first, ...others] = (inUse.length > 0 ? inUse : all).map(([, badges]) => badges);
    if (uid && others.every((other) => JSON.stringify(other) === JSON.stringify(first))) badges.set(uid, first);
  }
  return badges;
}

/**
 * @param {Gauge} gauge
 * @returns {Badge[]}
 */
function badgesOf({ holds, score, timeLeft }) {
  return [
    holds === undefined ? [] : { kind: String(holds), text: String(holds), title: "What it would answer now" },
    score === undefined ? [] : { kind: "score", text: `score ${brief(score)}`, title: "Its score now" },
    timeLeft === undefined ? [] : { kind: "timer", text: `${tenthsUp(timeLeft)} s left`, title: "The time left" },
  ].flat();
}

/** A timer that has time left never reads 0. @param {number} seconds */
const tenthsUp = (seconds) => Math.max(0.1, Math.ceil(seconds * 10 - 1e-4) / 10).toFixed(1);
