// Merges two versions of a document, node by node. Nodes are told apart by their uids.

import { brief, isSame } from "../model/json.js";
import { commentsOf } from "../text/trivia.js";
import { contentOf, FILE, fromForest, indexOf, PARKED, ROOT, toForest, VARIABLES } from "./forest.js";
import { interleave, mergeNode } from "./merge-node.js";

/** @typedef {ReturnType<typeof indexOf>} Index */

/** The most edits that a conflict names. */
const MAX_LISTED = 4;

/** @type {Record<number, string>} */
const HOLDERS = {
  [FILE]: "The tree",
  [VARIABLES]: "The blackboard",
  [ROOT]: "the top",
  [PARKED]: "the parked branches",
};

/**
 * @param {Doc} base What both were made from.
 * @param {Doc} ours
 * @param {Doc} theirs Its layout is kept where both have changed a node.
 * @param {(id: string) => boolean} takesOurs Decides a conflict.
 * @returns {{doc: Doc, conflicts: Conflict[]}}
 */
export function merge(base, ours, theirs, takesOurs) {
  const merger = new Merger(base, ours, theirs, takesOurs);
  merger.chooseNodes();
  merger.chooseParents();
  const doc = fromForest(merger.build(FILE), theirs.style);
  return { doc, conflicts: [...merger.conflicts.values()] };
}

class Merger {
  /** @type {Map<string, Conflict>} */
  conflicts = new Map();
  /** @type {Set<number>} */
  #kept = new Set();
  /** The parent of each kept node. @type {Map<number, number | undefined>} */
  #parents = new Map();
  /** The nodes that one side deleted, and the side that has them. @type {Map<number, Index>} */
  #restored = new Map();
  /** The SubTree nodes whose extraction has been turned down. @type {Set<number>} */
  #unwanted = new Set();
  /** @type {Index | undefined} */
  #loopWinner;
  /** @type {Map<number | undefined, number[]> | undefined} */
  #children;

  /**
   * @param {Doc} base
   * @param {Doc} ours
   * @param {Doc} theirs
   * @param {(id: string) => boolean} takesOurs
   */
  constructor(base, ours, theirs, takesOurs) {
    this.base = indexOf(toForest(base));
    this.ours = indexOf(toForest(ours));
    this.theirs = indexOf(toForest(theirs));
    this.takesOurs = takesOurs;
  }

