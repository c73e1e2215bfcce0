// The left panel during a run: the game's agents, or the simulation's mocks; and events to send.

import { fromText, member } from "../model/json.js";
import { transitionsOf } from "../model/machine.js";
import { preorder } from "../model/tree.js";
import { changed, state } from "../state.js";
import { segmented, toggle } from "../ui/controls.js";
import { confirm } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { icon, nodeIcon } from "../ui/icons.js";
import { refuseDecimalComma } from "../ui/typing.js";
import { breakpointList } from "./breakpoints.js";
import { forcedList } from "./forcing.js";
import { Live } from "./live.js";
import { Sandbox } from "./sandbox.js";
import { saveTrace } from "./traces.js";

/** @import { Session } from "./session.js" */

const RESULTS = [
  { id: "success", text: "Succeed" },
  { id: "failure", text: "Fail" },
  { id: "running", text: "Run on" },
];

/** @param {Session} session */
export function runPanel(session) {
  if (session instanceof Live)
    return [
      ...agentList(session),
      h(
        "div.scroll.controls",
        {},
        crowdForm(session),
        forcedList(session),
        breakpointList(true),
        eventForm(session),
        traceButton(session),
      ),
    ];
  if (!(session instanceof Sandbox)) return [];
  const canSave = session.frames.some(({ tick }) => tick > 0);
  return [
    h(
      "div.scroll",
      {},
      mockList(session),
      forcedList(session),
      breakpointList(false),
      eventForm(session),
      settings(session),
    ),
    h(
      "div.block",
      {},
      h("button", { disabled: !canSave, onclick: () => session.saveScenario() }, "Save as a scenario…"),
    ),
  ];
}

/** @param {Live} live */
function agentList(live) {
  const filter = h("input", {
    placeholder: "Search agents",
    "aria-label": "Search agents",
    value: live.filter,
    oninput: ({ target }) => (live.filter = target.value),
  });
  const items = live.agents.map(({ id, label, tree }) =>
    h(
      "button.item",
      { key: id, class: id === live.agent && "current", onclick: () => live.pick(id) },
      h("span.grow", {}, label),
      h("small", {}, tree),
    ),
  );
  const unlisted = live.total - items.length;
  const hint =
    unlisted > 0
      ? `${unlisted} more. Search to find them.`
      : items.length === 0 && (live.isGone ? "Waiting for the game." : "No agent is found.");
  return [
    h("div.filter", {}, icon("search"), filter),
    h("div.scroll.agents", {}, items, hint && h("p.hint", {}, hint)),
  ];
}

/** @param {Live} live */
function crowdForm(live) {
  const label = "Count the agents in each node";
  const counted = [...live.counts].filter(
    ([node, count]) => node === live.inNode || (count > 0 && live.program.nodes[node]?.acts),
  );
  const options = counted.map(([value, count]) =>
    h("option", { value }, `In ${live.program.nodes[value].label} (${count})`),
  );
  /** @param {{target: HTMLSelectElement}} event */
  const onchange = ({ target }) => (live.inNode = target.value ? Number(target.value) : null);
  return (
    live.agent !== null &&
    h(
      "div.block",
      {},
      h(
        "label.inline",
        {},
        h("span.grow", {}, "Count by node"),
        toggle(label, live.wantsCounts, (isOn) => (live.wantsCounts = isOn)),
      ),
      live.wantsCounts &&
        h(
          "select",
          { "aria-label": "List the agents", value: live.inNode, onchange },
          h("option", { value: "" }, "List all"),
          options,
        ),
    )
  );
}

/** @param {Live} live */
function traceButton(live) {
  const { lastRun, isGone, frames } = live;
  return h(
    "div.block",
    {},
    h("button", { disabled: frames.length === 0, onclick: () => saveTrace(live.toTrace()) }, "Save as a trace"),
    lastRun && !isGone && h("button", { onclick: () => saveTrace(lastRun) }, "Save the run before the restart"),
  );
}

/** @param {Sandbox} sandbox */
function mockList(sandbox) {
  const mocks = Object.entries(sandbox.mocks).filter(([, { kind }]) => /action|condition/.test(kind));
  mocks.sort(([, a], [, b]) => b.kind.localeCompare(a.kind));
  return (
    mocks.length > 0 &&
    h(
      "div.block",
      {},
      h("h3", {}, "Mocks"),
      mocks.map(([name, mock]) => mockView(sandbox, name, mock)),
    )
  );
}

