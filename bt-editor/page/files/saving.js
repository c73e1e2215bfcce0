// Saving and closing. Nothing on disk or in another tab is lost without a question.

import { call } from "../api.js";
import { reportOnGame, reportOnGlobals } from "../run/usage.js";
import { state } from "../state.js";
import { printDoc } from "../text/print.js";
import { ask, confirm, toast } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { settle } from "../ui/typing.js";
import { backUp } from "./backups.js";
import { resolve } from "./conflicts.js";
import { convert } from "./converting.js";
import { catchUp, inTurn, refresh } from "./disk.js";
import { drop } from "./tabs.js";

/** @import { Tab } from "../model/tab.js" */

/** @param {string} path */
const isEditedInAnotherPage = (path) => state.backups.some((other) => other.isOpen && other.path === path);

/**
 * Writes a file that no tab stands for, and asks before it replaces one.
 * @param {string} route
 * @param {{path: string} & JsonObject} request
 * @returns {Promise<Json>} The server's answer, or null if the user declined.
 */
export async function writeNew(route, request) {
  const answer = await inTurn(() => call(route, request));
  if (!answer.conflict) return answer;
  const { path } = request;
  await refresh();
  const isEdited =
    isEditedInAnotherPage(path) || state.tabs.some(({ file, isDirty }) => isDirty && file?.path === path);
  const note = `Overwriting it loses what it holds now.${isEdited ? " It also has unsaved edits in another tab." : ""}`;
  const agreed = !answer.version || (await confirm(`${path} already exists`, note, "Overwrite", { isRisky: true }));
  return agreed ? writeNew(route, { ...request, base: answer.version }) : null;
}

/**
 * Asks whatever must be asked before a tab's file is written.
 * @param {Tab} tab
 * @param {TreeEntry} file
 * @returns {Promise<{base: string | null} | false>} The version to replace, unless the user declined.
 */
async function agreeToReplace(tab, { path, version }) {
  const { disk } = tab;
  if (disk?.kind === "missing") {
    const note = "It was moved or deleted. Saving makes it again, under its old name.";
    return (await confirm(`${path} is no longer on disk`, note, "Save")) && { base: null };
  }
  if (disk?.kind === "unreadable") {
    const note =
      "Once it is mended, your edits are merged with it. Overwriting it loses the changes made outside this page.";
    return (
      (await confirm(`${path} has changed on disk, and cannot be read`, note, "Overwrite", { isRisky: true })) && {
        base: disk.file.version,
      }
    );
  }
  return { base: version };
}

/**
 * @param {Tab} tab
 * @returns {Promise<boolean>} Whether the file now holds all that the tab does.
 */
export async function save(tab) {
  await settle();
  return saveNow(tab);
}

/**
 * Saves without waiting for what is being typed, for an edit that is itself under way.
 * @param {Tab} tab
 * @returns {Promise<boolean>}
 */
export async function saveNow(tab) {
  if (!tab.file || !tab.isEditable) return false;
  if (tab.file.imported) return convert(tab);
  await refresh();
  if (!tab.isDirty && !tab.disk) return true;
  if (isEditedInAnotherPage(tab.file.path)) {
    const note = "They are not saved with yours. That tab will merge them with your changes, and show any conflict.";
    if (!(await confirm(`${tab.file.path} has unsaved edits in another tab`, note, "Save"))) return false;
  }
  for (;;) {
    if (!(await resolve(tab))) return false;
    const { file } = tab;
    const agreed = await agreeToReplace(tab, file);
    if (!agreed) return false;
    const answer = await inTurn(() => write(tab, file, agreed.base));
    if (answer?.file) {
      const { path } = file;
      if (file.isGlobals && state.project.hasGame) reportOnGlobals(path);
      else if (answer.round === null) toast(`Saved ${path}`);
      else reportOnGame(`Saved ${path}`, path, answer.round);
      await Promise.all([backUp(), refresh()]);
      return true;
    }
  }
}

/**
 * Writes a tab's file, or takes in what has happened to it meanwhile.
 * @type {(tab: Tab, file: TreeEntry, base: string | null) => Promise<Json>}
 */
async function write(tab, file, base) {
  if (tab.file !== file) return null;
  const { doc } = tab;
  const answer = await call("save", { path: file.path, text: printDoc(doc), base });
  if (answer.conflict === "deleted") tab.disk = { kind: "missing" };
  else if (answer.conflict) await catchUp(tab);
  else tab.rebase(answer.file, doc, tab.doc);
  return answer;
}

export async function saveAll() {
  await settle();
  for (const tab of state.tabs) if (tab.isDirty && !(await save(tab))) return;
}

/** @param {Tab} tab */
export async function close(tab) {
  await settle();
  if (tab.isDirty) {
    const note = h("p", {}, "Its changes are lost if you do not.");
    const result = await ask(`Save ${tab.title}?`, note, ["Save", "Discard changes"]);
    if (!result || (result.answer === "Save" && !(await save(tab)))) return;
  }
  drop(tab);
  await backUp();
}
