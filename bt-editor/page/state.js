// Everything that the page shows. Change it, then call `changed`.

/** @import { Tab } from "./model/tab.js" */
/** @import { Session } from "./run/session.js" */

export const state = {
  /** @type {Project} */
  project: { folder: "", nodes: [], globals: [], fits: {}, hasGame: false, first: null, globalsFile: null },
  /** @type {TreeEntry[]} */
  trees: [],
  /** The unsaved edits of other pages. @type {(BackupOwner & {isOpen: boolean})[]} */
  backups: [],
  /** @type {Tab[]} */
  tabs: [],
  /** @type {Tab | null} */
  tab: null,
  /** @type {Session | null} */
  session: null,
  /** What the game runs of the file that was last in view. @type {Usage | null} */
  usage: null,
  /** @type {"nodes" | "run"} */
  sidebar: "nodes",
  /** What is searched for in the tree, or null while the search box is shut. @type {string | null} */
  search: null,
  /** The variable whose details are open and whose uses are marked. @type {string | null} */
  variable: null,
  sideways: false,
  offline: false,
  /** Whether the project file has changed since the server read it. */
  isProjectOutdated: false,
};

/** @type {(() => void)[]} */
const listeners = [];
let isScheduled = false;

/** @param {() => void} listener Called once before the next paint after any change. */
export function onChange(listener) {
  listeners.push(listener);
}

export function changed() {
  if (isScheduled) return;
  isScheduled = true;
  requestAnimationFrame(flush);
}

/** Draws pending changes now, for code that goes on to use what is drawn. */
export function flush() {
  if (!isScheduled) return;
  isScheduled = false;
  for (const listener of listeners) listener();
}
