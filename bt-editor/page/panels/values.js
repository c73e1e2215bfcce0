// An input for each type of value. What is typed is kept even if it is wrong: the server says why.

import { INITIAL_VALUES } from "../model/blackboard.js";
import { inWords } from "../model/catalog.js";
import { fromText, isObject, member, toText, withMember } from "../model/json.js";
import { addRowButton, iconButton, toggle } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { formulaInput } from "./formula.js";
import { variablePicker } from "./variables.js";

/**
 * @typedef {import("../ui/dom.js").View} View
 * @typedef {object} Slot
 * @property {string} label
 * @property {Json} value Undefined while the fallback applies.
 * @property {(value: Json, isTyping?: boolean) => void} set
 * @property {Json} [fallback]
 * @property {number} [min]
 * @property {number} [max]
 * @property {boolean} [isLive] Whether text counts only once it is entered, not with each key.
 * @property {boolean} [isVerbatim] Whether options are shown as they are spelled.
 */

/**
 * @param {FieldType} type
 * @param {Slot} slot
 * @returns {View}
 */
export function valueInput(type, slot) {
  const shown = slot.value === undefined ? slot.fallback : slot.value;
  switch (type.type) {
    case "boolean":
      return toggle(slot.label, shown === true || shown === "true", slot.set);
    case "number":
    case "integer":
      return numberInput(slot, type.type === "integer");
    case "string":
      return textInput(slot, asText, (text) => text || undefined);
    case "expression":
      return formulaInput({ ...slot, value: asText(slot.value) }, type.gives);
    case "options":
      return optionsInput(type, slot, shown);
    case "variable":
      return variablePicker(slot.label, shown ?? undefined, type.holds ?? "any", type.writes ?? false, slot.set);
    case "vector2":
    case "vector3":
      return vectorInput(slot, shown, type.type === "vector2" ? ["x", "y"] : ["x", "y", "z"]);
    case "optional":
      return valueInput(type.item ?? { type: "any" }, {
        ...slot,
        value: slot.value ?? undefined,
        fallback: slot.fallback ?? undefined,
      });
    case "list":
      if (shown === undefined || Array.isArray(shown))
        return listInput(type.item ?? { type: "any" }, slot, shown ?? []);
      break;
    case "map":
      if (shown === undefined || isObject(shown)) return mapInput(type.item ?? { type: "any" }, slot, shown ?? {});
      break;
    case "struct":
      if (shown === undefined || isObject(shown)) return structInput(type.fields ?? [], slot, shown);
      break;
    case "tuple":
      if (shown === undefined || (Array.isArray(shown) && shown.length === type.items?.length))
        return tupleInput(type, slot, shown);
      break;
    case "variants":
      if (shown === undefined || typeof shown === "string" || (isObject(shown) && Object.keys(shown).length === 1))
        return variantInput(type, slot, shown);
      break;
  }
  return textInput(slot, toText, fromText);
}

/**
 * Returns the kind of input that suits a variable's values.
 * @param {Variable} variable
 * @returns {FieldType}
 */
export function typeOfVariable({ type, options }) {
  if (!Array.isArray(options) || options.length === 0) return { type: /array|object/.test(type) ? "any" : type };
  return { type: "options", options: options.map((name) => ({ name: String(name), description: "" })) };
}

/** @param {Json} value */
function asText(value) {
  return typeof value === "string" ? value : toText(value);
}

/**
 * @param {Slot} slot
 * @param {(value: Json) => string} write
 * @param {(text: string) => Json} read
 * @param {string} [style]
 */
function textInput(slot, write, read, style) {
  const commit = (/** @type {{target: HTMLInputElement}} */ { target }) => slot.set(read(target.value), true);
  return h("input", {
    key: "text",
    class: style,
    "aria-label": slot.label,
    spellcheck: "false",
    autocomplete: "off",
    value: write(slot.value),
    placeholder: write(slot.fallback),
    ...(slot.isLive ? { onchange: commit } : { oninput: commit }),
  });
}

/** @param {string} text */
function readNumber(text) {
  return text.trim() === "" ? undefined : Number.isFinite(Number(text)) ? Number(text) : text;
}

/**
 * @param {Slot} slot
 * @param {boolean} isWhole
 */
function numberInput(slot, isWhole) {
  const { label, min, max, value, fallback } = slot;
  const text = textInput(slot, asText, readNumber, "number");
  const hasSlider = min !== undefined && max !== undefined && max > min && max - min <= 10_000;
  const slider =
    hasSlider &&
    h("input", {
      type: "range",
      "aria-label": `${label} slider`,
      tabindex: -1,
      min,
      max,
      step: isWhole ? 1 : Math.min(1, 10 ** Math.floor(Math.log10((max - min) / 100))),
      value: value ?? fallback ?? min,
      oninput: ({ target }) => slot.set(Number(target.value), true),
    });
  const range = [min !== undefined && `≥ ${min}`, max !== undefined && `≤ ${max}`].filter(Boolean).join(", ");
  return h("div.inline", {}, text, slider || (range && h("small", {}, range)));
}

/**
 * @param {FieldType} type
 * @param {Slot} slot
 * @param {Json} shown
 */
function optionsInput({ options = [] }, slot, shown) {
  const current = asText(shown);
  const isKnown = options.some(({ name }) => name === current);
  return h(
    "select",
    { "aria-label": slot.label, value: current, onchange: ({ target }) => slot.set(target.value) },
    !isKnown && h("option", { value: current, disabled: true }, current || "Choose…"),
    options.map(({ name, description }) =>
      h("option", { value: name, title: description }, slot.isVerbatim ? name : inWords(name)),
    ),
  );
}

