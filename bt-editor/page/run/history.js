// Reads recent ticks as a story: what ran when, and what happened in one tick.

/**
 * @typedef {{from: number, to: number, end: string}} Bar Frames `from` up to `to`, and how the run ended.
 * @typedef {{lanes: [number, Bar[]][], aborts: number[]}} History
 */

/** @type {WeakMap<Frame[], History>} */
const histories = new WeakMap();

/**
 * A lane for each action that ran, and the frames in which something was aborted.
 * @param {Program} program
 * @param {Frame[]} frames
 */
export function historyOf(program, frames) {
  const known = histories.get(frames);
  if (known) return known;
  /** @type {Map<number, Bar[]>} */
  const lanes = new Map();
  /** @type {(node: number | null, index: number, end: string) => void} */
  const extend = (node, index, end) => {
    if (node === null || !program.nodes[node]?.acts) return;
    const bars = lanes.get(node) ?? [];
    const last = bars.at(-1);
    // A halted node did not run in this tick, and the same result tick after tick is one bar.
    const to = end === "halt" ? index : index + 1;
    if (last && last.to >= index && (last.end === "running" || last.end === end)) Object.assign(last, { to, end });
    else bars.push({ from: index, to, end });
    lanes.set(node, bars);
  };
  frames.forEach(({ events, running }, index) => {
    for (const { kind, node } of events) if (/success|failure|halt/.test(kind)) extend(node, index, kind);
    for (const node of running) extend(node, index, "running");
  });
  const aborts = frames.flatMap(({ events }, index) => (events.some(({ kind }) => kind === "halt") ? [index] : []));
  const history = { lanes: [...lanes].sort(([a], [b]) => a - b), aborts };
  histories.set(frames, history);
  return history;
}

/**
 * The events of a tick that are worth a line. A branch that is halted is told once, by its actions.
 * @param {Program} program
 * @param {RunEvent[]} events
 */
export function highlights(program, events) {
  const halted = events.filter(({ kind }) => kind === "halt").map(({ node }) => program.nodes[node ?? -1]?.parent);
  return events.filter(({ kind, node }) => {
    if (kind === "halt") return !halted.includes(node);
    return !/start|success|failure/.test(kind) || program.nodes[node ?? -1]?.acts;
  });
}
