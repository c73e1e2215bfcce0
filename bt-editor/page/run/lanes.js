// The lanes of the timeline. Marks that fall on one pixel are drawn as one, so a run of any length shows whole.

import { changed } from "../state.js";
import { h } from "../ui/dom.js";
import { historyOf } from "./history.js";

/** @import { Session } from "./session.js" */
/** @import { Bar } from "./history.js" */
/** @typedef {{from: number, span: number}} Window The frames in view. */

/** A short run does not fill the width, so that its bars do not shrink with every step. */
const MIN_SPAN = 60;
const MIN_ZOOMED_SPAN = 10;
/** The width of a lane in its own units, which are about pixels. */
const COLUMNS = 600;
const ENDS = ["running", "success", "failure", "halt"];

/**
 * A zoomed window moves as little as keeps the tick in view inside it.
 * @param {Session} session
 * @returns {Window}
 */
function windowOf(session) {
  const { frames, index, zoom } = session;
  if (!zoom) return { from: 0, span: Math.max(frames.length, session.kind === "trace" ? 1 : MIN_SPAN) };
  zoom.from = Math.max(0, Math.min(Math.max(zoom.from, index + 1 - zoom.span), index, frames.length - zoom.span));
  return { ...zoom };
}

/**
 * Zooms around the tick in view.
 * @param {Session} session
 * @param {number} factor
 */
export function zoomLanes(session, factor) {
  const { from, span } = windowOf(session);
  const next = Math.max(MIN_ZOOMED_SPAN, Math.round(span / factor));
  const start = Math.round(session.index - ((session.index - from) * next) / span);
  session.zoom = next < session.frames.length ? { from: start, span: next } : null;
  changed();
}

/**
 * Returns the outline of some ranges of frames.
 * @param {{from: number, to: number}[]} ranges In order.
 * @param {Window} window
 * @param {number} least The width of the narrowest mark.
 */
function outline(ranges, { from, span }, least) {
  /** @type {[number, number][]} */
  const marks = [];
  for (const range of ranges.filter(({ from: first, to }) => to >= from && first <= from + span)) {
    const [left, end] = [range.from, range.to].map((at) =>
      Math.round(Math.max(0, Math.min(1, (at - from) / span)) * COLUMNS),
    );
    const [right, last] = [Math.max(end, left + least), marks.at(-1)];
    if (last && left <= last[1]) last[1] = Math.max(last[1], right);
    else marks.push([left, right]);
  }
  return marks.map(([left, right]) => `M${left} 0H${right}V1H${left}z`).join("");
}

/** @param {import("../ui/dom.js").View[]} paths */
const strip = (paths) =>
  h("svg", { viewBox: `0 0 ${COLUMNS} 1`, preserveAspectRatio: "none", isConstant: true }, paths);

/**
 * Each bar has a cap where it ends.
 * @param {Bar[]} bars
 * @param {Window} window
 */
function barsView(bars, window) {
  const byEnd = Map.groupBy(bars, ({ end }) => end);
  const cap = (4 * window.span) / COLUMNS;
  return strip(
    ENDS.flatMap((end) => {
      const own = byEnd.get(end) ?? [];
      const caps = own.map(({ from, to }) => ({ from: Math.max(from, to - cap), to }));
      return [
        h("path.body", { class: end, d: outline(own, window, 2) }),
        h("path", { class: end, d: outline(caps, window, 2) }),
      ];
    }),
  );
}

/** @type {WeakMap<Frame[], {key: string, aborts: import("../ui/dom.js").View, lanes: import("../ui/dom.js").View[]}>} */
const drawings = new WeakMap();

/** @param {Session} session */
export function lanes(session) {
  const { frames, program, index } = session;
  const [history, window] = [historyOf(program, frames), windowOf(session)];
  const { from, span } = window;
  let drawing = drawings.get(frames);
  if (drawing?.key !== `${from} ${span}`) {
    const aborts = outline(
      history.aborts.map((at) => ({ from: at + 0.5, to: at + 0.5 })),
      window,
      4,
    );
    drawing = {
      key: `${from} ${span}`,
      aborts: strip([h("path.halt", { d: aborts })]),
      lanes: history.lanes.map(([, bars]) => barsView(bars, window)),
    };
    drawings.set(frames, drawing);
  }
  const rows = history.lanes.map(([node], at) => {
    const { label } = program.nodes[node];
    return h(
      "div.lane",
      { key: node },
      h("button", { title: label, onclick: () => session.goTo(node) }, label),
      h("div.bars", {}, drawing.lanes[at]),
    );
  });
  /** @param {PointerEvent & {currentTarget: HTMLElement}} event */
  const scrub = (event) => {
    const box = event.currentTarget.querySelector(".ruler")?.getBoundingClientRect();
    const isPress = event.type === "pointerdown" && box && event.clientX >= box.left && event.clientX <= box.right;
    if (isPress) event.currentTarget.setPointerCapture(event.pointerId);
    if (box && event.currentTarget.hasPointerCapture(event.pointerId)) {
      session.seek(from + Math.floor(((event.clientX - box.left) / box.width) * span));
    }
  };
  /** @param {WheelEvent} event */
  const onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomLanes(session, event.deltaY < 0 ? 1.25 : 0.8);
  };
  const ruler = h(
    "div.ruler",
    {
      role: "slider",
      tabindex: 0,
      "aria-label": "Tick",
      "aria-valuemin": frames[from].tick,
      "aria-valuemax": frames[Math.min(frames.length, from + span) - 1].tick,
      "aria-valuenow": session.frame?.tick,
      onkeydown: (/** @type {KeyboardEvent} */ event) => {
        const target = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: Infinity }[event.key];
        if (target === undefined) return;
        event.stopPropagation();
        session.seek(target);
      },
    },
    h("b.playhead", { style: `left:${((100 * (index - from + 0.5)) / span).toFixed(3)}%` }),
    drawing.aborts,
  );
  return h("div.lanes", { onpointerdown: scrub, onpointermove: scrub, onwheel }, ruler, h("div.scroll", {}, rows));
}
