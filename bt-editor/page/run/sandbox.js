// Runs a tree on the server without a game, with mocks for the game's nodes.

import { call } from "../api.js";
import { drafts } from "../checking.js";
import { pathFor } from "../files/names.js";
import { save, writeNew } from "../files/saving.js";
import { changed, state } from "../state.js";
import { askText, toast } from "../ui/dialog.js";
import { Session } from "./session.js";
import { splitKey } from "./variables.js";

/** @import { Tab } from "../model/tab.js" */

const MOST_FRAMES = 1800;
const BEAT_MS = 50;

export class Sandbox extends Session {
  /** @type {Session["kind"]} */
  kind = "sandbox";
  /** @type {Record<string, Mock>} */
  mocks = {};
  seed = 0;
  dt = 0.1;
  speed = 1;
  #id = 0;
  /** Calls take turns, so that frames arrive in order. @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #plays = 0;
  /** What the user has set in this run. @type {Map<string, Json>} */
  #set = new Map();

  /** @param {Tab} tab */
  constructor(tab) {
    super();
    this.tab = tab;
    this.title = tab.title;
  }

  /**
   * @template T
   * @param {() => Promise<T>} task
   */
  #inTurn(task) {
    const done = this.#queue.then(task);
    this.#queue = done.catch(() => {
      this.isPlaying = false;
      changed();
    });
    return done;
  }

  /** @param {boolean} [keepsVariables] Whether what the user set and forced is so again. */
  async restart(keepsVariables = false) {
    if (!keepsVariables) this.#set.clear();
    // After an edit, nodes and the uses of subtrees have other numbers.
    const isSameTree = keepsVariables && !this.tabs.some((tab) => this.isBehind(tab));
    const forced = isSameTree ? [...this.forced] : [];
    await this.#inTurn(async () => {
      const { mocks, seed, dt } = this;
      const run = await call("simulation/start", { ...drafts(this.tab), mocks, seed, dt });
      [this.#id, this.mocks] = [run.id, run.mocks];
      this.begin();
      await this.adopt(run.program);
      this.rewind();
      this.forced.clear();
      this.append([run.frame], MOST_FRAMES);
    });
    for (const [key, value] of this.#set) if (isSameTree || !splitKey(key).scope) await this.set(key, value);
    for (const [node, succeeds] of forced) await this.force([node], succeeds);
  }

  reconnect() {
    this.isPlaying = false;
    return this.restart(true);
  }

  /** @param {number} ticks */
  #advance(ticks) {
    return this.#inTurn(async () => {
      const { frames, stoppedAt, program } = await call("simulation/step", {
        id: this.#id,
        ticks,
        breakpoints: this.breakpoints(),
      });
      if (program) await this.adopt(program);
      this.append(frames, MOST_FRAMES);
      this.stoppedAt = null;
      this.noteStop(stoppedAt);
      if (stoppedAt !== null) this.isPlaying = false;
    });
  }

  /** @param {boolean} isPlaying */
  async play(isPlaying) {
    const play = ++this.#plays;
    this.isPlaying = isPlaying;
    this.seek(Infinity);
    let [owed, last] = [1, performance.now()];
    while (this.isPlaying && play === this.#plays) {
      if (owed >= 1) await this.#advance(Math.floor(owed));
      await new Promise((resolve) => setTimeout(resolve, BEAT_MS));
      // A page that was hidden does not race to catch up.
      const seconds = Math.min(0.5, (performance.now() - last) / 1000);
      [owed, last] = [(owed % 1) + (seconds * this.speed) / this.dt, performance.now()];
    }
  }

  async step() {
    this.isPlaying = false;
    await (this.isAtNewest ? this.#advance(1).then(() => this.pinned && this.seek(Infinity)) : super.step());
  }

  /**
   * @param {string} name
   * @param {Json} value
   */
  async set(name, value) {
    await this.#inTurn(async () => {
      this.present = await call("simulation/set", { id: this.#id, name, value });
      this.#set.set(name, value);
      changed();
    });
  }

  /**
   * @param {string} name
   * @param {Json} payload
   */
  async send(name, payload) {
    await this.#inTurn(() => call("simulation/send", { id: this.#id, name, value: payload }));
    toast(`The next tick sees ${name}`);
  }

  /**
   * @param {number[]} nodes
   * @param {boolean | null} succeeds
   */
  async force(nodes, succeeds) {
    await this.#inTurn(() => call("simulation/force", { id: this.#id, nodes, succeeds }));
    for (const node of nodes) succeeds === null ? this.forced.delete(node) : this.forced.set(node, succeeds);
    changed();
  }

  async saveScenario() {
    await this.play(false);
    const tabs = state.tabs.filter((tab) => this.places.some((place) => place?.tab === tab));
    if (tabs.some((tab) => this.isBehind(tab))) {
      return toast("The tree has changed since this run began. Restart, and save that run.", "error");
    }
    const trees = tabs.filter((tab) => tab.isDirty || (tab === this.tab && tab.file?.imported));
    const globals = state.tabs.filter((tab) => tab.isDirty && tab.doc.style.isGlobals);
    const needsSaving = [...trees, ...globals];
    const name = await askText({
      title: "Save as a scenario",
      note: `bt test replays this run, and fails if the tree no longer does the same.${trees.length > 0 ? " The tree is saved with it." : ""}${globals.length > 0 ? " The globals are saved with it." : ""}`,
      label: "File name",
      initial: this.tab.file?.path.replace(/(\.bt|\.btree)?\.\w+$/, ".scenario.json"),
      action: "Save",
    });
    if (!name) return;
    const path = pathFor(name, ".scenario.json");
    // Nothing is saved until the user has agreed to replace a scenario of that name.
    const agreed = await writeNew("scenario/check", { path });
    if (!agreed) return;
    for (const tab of needsSaving) if (!(await save(tab))) return;
    const request = { id: this.#id, path, base: agreed.base, tree: this.tab.file?.path };
    if (await writeNew("simulation/save", request)) toast(`Saved ${path}`);
  }
}
