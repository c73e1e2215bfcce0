// Copying and pasting nodes, with their comments and the declarations of their variables.

import { check } from "./checking.js";
import { add, naturalPlace } from "./edits.js";
import { parse } from "./files/tabs.js";
import { adopt, asParameter } from "./model/blackboard.js";
import { carriedWith } from "./model/shape.js";
import { copiesFor, docFrom, preorder } from "./model/tree.js";
import { printDoc, printNodes } from "./text/print.js";
import { toast } from "./ui/dialog.js";
import { recall, remember } from "./ui/storage.js";

/** @import { Tab } from "./model/tab.js" */

/** Other pages find the declarations here. The system's clipboard has only the nodes. */
const KEY = "clipboard";

/** The last nodes copied here, as a document's parked branches. @type {{text: string, doc: Promise<Doc>} | undefined} */
let copied;

export const hasCopy = () => copied !== undefined;

/**
 * Returns the declarations of the variables that some branches use.
 * @param {Tab} tab
 * @param {readonly TreeNode[]} branches
 */
export async function declarationsFor(tab, branches) {
  const { variables } = tab.doc;
  const { uses } = await check(tab);
  const inside = new Set(branches.flatMap((branch) => preorder(branch)).map(({ uid }) => uid));
  return variables.filter(({ json }) => uses.get(String(json.name).normalize())?.some((uid) => inside.has(uid)));
}

/** @param {Tab} tab */
export function copy(tab) {
  const parked = carriedWith(tab.doc, tab.nodes);
  const text = printNodes(parked, tab.doc.style.step);
  const doc = declarationsFor(tab, parked).then((variables) => ({ ...docFrom({}), parked, variables }));
  copied = { text, doc };
  navigator.clipboard?.writeText(text).catch(() => {});
  return doc.then((whole) => remember(KEY, { text, file: printDoc(whole) }));
}

/**
 * @param {Tab} tab
 * @param {string} [typed] What the system's clipboard holds. A menu cannot read that without asking.
 */
export async function paste(tab, typed) {
  const text = typed?.replaceAll("\r\n", "\n");
  const shared = recall(KEY);
  const file = shared && shared.text === text ? shared.file : `{ "root": null, "editor": { "parked": [\n${text}\n] } }`;
  const doc = await (!text || text === copied?.text ? copied?.doc : parse("", file).catch(() => undefined));
  if (!doc?.parked.length || !doc.parked.every(({ json }) => typeof json.type === "string")) {
    return toast("The clipboard holds no node.");
  }
  const nodes = copiesFor(doc.parked, tab.doc);
  add(
    tab,
    nodes,
    naturalPlace(tab, nodes),
    adopt(
      tab.doc,
      doc.variables.map((variable) => asParameter(variable, undefined)),
    ),
  );
}

/** @param {Tab} tab */
export function duplicate(tab) {
  const nodes = copiesFor(carriedWith(tab.doc, tab.nodes), tab.doc);
  add(tab, nodes, naturalPlace(tab, nodes, true));
}
