// One open tree: its history, and what is selected, folded and wrong in it.

import { changed } from "../state.js";
import { isStacked, stackBottom } from "./catalog.js";
import { ancestors, docFrom, locate, preorder, replace } from "./tree.js";

const MOST_UNDOS = 500;
/** A tree with more nodes than this opens collapsed, as an outline of itself. */
const MOST_NODES_UNFOLDED = 100;
let lastId = 0;

/** @typedef {{doc: Doc, selected: number | null}} Moment */

export class Tab {
  id = ++lastId;
  /** @type {number | null} */
  selected = null;
  /** @type {Set<number>} */
  collapsed = new Set();
  /** @type {Set<number>} */
  breakpoints = new Set();
  /** @type {Camera | null} */
  camera = null;
  /** @type {Problem[]} */
  problems = [];
  /** By variable, the nodes that use it. @type {Map<string, number[]>} */
  uses = new Map();
  /** The version that `problems` and `uses` are about. @type {Doc | null} */
  checked = null;
  /** Why the file cannot be shown, if it cannot. @type {string | null} */
  unreadable = null;
  /** What importing it could not carry over. @type {string[]} */
  losses = [];
  /** @type {Moment[]} */
  past = [];
  /** @type {Moment[]} */
  future = [];
  /** @type {string | undefined} */
  #typingIn;

  /**
   * @param {JsonObject} json
   * @param {TreeEntry | null} file Without a file, the tree can only be looked at.
   */
  constructor(json, file) {
    this.file = file;
    this.doc = docFrom(json);
    this.saved = this.doc;
    if (preorder(this.doc.root).length > MOST_NODES_UNFOLDED) this.collapseAll();
  }

  get title() {
    const stem = this.file?.path.replace(/^.*\//, "").replace(/(\.bt|\.btree)?\.\w+$/, "");
    return String(this.doc.head.name || stem || "tree");
  }

  get isDirty() {
    return this.doc !== this.saved;
  }

  get isEditable() {
    return this.file !== null && this.unreadable === null;
  }

  get node() {
    return locate(this.doc.root, this.selected)?.node;
  }

  /**
   * Makes one step that can be undone.
   * @param {Doc} doc
   * @param {string} [typingIn] Names an input. Edits in a row from one input are one step.
   */
  edit(doc, typingIn) {
    if (!this.isEditable || doc === this.doc) return;
    if (!typingIn || typingIn !== this.#typingIn || !this.isDirty) {
      this.past = [...this.past.slice(1 - MOST_UNDOS), { doc: this.doc, selected: this.selected }];
    }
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
    const root = replace(this.doc.root, uid, (node) => [change(node)]);
    this.edit({ ...this.doc, root }, typingIn && `${uid} ${typingIn}`);
  }

  /** @param {number | null} uid It is unfolded if it is hidden. */
  select(uid) {
    this.selected = uid;
    this.#typingIn = undefined;
    for (const above of uid === null ? [] : ancestors(this.doc.root, uid)) this.collapsed.delete(above.uid);
    changed();
  }

  /** Leaves the top card and its children in view. Each branch then opens one level at a time. */
  collapseAll() {
    const below = this.doc.root ? preorder(stackBottom(this.doc.root)).slice(1) : [];
    this.collapsed = new Set(
      below.filter((node) => node.children.length > 0 && !isStacked(node)).map(({ uid }) => uid),
    );
  }

  undo() {
    this.#travel(this.past, this.future);
  }

  redo() {
    this.#travel(this.future, this.past);
  }

  /**
   * @param {Moment[]} from
   * @param {Moment[]} to
   */
  #travel(from, to) {
    const moment = from.pop();
    if (!moment) return;
    to.push({ doc: this.doc, selected: this.selected });
    this.doc = moment.doc;
    this.select(moment.selected);
  }
}
