// Keeps copies of unsaved edits, and brings back those of pages that are gone.
//
// The server stores them. While it is down, and as the page closes, the browser does.

import { call, callOnLeaving, connection } from "../api.js";
import { Tab } from "../model/tab.js";
import { changed, state } from "../state.js";
import { identify } from "../sync/identify.js";
import { printDoc } from "../text/print.js";
import { toast } from "../ui/dialog.js";
import { keysStarting, recall, remember } from "../ui/storage.js";
import { commitTyping } from "../ui/typing.js";
import { mergeAsking } from "./conflicts.js";
import { drop, isSameTree, parse, tabOf } from "./tabs.js";

/** @typedef {{owner: BackupOwner, edits: {version: string, base: string, text: string} | null}} Backup */

const PAUSE_MS = 700;
export const PAGE = crypto.randomUUID();
const BROWSER = recall("browser") ?? crypto.randomUUID();

/** The latest backup of each tree, by its key in the browser's storage. @type {Map<string, Backup>} */
const latest = new Map();
/** The keys of those that the server lacks. @type {Set<string>} */
const unsent = new Set();
/** @type {Promise<unknown>} */
let sending = Promise.resolve();
let isScheduled = false;
let hasWarned = false;

const outbox = () => `unsaved ${connection.folder} `;
/** @param {BackupOwner} owner */
const keyOf = ({ page, index, path }) => `${outbox()}${page} ${index} ${path}`;

/** A page holds a lock of its name until it closes or crashes. */
async function openPages() {
  return new Set((await navigator.locks.query()).held?.map(({ name }) => name));
}

export async function startBackups() {
  remember("browser", BROWSER);
  navigator.locks.request(PAGE, () => new Promise(() => {}));
  const noteAll = () => {
    commitTyping();
    noteEdits();
    keepInBrowser();
  };
  addEventListener("beforeunload", noteAll);
  addEventListener("pagehide", () => {
    noteAll();
    callOnLeaving("goodbye", { page: PAGE });
  });
  const open = await openPages();
  for (const key of keysStarting(outbox())) {
    const backup = recall(key);
    if (open.has(backup?.owner?.page)) continue;
    await call("backup/put", backup).then(() => remember(key, undefined), warn);
  }
}

/** @param {Error} error */
function warn(error) {
  if (hasWarned || error.cause === "offline") return;
  toast(error.message, "error");
  hasWarned = true;
}

export function backUpSoon() {
  if (isScheduled) return;
  isScheduled = true;
  setTimeout(() => {
    isScheduled = false;
    backUp();
  }, PAUSE_MS);
}

function noteEdits() {
  /** @type {Map<string, Backup>} */
  const now = new Map([...latest].map(([key, { owner }]) => [key, { owner, edits: null }]));
  for (const { file, doc, saved, isDirty } of state.tabs) {
    if (!file || !isDirty) continue;
    const { path, index, version } = file;
    const edits = { version, base: printDoc(saved), text: printDoc(doc) };
    const owner = { page: PAGE, browser: BROWSER, path, index };
    now.set(keyOf(owner), { owner, edits });
  }
  for (const [key, backup] of now) {
    const known = latest.get(key)?.edits;
    if (known?.text === backup.edits?.text && known?.version === backup.edits?.version) continue;
    latest.set(key, backup);
    unsent.add(key);
  }
}

function keepInBrowser() {
  for (const key of unsent) remember(key, latest.get(key));
}

export async function backUp() {
  noteEdits();
  const send = async () => {
    for (const key of unsent) {
      const backup = latest.get(key);
      await call("backup/put", backup);
      if (latest.get(key) !== backup) continue;
      unsent.delete(key);
      remember(key, undefined);
    }
  };
  sending = sending.then(send).catch((error) => {
    keepInBrowser();
    warn(error);
  });
  await sending;
}

/** @param {{owner: BackupOwner, isOpen: boolean}[]} listed The other pages' backups. */
export async function noteBackups(listed) {
  if (unsent.size > 0) backUpSoon();
  const open = listed.length > 0 ? await openPages() : new Set();
  const others = listed
    .filter(({ owner }) => !latest.has(keyOf(owner)))
    .map(({ owner, isOpen }) => ({
      ...owner,
      isOpen: owner.browser === BROWSER ? open.has(owner.page) : isOpen,
    }));
  if (JSON.stringify(others) !== JSON.stringify(state.backups)) changed();
  state.backups = others;
}

/**
 * Opens the edits of a page that is gone, or merges them into the tab that has their tree.
 * @param {BackupOwner} owner
 */
export async function recover(owner) {
  const { path, index } = owner;
  const edits = await call("backup/get", owner);
  if (!edits) return undefined;
  const [base, text] = await Promise.all([parse(path, edits.base), parse(path, edits.text)]);
  let tab = tabOf(owner);
  if (tab?.isEditable) {
    const common = identify(base, tab.saved);
    const question = { title: `Recover the edits to ${path}`, source: "Recovered" };
    const merged = await mergeAsking(question, common, tab.doc, identify(text, common, tab.doc));
    if (!merged) return undefined;
    tab.edit(merged);
  } else {
    if (tab) drop(tab);
    const listed = state.trees.find((entry) => isSameTree(entry, owner));
    const unlisted = { path, index, name: null, aliases: [], imported: false, isGlobals: base.style.isGlobals };
    tab = new Tab(base, { ...(listed ?? unlisted), version: edits.version });
    tab.edit(identify(text, base));
    state.tabs.push(tab);
  }
  await discard(owner);
  return tab;
}

/**
 * Removes a backup after this page's own are stored, and waits for the server like those.
 * @param {BackupOwner} owner
 */
export async function discard(owner) {
  noteEdits();
  latest.set(keyOf(owner), { owner, edits: null });
  unsent.add(keyOf(owner));
  state.backups = state.backups.filter((other) => keyOf(other) !== keyOf(owner));
  changed();
  await backUp();
}

/** Opens one set of abandoned edits for each tree, and returns their tabs. A banner offers any others. */
export async function recoverAll() {
  const tabs = [];
  for (const owner of state.backups) {
    if (!owner.isOpen && !tabOf(owner)) tabs.push(await recover(owner).catch(warn));
  }
  const recovered = tabs.flatMap((tab) => tab || []);
  if (recovered.length > 0) toast(`Recovered unsaved edits to ${recovered.map(({ title }) => title).join(", ")}`);
  return recovered;
}
