// The agent's variables at the tick in view. At the newest tick they can be changed.

import { typeOfValue, variablesOf } from "../model/blackboard.js";
import { brief, member } from "../model/json.js";
import { typeOfVariable, valueInput } from "../panels/values.js";
import { state } from "../state.js";
import { heading } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { refuseDecimalComma } from "../ui/typing.js";
import { toggleBreakpoint } from "./breakpoints.js";
import { splitKey, usesOf } from "./variables.js";

/** @import { Session } from "./session.js" */

/** @param {Session} session */
export function watchPanel(session) {
  const { variables, frame } = session;
  const isChanged = !session.pinned && JSON.stringify(variables) !== JSON.stringify(frame?.variables);
  const { globals } = state.project;
  const earlier = session.frames[session.index - 1]?.variables ?? variables;
  const tab = session.places.find(Boolean)?.tab;
  const declared = new Map(
    [...(tab ? variablesOf(tab.doc) : []), ...globals].map((variable) => [variable.name, variable]),
  );
  const named = session.program.nodes.flatMap((node) => node.private ?? []);
  const keys = new Set([...declared.keys(), ...(tab?.uses.keys() ?? []), ...Object.keys(variables), ...named]);
  // A trace file has only the globals that its tree names.
  const isUnknown = (/** @type {string} */ name) => session.kind === "trace" && isGlobal(name);
  const uses = usesOf(session.program);
  const isGlobal = (/** @type {string} */ name) => globals.some((global) => global.name === name);
  /** @param {string} key */
  const row = (key) => {
    const { scope, name } = splitKey(key);
    const value = member(variables, key);
    const known = declared.get(key);
    const own = known ? typeOfVariable(known) : { type: typeOfValue(value) };
    const input = valueInput(/boolean|options/.test(own.type) || known?.type === "string" ? own : { type: "any" }, {
      label: scope ? `${name} in ${uses.get(scope)?.title}` : name,
      value: rounded(value),
      fallback: isUnknown(key) ? "not recorded" : "unset",
      isLive: true,
      isVerbatim: true,
      set: (next) => (own.type === "number" && refuseDecimalComma(next)) || session.set(key, next ?? null),
    });
    const hasChanged = JSON.stringify(value) !== JSON.stringify(member(earlier, key));
    return h(
      "div.watch",
      { key, class: hasChanged && "changed", title: brief(value) },
      scope
        ? h("span")
        : h("button.dot", {
            "aria-label": `Stop when ${name} changes`,
            title: `Stop when ${name} changes`,
            "aria-pressed": String(Boolean(tab?.breakpoints.some(({ variable }) => variable === name))),
            onclick: () => tab && toggleBreakpoint(tab, { variable: name }),
          }),
      h("span.inline", {}, h("span.token.variable", {}, name), isGlobal(key) && h("small", {}, "global")),
      input,
    );
  };
  const byScope = Map.groupBy(keys, (key) => splitKey(key).scope);
  const own = [...uses]
    .sort(([, a], [, b]) => a.node - b.node)
    .flatMap(([scope, { node, title }]) => {
      const props = {
        key: `use ${scope}`,
        title: "Private to this use of the subtree",
        onclick: () => session.goTo(node),
      };
      return byScope.has(scope) ? [h("h3.use", props, title), byScope.get(scope)?.sort().map(row)] : [];
    });
  const rows = [byScope.get("")?.map(row), ...own];
  return h(
    "section.blackboard",
    { key: "watch" },
    heading(
      "Blackboard",
      frame &&
        h("small", {}, `${session.cursor !== null ? "during" : isChanged ? "changed since" : "at"} tick ${frame.tick}`),
    ),
    h("div.scroll", {}, h("fieldset", { disabled: !session.takesInput }, rows)),
  );
}

/**
 * @param {Json} value
 * @returns {Json}
 */
function rounded(value) {
  if (typeof value === "number") return Number(brief(value));
  if (!typeOfValue(value).startsWith("vector")) return value;
  return Object.fromEntries(Object.entries(value).map(([axis, number]) => [axis, rounded(number)]));
}
