// The dock under the canvas during a run: transport, a lane for each action, and the tick's events.

import { changed } from "../state.js";
import { commandButton, iconButton, prose } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { MOMENTS } from "./breakpoints.js";
import { runCommands } from "./commands.js";
import { highlights, historyOf } from "./history.js";
import { lanes, zoomLanes } from "./lanes.js";

/** @import { Session } from "./session.js" */

const MOST_LINES = 100;
/** The list looks no further back, since a quiet run may be long. */
const MAX_TICKS_LISTED = 5000;
const FOLLOW = "Follow the running node";
const VERBS = { start: "started", success: "succeeded", failure: "failed", halt: "was aborted", fault: "faulted" };

/** @param {Session} session */
export function timeline(session) {
  const { frame } = session;
  const waiting = h("p.hint", {}, "Pick an agent on the left to watch it think.");
  return [transport(session), frame ? h("div.tracks", {}, lanes(session), eventList(session, frame)) : waiting];
}

/** @param {Session} session */
function transport(session) {
  const { frame, index, kind } = session;
  const { aborts } = historyOf(session.program, session.frames);
  /** @type {(name: string, label: string, target: number | undefined) => import("../ui/dom.js").View} */
  const jump = (name, label, target) =>
    commandButton({ label, icon: name, enabled: () => target !== undefined, run: () => session.seek(target ?? index) });
  const follow = () => {
    session.follows = !session.follows;
    changed();
  };
  return h(
    "header",
    {},
    kind !== "trace" && commandButton(session.isPlaying ? runCommands.pause : runCommands.play, "primary transport"),
    commandButton(runCommands.step),
    kind === "sandbox" && commandButton(runCommands.restart),
    commandButton(runCommands.previousEvent),
    commandButton(runCommands.nextEvent),
    h("b", {}, session.title),
    frame && h("span.clock", {}, `tick ${frame.tick} · ${frame.time.toFixed(2)} s`),
    stateNote(session),
    h("span.grow"),
    jump(
      "left",
      "Previous abort",
      aborts.findLast((at) => at < index),
    ),
    h("small", {}, `${aborts.length} abort${aborts.length === 1 ? "" : "s"}`),
    jump(
      "right",
      "Next abort",
      aborts.find((at) => at > index),
    ),
    h(
      "button.quiet.square",
      { "aria-label": FOLLOW, title: FOLLOW, "aria-pressed": String(session.follows), onclick: follow },
      icon("follow"),
    ),
    iconButton("minus", "Zoom the timeline out", () => zoomLanes(session, 0.25)),
    iconButton("add", "Zoom the timeline in", () => zoomLanes(session, 4)),
    iconButton("close", runCommands.stop.label, runCommands.stop.run),
  );
}

/** @param {Session} session */
function stateNote(session) {
  const { pinned, kind, stoppedAt, frame } = session;
  if (session.isGone) return h("span.pill.stopped", {}, "The game is gone");
  if (pinned && kind !== "trace") return h("button.pill", { onclick: () => session.seek(Infinity) }, "Back to now");
  if (stoppedAt) {
    const subject = stoppedAt.variable ?? session.program.nodes[stoppedAt.node ?? -1]?.label;
    const moment = stoppedAt.on === "start" ? "" : `, which ${MOMENTS[stoppedAt.on] ?? "changed"}`;
    return h("span.pill.stopped", {}, `Stopped at ${subject}${moment}`);
  }
  const isPaused = kind !== "trace" && !session.isPlaying && (kind === "live" || frame?.status === "running");
  if (frame && isPaused) return h("span.pill", {}, "paused");
  return frame?.status && h("span.pill", { class: frame.status }, frame.status);
}

/**
 * What has happened up to the tick in view, newest first.
 * @param {Session} session
 * @param {Frame} current
 */
function eventList(session, current) {
  const { program, frames } = session;
  const lines = [];
  const last = session.index;
  for (let index = last; index >= Math.max(0, last - MAX_TICKS_LISTED) && lines.length < MOST_LINES; index--) {
    const frame = frames[index];
    // Variables may change on every tick, and would bury the rest.
    const isStepped = frame === current && session.cursor !== null;
    const events = (isStepped ? session.events : highlights(program, frame.events)).filter(
      ({ kind }) => kind !== "change" || (frame === current && !session.isPlaying),
    );
    for (const { kind, node, text, by } of events.slice(-MOST_LINES).reverse()) {
      const onclick = () => {
        session.seek(index);
        session.goTo(by ?? node);
      };
      const verb = Reflect.get(VERBS, kind);
      const subject = verb && [h("b", {}, program.nodes[node ?? -1]?.label), ` ${verb}${text ? ": " : ""}`];
      const props = { class: [kind, frame !== current && "earlier"], onclick };
      lines.push(
        h("button.event", props, h("small", {}, frame.tick), h("i"), h("span", {}, subject, prose(text ?? ""))),
      );
    }
  }
  return h(
    "div.events.scroll",
    { "aria-label": "What happened" },
    lines,
    lines.length === 0 && h("p.hint", {}, "Nothing has happened yet."),
  );
}
