// Asks which side wins where two versions of a tree have changed the same thing.

import { merge } from "../sync/merge.js";
import { printDoc } from "../text/print.js";
import { ask } from "../ui/dialog.js";
import { h } from "../ui/dom.js";

/** @import { Tab } from "../model/tab.js" */

/**
 * @param {{title: string, source: string}} question `source` says where the other version is from.
 * @param {Doc} base
 * @param {Doc} ours
 * @param {Doc} theirs
 * @returns {Promise<Doc | null>} Null if cancelled.
 */
export async function mergeAsking({ title, source }, base, ours, theirs) {
  /** @type {Map<string, boolean>} */
  const choices = new Map();
  // One choice can bring up another.
  for (;;) {
    const { doc, conflicts } = merge(base, ours, theirs, (id) => choices.get(id) ?? true);
    const open = conflicts.filter(({ id }) => !choices.has(id));
    if (open.length === 0) return doc;
    const note = h("p", {}, "Everything else is merged. Choose what to keep where both have changed the same thing.");
    const result = await ask(
      title,
      [
        note,
        h(
          "div.conflicts",
          {},
          open.map((one) => conflictView(one, source)),
        ),
      ],
      ["Merge"],
    );
    if (!result) return null;
    for (const { id } of open) choices.set(id, result.form.get(id) === "ours");
  }
}

/**
 * @param {Conflict} conflict
 * @param {string} source
 */
function conflictView({ id, subject, what, ours, theirs }, source) {
  /** @type {(value: string, side: string, text: string) => import("../ui/dom.js").View} */
  const choice = (value, side, text) =>
    h(
      "label",
      {},
      h("input", { type: "radio", name: id, value, required: true }),
      h("small", {}, side),
      h("span", {}, text || "not set"),
    );
  const legend = h("legend", {}, h("b", {}, subject), what && ` · ${what.replace(/^config\./, "")}`);
  return h("fieldset", {}, legend, choice("ours", "Yours", ours), choice("theirs", source, theirs));
}

/**
 * Settles a tab's conflicts with its file.
 * @param {Tab} tab
 * @returns {Promise<boolean>} False if cancelled.
 */
export async function resolve(tab) {
  const { disk, saved, doc } = tab;
  if (disk?.kind !== "conflict") return true;
  const question = { title: `${disk.file.path} has changed on disk`, source: "On disk" };
  const merged = await mergeAsking(question, saved, doc, disk.theirs);
  if (!merged) return false;
  if (tab.disk !== disk || tab.doc !== doc) return resolve(tab);
  // The choices are a step of their own, so that undoing them brings back what is on disk.
  tab.rebase(disk.file, disk.theirs, merge(saved, doc, disk.theirs, () => false).doc);
  if (printDoc(merged) !== printDoc(tab.doc)) tab.edit(merged);
  return true;
}

/**
 * Gives up the unsaved edits. Undo brings them back.
 * @param {Tab} tab
 */
export function takeDiskVersion(tab) {
  const { disk } = tab;
  if (disk?.kind === "conflict")
    tab.rebase(disk.file, disk.theirs, merge(tab.saved, tab.doc, disk.theirs, () => true).doc);
  tab.edit(tab.saved);
}
