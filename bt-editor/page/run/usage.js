// Whether the game's agents run the file in view.

import { call } from "../api.js";
import { changed, state } from "../state.js";
import { toast } from "../ui/dialog.js";

const PATIENCE_MS = 3000;
const POLL_MS = 100;
export const OTHER_GLOBALS =
  "The game runs other globals than their file declares, and needs a restart. Until then a new global is unset there.";

/** @param {number} count */
export const agents = (count) => `${count.toLocaleString("en")} agent${count === 1 ? "" : "s"}`;

/**
 * @param {string} path
 * @returns {Promise<Usage>}
 */
async function usageOf(path) {
  const { round, ...usage } = await call("game/usage", { path });
  const known = { ...usage, path };
  if (state.tab?.file?.path === path && JSON.stringify(known) !== JSON.stringify(state.usage)) {
    state.usage = known;
    changed();
  }
  return { ...known, round };
}

export async function refreshUsage() {
  const path = state.tab?.file?.path;
  if (path && state.project.hasGame) await usageOf(path).catch(() => {});
}

/** @param {Usage} usage */
export function whyOutdated({ errors, hotReload }) {
  if (errors.length > 0) return `They keep it because of an error in ${errors.join("; ")}.`;
  return hotReload ? "" : "The game reloads its files itself, and has not done so.";
}

/**
 * Waits for the game to look at its agents, and says what they run.
 * @param {string} done What the user did, such as "Saved a.bt.json".
 * @param {string} path
 * @param {number} round The last look before that.
 */
export async function reportOnGame(done, path, round) {
  const deadline = performance.now() + PATIENCE_MS;
  let usage = await usageOf(path);
  const isPending = () =>
    (usage.round ?? 0) <= round || (!usage.hotReload && usage.outdated > 0 && usage.errors.length === 0);
  while (isPending() && performance.now() < deadline) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    usage = await usageOf(path);
  }
  const { current, outdated } = usage;
  const globals = usage.hasOtherGlobals ? ` ${OTHER_GLOBALS}` : "";
  if ((usage.round ?? 0) <= round) toast(`${done}. The game has not answered, so no agent runs it yet.`, "error");
  else if (outdated > 0)
    toast(
      `${done}. It reached ${current} of ${agents(current + outdated)}, and the others run the old version. ${whyOutdated(usage)}${globals}`,
      "error",
    );
  else if (current === 0) toast(`${done}. No agent in the game uses it.`);
  else if (globals)
    toast(`${done}. It runs on ${agents(current)}, but with the old globals. Restart the game.`, "error");
  else toast(`${done}. It reached ${agents(current)}.`);
}

/** @param {string} path Of the globals' file, which was just saved. */
export async function reportOnGlobals(path) {
  const { hasOtherGlobals } = await usageOf(path);
  if (hasOtherGlobals) toast(`Saved ${path}. The game gets these globals only when it restarts.`, "error");
  else toast(`Saved ${path}`);
}

/** @param {string} path */
export async function sendToGame(path) {
  await reportOnGame(`Sent ${path}`, path, await call("game/send", { path }));
}
