// Watches one agent of a running game. The page asks for news; the game never waits for it.

import { call, callOnLeaving } from "../api.js";
import { PAGE } from "../files/backups.js";
import { changed, state } from "../state.js";
import { toast } from "../ui/dialog.js";
import { Session } from "./session.js";

const MOST_FRAMES = 1800;
const POLL_MS = 80;
const RETRY_MS = 500;

export class Live extends Session {
  /** @type {Session["kind"]} */
  kind = "live";
  /** @type {{id: string, label: string, tree: string}[]} */
  agents = [];
  /** How many agents match the filter. Only the first are listed. */
  total = 0;
  filter = "";
  /** @type {string | null} */
  agent = null;
  wantsCounts = false;
  /** With the counts: the node whose agents alone are listed. @type {number | null} */
  inNode = null;
  /** The agent to watch again as soon as a restarted game has it. @type {string | null} */
  #awaited = null;
  /** The server's number for the agent and tree that `frames` are of. */
  #watch = 0;
  #next = 0;
  /** The lines of a trace file that come before a frame's. @type {string[]} */
  #traceHead = [];
  /** The timeline as it was when the game last went away. @type {{title: string, lines: string[]} | null} */
  lastRun = null;
  /** The last poll or order in line. @type {Promise<unknown>} */
  #queue = Promise.resolve();

  async start() {
    this.begin();
    while (state.session === this) {
      await this.#exchange();
      await new Promise((resolve) => setTimeout(resolve, this.isGone ? RETRY_MS : POLL_MS));
    }
  }

  stop() {
    super.stop();
    callOnLeaving("game/leave", { page: PAGE });
  }

  async reconnect() {
    this.#awaited ??= this.agent;
    if (this.#watch !== 0 && this.frames.length > 0) this.lastRun = this.toTrace();
    // The next run numbers its watches afresh.
    [this.#watch, this.isGone, this.isPlaying, this.agents, this.total] = [0, true, false, [], 0];
    changed();
  }

  /** Returns the timeline as a trace file, from after the last ticks that are missing in it. */
  toTrace() {
    const from = this.frames.findLastIndex(({ serial = 0 }, at, all) => all[at - 1]?.serial !== serial - 1);
    const ticks = this.frames.slice(from).flatMap(({ lines = [] }, at) => lines.slice(at === 0 ? 0 : 1));
    return { title: this.title, lines: [...this.#traceHead, ...ticks] };
  }

  /**
   * Polls, and then sends `order`. Only a poll carries the breakpoints, and an order must not overtake them.
   * @param {JsonObject} [order]
   */
  async #exchange(order) {
    const turn = this.#queue.then(async () => {
      if (state.session === this) await this.#poll().catch(() => this.reconnect());
      if (state.session === this && order) await call("game/order", order);
    });
    this.#queue = turn.catch(() => {});
    await turn;
  }

  async #poll() {
    const news = await call("game/poll", {
      page: PAGE,
      watch: this.#watch,
      next: this.#next,
      nodes: this.program.nodes.length,
      filter: this.filter,
      breakpoints: this.breakpoints(),
      wantsCounts: this.wantsCounts,
      inNode: this.wantsCounts ? this.inNode : null,
    });
    if (state.session !== this) return;
    [this.agents, this.total] = [news.agents, news.total];
    changed();
    if (news.agent === null && this.#awaited !== null) return call("game/order", { watch: this.#awaited });
    const notices = this.#awaited === null ? news.notices : [];
    if (news.agent !== this.agent && this.forced.size > 0) {
      toast(`The results that were forced on ${this.title} are lifted.`);
      this.forced.clear();
    }
    [this.agent, this.#awaited, this.isGone, this.title] = [news.agent, null, false, news.label];
    this.isPlaying = news.agent !== null && !news.isPaused;
    if (news.program) await this.adopt(news.program);
    if (news.watch !== this.#watch) this.rewind();
    [this.#watch, this.#next, this.#traceHead] = [news.watch, news.next, news.traceHead ?? this.#traceHead];
    this.append(news.frames, MOST_FRAMES);
    [this.present, this.forced] = [news.present, new Map(news.forced)];
    this.counts = new Map(
      news.counts.map((/** @type {number} */ count, /** @type {number} */ at) => [news.countsFrom + at, count]),
    );
    this.noteStop(news.stoppedAt);
    for (const notice of notices) toast(notice, "error");
    changed();
  }

  /** @param {string} agent */
  async pick(agent) {
    this.#awaited = null;
    await this.#exchange({ watch: agent });
  }

  /** @param {boolean} isPlaying */
  async play(isPlaying) {
    this.seek(Infinity);
    await this.#exchange(isPlaying ? { resume: {} } : { pause: {} });
  }

  async step() {
    await (this.isAtNewest ? this.#exchange({ step: {} }).then(() => this.seek(Infinity)) : super.step());
  }

  /**
   * @param {string} name
   * @param {Json} value
   */
  async set(name, value) {
    await this.#exchange({ set: { name, value } });
  }

  /**
   * @param {string} name
   * @param {Json} payload
   */
  async send(name, payload) {
    await this.#exchange({ send: { name, value: payload } });
    toast(`Sent ${name}`);
  }

  /**
   * @param {number[]} nodes
   * @param {boolean | null} succeeds
   */
  async force(nodes, succeeds) {
    await this.#exchange({ force: { nodes, succeeds } });
  }
}
