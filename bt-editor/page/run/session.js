// A run that is being watched: its tree, its recent ticks, and the one in view.
// On its own it shows a trace. The simulation and the game's agents build on it.

import { reveal } from "../canvas/camera.js";
import { load, show } from "../files/tabs.js";
import { Tab } from "../model/tab.js";
import { docFrom, preorder } from "../model/tree.js";
import { changed, state } from "../state.js";
import { byId } from "../ui/dom.js";
import { isTyping } from "../ui/typing.js";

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
  /** How many of the pinned tick's events have happened. Null shows its end. @type {number | null} */
  cursor = null;
  /** How things stand, if they were changed after the newest tick. @type {{variables: JsonObject, gauges: Gauge[]} | null} */
  present = null;
  /** By node, whether it is forced to succeed or to fail. @type {Map<number, boolean>} */
  forced = new Map();
  /** What hit the breakpoint that stopped the run. @type {{on: string, node?: number, variable?: string} | null} */
  stoppedAt = null;
  /** Whether the game has gone, and may come back. */
  isGone = false;
  /** Whether it is a trace file that ends in the middle of a line. */
  isCutOff = false;
  /** Whether the view keeps the running node in sight. */
  follows = false;
  /** By node, how many of the game's agents are in it. @type {Map<number, number>} */
  counts = new Map();
  /** The frames that the timeline shows, if not all. @type {{from: number, span: number} | null} */
  zoom = null;
  /** The version of each tree that runs. @type {Map<Tab, Doc>} */
  #running = new Map();

  /** @returns {Frame | undefined} */
  get frame() {
    return this.pinned ?? this.frames.at(-1);
  }

  get isAtNewest() {
    return this.frame === this.frames.at(-1);
  }

  /** The events of the tick in view, as far as the cursor. */
  get events() {
    return this.frame?.events.slice(0, this.cursor ?? undefined) ?? [];
  }

  /** The nodes that run at the moment in view. */
  get running() {
    if (this.cursor === null) return this.frame?.running ?? [];
    const running = new Set(this.frames[this.index - 1]?.running);
    for (const { kind, node } of this.events) {
      if (node !== null && kind === "start") running.add(node);
      else if (node !== null && /success|failure|halt/.test(kind)) running.delete(node);
    }
    return [...running];
  }

  /** The variables at the moment in view. @returns {JsonObject} */
  get variables() {
    if (this.cursor === null) return (!this.pinned && this.present?.variables) || (this.frame?.variables ?? {});
    const changes = this.events.flatMap(({ name, value }) => (name === undefined ? [] : [[name, value]]));
    return { ...this.frames[this.index - 1]?.variables, ...Object.fromEntries(changes) };
  }

  /** What the nodes would answer at the moment in view. In the middle of a tick that is not known. */
  get gauges() {
    return this.cursor === null ? (((!this.pinned && this.present) || this.frame)?.gauges ?? []) : [];
  }

  /** The tabs that show its trees, open or not. */
  get tabs() {
    return [...this.#running.keys()];
  }

  /** Whether variables can be changed and events sent. */
  get takesInput() {
    return this.kind !== "trace" && !this.pinned && !this.isGone && this.frames.length > 0;
  }

  /** Makes this the page's run. */
  begin() {
    if (state.session !== this) {
      state.session?.stop();
      // On the button that began the run, Space would end it.
      byId("canvas").focus();
    }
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
    if (homes.length > 0 && !isTyping() && !(state.tab && this.#running.has(state.tab))) show(homes[0].tab);
    changed();
  }

  /** Forgets the ticks so far. */
  rewind() {
    [this.frames, this.pinned, this.cursor, this.stoppedAt, this.present] = [[], null, null, null, null];
  }

  /**
   * @param {Frame[]} frames
   * @param {number} most How many to keep.
   */
  append(frames, most) {
    if (frames.length === 0) return;
    // A tick in view is not pushed out, up to a point.
    this.frames = [...this.frames, ...frames].slice(this.pinned ? -10 * most : -most);
    if (this.pinned && !this.frames.includes(this.pinned)) [this.pinned, this.cursor] = [this.frames[0], null];
    this.present = null;
    this.#follow();
    changed();
  }

  /** @param {number} index Of a frame. At the last, the view follows again. */
  seek(index) {
    this.pinned = index >= this.frames.length - 1 ? null : this.frames[Math.max(0, index)];
    this.cursor = null;
    this.#follow();
    changed();
  }

  /**
   * Goes through the tick in view event by event. From its end, either way leads into it.
   * @param {1 | -1} step
   */
  moveCursor(step) {
    const { frame } = this;
    if (!frame) return;
    const next = this.cursor === null ? (step > 0 ? 1 : frame.events.length) : Math.max(1, this.cursor + step);
    if (next > frame.events.length || next === 0) return this.seek(this.index);
    [this.pinned, this.cursor] = [frame, next];
    this.goTo(frame.events[next - 1].node);
    changed();
  }

  /** @type {number | undefined} */
  #followed;

  #follow() {
    const deepest = this.follows ? this.running.at(-1) : undefined;
    if (deepest !== this.#followed) this.#showUnasked(deepest);
    this.#followed = deepest;
  }

  get index() {
    return this.frame ? this.frames.lastIndexOf(this.frame) : 0;
  }

  /** @param {Tab} tab */
  isBehind(tab) {
    return this.#running.has(tab) && this.#running.get(tab) !== tab.doc;
  }

  /** Returns the breakpoints as the server takes them, on the program's nodes. */
  breakpoints() {
    return this.tabs.flatMap((tab) =>
      tab.breakpoints.flatMap(({ uid, variable, on, condition, isForAnyAgent }) => {
        const nodes = this.places.flatMap((place, node) => (place?.tab === tab && place.uid === uid ? [node] : []));
        return (variable === undefined ? nodes : [variable]).map((subject) => ({
          condition,
          isForAnyAgent,
          on: { [on]: subject },
        }));
      }),
    );
  }

  /** @param {Record<string, number | string> | null} trigger As in `{ start: 3 }`. */
  noteStop(trigger) {
    const [[on, subject] = []] = Object.entries(trigger ?? {});
    /** @type {Session["stoppedAt"]} */
    const stop = on ? { on, ...(typeof subject === "number" ? { node: subject } : { variable: subject }) } : null;
    if (JSON.stringify(stop) === JSON.stringify(this.stoppedAt)) return;
    this.stoppedAt = stop;
    if (stop) this.seek(Infinity);
    this.#showUnasked(stop?.node);
  }

  /**
   * Another selection would take away the field that is being typed in.
   * @param {number | undefined} node
   */
  #showUnasked(node) {
    if (!isTyping()) this.goTo(node);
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

  /** @param {boolean} _isPlaying */
  async play(_isPlaying) {}

  async step() {
    this.seek(this.index + 1);
  }

  async restart() {}

  /** Called when the server has been restarted, and knows nothing of this run. */
  async reconnect() {}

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

  /**
   * @param {number[]} _nodes
   * @param {boolean | null} _succeeds Null lets them run again.
   */
  async force(_nodes, _succeeds) {}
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
