// A run that is being watched: its tree, its recent ticks, and the one in view.
// On its own it shows a trace. The simulation and the game's agents build on it.

import { reveal } from "../canvas/camera.js";
import { inlineUid } from "../canvas/inline.js";
import { load, show } from "../files/tabs.js";
import { Tab } from "../model/tab.js";
import { docFrom, preorder } from "../model/tree.js";
import { changed, state } from "../state.js";

/** How many ticks a result stays faintly on its node. */
const AFTERGLOW = 40;
const RESULTS = { success: "succeeded", failure: "failed", fault: "failed", halt: "halted" };

export class Session {
  /** @type {"trace" | "sandbox" | "live"} */
  kind = "trace";
  title = "";
  /** @type {Program} */
  program = { documents: [], nodes: [] };
  /** Where each of the program's nodes is drawn. @type {({tab: Tab, uid: number} | undefined)[]} */
  places = [];
  /** @type {Frame[]} */
  frames = [];
  /** The tick in view. Null follows the newest. @type {Frame | null} */
  pinned = null;
  isPlaying = false;
  /** The node whose breakpoint stopped the run. @type {number | null} */
  stoppedAt = null;
  /** The version of each tree that runs. @type {Map<Tab, Doc>} */
  #running = new Map();

  /** @returns {Frame | undefined} */
  get frame() {
    return this.pinned ?? this.frames.at(-1);
  }

  /** Whether variables can be changed and events sent. */
  get takesInput() {
    return this.kind !== "trace" && !this.pinned && this.frames.length > 0;
  }

  /** Makes this the page's run. */
  begin() {
    if (state.session !== this) state.session?.stop();
    state.session = this;
    state.sidebar = "run";
    changed();
  }

  stop() {
    this.isPlaying = false;
    state.session = null;
    this.#closeViews([]);
    changed();
  }

