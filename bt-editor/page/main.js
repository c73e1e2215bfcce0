// Starts the page.

import { call, connect, connection } from "./api.js";
import { drawCanvas } from "./canvas/canvas.js";
import { listenToPointer } from "./canvas/pointer.js";
import { canvasTools } from "./canvas/tools.js";
import { checkIfEdited } from "./checking.js";
import { backUpSoon, recoverAll, startBackups } from "./files/backups.js";
import { refresh } from "./files/disk.js";
import { open } from "./files/tabs.js";
import { listenToKeyboard } from "./keyboard.js";
import { banners } from "./panels/banner.js";
import { blackboardPanel } from "./panels/blackboard.js";
import { inspector } from "./panels/inspector.js";
import { problemsPanel } from "./panels/problems.js";
import { sidebar } from "./panels/sidebar.js";
import { restoreTheme, toolbar } from "./panels/toolbar.js";
import { forceSwitch } from "./run/forcing.js";
import { timeline } from "./run/timeline.js";
import { watchPanel } from "./run/watch.js";
import { changed, onChange, state } from "./state.js";
import { toast } from "./ui/dialog.js";
import { byId, render } from "./ui/dom.js";
import { commitTyping } from "./ui/typing.js";

const REFRESH_MS = 1500;

function draw() {
  const { tab, session } = state;
  document.title = tab ? `${tab.isDirty ? "• " : ""}${tab.title} – bt editor` : "bt editor";
  render(byId("toolbar"), toolbar());
  render(byId("left"), sidebar());
  render(
    byId("right"),
    tab && inspector(tab),
    session && forceSwitch(session),
    session && !tab?.doc.style.isGlobals ? watchPanel(session) : tab && blackboardPanel(tab),
  );
  render(byId("banner"), banners());
  render(byId("problems"), tab && problemsPanel(tab));
  render(byId("timeline"), session && timeline(session));
  render(byId("canvas-tools"), canvasTools());
  drawCanvas();
}

async function keepRefreshing() {
  await refresh().finally(() => setTimeout(keepRefreshing, REFRESH_MS));
}

addEventListener("unhandledrejection", (event) => {
  toast(event.reason?.message ?? String(event.reason), "error");
  // A refusal of the server's is no fault of the page's.
  if (event.reason?.cause) event.preventDefault();
});
addEventListener("beforeunload", (event) => {
  commitTyping();
  if (state.tabs.some((tab) => tab.isDirty)) event.preventDefault();
});
addEventListener("pagehide", () => state.session?.stop());
// An input is left alone while it is typed in, and shows the tree's own value again after.
addEventListener("focusout", changed);

restoreTheme();
state.project = await call("project");
connection.onRestart = async () => {
  state.project = await call("project");
  state.usage = null;
  for (const tab of state.tabs) tab.checked = null;
  state.session?.reconnect();
  changed();
};
const failure = await connect();
if (failure) toast(`Unsaved edits may not outlast a restart of the server: ${failure}.`, "error");
await startBackups();
onChange(draw);
onChange(checkIfEdited);
onChange(backUpSoon);
listenToKeyboard();
listenToPointer();
await keepRefreshing();
addEventListener("focus", refresh);
const recovered = await recoverAll();
if (recovered.length > 0) await refresh();
const { first: asked } = state.project;
const askedFor = state.trees.filter(({ path, index }) => path === asked?.path && index === asked.index);
const trees = [...askedFor, ...recovered.flatMap(({ file }) => file ?? []), ...state.trees];
const first =
  trees.find(({ path }) => path === decodeURIComponent(location.hash.slice(1))) ??
  trees.find(({ isGlobals }) => !isGlobals);
if (first) await open(first);
changed();