/**
 * @param {Sandbox} sandbox
 * @param {string} name
 * @param {Mock} mock
 */
function mockView(sandbox, name, mock) {
  const meta = state.project.nodes.find((type) => type.name === name);
  const title = [
    nodeIcon(meta ?? /** @type {NodeMeta} */ ({ kind: mock.kind })),
    h("span.grow", {}, meta?.displayName ?? name),
  ];
  const { key } = mock;
  if (key !== undefined) {
    const holds = member(sandbox.variables, key) === true;
    return h(
      "label.inline",
      {},
      title,
      toggle(`${name} holds`, holds, (isOn) => sandbox.set(key, isOn)),
    );
  }
  /** @param {Partial<Mock>} change */
  const amend = (change) => {
    sandbox.mocks = { ...sandbox.mocks, [name]: { ...mock, ...change } };
    return sandbox.restart(true);
  };
  const ticks = h("input.number", {
    "aria-label": `Ticks that ${name} takes`,
    value: mock.ticks,
    onchange: ({ target }) => amend({ ticks: Math.max(1, Math.floor(Number(target.value)) || 1) }),
  });
  return h(
    "div.mock",
    { title: "Changing a mock restarts the simulation, with the variables that you set." },
    h("div.inline", {}, title, mock.result !== "running" && [ticks, h("small", {}, "ticks")]),
    segmented(`Result of ${name}`, RESULTS, mock.result ?? "success", (result) => amend({ result })),
  );
}

/** @param {Session} session */
function eventForm(session) {
  const nodes = [...new Set(session.places.map((place) => place?.tab))].flatMap((tab) => preorder(tab?.doc.root));
  const awaited = nodes.filter(({ json }) => json.type !== "EmitEvent").map(({ json }) => member(json.config, "event"));
  awaited.push(...nodes.flatMap(transitionsOf).map(({ event }) => event));
  const names = [...new Set(awaited.filter((name) => typeof name === "string"))];
  /** @param {SubmitEvent & {target: HTMLFormElement}} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const form = new FormData(event.target);
    return session.send(String(form.get("event")), fromText(String(form.get("payload"))) ?? null);
  };
  return h(
    "form.block",
    { onsubmit },
    h("h3", {}, "Send an event"),
    h("input", {
      name: "event",
      placeholder: names[0] ?? "Name",
      "aria-label": "Event",
      list: "events",
      required: true,
      autocomplete: "off",
    }),
    h(
      "datalist",
      { id: "events" },
      names.map((value) => h("option", { value })),
    ),
    h(
      "div.inline",
      {},
      h("input", { name: "payload", placeholder: "Payload", "aria-label": "Payload", autocomplete: "off" }),
      h("button", { disabled: !session.takesInput }, "Send"),
    ),
  );
}

/** @param {Sandbox} sandbox */
function settings(sandbox) {
  /** @type {(label: string, key: "dt" | "seed", isValid: (value: number) => boolean) => import("../ui/dom.js").View} */
  const row = (label, key, isValid) => {
    /** @param {{target: HTMLInputElement}} event */
    const onchange = async ({ target }) => {
      const value = Number(target.value);
      if ((key === "dt" && refuseDecimalComma(target.value)) || !isValid(value) || value === sandbox[key])
        return changed();
      const note = `A change of "${label}" discards the ticks so far. The variables that you set are kept.`;
      const agrees = sandbox.frames.length <= 1 || (await confirm("Restart the simulation?", note, "Restart"));
      if (agrees) sandbox[key] = value;
      // The dialog has given the focus back, and an input that has it is not redrawn.
      target.value = String(sandbox[key]);
      return agrees && sandbox.restart(true);
    };
    return h("label.inline", {}, h("span.grow.muted", {}, label), h("input.number", { value: sandbox[key], onchange }));
  };
  const speeds = [0.25, 1, 4].map((speed) => ({ id: String(speed), text: `${speed}×` }));
  return h(
    "div.block",
    {},
    h("h3", {}, "Clock"),
    segmented("Speed", speeds, String(sandbox.speed), (speed) => {
      sandbox.speed = Number(speed);
      changed();
    }),
    row("Seconds a tick", "dt", (dt) => dt >= 0.001 && dt <= 3600),
    row("Random seed", "seed", (seed) => Number.isSafeInteger(seed) && seed >= 0),
  );
}
