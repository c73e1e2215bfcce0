// Line icons on a grid of 16.

import { kindOf } from "../model/catalog.js";
import { h } from "./dom.js";

const CIRCLE = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2";

/** @type {Record<string, string>} */
const PATHS = {
  sequence: "M2.5 8h11M9.5 4l4 4-4 4",
  selector: "M5 5.5a3 3 0 1 1 4.4 2.7C8.5 8.7 8 9.2 8 10.2M8 13.2v.1",
  parallel: "M2.5 5h11M11 2.5l2.5 2.5L11 7.5M2.5 11h11M11 8.5l2.5 2.5-2.5 2.5",
  composite: "M8 2.5V8M3 13.5V8h10v5.5M8 8v5.5",
  decorator: "M8 2l6 6-6 6-6-6z",
  service: "M1.5 8h3l2-5 3 10 2-5h3",
  action: "M9 1.5L3.5 9H8l-1 5.5L12.5 7H8z",
  condition: "M1.5 8S4 3.5 8 3.5 14.5 8 14.5 8 12 12.5 8 12.5 1.5 8 1.5 8M8 6.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3",
  subtree: "M6 2h4v4H6zM1.5 10h4v4h-4zM10.5 10h4v4h-4zM8 6v2M3.5 10V8h9v2",
  unknown: `${CIRCLE}M4 12l8-8`,
  clock: `${CIRCLE}M8 5v3l2 1.5`,
  restart: "M13.5 8A5.5 5.5 0 1 1 11.6 3.8L13.5 5.5M13.5 2v3.5H10",
  add: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  close: "M4 4l8 8M12 4l-8 8",
  check: "M3 8.5l3.5 3.5L13 4.5",
  undo: "M5.5 3L2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H7",
  redo: "M10.5 3l3 3-3 3M13.5 6h-7a3.5 3.5 0 0 0 0 7H9",
  play: "M4.5 2.5l9 5.5-9 5.5z",
  pause: "M5 3v10M11 3v10",
  step: "M3 3l7 5-7 5zM13 3v10",
  stop: "M3.5 3.5h9v9h-9z",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.5 10.5L14 14",
  fit: "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4",
  sideways: "M2 8h5M13.5 3H7v10h6.5M7 8h6.5",
  theme: "M13.5 9.5A6 6 0 0 1 6.5 2.5a6 6 0 1 0 7 7",
  keyboard: "M1.5 4h13v8h-13zM4.5 6.7h.1M8 6.7h.1M11.5 6.7h.1M5.5 9.5h5",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9",
  error: `${CIRCLE}M8 5v3.5M8 11v.1`,
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
  open: "M6 3h7v7M13 3l-9.5 9.5",
  game: "M5 4h6a3.5 3.5 0 0 1 3.5 3.5V11a1.5 1.5 0 0 1-2.7.9L10.5 10h-5l-1.3 1.9A1.5 1.5 0 0 1 1.5 11V7.5A3.5 3.5 0 0 1 5 4M4 7h2M5 6v2M11 7h.1",
  trace: "M2 4h6M5 8h9M3 12h7",
  left: "M10 3.5L5.5 8l4.5 4.5",
  right: "M6 3.5L10.5 8 6 12.5",
  abort: "M3 13V7.5a3 3 0 0 1 3-3h7M10.5 2L13 4.5 10.5 7",
  lock: "M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5",
  state: `${CIRCLE}M8 6a2 2 0 1 0 0 4 2 2 0 0 0 0-4`,
  up: "M3.5 10L8 5.5l4.5 4.5",
  follow: `${CIRCLE}M8 7.9v.2M8 1v3M8 12v3M1 8h3M12 8h3`,
  down: "M3.5 6L8 10.5 12.5 6",
  globe: `${CIRCLE}M2 8h12M8 2c-3 3-3 9 0 12M8 2c3 3 3 9 0 12`,
  more: "M3 8h.1M8 8h.1M13 8h.1",
};

/** @type {[RegExp, string][]} */
const BY_NAME = [
  [/^Parallel/, "parallel"],
  [/^State(Machine)?$/, "state"],
  [/Sequence$/, "sequence"],
  [/Selector$/, "selector"],
  [/^(Wait|Cooldown|Timeout|Delay)$/, "clock"],
  [/^(Repeater|Retry|Until\w+|ForEach|RestartOnChange)$/, "restart"],
];

/** @type {Map<string, import("./dom.js").View>} */
const icons = new Map();

/** @param {string} name */
export function icon(name) {
  const view =
    icons.get(name) ??
    h(
      "svg.icon",
      { viewBox: "0 0 16 16", "aria-hidden": "true", isConstant: true },
      h("path", { d: PATHS[name] ?? PATHS.unknown }),
    );
  icons.set(name, view);
  return view;
}

/** @param {NodeMeta | undefined} meta */
export function nodeIcon(meta) {
  const name = BY_NAME.find(([pattern]) => pattern.test(meta?.name ?? ""))?.[1] ?? kindOf(meta);
  return h("span.node-icon", { "data-kind": kindOf(meta) }, icon(name));
}