  /** @param {number | undefined} uid */
  #title(uid = FILE) {
    const json = (this.ours.get(uid) ?? this.theirs.get(uid))?.node.json;
    return HOLDERS[uid] ?? String(json?.name ?? json?.type);
  }

  /**
   * Records a conflict, and returns the side that wins it.
   * @type {(uid: number, what: string, ours: string, theirs: string) => Index}
   */
  #decide(uid, what, ours, theirs) {
    const id = `${uid} ${what}`;
    this.conflicts.set(id, { id, uid, subject: this.#title(uid), what, ours, theirs });
    return this.takesOurs(id) ? this.ours : this.theirs;
  }

  /** A branch that one side deleted is gone, unless the other has edited something in it. */
  chooseNodes() {
    for (const [side, other] of [
      [this.ours, this.theirs],
      [this.theirs, this.ours],
    ]) {
      /** For each node that the other side deleted, or that is new under one, the top of the deleted branch. */
      const tops = new Map();
      /** By such a top, the nodes in its branch that this side has edited. @type {Map<number, number[]>} */
      const edited = new Map();
      for (const [uid, { node, parent }] of side) {
        const [old, top] = [this.base.get(uid), tops.get(parent)];
        if (other.has(uid) || (!old && top === undefined)) this.#kept.add(uid);
        else tops.set(uid, top ?? uid);
        const isMoved = old?.parent !== parent;
        if (tops.has(uid) ? isMoved || !old || differs(node, old.node) : top !== undefined && isMoved)
          edited.set(top ?? uid, [...(edited.get(top ?? uid) ?? []).slice(0, MAX_LISTED - 1), uid]);
      }
      const standIns = new Map([...other.values()].map(({ node }) => [node.extracted?.uid, node]));
      const spared = new Set();
      for (const [top, uids] of edited) {
        const standIn = standIns.get(top);
        const gone = standIn ? `extracted to ${standIn.extracted?.path}, which lacks these edits` : "deleted";
        const kept = `edited: ${uids.map((uid) => this.#editOf(side, uid)).join("; ")}`;
        const [ours, theirs] = side === this.ours ? [kept, gone] : [gone, kept];
        if (this.#decide(top, "", ours, theirs) !== side) continue;
        spared.add(top);
        if (standIn) this.#unwanted.add(standIn.uid);
      }
      for (const [uid, top] of tops) {
        if (!spared.has(top)) continue;
        this.#kept.add(uid);
        this.#restored.set(uid, side);
      }
    }
    for (const uid of this.#unwanted) this.#kept.delete(uid);
  }

  /** Names a node, with the fields that one side has changed in it. @type {(side: Index, uid: number) => string} */
  #editOf(side, uid) {
    const [old, now] = [this.base, side].map((index) => {
      const { config, bindings } = index.get(uid)?.node.json ?? {};
      return { ...config, ...bindings };
    });
    const changed = Object.entries(now).filter(([field, value]) => !isSame(value, old[field]));
    return [this.#title(uid), ...changed.map(([field, value]) => `${field} ${brief(value)}`)].join(", ");
  }

  /** @type {(side: Index, uid: number) => number | undefined} */
  #parentIn(side, uid) {
    const parent = side.get(uid)?.parent;
    return parent === undefined || this.#kept.has(parent) ? parent : this.#parentIn(side, parent);
  }

  /** @param {number} uid */
  #decidePlace(uid) {
    const [ours, theirs] = [this.ours, this.theirs].map((side) => `under ${this.#title(side.get(uid)?.parent)}`);
    return this.#decide(uid, "place", ours, theirs);
  }

  chooseParents() {
    /** The parents that have lost a child to the other side's choice. @type {(number | undefined)[]} */
    const losers = [];
    for (const uid of this.#kept) {
      const [base, ours, theirs] = [this.base, this.ours, this.theirs].map((side) => side.get(uid)?.parent);
      const restorer = this.#restored.get(ours ?? 0) ?? this.#restored.get(theirs ?? 0);
      let side = !this.theirs.has(uid) || (this.ours.has(uid) && theirs === base) ? this.ours : this.theirs;
      if (this.ours.has(uid) && this.theirs.has(uid) && ours !== theirs) {
        if (restorer) side = restorer;
        else if (ours !== base && theirs !== base) {
          side = this.#decidePlace(uid);
          losers.push(side === this.ours ? theirs : ours);
        }
      }
      this.#parents.set(uid, this.#parentIn(side, uid));
    }
    // Each side may have moved a branch into the one that the other moved. One side alone has no loop.
    for (let loop = this.#findLoop(); loop; loop = this.#findLoop()) {
      const shared = loop.filter((uid) => this.ours.has(uid) && this.theirs.has(uid));
      const moved = shared.find((uid) => this.#parentIn(this.ours, uid) !== this.#parentIn(this.theirs, uid));
      this.#loopWinner ??= this.#decidePlace(moved ?? loop[0]);
      for (const uid of shared) this.#parents.set(uid, this.#parentIn(this.#loopWinner, uid));
    }
    for (const uid of losers) this.#dropIfEmptied(uid);
  }

  /** A new node that was put around one that went elsewhere has no use. @param {number | undefined} uid */
  #dropIfEmptied(uid) {
    if (uid === undefined || this.base.has(uid) || [...this.#parents.values()].includes(uid)) return;
    const parent = this.#parents.get(uid);
    this.#kept.delete(uid);
    this.#parents.delete(uid);
    this.#dropIfEmptied(parent);
  }

  #findLoop() {
    const reachesTop = new Set([FILE]);
    for (const start of this.#kept) {
      /** @type {Set<number>} */
      const path = new Set();
      let uid = start;
      for (; !reachesTop.has(uid) && !path.has(uid); uid = this.#parents.get(uid) ?? FILE) path.add(uid);
      if (path.has(uid)) return [...path].slice([...path].indexOf(uid));
      for (const passed of path) reachesTop.add(passed);
    }
    return undefined;
  }

  /**
   * @param {number} uid
   * @returns {TreeNode}
   */
  build(uid) {
    this.#children ??= Map.groupBy(this.#kept, (child) => this.#parents.get(child));
    const [base, ours, theirs] = [this.base, this.ours, this.theirs].map((side) => side.get(uid)?.node);
    const own =
      ours && theirs
        ? mergeNode(base, ours, theirs, (...texts) => this.#decide(uid, ...texts) === this.ours)
        : /** @type {TreeNode} */ (ours ?? theirs);
    const children = this.#order(uid, this.#children.get(uid) ?? []).map((child) => this.build(child));
    const isAsItWas =
      children.length === own.children.length && children.every((child, at) => child === own.children[at]);
    return isAsItWas ? own : { ...own, children };
  }

  /**
   * @param {number} uid
   * @param {number[]} children
   */
  #order(uid, children) {
    const lists = [this.base, this.ours, this.theirs].map(
      (side) => side.get(uid)?.node.children.map((child) => child.uid) ?? [],
    );
    const sets = lists.map((list) => new Set(list));
    const [base, ours, theirs] = lists.map((list) => list.filter((child) => sets.every((set) => set.has(child))));
    const names = (/** @type {number[]} */ list) => list.map((child) => this.#title(child)).join(", ");
    const oursLeads =
      !isSame(ours, base) &&
      !isSame(ours, theirs) &&
      (isSame(theirs, base) || this.#decide(uid, "order", names(ours), names(theirs)) === this.ours);
    const [main, other] = oursLeads ? [lists[1], lists[2]] : [lists[2], lists[1]];
    if (uid === ROOT && children.length > 1) {
      const [mine, disk] = [lists[1][0], lists[2][0]];
      const top = this.#decide(FILE, "top node", this.#title(mine), this.#title(disk)) === this.ours ? mine : disk;
      return children.toSorted((a, b) => Number(b === top) - Number(a === top));
    }
    const wanted = new Set(children);
    return [...new Set([...interleave(main, other, (child) => wanted.has(child)), ...children])];
  }
}

/** @type {(a: TreeNode, b: TreeNode) => boolean} */
const differs = (a, b) => contentOf(a) !== contentOf(b) || !isSame(commentsOf(a.source), commentsOf(b.source));
