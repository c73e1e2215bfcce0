// One open file: its history, and what is selected, folded and wrong in it.

import { changed } from "../state.js";
import { merge } from "../sync/merge.js";
import { printDoc } from "../text/print.js";
import { isStacked, stackBottom } from "./catalog.js";
import { ancestors, locate, nodesOf, preorder, replace } from "./tree.js";

const MAX_UNDOS = 500;
/** A tree with more nodes than this opens collapsed, as an outline of itself. */
const MAX_NODES_UNFOLDED = 100;
let lastId = 0;

/**
 * A change that can be made again on a later version, so that it takes back nobody else's work.
 * @typedef {{from: Doc, to: Doc, selection: number[]}} Step
 */

export class Tab {
  id = ++lastId;
  /** The last is the one whose form is shown. @type {number[]} */
  selection = [];
  /** @type {Set<number>} */
  collapsed = new Set();
  /** The SubTree nodes whose trees are drawn under them. @type {Set<number>} */
  expanded = new Set();
  /** @type {Breakpoint[]} */
  breakpoints = [];
  /** @type {Camera | null} */
  camera = null;
  /** @type {Problem[]} */
  problems = [];
  /** By variable, the nodes that use it. @type {Map<string, number[]>} */
  uses = new Map();
  /** The version that `problems` and `uses` are about. @type {Doc | null} */
  checked = null;
  /** Why the file has never been shown, if it has not. @type {string | null} */
  unreadable = null;
  /** What has happened to the file that the tab could not follow. @type {DiskChange | null} */
  disk = null;
  /** What importing it could not carry over. @type {string[]} */
  losses = [];
  /** @type {Step[]} */
  past = [];
  /** @type {Step[]} */
  future = [];
  /** @type {string | undefined} */
  #typingIn;

  /**
   * @param {Doc} doc
   * @param {TreeEntry | null} file Without a file, the tree can only be looked at.
   */
  constructor(doc, file) {
    this.file = file;
    this.doc = doc;
    /** What the file held at `file.version`. */
    this.saved = doc;
    if (nodesOf(doc).length > MAX_NODES_UNFOLDED) this.collapseAll();
  }

  get title() {
    const stem = this.file?.path.replace(/^.*\//, "").replace(/(\.bt|\.btree)?\.\w+$/, "");
    return String(this.doc.head.name || stem || "tree");
  }

  get hasEdits() {
    return this.doc !== this.saved && printDoc(this.doc) !== printDoc(this.saved);
  }

  /** Whether the page holds something that the disk does not. */
  get isDirty() {
    return this.hasEdits || (this.disk?.kind === "missing" && this.isEditable);
  }

  get isEditable() {
    return this.file !== null && this.unreadable === null;
  }

  /** Whether it holds a tree that can be edited, and not the globals. */
  get takesNodes() {
    return this.isEditable && !this.doc.style.isGlobals;
  }

  get selected() {
    return this.selection.at(-1) ?? null;
  }

  get node() {
    return locate(this.doc, this.selected)?.node;
  }

  /** The selected nodes, in the order of the tree. */
  get nodes() {
    if (this.selection.length < 2) return this.node ? [this.node] : [];
    const selected = new Set(this.selection);
    return nodesOf(this.doc).filter(({ uid }) => selected.has(uid));
  }

  /**
   * Makes one step that can be undone.
   * @param {Doc} doc
   * @param {string} [typingIn] Names an input. Edits in a row from one input are one step.
   */
  edit(doc, typingIn) {
    if (!this.isEditable || doc === this.doc) return;
    const last = this.past.at(-1);
    if (typingIn && typingIn === this.#typingIn && last?.from === this.doc && this.doc !== this.saved) last.from = doc;
    else this.past = [...this.past.slice(1 - MAX_UNDOS), { from: doc, to: this.doc, selection: this.selection }];
    this.#typingIn = typingIn;
    this.future = [];
    this.doc = doc;
    changed();
  }

  /**
   * @param {number} uid
   * @param {(node: TreeNode) => TreeNode} change
   * @param {string} [typingIn]
   */
  editNode(uid, change, typingIn) {
    this.edit(
      replace(this.doc, uid, (node) => [change(node)]),
      typingIn && `${uid} ${typingIn}`,
    );
  }

  /**
   * Takes in a new version of the file. That is not a step to undo.
   * @param {TreeEntry} file
   * @param {Doc} saved What the file holds.
   * @param {Doc} doc The same with the unsaved edits.
   */
  rebase(file, saved, doc) {
    Object.assign(this, { file, saved, doc, disk: null, unreadable: null });
    changed();
  }

  /** @param {number | null | number[]} uids They are unfolded if they are hidden. */
  select(uids) {
    this.selection = [uids ?? []].flat();
    this.#typingIn = undefined;
    for (const above of this.selection.flatMap((uid) => ancestors(this.doc, uid))) this.collapsed.delete(above.uid);
    changed();
  }

  /** Leaves the top card and its children in view. Each branch then opens one level at a time. */
  collapseAll() {
    const { root, parked } = this.doc;
    const below = [...(root ? preorder(stackBottom(root)).slice(1) : []), ...parked.flatMap((top) => preorder(top))];
    this.collapsed = new Set(
      below.filter((node) => node.children.length > 0 && !isStacked(node)).map(({ uid }) => uid),
    );
  }

  /** @returns {Conflict[]} What was left as it is, because someone else has changed it since. */
  undo() {
    return this.#travel(this.past, this.future);
  }

  redo() {
    return this.#travel(this.future, this.past);
  }

  /**
   * @param {Step[]} steps
   * @param {Step[]} waysBack
   */
  #travel(steps, waysBack) {
    const step = steps.pop();
    if (!step) return [];
    const { doc, conflicts } =
      this.doc === step.from ? { doc: step.to, conflicts: [] } : merge(step.from, step.to, this.doc, () => false);
    waysBack.push({ from: doc, to: this.doc, selection: this.selection });
    this.doc = doc;
    this.select(step.selection);
    return conflicts;
  }
}
