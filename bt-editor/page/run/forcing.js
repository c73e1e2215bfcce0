// Forcing the result of an action or a condition.

import { state } from "../state.js";
import { iconButton, segmented } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { drawnAs } from "./states.js";

/** @import { Session } from "./session.js" */

const CHOICES = [
  { id: "", text: "Run it" },
  { id: "true", text: "Succeed" },
  { id: "false", text: "Fail" },
];

/**
 * The switch for the selected node, if it can be forced.
 * @param {Session} session
 */
export function forceSwitch(session) {
  const { tab } = state;
  const { nodes } = session.program;
  if (!tab?.selected || session.kind === "trace") return null;
  const selected = nodes.flatMap(({ canBeForced }, node) =>
    canBeForced && drawnAs(session, tab, node) === tab.selected ? [node] : [],
  );
  const current = String(session.forced.get(selected[0]) ?? "");
  const choose = (/** @type {string} */ id) => session.force(selected, id ? id === "true" : null);
  return (
    selected.length > 0 &&
    h(
      "fieldset.block.forcing",
      { key: "forcing", disabled: session.isGone },
      h("h3", {}, "Force a result"),
      segmented(`Force ${nodes[selected[0]].label}`, CHOICES, current, choose),
    )
  );
}

/** @param {Session} session */
export function forcedList(session) {
  const { nodes } = session.program;
  const rows = [...session.forced].map(([node, succeeds]) =>
    h(
      "div.inline",
      {},
      h("button.link", { onclick: () => session.goTo(node) }, nodes[node].label),
      h("small.grow", {}, succeeds ? "succeeds" : "fails"),
      iconButton("close", `Stop forcing ${nodes[node].label}`, () => session.force([node], null)),
    ),
  );
  const hint = session.kind === "live" && h("p.hint", {}, "Picking another agent lifts these.");
  return rows.length > 0 && h("div.block", { key: "forced" }, h("h3", {}, "Forced"), rows, hint);
}
