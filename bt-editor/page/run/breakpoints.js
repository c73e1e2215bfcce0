// The list of breakpoints, and their settings.

import { call } from "../api.js";
import { reveal } from "../canvas/camera.js";
import { show } from "../files/tabs.js";
import { variablesOf } from "../model/blackboard.js";
import { titleOf } from "../model/catalog.js";
import { isMachine } from "../model/machine.js";
import { locate } from "../model/tree.js";
import { changed, state } from "../state.js";
import { iconButton, problemNote, toggle } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { readableAt } from "./variables.js";

/** @import { Tab } from "../model/tab.js" */

/** @type {Record<string, string>} */
export const MOMENTS = {
  start: "starts",
  success: "succeeds",
  failure: "fails",
  abort: "is aborted",
  transition: "changes state",
};

/**
 * Removes the breakpoints of a node or a variable, or adds one if it has none.
 * @param {Tab} tab
 * @param {{uid?: number, variable?: string}} subject
 */
export function toggleBreakpoint(tab, { uid, variable }) {
  const others = tab.breakpoints.filter((one) => one.uid !== uid || one.variable !== variable);
  const added = { uid, variable, on: variable === undefined ? "start" : "change", condition: "", isForAnyAgent: false };
  tab.breakpoints = others.length < tab.breakpoints.length ? others : [...others, added];
  changed();
}

/** @param {boolean} isLive */
export function breakpointList(isLive) {
  const rows = state.tabs.flatMap((tab) =>
    tab.breakpoints.map((breakpoint) => breakpointView(tab, breakpoint, isLive)),
  );
  const hint = h("p.hint", {}, "Press B on a node, or click the dot beside a variable.");
  return h("div.block.breakpoints", {}, h("h3", {}, "Breakpoints"), rows.some(Boolean) ? rows : hint);
}

/**
 * @param {Tab} tab
 * @param {Breakpoint} breakpoint
 * @param {boolean} isLive
 */
function breakpointView(tab, breakpoint, isLive) {
  const node = locate(tab.doc, breakpoint.uid)?.node;
  const title = node ? titleOf(node) : breakpoint.variable;
  if (title === undefined) return null;
  /** @param {Partial<Breakpoint>} change */
  const amend = (change) => {
    Object.assign(breakpoint, change);
    changed();
  };
  const remove = () => {
    tab.breakpoints = tab.breakpoints.filter((other) => other !== breakpoint);
    changed();
  };
  const goTo = () => {
    show(tab);
    reveal(tab, node?.uid ?? null);
  };
  const moments = Object.entries(MOMENTS)
    .filter(([value]) => value !== "transition" || isMachine(node))
    .map(([value, text]) => h("option", { value }, text));
  const when = node
    ? h(
        "select",
        {
          "aria-label": `Stop when ${title}`,
          value: breakpoint.on,
          onchange: ({ target }) => amend({ on: target.value }),
        },
        moments,
      )
    : h("small", {}, "changes");
  const condition = h("input.code", {
    "aria-label": `Condition for ${title}`,
    placeholder: "if, as in: health < 30",
    value: breakpoint.condition,
    onchange: ({ target: { value: text } }) =>
      call("condition", { text }).then((names) => amend({ condition: text, names })),
  });
  const forAny = toggle(`${title} for any agent`, breakpoint.isForAnyAgent, (isForAnyAgent) =>
    amend({ isForAnyAgent }),
  );
  return h(
    "div.group",
    {},
    h(
      "div.inline",
      {},
      h("button.link.grow", { onclick: goTo }, title),
      when,
      iconButton("close", `Remove the breakpoint on ${title}`, remove),
    ),
    condition,
    unknownNames(tab, breakpoint).map((name) =>
      problemNote({
        severity: "warning",
        message: `\`${name}\` is no variable that this breakpoint can read, so it counts as unset.`,
        doc: tab.doc,
      }),
    ),
    isLive && h("label.inline", {}, h("small.grow", {}, "Any agent of this tree"), forAny),
  );
}

/**
 * Returns the names in a breakpoint's condition that the run has no variable for.
 * @param {Tab} tab
 * @param {Breakpoint} breakpoint
 */
function unknownNames(tab, { uid, names = [] }) {
  const { session, project } = state;
  if (names.length === 0 || !session?.frame || !session.tabs.includes(tab)) return [];
  const nodes = session.places.flatMap((place, node) => (place?.tab === tab && place.uid === uid ? [node] : []));
  const known = new Set([
    ...[...variablesOf(session.tabs[0].doc), ...project.globals].map(({ name }) => name),
    ...Object.keys(session.frames.at(-1)?.variables ?? {}),
    ...[-1, ...nodes].flatMap((node) => readableAt(session.program, node)),
  ]);
  return [...new Set(names)].filter((name) => !known.has(name));
}
