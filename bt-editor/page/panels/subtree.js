// The parts of a SubTree's form.

import { isSameTree, referenceTo } from "../files/tabs.js";
import { state } from "../state.js";
import { h } from "../ui/dom.js";

/** @type {{trees: TreeEntry[], file: TreeEntry | null | undefined, names: Set<string>, view: import("../ui/dom.js").View} | undefined} */
let last;

/** @param {import("./values.js").Slot} slot */
export function subtreePicker({ label, value = "", set }) {
  const [{ trees }, file] = [state, state.tab?.file];
  if (last?.trees !== trees || last.file !== file) {
    const others = trees.filter((entry) => !entry.isGlobals && !isSameTree(file, entry));
    const names = others.map(referenceTo);
    const options = others.map(({ path }, index) => h("option", { value: names[index], title: path }, names[index]));
    last = { trees, file, names: new Set(names), view: h("optgroup", { label: "Trees", isConstant: true }, options) };
  }
  return h(
    "select",
    { "aria-label": label, value, onchange: ({ target }) => set(target.value) },
    !last.names.has(value) && h("option", { value, disabled: true }, String(value) || "Choose…"),
    last.view,
  );
}
