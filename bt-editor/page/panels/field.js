// One field of a node's form: a literal, a variable or an expression.

import { inWords, metaOf } from "../model/catalog.js";
import { spell } from "../model/expressions.js";
import { isObject, member } from "../model/json.js";
import { isMachine, isState, machineOf } from "../model/machine.js";
import { withField } from "../model/tree.js";
import { iconButton, problemNote, prose, segmented } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { focusFieldIn } from "../ui/typing.js";
import { parametersOf } from "./parameters.js";
import { subtreePicker } from "./subtree.js";
import { statePicker, transitionsInput } from "./transitions.js";
import { typeOfVariable, valueInput } from "./values.js";
import { knownVariables, variablePicker } from "./variables.js";

/** @import { Tab } from "../model/tab.js" */

export const SOURCES = [
  { id: "literal", text: "Value", title: "A fixed value" },
  { id: "variable", text: "Var", title: "Read from a variable" },
  { id: "expression", text: "ƒx", title: "Worked out by an expression" },
];

/** A source that is chosen and still empty is not written to the tree. @type {Map<string, string>} */
const chosen = new Map();
/** The binding that a field had under each source, for when it is switched back. @type {Map<string, Json>} */
const setAside = new Map();

/**
 * @param {Tab} tab
 * @param {TreeNode} node
 * @param {FieldMeta} field
 * @param {Problem[]} problems
 */
export function fieldView(tab, node, field, problems) {
  const [key, label] = [`${node.uid} ${field.name}`, inWords(field.name)];
  const binding = member(node.json.bindings, field.name);
  const literal = member(node.json.config, field.name);
  const unbound = chosen.get(key) ?? (field.type === "object" ? "variable" : "literal");
  const source = binding === undefined ? unbound : isObject(binding) ? "expression" : "variable";

  /** @type {(group: "config" | "bindings") => (value: Json, isTyping?: boolean) => void} */
  const setter = (group) => (value, isTyping) => {
    if (group === "bindings" && value === undefined) chosen.set(key, source);
    else chosen.delete(key);
    const typingIn = isTyping ? `${group} ${field.name}` : undefined;
    tab.editNode(node.uid, (latest) => withField(latest, group, field.name, value), typingIn);
  };
  const [setLiteral, bind] = [setter("config"), setter("bindings")];
  /** @param {string} next */
  const switchTo = (next) => {
    setAside.set(`${key} ${source}`, binding);
    const carried = next === "expression" && typeof binding === "string" ? { expr: spell(binding) } : undefined;
    const restored = setAside.get(`${key} ${next}`) ?? carried;
    if (binding !== undefined || restored !== undefined) bind(restored);
    if (restored === undefined) chosen.set(key, next);
    focusFieldIn(() => document.querySelector(`.field[data-field="${CSS.escape(field.name)}"] .control`));
  };

  const control =
    source === "literal"
      ? literalInput(tab, node, field, {
          label,
          value: literal,
          fallback: field.default,
          min: field.min,
          max: field.max,
          set: setLiteral,
        })
      : source === "variable"
        ? bindingInput(field, label, binding, bind)
        : valueInput(
            { type: "expression", gives: field.valueType },
            { label, value: binding?.expr, fallback: "as in: speed * 2", set: (expr) => bind(expr && { expr }, true) },
          );
  const canReset = source === "literal" && literal !== undefined && field.default !== undefined;
  return h(
    "div.field",
    { key, class: problems.map(({ severity }) => severity), "data-field": field.name },
    h(
      "header",
      {},
      h("span.grow", {}, label),
      canReset && iconButton("undo", `Reset ${label}`, () => setLiteral(undefined)),
      (field.bindable || binding !== undefined) && segmented(`Source of ${label}`, SOURCES, source, switchTo),
    ),
    h("div.control", { key: source }, control),
    problems.map(problemNote),
    field.description && h("p.hint", {}, prose(field.description)),
  );
}

/**
 * @param {Tab} tab
 * @param {TreeNode} node
 * @param {FieldMeta} field
 * @param {import("./values.js").Slot} slot
 */
function literalInput(tab, node, field, slot) {
  const machine = (isMachine(node) || isState(node)) && machineOf(tab.doc, node);
  if (field.name === "treeAssetId") return subtreePicker(slot);
  if (machine && field.name === "initial") return statePicker(machine, slot);
  if (machine && field.name === "transitions") return transitionsInput(machine, node, slot);
  if (metaOf(node)?.flow === "subTree" && field.type === "map") return otherEntries(node, field, slot);
  const choices = (field.item ?? field).type === "any" && choicesFor(tab, node);
  if (!choices) return valueInput(field, slot);
  return valueInput(field.type === "list" ? { ...field, item: choices } : choices, { ...slot, isVerbatim: true });
}

/**
 * If a node is about a variable that has options, its values are those.
 * @param {Tab} tab
 * @param {TreeNode} node
 */
function choicesFor(tab, node) {
  const { config, bindings } = node.json;
  const [first] = metaOf(node)?.fields ?? [];
  const name = first && (first.type === "variable" ? member(config, first.name) : member(bindings, first.name));
  const subject = knownVariables(tab).find((variable) => variable.name === name);
  const type = subject && typeOfVariable(subject);
  return type?.type === "options" && type;
}

/**
 * The entries of `args` or `remap` that are no parameters, which have forms of their own.
 * @param {TreeNode} node
 * @param {FieldMeta} field
 * @param {import("./values.js").Slot} slot
 */
function otherEntries(node, field, slot) {
  const names = new Set(parametersOf(node).map(({ name }) => name));
  if (!isObject(slot.value) || names.size === 0) return valueInput(field, slot);
  /** @param {boolean} areParameters */
  const part = (areParameters) =>
    Object.fromEntries(Object.entries(slot.value).filter(([name]) => names.has(name) === areParameters));
  return valueInput(field, {
    ...slot,
    value: part(false),
    set: (others, isTyping) => slot.set({ ...part(true), ...others }, isTyping),
  });
}

/**
 * @param {FieldMeta} field
 * @param {string} label
 * @param {Json} binding
 * @param {(binding: Json) => void} bind
 */
function bindingInput(field, label, binding, bind) {
  const wanted = field.valueType ?? "any";
  if (!field.multiple) return variablePicker(label, binding, wanted, false, bind);
  const names = [binding ?? []].flat();
  const pickers = [...names, undefined].map((name, index) =>
    variablePicker(`${label} ${index + 1}`, name, field.itemType ?? "any", false, (picked) => {
      const next = names.toSpliced(index, 1, ...(picked ? [picked] : []));
      bind(next.length > 0 ? next : undefined);
    }),
  );
  return h("div.group", {}, pickers);
}
