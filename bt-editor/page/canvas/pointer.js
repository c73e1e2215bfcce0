// What the mouse does on the canvas.

import { commands, fold, nodeMenu } from "../commands.js";
import { move } from "../edits.js";
import { open } from "../files/tabs.js";
import { carriedWith } from "../model/shape.js";
import { changed, flush, state } from "../state.js";
import { toast } from "../ui/dialog.js";
import { byId } from "../ui/dom.js";
import { showMenu } from "../ui/popup.js";
import { layoutOf, onScreen, pan, reveal, viewport, zoomBy } from "./camera.js";
import { dragNodes, follow } from "./drag.js";
import { toggleInline } from "./inline.js";
import { dragMarquee } from "./marquee.js";

const TOP_MARGIN = 20;

/**
 * @param {Event} event
 * @param {string} name Of a `data-` attribute on what was pointed at, or around it.
 */
function dataAt(event, name) {
  return /** @type {Element} */ (event.target).closest(`[data-${name}]`)?.getAttribute(`data-${name}`);
}

/** @param {Event} event */
function nodeAt(event) {
  const uid = Number(dataAt(event, "uid") ?? dataAt(event, "card"));
  const card = state.tab && layoutOf(state.tab).byUid.get(uid);
  return card?.rows.find((row) => row.node.uid === uid)?.node;
}

/** A card of a subtree that is shown in place stands for its SubTree node. @param {Event} event */
function uidAt(event) {
  const node = nodeAt(event);
  return node?.origin?.top ?? node?.uid ?? null;
}

/** @param {PointerEvent} event */
function onPress(event) {
  const { tab } = state;
  if (!tab || event.button === 2) return;
  const uid = event.button === 0 ? uidAt(event) : null;
  const isAdding = event.button === 0 && (event.shiftKey || event.ctrlKey || event.metaKey);
  const others = tab.selection.filter((other) => other !== uid);
  const wasSelected = others.length < tab.selection.length;
  if (dataAt(event, "action")) return tab.select(uid);
  if (isAdding) return uid === null ? dragMarquee(tab, event) : tab.select(wasSelected ? others : [...others, uid]);
  if (uid !== null) tab.select(wasSelected ? [...others, uid] : uid);
  if (uid !== null && nodeAt(event)?.origin)
    toast("The whole SubTree is selected. Double-click to edit this node in its own tree.");
  if (uid !== null && tab.isEditable && !nodeAt(event)?.origin) {
    dragNodes(
      event,
      carriedWith(tab.doc, tab.nodes),
      (at) => move(tab, tab.nodes, at),
      () => tab.select(uid),
    );
  } else {
    follow(
      event,
      (_, dx, dy) => pan(tab, dx, dy),
      (outcome) => outcome === "click" && event.button === 0 && tab.select(uid),
    );
  }
}

/** @param {NonNullable<TreeNode["origin"]>} origin */
async function openAt({ entry, uid }) {
  await open(entry);
  if (state.tab) reveal(state.tab, uid);
}

export function listenToPointer() {
  const canvas = byId("canvas");
  let before = viewport();
  // What is in the middle stays there when a panel opens.
  new ResizeObserver(() => {
    const now = viewport();
    for (const tab of state.tabs.filter(({ camera }) => camera)) {
      // The top of the tree is not pushed out of view.
      const room = onScreen(tab, layoutOf(tab).bounds).top - now.top - TOP_MARGIN;
      const dy = (now.height - before.height) / 2;
      pan(tab, (now.width - before.width) / 2, room < -TOP_MARGIN ? dy : Math.max(dy, Math.min(0, -room)));
    }
    before = now;
    changed();
    flush();
  }).observe(canvas);

  canvas.addEventListener("pointerdown", onPress);

  canvas.addEventListener("click", (event) => {
    const [action, node, { tab }] = [dataAt(event, "action"), nodeAt(event), state];
    if (!action || !node || !tab) return;
    canvas.focus();
    if (action === "inline") toggleInline(tab, node);
    else if (action === "fold") fold(tab, node);
    else if (node.origin) openAt(node.origin);
    else if (action === "add" || action === "open") commands[action].run();
  });

  canvas.addEventListener("dblclick", (event) => {
    const node = nodeAt(event);
    if (!node || dataAt(event, "action") || event.shiftKey) return;
    if (node.origin) openAt(node.origin);
    else [commands.open, commands.rename].find((command) => command.enabled?.())?.run();
  });

  canvas.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    if (!state.tab) return;
    if (event.button === 2 && !state.tab.selection.includes(uidAt(event) ?? 0)) state.tab.select(uidAt(event));
    showMenu(nodeMenu(), { x: event.clientX, y: event.clientY });
  });

  canvas.addEventListener("wheel", onWheel, { passive: false });
}

/** @param {WheelEvent} event */
function onWheel(event) {
  event.preventDefault();
  if (!state.tab) return;
  const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 16;
  const [dx, dy] = [event.deltaX * scale, event.deltaY * scale];
  // A pinch on a touchpad comes as a wheel with Ctrl held.
  if (event.ctrlKey || event.metaKey) zoomBy(state.tab, Math.exp(-Math.max(-25, Math.min(25, dy)) / 100), event);
  else if (event.shiftKey) pan(state.tab, -(dx || dy), 0);
  else pan(state.tab, -dx, -dy);
}
