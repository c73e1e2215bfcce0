// Starting, steering and ending a run.

import { call } from "../api.js";
import { state } from "../state.js";
import { toast } from "../ui/dialog.js";
import { Live } from "./live.js";
import { Sandbox } from "./sandbox.js";
import { Session } from "./session.js";

const canSteer = () => Boolean(state.session?.frame && state.session.kind !== "trace");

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
  restart: {
    label: "Restart",
    keys: ["Shift+R"],
    icon: "restart",
    enabled: () => state.session?.kind === "sandbox",
    run: () => state.session?.restart(),
  },
  stop: { label: "End the run", icon: "close", run: () => state.session?.stop() },
};

/** The browser reads the file, so the server opens nothing outside its folder. */
function chooseTrace() {
  const input = Object.assign(document.createElement("input"), { type: "file" });
  input.onchange = async () => {
    const file = input.files?.[0];
    if (!file) return;
    const { program, frames, skipped } = await call("trace", { name: file.name, text: await file.text() });
    const session = Object.assign(new Session(), { title: file.name });
    session.begin();
    await session.adopt(program);
    session.append(frames, frames.length);
    if (skipped > 0) toast(`The first ${skipped} ticks are left out.`);
  };
  input.click();
}
