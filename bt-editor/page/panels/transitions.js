// The form of a state's or a machine's transitions.

import { isObject, withMember } from "../model/json.js";
import { addRowButton, iconButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { valueInput } from "./values.js";

/** @import { Slot } from "./values.js" */

const ENDINGS = { "": "at any time", success: "on success", failure: "on failure", end: "on either end" };

/** The transitions whose `on` the user has chosen, or has had together with a condition. @type {WeakSet<JsonObject>} */
const deliberate = new WeakSet();

/**
 * Sets a part of a transition. A new one has a trigger only so that it is valid: `on: end`, or
 * `when: false` in a machine. The first real trigger replaces that, or it might never be taken.
 * @param {JsonObject} old
 * @param {string} key
 * @param {Json} value
 */
function withTransitionPart(old, key, value) {
  let next = withMember(old, key, value);
  const isDeliberate = deliberate.has(old) || key === "on" || Boolean(old.on && (old.when || old.event));
  if (value && /^(when|event)$/.test(key) && old.on === "end" && !isDeliberate)
    next = withMember(next, "on", undefined);
  if (value && /^(on|event)$/.test(key) && old.when === "false" && !old.on && !old.event)
    next = withMember(next, "when", undefined);
  if (isDeliberate) deliberate.add(next);
  return next;
}

/**
 * @param {TreeNode} machine
 * @param {Slot} slot
 */
export function statePicker(machine, slot) {
  const options = machine.children.flatMap(({ json }) =>
    json.name ? [{ name: String(json.name), description: "" }] : [],
  );
  return valueInput({ type: "options", options }, { ...slot, isVerbatim: true });
}

/**
 * @param {TreeNode} machine
 * @param {TreeNode} owner The state that they lead from, or the machine.
 * @param {Slot} slot
 */
export function transitionsInput(machine, owner, { value, set }) {
  /** @type {Json[]} */
  const list = Array.isArray(value) ? value : [];
  const rows = list.map((item, index) => {
    const [transition, title] = [isObject(item) ? item : {}, `Transition ${index + 1}`];
    /** @type {(key: string, fallback?: string) => Slot} */
    const slot = (key, fallback) => ({
      label: `${title} ${key}`,
      value: transition[key] ?? undefined,
      fallback,
      set: (next, isTyping) => set(list.with(index, withTransitionPart(transition, key, next)), isTyping),
    });
    const endings = Object.entries(ENDINGS).map(([value, text]) => h("option", { value }, text));
    const on = slot("on");
    const earlier = () => set(list.toSpliced(index - 1, 2, item, list[index - 1]));
    const remove = () => set(list.length > 1 ? list.toSpliced(index, 1) : undefined);
    return h(
      "div.group.nested.transition",
      {},
      h(
        "div.inline",
        {},
        "→",
        statePicker(machine, slot("to")),
        index > 0 && iconButton("up", `Try ${title} earlier`, earlier),
        iconButton("close", `Remove ${title}`, remove),
      ),
      valueInput({ type: "expression" }, slot("when", "when, as in: health < 30")),
      h(
        "div.inline",
        {},
        valueInput({ type: "string" }, slot("event", "on an event")),
        h(
          "select",
          { "aria-label": on.label, value: on.value, onchange: ({ target }) => on.set(target.value || undefined) },
          endings,
        ),
      ),
    );
  });
  const next = machine.children[(machine.children.indexOf(owner) + 1) % machine.children.length];
  const added = { to: next?.json.name ?? "", ...(owner === machine ? { when: "false" } : { on: "end" }) };
  return h(
    "div.group",
    {},
    rows,
    addRowButton("Add a transition", () => set([...list, added])),
  );
}
