// The parameters of the tree that a SubTree stands for, in that node's form.

import { read, subtreeOf, tabOf } from "../files/tabs.js";
import { variablesOf } from "../model/blackboard.js";
import { spell } from "../model/expressions.js";
import { isObject, member, withMember } from "../model/json.js";
import { withField } from "../model/tree.js";
import { changed } from "../state.js";
import { prose, segmented } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { focusFieldIn } from "../ui/typing.js";
import { SOURCES } from "./field.js";
import { typeOfVariable, valueInput } from "./values.js";
import { variablePicker } from "./variables.js";

/** @import { Tab } from "../model/tab.js" */

/** The variables of trees that are not open. A changed file gets a new entry. @type {WeakMap<TreeEntry, Variable[]>} */
const fetched = new WeakMap();
/** A source that is chosen and still empty. @type {Map<string, string>} */
const chosen = new Map();
/** What a parameter had under each source, for when it is switched back. @type {Map<string, Json>} */
const setAside = new Map();

/** @param {TreeNode} node */
export function parametersOf(node) {
  const entry = subtreeOf(node);
  if (!entry) return [];
  const doc = tabOf(entry)?.doc;
  if (!doc && !fetched.has(entry)) {
    fetched.set(entry, []);
    read(entry).then((opened) => {
      fetched.set(entry, opened.doc ? variablesOf(opened.doc) : []);
      changed();
    });
  }
  return (doc ? variablesOf(doc) : (fetched.get(entry) ?? [])).filter(({ parameter }) => parameter);
}

/**
 * A value or a formula is kept in `args`, and a variable in `remap`.
 * @param {Tab} tab
 * @param {TreeNode} node
 * @param {Variable} variable
 */
export function parameterView(tab, node, variable) {
  const { name, type, parameter, description } = variable;
  const key = `${node.uid} ${name}`;
  const [arg, mapped] = ["args", "remap"].map((map) => member(member(node.json.config, map), name));
  const isFormula = isObject(arg) && Object.keys(arg).join() === "expr";
  const written = mapped !== undefined ? "variable" : isFormula ? "expression" : arg !== undefined && "literal";
  const source = parameter === "out" ? "variable" : written || (chosen.get(key) ?? "literal");
  /** @type {(from: string, value: Json, isTyping?: boolean) => void} */
  const set = (from, value, isTyping) => {
    chosen.set(key, from);
    /** @type {(latest: TreeNode, map: string) => TreeNode} */
    const put = (latest, map) => {
      const isHome = (map === "remap") === (from === "variable");
      const entries = withMember(member(latest.json.config, map), name, isHome ? value : undefined);
      return withField(latest, "config", map, Object.keys(entries).length > 0 ? entries : undefined);
    };
    tab.editNode(
      node.uid,
      (latest) => ["args", "remap"].reduce(put, latest),
      isTyping ? `parameter ${name}` : undefined,
    );
  };
  /** @param {string} next */
  const switchTo = (next) => {
    setAside.set(`${key} ${source}`, mapped ?? arg);
    set(
      next,
      setAside.get(`${key} ${next}`) ?? (next === "expression" && mapped ? { expr: spell(mapped) } : undefined),
    );
    focusFieldIn(() => document.querySelector(`.field[data-parameter="${CSS.escape(name)}"] .control`));
  };
  const control =
    source === "variable"
      ? variablePicker(name, mapped, type, parameter === "out", (picked) => set(source, picked))
      : source === "expression"
        ? valueInput(
            { type: "expression", gives: type },
            { label: name, value: arg?.expr, set: (expr) => set(source, expr && { expr }, true) },
          )
        : valueInput(typeOfVariable(variable), {
            label: name,
            value: arg,
            fallback: variable.default,
            isVerbatim: true,
            set: (value, isTyping) => set(source, value, isTyping),
          });
  return h(
    "div.field",
    { key, "data-parameter": name },
    h(
      "header",
      {},
      h("span.grow", {}, h("span.token.variable", {}, name), " ", h("small", {}, parameter)),
      parameter !== "out" && segmented(`Source of ${name}`, SOURCES, source, switchTo),
    ),
    h("div.control", { key: source }, control),
    description && h("p.hint", {}, prose(description)),
  );
}
