// The tree's variables.

import { call } from "../api.js";
import { drafts } from "../checking.js";
import { amend, declare, INITIAL_VALUES } from "../model/blackboard.js";
import { brief } from "../model/json.js";
import { docFrom } from "../model/tree.js";
import { changed, state } from "../state.js";
import { heading, iconButton, problemNote, toggle } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { valueInput } from "./values.js";
import { knownVariables, newVariable } from "./variables.js";

/** @import { Tab } from "../model/tab.js" */

/** @param {string | null} name */
function openDetails(name) {
  state.variable = name;
  changed();
}

/** @param {Tab} tab */
export function blackboardPanel(tab) {
  const variables = knownVariables(tab);
  const onAdd = async () => openDetails((await newVariable(tab)) ?? null);
  return h(
    "section.blackboard",
    { key: tab.id },
    heading("Blackboard", tab.isEditable && iconButton("add", "New variable", onAdd)),
    h(
      "div.scroll",
      {},
      variables.map((variable) => variableView(tab, variable)),
      variables.length === 0 &&
        h("p.hint", {}, "Variables are what the tree knows: a target, its health, what it has seen."),
    ),
  );
}

/**
 * @param {Tab} tab
 * @param {ReturnType<typeof knownVariables>[number]} variable
 */
function variableView(tab, variable) {
  const { name, type, origin } = variable;
  const isOpen = state.variable === name;
  const problems = tab.problems.filter((problem) => problem.variable === name);
  const uses = tab.uses.get(name)?.length ?? 0;
  const usage = h("span.grow.muted", {}, uses ? `Used by ${uses} node${uses > 1 ? "s" : ""}` : "No node here uses it");
  const adopt = h("button", { onclick: () => tab.edit(declare(tab.doc, name, "any")) }, "Declare");
  const details =
    origin === "tree"
      ? declarationForm(tab, variable, usage)
      : h("div.inline", {}, usage, origin === "undeclared" && adopt);
  return h(
    "div.variable-entry",
    { class: isOpen && "open" },
    h(
      "button.item",
      {
        "aria-expanded": String(isOpen),
        title: variable.description,
        onclick: () => openDetails(isOpen ? null : name),
      },
      h("span.token.variable", {}, name),
      variable.readonly && icon("lock"),
      problems.length > 0 && h("span.error", {}, icon("error")),
      h("span.grow.value", {}, brief(variable.default)),
      h("small", {}, origin === "tree" ? type : origin),
    ),
    isOpen && h("fieldset.block", { key: name, disabled: !tab.isEditable }, problems.map(problemNote), details),
  );
}

/**
 * @param {Tab} tab
 * @param {Variable} variable
 * @param {import("../ui/dom.js").View} usage
 */
function declarationForm(tab, variable, usage) {
  const { name, type } = variable;
  /** @type {(parts: JsonObject | null, typingIn?: string) => void} */
  const set = (parts, typingIn) => tab.edit(amend(tab.doc, name, parts), typingIn && `${name} ${typingIn}`);
  const types = Object.keys(INITIAL_VALUES).map((option) => h("option", { value: option }, option));
  const initial = valueInput(
    { type: /array|object/.test(type) ? "any" : type },
    {
      label: "Initial value",
      value: variable.default,
      fallback: "unset",
      set: (value, isTyping) => set({ default: value }, isTyping ? "default" : undefined),
    },
  );
  return [
    h(
      "label.pair",
      {},
      "Name",
      h("input", {
        "aria-label": "Variable name",
        value: name,
        onchange: ({ target }) => rename(tab, name, target.value),
      }),
    ),
    h(
      "label.pair",
      {},
      "Type",
      h(
        "select",
        { value: type, onchange: ({ target }) => set({ type: target.value, default: INITIAL_VALUES[target.value] }) },
        types,
      ),
    ),
    h("div.pair", {}, "Starts as", initial),
    h(
      "label.pair",
      {},
      "Notes",
      h("input", {
        value: variable.description,
        oninput: ({ target }) => set({ description: target.value || undefined }, "notes"),
      }),
    ),
    h(
      "label.pair",
      {},
      "Read-only",
      toggle("Read-only", Boolean(variable.readonly), (isOn) => set({ readonly: isOn || undefined })),
    ),
    h(
      "div.inline",
      {},
      usage,
      iconButton("trash", `Delete ${name}`, () => set(null)),
    ),
  ];
}

/**
 * The server finds the uses, since it alone reads expressions and subtrees.
 * @param {Tab} tab
 * @param {string} from
 * @param {string} typed
 */
async function rename(tab, from, typed) {
  const [to, before] = [typed.trim().normalize(), tab.doc];
  if (!to || to === from) return;
  const tree = await call("rename", { ...drafts(tab), from, to });
  if (tab.doc !== before) return rename(tab, from, to);
  tab.edit(docFrom(tree, before));
  if (state.variable === from) openDetails(to);
}
