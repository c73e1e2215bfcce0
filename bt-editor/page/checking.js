// Has the server judge the tree in view, after each edit.

import { call } from "./api.js";
import { docToJson, preorder } from "./model/tree.js";
import { changed, state } from "./state.js";

/** @import { Tab } from "./model/tab.js" */

const PAUSE_MS = 120;
let isBusy = false;

/**
 * What the server needs to compile a tab's tree: it, and the unsaved trees that it may include.
 * @param {Tab} tab
 */
export function drafts(tab) {
  /** @param {Tab} draft */
  const pack = ({ file, doc }) => ({ path: file?.path, index: file?.index, tree: docToJson(doc) });
  return { draft: pack(tab), others: state.tabs.filter((other) => other !== tab && other.isDirty).map(pack) };
}

export async function checkIfEdited() {
  const { tab } = state;
  if (isBusy || state.offline || !tab?.isEditable || tab.checked === tab.doc) return;
  isBusy = true;
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  const { doc } = tab;
  const uids = preorder(doc.root).map(({ uid }) => uid);
  tab.checked = doc;
  /** @type {{problems: Problem[], uses: [string, number[]][]}} */
  const { problems, uses } = await call("check", drafts(tab)).catch((error) => ({
    problems: [{ severity: "warning", message: `The tree was not checked. ${error.message}`, node: null }],
    uses: [],
  }));
  tab.problems = problems.map((problem) => ({ ...problem, uid: uids[problem.node ?? -1] }));
  tab.uses = new Map(uses.map(([name, nodes]) => [name, nodes.map((index) => uids[index])]));
  isBusy = false;
  changed();
}
