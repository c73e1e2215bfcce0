// The dock under the canvas during a run: transport, a lane for each action, and the tick's events.

import { commandButton, iconButton, prose } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { runCommands } from "./commands.js";
import { highlights, historyOf } from "./history.js";

/** @import { Session } from "./session.js" */

/** A short run does not fill the width, so that its bars do not shrink with every step. */
const LEAST_SPAN = 60;
const MOST_MARKS = 400;
const MOST_LINES = 100;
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
  return h(
    "header",
    {},
    kind !== "trace" && commandButton(session.isPlaying ? runCommands.pause : runCommands.play, "primary transport"),
    commandButton(runCommands.step),
    kind === "sandbox" && commandButton(runCommands.restart),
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
    iconButton("close", runCommands.stop.label, runCommands.stop.run),
  );
}

/** @param {Session} session */
function stateNote(session) {
  const { pinned, kind, stoppedAt, frame } = session;
  if (pinned && kind !== "trace") return h("button.pill", { onclick: () => session.seek(Infinity) }, "Back to now");
  if (stoppedAt !== null) return h("span.pill.stopped", {}, `Stopped at ${session.program.nodes[stoppedAt]?.label}`);
  return frame?.status && h("span.pill", { class: frame.status }, frame.status);
}

/** @param {Session} session */
function lanes(session) {
  const { frames, program, index } = session;
  const history = historyOf(program, frames);
  const span = Math.max(frames.length, session.kind === "trace" ? 1 : LEAST_SPAN);
  /** @param {number} count */
  const percent = (count) => `${((100 * count) / span).toFixed(3)}%`;
  const rows = history.lanes.map(([node, bars]) =>
    h(
      "div.lane",
      { key: node },
      h("button", { onclick: () => session.goTo(node) }, program.nodes[node].label),
      h(
        "div.bars",
        {},
        bars
          .slice(-MOST_MARKS)
          .map(({ from, to, end }) =>
            h("i", { class: end, style: `left:${percent(from)};width:${percent(to - from)}` }),
          ),
      ),
    ),
  );
  /** @param {PointerEvent & {currentTarget: HTMLElement}} event */
  const scrub = (event) => {
    const box = event.currentTarget.querySelector(".ruler")?.getBoundingClientRect();
    const isPress = event.type === "pointerdown" && box && event.clientX >= box.left && event.clientX <= box.right;
    if (isPress) event.currentTarget.setPointerCapture(event.pointerId);
    if (box && event.currentTarget.hasPointerCapture(event.pointerId)) {
      session.seek(Math.floor(((event.clientX - box.left) / box.width) * span));
    }
  };
  const ruler = h(
    "div.ruler",
    {
      role: "slider",
      tabindex: 0,
      "aria-label": "Tick",
      "aria-valuemin": frames[0].tick,
      "aria-valuemax": frames.at(-1)?.tick,
      "aria-valuenow": session.frame?.tick,
      onkeydown: (/** @type {KeyboardEvent} */ event) => {
        const target = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: Infinity }[event.key];
        if (target === undefined) return;
        event.stopPropagation();
        session.seek(target);
      },
    },
    h("b.playhead", { style: `left:${percent(index + 0.5)}` }),
    history.aborts.slice(-MOST_MARKS).map((at) => h("i", { style: `left:${percent(at + 0.5)}` })),
  );
  return h("div.lanes", { onpointerdown: scrub, onpointermove: scrub }, ruler, h("div.scroll", {}, rows));
}

/**
 * What has happened up to the tick in view, newest first.
 * @param {Session} session
 * @param {Frame} current
 */
function eventList(session, current) {
  const { program, frames } = session;
  const lines = [];
  for (let index = session.index; index >= 0 && lines.length < MOST_LINES; index--) {
    const frame = frames[index];
    // Variables may change on every tick, and would bury the rest.
    const events = highlights(program, frame).filter(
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
