// Choosing a variable, and making one.

import { declare, INITIAL_VALUES, variablesOf } from "../model/blackboard.js";
import { changed, state } from "../state.js";
import { ask, toast } from "../ui/dialog.js";
import { h } from "../ui/dom.js";

/** @import { Tab } from "../model/tab.js" */

const NEW = "\0new";

/**
 * Every name that the tree can use: its own, the globals, and those that nodes use undeclared.
 * @param {Tab} tab
 * @returns {(Variable & {origin: "tree" | "global" | "undeclared"})[]}
 */
export function knownVariables(tab) {
  const all = [
    ...variablesOf(tab.doc).map((variable) => ({ ...variable, origin: /** @type {const} */ ("tree") })),
    ...(tab.doc.style.isGlobals ? [] : state.project.globals).map((variable) => ({
      ...variable,
      origin: /** @type {const} */ ("global"),
    })),
    ...[...tab.uses.keys()].map((name) => ({ name, type: "any", origin: /** @type {const} */ ("undeclared") })),
  ];
  return [...Map.groupBy(all, ({ name }) => name).values()].map(([first]) => first);
}

/**
 * @param {string} wanted
 * @returns {string[]}
 */
function typesThatFit(wanted) {
  return state.project.fits[wanted] ?? Object.keys(INITIAL_VALUES);
}

/**
 * Asks for a name and a type, and declares it.
 * @param {Tab} tab
 * @param {string} [wanted] The type that it must fit.
 */
export async function newVariable(tab, wanted = "any") {
  const types = typesThatFit(wanted).map((type) => h("option", { value: type }, type));
  const fields = [
    h(
      "label.stacked",
      {},
      "Name",
      h("input", { name: "name", required: true, pattern: ".*\\S.*", autocomplete: "off" }),
    ),
    h("label.stacked", {}, "Type", h("select", { name: "type", value: wanted === "any" ? "number" : wanted }, types)),
  ];
  const form = (await ask("New variable", fields, ["Add"]))?.form;
  if (!form) return undefined;
  const name = String(form.get("name")).trim().normalize();
  if (variablesOf(tab.doc).some((variable) => variable.name === name)) {
    return void toast(`There is a variable called ${name} already.`, "error");
  }
  tab.edit(declare(tab.doc, name, String(form.get("type"))));
  return name;
}

/**
 * A list of the variables that fit.
 * @param {string} label
 * @param {Json} current
 * @param {string} wanted
 * @param {boolean} writes
 * @param {(name: string | undefined) => void} set
 */
export function variablePicker(label, current, wanted, writes, set) {
  const { tab } = state;
  const fitting = (tab ? knownVariables(tab) : []).filter(
    ({ type, readonly }) => typesThatFit(wanted).includes(type) && !(writes && readonly),
  );
  const value = String(current ?? "");
  /** @param {{target: HTMLSelectElement}} event */
  const onchange = async ({ target }) => {
    if (target.value !== NEW) return set(target.value || undefined);
    const name = tab && (await newVariable(tab, wanted));
    if (name) set(name);
    changed();
  };
  return h(
    "select.variable",
    { key: "variable", "aria-label": label, class: !value && "unset", value, onchange },
    h("option", { value: "" }, value ? "None" : "Choose a variable…"),
    value && !fitting.some(({ name }) => name === value) && h("option", { value }, value),
    fitting.map(({ name, type, origin }) =>
      h(
        "option",
        { value: name },
        `${name}  ·  ${origin === "tree" ? type : origin === "global" ? `global ${type}` : origin}`,
      ),
    ),
    h("option", { value: NEW }, "New variable…"),
  );
}
