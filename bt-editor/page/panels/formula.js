// An input for an expression, which completes names and shows their types.

import { FUNCTIONS, KEYWORDS, quoted, spell } from "../model/expressions.js";
import { changed, state } from "../state.js";
import { h } from "../ui/dom.js";
import { keyName } from "../ui/keys.js";
import { knownVariables } from "./variables.js";

/** @typedef {{name: string, text: string, type: string}} Suggestion */

const MAX_SUGGESTIONS = 8;

/** @type {{label: string, from: number, items: Suggestion[], current: number} | null} */
let popup = null;

/**
 * Returns what can follow the text before the caret, and how much of that text it replaces.
 * @param {string} before
 * @param {boolean} isAsked Whether to offer something even though no name is begun.
 * @returns {{length: number, items: Suggestion[]}}
 */
function suggest(before, isAsked) {
  const variables = state.tab ? knownVariables(state.tab).filter(({ origin }) => origin !== "undeclared") : [];
  const [, owner, word = ""] = /(?:([\p{ID_Continue}]+)\.)?([\p{ID_Continue}]*)$/u.exec(before) ?? [];
  const [, compared, begun] = /([\p{ID_Continue}]+)\s*[=!]=\s*('[^']*|)$/u.exec(before) ?? [];
  const options = variables.find(({ name }) => name === compared)?.options;
  if (Array.isArray(options) && options.length > 0) {
    const items = options.map((option) => ({
      name: quoted(String(option)),
      text: quoted(String(option)),
      type: "option",
    }));
    return {
      length: begun.length,
      items: items.filter(({ text }) => text.startsWith(begun)).slice(0, MAX_SUGGESTIONS),
    };
  }
  const isInString = /['"]/.test(before.replace(/'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/g, ""));
  if (isInString || !(word || owner || isAsked) || /^\d/.test(word)) return { length: 0, items: [] };
  const { type, default: initial } = variables.find(({ name }) => name === owner) ?? {};
  const members =
    type === "object" ? Object.keys(initial ?? {}) : [...({ vector2: "xy", vector3: "xyz" }[String(type)] ?? "")];
  const all = owner
    ? members.map((name) => ({ name, text: name, type: type === "object" ? "member" : "number" }))
    : [
        ...variables.map(({ name, type, origin }) => ({
          name,
          text: spell(name),
          type: origin === "global" ? `global ${type}` : type,
        })),
        ...Object.entries(FUNCTIONS).map(([name, [takes, type]]) => ({
          name: `${name}(${takes})`,
          text: `${name}(`,
          type,
        })),
        ...KEYWORDS.map((name) => ({ name, text: name, type: "" })),
      ];
  const items = all.filter(({ name }) => name.toLowerCase().startsWith(word.toLowerCase()));
  const isComplete = !isAsked && items.some(({ text }) => text === word);
  return { length: word.length, items: isComplete ? [] : items.slice(0, MAX_SUGGESTIONS) };
}

/**
 * @param {import("./values.js").Slot} slot
 * @param {string} [gives] The type that it must have.
 */
export function formulaInput({ label, value, fallback, set }, gives = "any") {
  const own = popup?.label === label ? popup : null;
  /** @type {(input: HTMLInputElement, isAsked: boolean) => void} */
  const offer = (input, isAsked) => {
    const caret = input.selectionStart ?? 0;
    const { length, items } = suggest(input.value.slice(0, caret), isAsked);
    popup = items.length > 0 ? { label, from: caret - length, items, current: 0 } : null;
    changed();
  };
  const close = () => {
    popup = null;
    changed();
  };
  /** @param {Suggestion} item */
  const accept = ({ text }) => {
    const input = /** @type {HTMLInputElement} */ (document.activeElement);
    input.setRangeText(text, popup?.from ?? 0, input.selectionStart ?? 0, "end");
    set(input.value, true);
    close();
  };
  /** @param {KeyboardEvent & {target: HTMLInputElement}} event */
  const onkeydown = (event) => {
    const key = keyName(event);
    if (key === "Mod+Space") offer(event.target, true);
    else if (!popup || event.isComposing) return;
    else if (key === "Enter" || key === "Tab") accept(popup.items[popup.current]);
    else if (key === "Escape") close();
    else if (key === "Up" || key === "Down")
      popup.current = (popup.current + (key === "Up" ? -1 : 1) + popup.items.length) % popup.items.length;
    else return /^(Left|Right|Home|End)$/.test(key) && close();
    event.preventDefault();
    event.stopPropagation();
    changed();
  };
  const input = h("input.code", {
    role: "combobox",
    "aria-label": label,
    "aria-expanded": String(own !== null),
    spellcheck: "false",
    autocomplete: "off",
    value,
    placeholder: fallback,
    onkeydown,
    onblur: close,
    oninput: ({ target }) => {
      set(target.value || undefined, true);
      offer(target, false);
    },
  });
  const options = own?.items.map((item, index) => {
    /** The input keeps the focus. @param {MouseEvent} event */
    const onmousedown = (event) => {
      event.preventDefault();
      accept(item);
    };
    const props = { role: "option", "aria-selected": String(index === own.current), onmousedown };
    return h("div.item", props, h("span.grow", {}, item.name), h("small", {}, item.type));
  });
  return h(
    "div.formula",
    { key: "formula" },
    h("div.inline", {}, input, gives !== "any" && h("small", { title: `It must give a ${gives}.` }, gives)),
    options && h("div.suggestions", { role: "listbox" }, options),
  );
}
