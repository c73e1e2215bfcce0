// Follows the folder: files that change, move or vanish, and a server that comes and goes.

import { call } from "../api.js";
import { refreshUsage } from "../run/usage.js";
import { changed, state } from "../state.js";
import { identify } from "../sync/identify.js";
import { merge } from "../sync/merge.js";
import { printDoc } from "../text/print.js";
import { toast } from "../ui/dialog.js";
import { noteBackups, PAGE } from "./backups.js";
import { isSameTree, read, show, tabOf } from "./tabs.js";

/** @import { Tab } from "../model/tab.js" */

let revision = "";
/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/**
 * Reads and writes of the folder take turns, so that none acts on what another has outdated.
 * @template T
 * @param {() => Promise<T>} task
 */
export function inTurn(task) {
  const done = queue.then(task);
  queue = done.catch(() => {});
  return done;
}

/** Lists the folder again, and brings the tabs up to date. */
export function refresh() {
  return inTurn(async () => {
    const listing = await call("trees", { page: PAGE, revision }).catch(() => null);
    const hasGame = listing?.hasGame ?? state.project.hasGame;
    if (state.offline !== !listing || state.project.hasGame !== hasGame) changed();
    [state.offline, state.project.hasGame] = [!listing, hasGame];
    if (!listing) return;
    if (state.isProjectOutdated !== listing.isProjectOutdated) changed();
    state.isProjectOutdated = listing.isProjectOutdated;
    await noteBackups(listing.backups);
    const before = state.trees;
    if (listing.trees) {
      [state.trees, revision] = [listing.trees, listing.revision];
      for (const tab of state.tabs) tab.checked = null;
      changed();
    }
    for (const tab of state.tabs) await keepUp(tab, before);
    await refreshUsage();
  });
}

/**
 * @param {Tab} tab
 * @param {TreeEntry[]} before The last listing.
 */
async function keepUp(tab, before) {
  const { file, disk } = tab;
  if (!file) return;
  const entry = state.trees.find((other) => isSameTree(other, file)) ?? followMove(tab, file, before);
  if (entry?.version === file.version) setDisk(tab, null);
  else if (!entry) setDisk(tab, disk?.kind === "missing" ? disk : { kind: "missing" });
  else if (entry.version !== disk?.file?.version) await catchUp(tab).catch(() => {});
}

/** @type {(tab: Tab, disk: DiskChange | null) => void} */
function setDisk(tab, disk) {
  if (tab.disk !== disk) changed();
  tab.disk = disk;
}

/**
 * A file has moved if one new file has its content, or else its tree's name.
 * @type {(tab: Tab, file: TreeEntry, before: TreeEntry[]) => TreeEntry | undefined}
 */
function followMove(tab, file, before) {
  if (before === state.trees) return undefined;
  const known = new Set(before.map(({ path }) => path));
  const arrivals = state.trees.filter((entry) => !known.has(entry.path) && entry.index === file.index && !tabOf(entry));
  const alike = [
    arrivals.filter(({ version }) => version === file.version),
    arrivals.filter(({ name, imported }) => name && name === file.name && imported === file.imported),
  ];
  const [entry] = alike.find((found) => found.length === 1) ?? [];
  if (!entry) return undefined;
  toast(`${file.path} has moved to ${entry.path}`);
  tab.file = { ...entry, version: file.version };
  if (state.tab === tab) show(tab);
  return entry;
}

/**
 * Takes in the file's new content, and keeps the unsaved edits. If the two conflict, the tab waits
 * for the user.
 * @param {Tab} tab
 */
export async function catchUp(tab) {
  if (!tab.file) return;
  const { file, doc, unreadable } = await read(tab.file);
  if (!doc) {
    if (tab.isEditable) return setDisk(tab, { kind: "unreadable", file, message: unreadable ?? "" });
    Object.assign(tab, { file, unreadable });
    return changed();
  }
  if (!tab.hasEdits) {
    if (!tab.isEditable) tab.camera = null;
    const theirs = identify(doc, tab.doc);
    return tab.rebase(file, theirs, theirs);
  }
  const theirs = identify(doc, tab.saved, tab.doc);
  const { doc: merged, conflicts } = merge(tab.saved, tab.doc, theirs, () => true);
  if (conflicts.length > 0) return setDisk(tab, { kind: "conflict", file, theirs, conflicts });
  tab.rebase(file, theirs, printDoc(merged) === printDoc(theirs) ? theirs : merged);
  if (tab.hasEdits) toast(`${file.path} changed on disk. Your edits are kept beside those changes.`);
}
