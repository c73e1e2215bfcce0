// What is wrong: with the tree, under the canvas, and with its file, above it.

import { reveal } from "../canvas/camera.js";
import { newerOnDisk, revert, save } from "../files.js";
import { titleOf } from "../model/catalog.js";
import { locate } from "../model/tree.js";
import { changed, state } from "../state.js";
import { prose } from "../ui/controls.js";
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
  const node = locate(tab.doc.root, problem.uid)?.node;
  const onclick = () => {
    state.variable = problem.variable;
    reveal(tab, node?.uid ?? null);
  };
  return h(
    "button.item",
    { class: problem.severity, onclick },
    icon(problem.severity),
    h("span.grow", {}, prose(problem.message), problem.help && h("span.muted", {}, " – ", prose(problem.help))),
    h("small", {}, problem.place ?? (node && titleOf(node))),
  );
}

export function banner() {
  const { tab, session } = state;
  /** @type {(text: string, label?: string, onclick?: () => unknown) => import("../ui/dom.js").View} */
  const note = (text, label, onclick) =>
    h("div.banner", {}, h("span.grow", {}, text), label && h("button", { onclick }, label));
  if (state.offline) return note("The editor's server does not answer. Your edits are still in this page.");
  if (!tab) return null;
  if (tab.isDirty && newerOnDisk(tab)) {
    return note("This file has changed on disk since you opened it.", "Take the version on disk", () => revert(tab));
  }
  if (session?.kind === "sandbox" && session.isBehind(tab)) {
    return note("The simulation runs the tree as it was before your edits.", "Restart with them", () =>
      session.restart(),
    );
  }
  if (tab.file?.imported)
    return note("This tree is in another tool's format.", "Save as a native tree", () => save(tab));
  return null;
}