/**
 * @param {Slot} slot
 * @param {Json} shown
 * @param {string[]} axes
 */
function vectorInput(slot, shown, axes) {
  const vector = Object.fromEntries(
    axes.map((axis, index) => [axis, shown?.[Array.isArray(shown) ? index : axis] ?? 0]),
  );
  const inputs = axes.map((axis) => {
    /** @type {Slot["set"]} */
    const set = (value) => slot.set({ ...vector, [axis]: value ?? 0 }, true);
    const part = { label: `${slot.label} ${axis}`, value: shown == null ? undefined : vector[axis], fallback: axis };
    return textInput({ ...part, set, isLive: slot.isLive }, asText, readNumber, "number");
  });
  return h("div.inline.vector", {}, inputs);
}

/**
 * @param {FieldType} type
 * @returns {Json}
 */
function blank(type) {
  if (type.type === "options") return type.options?.[0]?.name;
  if (type.type === "tuple") return (type.items ?? []).map(blank);
  if (type.type === "variants") return blankVariant(type.variants?.[0]);
  return { integer: 0, list: [], map: {}, struct: {}, variable: "" }[type.type] ?? INITIAL_VALUES[type.type] ?? null;
}

/**
 * @param {FieldType} type
 * @param {Slot} slot
 * @param {Json[]} items
 */
function listInput(type, slot, items) {
  const rows = items.map((value, index) => {
    const label = `${slot.label} ${index + 1}`;
    /** @type {Slot["set"]} */
    const set = (next, isTyping) => slot.set(items.with(index, next ?? blank(type)), isTyping);
    const remove = iconButton("close", `Remove ${label}`, () => slot.set(items.toSpliced(index, 1)));
    return h(
      "div.inline",
      {},
      valueInput(type, { label, value, set, min: slot.min, max: slot.max, isVerbatim: slot.isVerbatim }),
      remove,
    );
  });
  return h(
    "div.group",
    {},
    rows,
    addRowButton("Add an item", () => slot.set([...items, blank(type)])),
  );
}

/**
 * @param {FieldType} type
 * @param {Slot} slot
 * @param {JsonObject} map
 */
function mapInput(type, slot, map) {
  const entries = Object.entries(map);
  const rows = entries.map(([key, value], index) => {
    const label = `${slot.label} ${key}`;
    /** @type {Slot["set"]} */
    const rename = (name) =>
      name && !Object.hasOwn(map, name) && slot.set(Object.fromEntries(entries.with(index, [name, value])));
    /** @type {Slot["set"]} */
    const set = (next, isTyping) => slot.set(withMember(map, key, next ?? blank(type)), isTyping);
    return h(
      "div.inline",
      {},
      textInput({ label: `${slot.label} name ${index + 1}`, value: key, set: rename, isLive: true }, asText, String),
      valueInput(type, { label, value, set }),
      iconButton("close", `Remove ${label}`, () => slot.set(withMember(map, key, undefined))),
    );
  });
  let fresh = "name";
  for (let count = 2; Object.hasOwn(map, fresh); count++) fresh = `name${count}`;
  const add = () => slot.set(withMember(map, fresh, blank(type)));
  return h("div.group", {}, rows, addRowButton("Add an entry", add));
}

/**
 * @param {FieldMeta[]} fields
 * @param {Slot} slot
 * @param {Json} shown
 */
function structInput(fields, slot, shown) {
  const rows = fields.map((field) => {
    const input = valueInput(field, {
      label: `${slot.label} ${inWords(field.name)}`,
      value: member(shown, field.name),
      fallback: field.default,
      min: field.min,
      max: field.max,
      set: (value, isTyping) => slot.set(withMember(shown, field.name, value), isTyping),
    });
    return h("div.stacked", { title: field.description }, inWords(field.name), input);
  });
  return h("div.group.nested", {}, rows);
}

/**
 * @param {FieldType} type
 * @param {Slot} slot
 * @param {Json[] | undefined} shown
 */
function tupleInput(type, slot, shown) {
  const inputs = (type.items ?? []).map((item, index) =>
    valueInput(item, {
      label: `${slot.label} ${index + 1}`,
      value: slot.value?.[index],
      fallback: slot.fallback?.[index],
      min: slot.min,
      max: slot.max,
      set: (value, isTyping) => slot.set((shown ?? blank(type)).with(index, value ?? blank(item)), isTyping),
    }),
  );
  return h("div.group.nested", {}, inputs);
}

/**
 * @param {{name: string, data?: FieldType}} [variant]
 * @returns {Json}
 */
function blankVariant(variant) {
  return variant?.data ? withMember({}, variant.name, blank(variant.data)) : variant?.name;
}

/**
 * A choice of variant, above the input for that variant's data.
 * @param {FieldType} type
 * @param {Slot} slot
 * @param {Json} shown
 */
function variantInput({ variants = [] }, slot, shown) {
  const name = isObject(shown) ? Object.keys(shown)[0] : shown;
  const find = (/** @type {Json} */ wanted) => variants.find((variant) => variant.name === wanted);
  const choose = (/** @type {Json} */ chosen) => slot.set(blankVariant(find(chosen)));
  const choice = optionsInput({ type: "options", options: variants }, { ...slot, set: choose }, name);
  const data = find(name)?.data;
  const input =
    data &&
    valueInput(data, {
      label: `${slot.label} ${inWords(name)}`,
      value: member(shown, name),
      set: (value, isTyping) => slot.set(withMember({}, name, value ?? blank(data)), isTyping),
    });
  return h("div.group", {}, choice, input);
}
