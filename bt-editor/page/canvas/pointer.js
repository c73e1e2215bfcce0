// What the mouse does on the canvas.

import { commands, nodeMenu } from "../commands.js";
import { carriedWith, move } from "../edits.js";
import { changed, flush, state } from "../state.js";
import { byId } from "../ui/dom.js";
import { showMenu } from "../ui/popup.js";
import { pan, viewport, zoomBy } from "./camera.js";
import { dragNode, follow } from "./drag.js";

/**
 * @param {Event} event
 * @param {string} name Of a `data-` attribute on what was pointed at, or around it.
 */
function dataAt(event, name) {
  return /** @type {Element} */ (event.target).closest(`[data-${name}]`)?.getAttribute(`data-${name}`);
}

/** @param {Event} event */
function uidAt(event) {
  const uid = dataAt(event, "uid") ?? dataAt(event, "card");
  return uid ? Number(uid) : null;
}

export function listenToPointer() {
  const canvas = byId("canvas");
  let before = viewport();
  // What is in the middle stays there when a panel opens.
  new ResizeObserver(() => {
    const now = viewport();
    for (const tab of state.tabs.filter(({ camera }) => camera)) {
      pan(tab, (now.width - before.width) / 2, (now.height - before.height) / 2);
    }
    before = now;
    changed();
    flush();
  }).observe(canvas);

  canvas.addEventListener("pointerdown", (event) => {
    const { tab } = state;
    if (!tab || event.button === 2) return;
    const uid = event.button === 0 ? uidAt(event) : null;
    if (uid !== null) tab.select(uid);
    if (dataAt(event, "action")) return;
    const { node } = tab;
    if (uid !== null && node && tab.isEditable) {
      dragNode(event, carriedWith(tab, node), (at) => at && move(tab, node, at));
    } else {
      follow(
        event,
        (_, dx, dy) => pan(tab, dx, dy),
        (outcome) => outcome === "click" && event.button === 0 && tab.select(uid),
      );
    }
  });

  canvas.addEventListener("click", (event) => {
    const action = dataAt(event, "action");
    if (action) canvas.focus();
    if (action === "add" || action === "fold" || action === "open") commands[action].run();
  });

  canvas.addEventListener("dblclick", (event) => {
    if (uidAt(event) === null || dataAt(event, "action")) return;
    [commands.open, commands.rename].find((command) => command.enabled?.())?.run();
  });

  canvas.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    if (!state.tab) return;
    if (event.button === 2) state.tab.select(uidAt(event));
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
