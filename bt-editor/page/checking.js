// Has the server judge the tree in view, after each edit.

import { call } from "./api.js";
import { parse } from "./files/tabs.js";
import { nodesOf } from "./model/tree.js";
import { changed, state } from "./state.js";
import { identify } from "./sync/identify.js";
import { merge } from "./sync/merge.js";
import { printDoc } from "./text/print.js";

/** @import { Tab } from "./model/tab.js" */

/** A check waits until the edits have paused for this long. */
const PAUSE_MS = 150;
let isBusy = false;

/**
 * What the server needs to compile a tab's tree: it, and the unsaved files that it may depend on.
 * @param {Tab} tab
 */
export function drafts(tab) {
  return { draft: draftOf(tab), others: state.tabs.filter((other) => other !== tab && other.isDirty).map(draftOf) };
}

/** @param {Tab} tab */
export function draftOf({ file, doc }) {
  return { path: file?.path, index: file?.index, text: printDoc(doc) };
}

/**
 * Checks the tree as it is now. If the server cannot, the uses are the last ones known.
 * @param {Tab} tab
 * @returns {Promise<Pick<Tab, "problems" | "uses">>}
 */
export async function check(tab) {
  const { doc } = tab;
  const uids = nodesOf(doc).map(({ uid }) => uid);
  try {
    /** @type {{problems: Problem[], uses: [string, number[]][], globals: Variable[]}} */
    const { problems, uses, globals } = await call("check", drafts(tab));
    state.project.globals = globals;
    return {
      problems: problems.map((problem) => ({ ...problem, uid: uids[problem.node ?? -1], doc })),
      uses: new Map(uses.map(([name, nodes]) => [name, nodes.map((index) => uids[index])])),
    };
  } catch (error) {
    const message = `The tree was not checked. ${error instanceof Error && error.message}`;
    return { problems: [{ severity: "warning", message, doc }], uses: tab.uses };
  }
}

export async function checkIfEdited() {
  const { tab } = state;
  if (isBusy || state.offline || !tab?.isEditable || tab.checked === tab.doc) return;
  isBusy = true;
  for (let before = null; before !== tab.doc; ) {
    before = tab.doc;
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  }
  tab.checked = tab.doc;
  Object.assign(tab, await check(tab));
  isBusy = false;
  changed();
}

/**
 * Accepts a "did you mean".
 * @param {Tab} tab
 * @param {Problem} problem
 */
export async function applyFix(tab, { fix, doc }) {
  if (!fix) return;
  const bytes = new TextEncoder().encode(printDoc(doc));
  const [before, after] = [bytes.slice(0, fix.range.start), bytes.slice(fix.range.end)].map((part) =>
    new TextDecoder().decode(part),
  );
  await replaceText(tab, doc, before + fix.text + after);
}

/**
 * Makes an edit that was worked out on the text of `doc`. Edits made since then stay.
 * @param {Tab} tab
 * @param {Doc} doc
 * @param {string} text
 */
export async function replaceText(tab, doc, text) {
  const edited = identify(await parse(tab.file?.path ?? "", text), doc);
  tab.edit(tab.doc === doc ? edited : merge(doc, tab.doc, edited, () => true).doc);
}
