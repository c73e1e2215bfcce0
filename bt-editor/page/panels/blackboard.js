// The tree's variables.

import { rename, showUses } from "../files/renaming.js";
import { open } from "../files/tabs.js";
import { amend, declare, INITIAL_VALUES, replaceVariable } from "../model/blackboard.js";
import { brief } from "../model/json.js";
import { changed, state } from "../state.js";
import { notesOf } from "../text/notes.js";
import { heading, iconButton, problemNote, segmented, toggle } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { focusFieldIn, inProgress } from "../ui/typing.js";
import { noteRows } from "./notes.js";
import { typeOfVariable, valueInput } from "./values.js";
import { knownVariables, newVariable } from "./variables.js";

/** @import { Tab } from "../model/tab.js" */

const PARAMETERS = [
  { id: "", text: "No", title: "Shared with a tree that includes this one" },
  { id: "in", text: "In", title: "Each SubTree node gives it a value" },
  { id: "out", text: "Out", title: "A result, which a SubTree node can map to a variable" },
];

/** @param {string | null} name */
function openDetails(name) {
  state.variable = name;
  changed();
}

function focusInitialValue() {
  focusFieldIn(() => document.querySelector(".blackboard .initial"));
}

/** @param {Tab} tab */
export function blackboardPanel(tab) {
  const variables = knownVariables(tab);
  const onAdd = async () => {
    openDetails((await newVariable(tab)) ?? null);
    focusInitialValue();
  };
  return h(
    "section.blackboard",
    { key: tab.id, class: tab.doc.style.isGlobals && "whole" },
    heading(
      tab.doc.style.isGlobals ? "Globals" : "Blackboard",
      tab.isEditable && iconButton("add", "New variable", onAdd),
    ),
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
  const usage = h(
    "span.grow.inline",
    {},
    !tab.doc.style.isGlobals && h("span.muted", {}, `${uses || "No"} node${uses > 1 ? "s" : ""} here`),
    tab.file && h("button.link", { onclick: () => showUses(tab, name) }, "All uses…"),
  );
  const onDeclare = () => {
    tab.edit(declare(tab.doc, name, "any"));
    focusInitialValue();
  };
  const adopt = h("button", { onclick: onDeclare }, "Declare");
  const { globalsFile: path } = state.project;
  const editGlobals = path
    ? h("button", { onclick: () => editGlobal(path, name) }, "Edit")
    : h("small", {}, "Declared by the game");
  const comments = notesOf(tab.doc.variables.find(({ uid }) => uid === variable.uid)?.source).map(({ text }) => text);
  /** @param {KeyboardEvent} event */
  const onkeydown = ({ key }) => /^(Delete|Backspace)$/.test(key) && origin === "tree" && remove(tab, variable);
  const details =
    origin === "tree"
      ? declarationForm(tab, variable, usage)
      : h("div.inline", {}, usage, origin === "undeclared" ? adopt : editGlobals);
  return h(
    "div.variable-entry",
    { key: variable.uid ?? name, class: isOpen && "open" },
    h(
      "button.item",
      {
        "aria-expanded": String(isOpen),
        title: [variable.description ?? [], comments].flat().join("\n"),
        onkeydown,
        onclick: ({ currentTarget }) => {
          // Safari does not focus a button that is clicked.
          currentTarget.focus();
          openDetails(isOpen ? null : name);
        },
      },
      h("span.token.variable", {}, name),
      variable.readonly && icon("lock"),
      problems.length > 0 && h("span.error", {}, icon("error")),
      h("span.grow.token.note", {}, comments.join(" · ")),
      h("span.value", {}, brief(variable.default)),
      h("small", {}, origin === "tree" ? type : origin),
    ),
    isOpen && h("fieldset.block", { disabled: !tab.isEditable }, problems.map(problemNote), details),
  );
}

/** @type {(path: string, name: string) => Promise<void>} */
async function editGlobal(path, name) {
  await open({ path, index: 0 });
  openDetails(name);
  focusInitialValue();
}

/** @type {(tab: Tab, variable: Variable) => void} */
function remove(tab, { uid }) {
  tab.edit(replaceVariable(tab.doc, uid, () => []));
}

/**
 * @param {Tab} tab
 * @param {Variable} variable
 * @param {import("../ui/dom.js").View} usage
 */
function declarationForm(tab, variable, usage) {
  const { uid, name, type } = variable;
  /** @type {(parts: JsonObject, typingIn?: string) => void} */
  const set = (parts, typingIn) => tab.edit(amend(tab.doc, uid, parts), typingIn && `${name} ${typingIn}`);
  const types = Object.keys(INITIAL_VALUES).map((option) => h("option", { value: option }, option));
  const initial = valueInput(typeOfVariable(variable), {
    isVerbatim: true,
    label: "Initial value",
    value: variable.default,
    fallback: "unset",
    set: (value, isTyping) => set({ default: value }, isTyping ? "default" : undefined),
  });
  return [
    h(
      "label.pair",
      {},
      "Name",
      h("input", {
        "aria-label": "Variable name",
        value: name,
        onchange: ({ target }) => inProgress(renameVariable(tab, name, target.value)),
      }),
    ),
    h(
      "label.pair",
      {},
      "Type",
      h(
        "select",
        {
          value: type,
          onchange: ({ target }) =>
            set({ type: target.value, default: INITIAL_VALUES[target.value], options: undefined }),
        },
        types,
      ),
    ),
    type === "string" && h("label.pair", {}, "Options", optionsInput(variable, set)),
    h("div.pair.initial", {}, "Starts as", initial),
    !tab.doc.style.isGlobals &&
      h(
        "div.pair",
        {},
        "Parameter",
        segmented("Parameter", PARAMETERS, variable.parameter ?? "", (id) => set({ parameter: id || undefined })),
      ),
    h(
      "label.pair",
      {},
      "Description",
      h("input", {
        value: variable.description,
        oninput: ({ target }) => set({ description: target.value || undefined }, "notes"),
      }),
    ),
    ...noteRows(tab.doc.variables.find((one) => one.uid === uid)?.source, (change, typingIn) =>
      tab.edit(
        replaceVariable(tab.doc, uid, (latest) => [{ ...latest, source: change(latest.source) }]),
        `${name} ${typingIn}`,
      ),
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
      iconButton("trash", `Delete ${name}`, () => remove(tab, variable)),
    ),
  ];
}

/**
 * @param {Variable} variable
 * @param {(parts: JsonObject, typingIn: string) => void} set
 */
function optionsInput(variable, set) {
  /** @param {{target: HTMLTextAreaElement}} event */
  const oninput = ({ target }) => {
    const options = [...new Set(target.value.split("\n").map((option) => option.trim()))].filter(Boolean);
    set({ options: options.length > 0 ? options : undefined }, "options");
  };
  // The first option becomes the initial value only once it is typed in full.
  /** @param {{target: HTMLTextAreaElement}} event */
  const onchange = ({ target }) => {
    const first = target.value.trim().split("\n")[0].trim();
    if (first && variable.default === "") set({ default: first }, "options");
  };
  const options = [variable.options ?? []].flat();
  return h("textarea", {
    "aria-label": "Options",
    placeholder: "One a line",
    rows: options.length || 1,
    value: options.join("\n"),
    oninput,
    onchange,
  });
}

/**
 * @param {Tab} tab
 * @param {string} from
 * @param {string} typed
 */
async function renameVariable(tab, from, typed) {
  const to = typed.trim().normalize();
  if (!to || to === from || !tab.file) return;
  const isDone = await rename(tab.file.path, { subject: { variable: from }, from, to }, tab);
  if (isDone && state.variable === from) openDetails(to);
}
