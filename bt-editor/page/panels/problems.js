// What is wrong with the tree, under the canvas.

import { reveal } from "../canvas/camera.js";
import { titleOf } from "../model/catalog.js";
import { locate } from "../model/tree.js";
import { changed, state } from "../state.js";
import { fixButton, prose } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

/** @import { Tab } from "../model/tab.js" */

let isOpen = false;

/** @param {Tab} tab */
export function problemsPanel(tab) {
  if (!tab.isEditable) return null;
  const problems = tab.problems.toSorted((a, b) => a.severity.localeCompare(b.severity));
  const counts = ["error", "warning"].map((severity) => {
    const count = problems.filter((problem) => problem.severity === severity).length;
    return (
      count > 0 && h("span.count", { class: severity }, icon(severity), `${count} ${severity}${count > 1 ? "s" : ""}`)
    );
  });
  const onclick = () => {
    isOpen = !isOpen;
    changed();
  };
  const summary = h(
    "button.summary",
    { "aria-expanded": String(isOpen), disabled: problems.length === 0, onclick },
    problems.length > 0 ? counts : h("span.count.fine", {}, icon("check"), "No problems"),
    h("span.grow.muted", {}, !isOpen && problems.length > 0 && prose(problems[0].message)),
    h("small", {}, tab.file?.path),
  );
  return [
    summary,
    isOpen &&
      h(
        "div.scroll",
        {},
        problems.map((problem) => problemItem(tab, problem)),
      ),
  ];
}

/**
 * @param {Tab} tab
 * @param {Problem} problem
 */
function problemItem(tab, problem) {
  const node = locate(tab.doc, problem.uid)?.node;
  const onclick = () => {
    state.variable = problem.variable ?? null;
    reveal(tab, node?.uid ?? null);
  };
  const item = h(
    "button.item",
    { class: problem.severity, onclick },
    icon(problem.severity),
    h("span.grow", {}, prose(problem.message), problem.help && h("span.muted", {}, " – ", prose(problem.help))),
    h("small", {}, problem.place ?? (node && titleOf(node))),
  );
  return h("div.inline", {}, item, fixButton(problem));
}