  /** @param {Tab[]} kept */
  #closeViews(kept) {
    state.tabs = state.tabs.filter((tab) => tab.file || kept.includes(tab));
    if (state.tab && !state.tabs.includes(state.tab)) show(kept[0] ?? state.tabs[0] ?? null);
  }

  /**
   * Shows a program on the open trees where they have its shape, and else in tabs of its own.
   * @param {Program} program
   */
  async adopt(program) {
    const homes = await Promise.all(program.documents.map((document) => homeOf(document, this.kind === "trace")));
    if (state.session !== this) return;
    const uids = homes.map(({ doc }) => preorder(doc.root).map(({ uid }) => uid));
    this.program = program;
    this.places = program.nodes.map(({ document, index }) =>
      index === null ? undefined : { tab: homes[document].tab, uid: uids[document][index] },
    );
    this.#running = new Map(homes.map(({ tab, doc }) => [tab, doc]));
    state.tabs = [...new Set([...state.tabs, ...this.#running.keys()])];
    this.#closeViews([...this.#running.keys()]);
    if (homes.length > 0 && !(state.tab && this.#running.has(state.tab))) show(homes[0].tab);
    changed();
  }

  /** Forgets the ticks so far. */
  rewind() {
    [this.frames, this.pinned, this.stoppedAt] = [[], null, null];
  }

  /**
   * @param {Frame[]} frames
   * @param {number} most How many to keep.
   */
  append(frames, most) {
    if (frames.length === 0) return;
    // A tick in view is not pushed out, up to a point.
    this.frames = [...this.frames, ...frames].slice(this.pinned ? -10 * most : -most);
    if (this.pinned && !this.frames.includes(this.pinned)) this.pinned = this.frames[0];
    changed();
  }

  /** @param {number} index Of a frame. At the last, the view follows again. */
  seek(index) {
    this.pinned = index >= this.frames.length - 1 ? null : this.frames[Math.max(0, index)];
    changed();
  }

  get index() {
    return this.frame ? this.frames.lastIndexOf(this.frame) : 0;
  }

  /** @param {Tab} tab */
  isBehind(tab) {
    return this.#running.has(tab) && this.#running.get(tab) !== tab.doc;
  }

  /** The program's nodes that have a breakpoint. */
  breakpoints() {
    return this.places.flatMap((place, node) => (place?.tab.breakpoints.has(place.uid) ? [node] : []));
  }

  /** @param {number | null} node */
  noteStop(node) {
    if (node === this.stoppedAt) return;
    this.stoppedAt = node;
    if (node !== null) this.pinned = null;
    this.goTo(node);
  }

  /** @param {number | null | undefined} node Of the program. */
  goTo(node) {
    const place = this.places[node ?? -1];
    if (!place) return;
    if (!state.tabs.includes(place.tab)) state.tabs.push(place.tab);
    if (state.tab !== place.tab) show(place.tab);
    reveal(place.tab, place.uid);
  }

  /**
   * Shows the tree that runs under a SubTree node.
   * @param {Tab} tab
   * @param {TreeNode} node
   */
  enter(tab, node) {
    const inner = this.program.nodes.findIndex(({ parent }) => {
      const place = this.places[parent ?? -1];
      return place?.tab === tab && place.uid === node.uid;
    });
    this.goTo(inner);
    return inner >= 0;
  }

  /**
   * Returns the uid that a node of the program has in a tab, which may show it in an expanded subtree.
   * @param {Tab} tab
   * @param {number | null} node
   * @returns {number | undefined}
   */
  #drawnAs(tab, node) {
    const [place, { nodes }] = [this.places[node ?? -1], this.program];
    if (node === null || !place || place.tab === tab || tab.expanded.size === 0)
      return place?.tab === tab ? place.uid : undefined;
    let host = nodes[node].parent;
    while (host !== null && nodes[host].document === nodes[node].document) host = nodes[host].parent;
    const drawnHost = this.#drawnAs(tab, host);
    return drawnHost && tab.expanded.has(drawnHost) ? inlineUid(drawnHost, place.uid) : undefined;
  }

  /**
   * @param {Tab} tab
   * @returns {Map<number, string>} Class names, by node, for the tick in view.
   */
  statesIn(tab) {
    const states = new Map();
    /** @type {(node: number | null, look: string) => unknown} */
    const mark = (node, look) => {
      const uid = this.#drawnAs(tab, node);
      return uid && states.set(uid, look);
    };
    for (const frame of this.frames.slice(Math.max(0, this.index - AFTERGLOW), this.index + 1)) {
      for (const { kind, node } of frame.events) {
        const result = Reflect.get(RESULTS, kind);
        if (result) mark(node, frame === this.frame ? result : `${result} earlier`);
      }
    }
    for (const node of this.frame?.running ?? []) mark(node, "running");
    const stop = this.pinned ? undefined : this.places[this.stoppedAt ?? -1];
    if (stop?.tab === tab) states.set(stop.uid, `${states.get(stop.uid) ?? ""} stopped`);
    return states;
  }

  /** @param {boolean} _isPlaying */
  async play(_isPlaying) {}

  async step() {
    this.seek(this.index + 1);
  }

  async restart() {}

  /**
   * @param {string} _name
   * @param {Json} _value
   */
  async set(_name, _value) {}

  /**
   * @param {string} _name
   * @param {Json} _payload
   */
  async send(_name, _payload) {}
}

/**
 * @param {Program["documents"][number]} document
 * @param {boolean} isPast A trace is shown as it was recorded, whatever its files hold now.
 * @returns {Promise<{tab: Tab, doc: Doc}>}
 */
async function homeOf({ path, name, tree }, isPast) {
  /** @param {Doc} doc */
  const shape = (doc) =>
    preorder(doc.root)
      .map(({ json, children }) => `${String(json.type).replace(/^(bt|game):/, "")} ${children.length}`)
      .join();
  const inFile = state.trees.filter((entry) => entry.path === path);
  const entry =
    inFile.find((one) => one.name === name) ?? inFile[0] ?? state.trees.find((one) => name && one.name === name);
  const tab = entry && !isPast ? await load(entry) : undefined;
  const wanted = shape(docFrom(tree));
  const versions = tab
    ? [
        tab.doc,
        tab.saved,
        ...tab.past
          .slice(-20)
          .map(({ to }) => to)
          .reverse(),
      ]
    : [];
  const doc = versions.find((version) => shape(version) === wanted);
  if (tab && doc) return { tab, doc };
  const view = new Tab(docFrom(tree), null);
  return { tab: view, doc: view.doc };
}
