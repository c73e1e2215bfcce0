// Watches one agent of a running game. The page asks for news; the game never waits for it.

import { call, callOnLeaving } from "../api.js";
import { changed, state } from "../state.js";
import { toast } from "../ui/dialog.js";
import { Session } from "./session.js";

const MOST_FRAMES = 1800;
const POLL_MS = 80;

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
  /** The server's number for the agent and tree that `frames` are of. */
  #watch = 0;
  #next = 0;

  async start() {
    this.begin();
    while (state.session === this) {
      const hasFailed = await this.#poll().then(
        () => false,
        () => true,
      );
      await new Promise((resolve) => setTimeout(resolve, hasFailed ? 1000 : POLL_MS));
    }
  }

  stop() {
    super.stop();
    callOnLeaving("game/leave", {});
  }

  async #poll() {
    const known = { watch: this.#watch, next: this.#next, nodes: this.program.nodes.length };
    const news = await call("game/poll", { ...known, filter: this.filter, breakpoints: this.breakpoints() });
    if (state.session !== this) return;
    [this.agents, this.total, this.agent] = [news.agents, news.total, news.agent];
    this.title = news.label;
    this.isPlaying = news.agent !== null && !news.isPaused;
    if (news.program) await this.adopt(news.program);
    if (news.watch !== this.#watch) this.rewind();
    [this.#watch, this.#next] = [news.watch, news.next];
    this.append(news.frames, MOST_FRAMES);
    const last = this.frames.at(-1);
    if (last && news.isPaused && JSON.stringify(last.variables) !== JSON.stringify(news.variables)) {
      this.frames = this.frames.with(-1, { ...last, variables: news.variables });
    }
    this.noteStop(news.stoppedAt);
    for (const notice of news.notices) toast(notice, "error");
    changed();
  }

  /** @param {string} agent */
  async pick(agent) {
    await call("game/order", { watch: agent });
  }

  /** @param {boolean} isPlaying */
  async play(isPlaying) {
    this.pinned = null;
    await call("game/order", isPlaying ? { resume: {} } : { pause: {} });
  }

  async step() {
    await (this.pinned ? super.step() : call("game/order", { step: {} }));
  }

  /**
   * @param {string} name
   * @param {Json} value
   */
  async set(name, value) {
    await call("game/order", { set: { name, value } });
  }

  /**
   * @param {string} name
   * @param {Json} payload
   */
  async send(name, payload) {
    await call("game/order", { send: { name, value: payload } });
    toast(`Sent ${name}`);
  }
}
