// Who uses a variable or a tree, and renames that change all of them.

import { call } from "../api.js";
import { reveal } from "../canvas/camera.js";
import { draftOf, replaceText } from "../checking.js";
import { nodesOf } from "../model/tree.js";
import { reportOnGame } from "../run/usage.js";
import { state } from "../state.js";
import { prose } from "../ui/controls.js";
import { ask, toast } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { inTurn, refresh } from "./disk.js";
import { saveNow } from "./saving.js";
import { open, treesCalled } from "./tabs.js";

/** @import { Tab } from "../model/tab.js" */

/**
 * @typedef {{kind: string, name: string, path: string, line: number, node: number | null}} Use
 * @typedef {{path: string, text: string, lines: [number, string, string][]}} FileEdit
 * @typedef {{files: FileEdit[], warnings: string[]}} Plan
 */

/** A dialog lists no more than this. */
const MAX_LISTED = 300;

/** @param {string} path Of the file that is asked about. */
function about(path) {
  const unsaved = state.tabs.filter((tab) => tab.isDirty || (tab === state.tab && tab.file?.imported));
  return { path, unsaved: unsaved.map(draftOf) };
}

/**
 * @param {string} path
 * @param {string} [variable] Without one, the uses are the tree's.
 * @returns {Promise<Use[]>}
 */
export function usesOf(path, variable) {
  return call("uses", { ...about(path), variable });
}

/** @param {unknown[]} all */
const rest = ({ length }) => length > MAX_LISTED && h("p", {}, `And ${length - MAX_LISTED} more.`);

/**
 * @param {Tab} tab
 * @param {string} [variable]
 */
export async function showUses(tab, variable) {
  const uses = await usesOf(tab.file?.path ?? "", variable);
  /** @param {Use} use */
  const row = ({ kind, name, path, line, node }) => {
    const entry = treesCalled(path).at(0);
    const onclick = async () => {
      document.querySelector("dialog")?.close();
      if (entry) await open(entry);
      if (state.tab) reveal(state.tab, nodesOf(state.tab.doc)[node ?? -1]?.uid ?? null);
    };
    const what = h("small", {}, `${kind.replace("-", " ")} ${name}`);
    return h("button.item", { type: "button", disabled: !entry, onclick }, h("span.grow", {}, `${path}:${line}`), what);
  };
  const list =
    uses.length > 0
      ? h("div.listing", {}, uses.slice(0, MAX_LISTED).map(row), rest(uses))
      : h("p", {}, "No file in the project uses it.");
  await ask(`Uses of ${variable ?? tab.title}`, list, []);
}

/**
 * @param {string} title
 * @param {Plan} plan
 */
async function agreeTo(title, { files, warnings }) {
  /** @param {FileEdit} file */
  const fileView = ({ path, lines }) => [
    h("b", {}, path),
    ...lines
      .slice(0, MAX_LISTED)
      .map(([number, old, now]) => h("div.change", {}, h("small", {}, number), h("del", {}, old), h("ins", {}, now))),
  ];
  const savesFirst = state.tabs.some(({ isDirty }) => isDirty) ? " Unsaved edits are saved first." : "";
  const body = [
    h(
      "p",
      {},
      `This writes ${files.length} file${files.length === 1 ? "" : "s"}. To take it back, rename again.${savesFirst} The game's code is not changed.`,
    ),
    h("div.listing", {}, files.slice(0, MAX_LISTED).map(fileView), rest(files)),
    ...warnings.slice(0, MAX_LISTED).map((text) => h("div.problem.warning", {}, h("div", {}, prose(text)))),
  ];
  return (await ask(title, body, ["Rename"])) !== null;
}

/**
 * A rename within one tab is an ordinary edit. Any other is shown first, and then written to all
 * its files at once, since a part of it would cut the trees apart.
 * @param {string} path
 * @param {{subject: JsonObject, from: string, to: string}} change
 * @param {Tab} [tab] The file's, unless the file itself is renamed.
 * @param {() => void} [onWritten] Runs before the folder is listed again.
 * @returns {Promise<boolean>} False if cancelled.
 */
export async function rename(path, { subject, from, to }, tab, onWritten) {
  const doc = tab?.doc;
  /** @type {Plan & {isDone: boolean, round: number | null}} */
  let plan = await call("rename", { ...about(path), subject, to });
  if (tab && doc && plan.warnings.length === 0 && plan.files.length === 1 && plan.files[0].path === path) {
    await replaceText(tab, doc, plan.files[0].text);
    return true;
  }
  // If the files change meanwhile, the server returns another plan.
  while (!plan.isDone) {
    if (plan.files.length > 0) {
      if (!(await agreeTo(`Rename ${from} to ${to}`, plan))) return false;
      for (const other of state.tabs) if (other.isDirty && !(await saveNow(other))) return false;
    }
    const agreed = plan.files.map((file) => file.path);
    await inTurn(async () => {
      plan = await call("rename", { path: tab?.file?.path ?? path, subject, to, agreed });
      if (plan.isDone) onWritten?.();
    });
  }
  await refresh();
  if (plan.round === null || !tab) toast(`Renamed ${from} to ${to}`);
  else reportOnGame(`Renamed ${from} to ${to}`, path, plan.round);
  return true;
}
