// Starting, steering and ending a run.

import { state } from "../state.js";
import { Live } from "./live.js";
import { Sandbox } from "./sandbox.js";
import { chooseTrace } from "./traces.js";

const canLook = () => Boolean(state.session?.frame?.events.length);
const canSteer = () => Boolean(state.session?.frame && state.session.kind !== "trace" && !state.session.isGone);

/** @satisfies {Record<string, Command>} */
export const runCommands = {
  simulate: {
    label: "Simulate",
    keys: ["R"],
    icon: "play",
    enabled: () => Boolean(state.session?.kind === "sandbox" || (state.tab?.isEditable && state.tab.doc.root)),
    run: () =>
      state.session?.kind === "sandbox" ? state.session.stop() : state.tab && new Sandbox(state.tab).restart(),
  },
  attach: {
    label: "Debug game",
    keys: ["G"],
    icon: "game",
    enabled: () => state.project.hasGame,
    run: () => (state.session?.kind === "live" ? state.session.stop() : new Live().start()),
  },
  openTrace: { label: "Open a trace file", icon: "trace", run: chooseTrace },
  play: {
    label: "Play",
    keys: ["Space"],
    icon: "play",
    enabled: () => canSteer() && !state.session?.isPlaying,
    run: () => state.session?.play(true),
  },
  pause: {
    label: "Pause",
    keys: ["Space"],
    icon: "pause",
    enabled: () => Boolean(state.session?.isPlaying),
    run: () => state.session?.play(false),
  },
  step: {
    label: "Step",
    keys: ["."],
    icon: "step",
    enabled: () => Boolean(state.session?.frame),
    run: () => state.session?.step(),
  },
  back: {
    label: "Look one tick back",
    keys: [","],
    icon: "left",
    enabled: () => Boolean(state.session?.index),
    run: () => state.session?.seek(state.session.index - 1),
  },
  nextEvent: {
    label: "Next event in the tick",
    keys: ["]"],
    icon: "down",
    enabled: canLook,
    run: () => state.session?.moveCursor(1),
  },
  previousEvent: {
    label: "Previous event in the tick",
    keys: ["["],
    icon: "up",
    enabled: canLook,
    run: () => state.session?.moveCursor(-1),
  },
  restart: {
    label: "Restart",
    keys: ["Shift+R"],
    icon: "restart",
    enabled: () => state.session?.kind === "sandbox",
    run: () => state.session?.restart(),
  },
  stop: { label: "End the run", icon: "close", run: () => state.session?.stop() },
};
