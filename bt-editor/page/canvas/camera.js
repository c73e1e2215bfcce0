// Which part of the tree is in view.

import { changed, state } from "../state.js";
import { byId } from "../ui/dom.js";
import { inlineTree } from "./inline.js";
import { layOut } from "./layout.js";

/** @import { Tab } from "../model/tab.js" */

const LEAST_ZOOM = 0.005;
const MOST_ZOOM = 2;
const LEAST_OPENING_ZOOM = 0.4;
const READABLE_ZOOM = 0.7;
const MARGIN = 28;

/** @type {WeakMap<Tab, {inputs: unknown[], layout: Layout}>} */
const layouts = new WeakMap();

/** @param {Tab} tab */
export function layoutOf(tab) {
  const { doc, collapsed, expanded } = tab;
  const { sideways, project, tabs, trees } = state;
  const subtrees = expanded.size > 0 ? [trees, ...tabs.map((other) => other.doc.root)] : [];
  const inputs = [
    `${sideways} ${[...collapsed]} ${[...expanded]} ${subtrees.length}`,
    doc.root,
    doc.parked,
    project.nodes,
    ...subtrees,
  ];
  const last = layouts.get(tab);
  if (last && inputs.every((input, index) => input === last.inputs[index])) return last.layout;
  const layout = layOut(doc, { collapsed, sideways, inline: (node) => inlineTree(tab, node) });
  layouts.set(tab, { inputs, layout });
  return layout;
}

export function viewport() {
  return byId("canvas").getBoundingClientRect();
}

/**
 * A tree opens whole if it can be read so, and else at its root.
 * @param {Tab} tab
 */
export function cameraOf(tab) {
  if (tab.camera) return tab.camera;
  const { bounds, cards, sideways } = layoutOf(tab);
  const { width, height } = viewport();
  tab.camera = framing(bounds);
  if (tab.camera.zoom < LEAST_OPENING_ZOOM) {
    const top = sideways ? { x: MARGIN, y: height / 2 } : { x: width / 2, y: 2 * MARGIN };
    tab.camera = { ...top, zoom: READABLE_ZOOM };
  } else if (cards.length < 2 && !sideways) {
    tab.camera.y = height / 5;
  }
  return tab.camera;
}

/**
 * Makes a change to the layout, and keeps a node where it is on the screen.
 * @param {Tab} tab
 * @param {number} uid
 * @param {() => void} change
 */
export function holdingStill(tab, uid, change) {
  const before = layoutOf(tab).byUid.get(uid);
  change();
  const [after, { zoom }] = [layoutOf(tab).byUid.get(uid), cameraOf(tab)];
  if (before && after) pan(tab, (before.x - after.x) * zoom, (before.y - after.y) * zoom);
  changed();
}

/** @param {Box} box */
function framing(box) {
  const { width, height } = viewport();
  const fitting = Math.min(1, (width - 2 * MARGIN) / box.width, (height - 3 * MARGIN) / box.height);
  const zoom = Math.max(LEAST_ZOOM, fitting || 1);
  return { zoom, x: width / 2 - (box.x + box.width / 2) * zoom, y: height / 2 - (box.y + box.height / 2) * zoom };
}

/** @param {Tab} tab */
export function fit(tab) {
  tab.camera = framing(layoutOf(tab).bounds);
  changed();
}

/**
 * @param {Tab} tab
 * @param {number} dx
 * @param {number} dy
 */
export function pan(tab, dx, dy) {
  const { x, y, zoom } = cameraOf(tab);
  tab.camera = { x: x + dx, y: y + dy, zoom };
  changed();
}

/**
 * @param {Tab} tab
 * @param {number} factor
 * @param {{clientX: number, clientY: number}} [pointer] The spot that stays put. By default, the middle.
 */
export function zoomBy(tab, factor, pointer) {
  const view = viewport();
  const [atX, atY] = pointer ? [pointer.clientX - view.x, pointer.clientY - view.y] : [view.width / 2, view.height / 2];
  const camera = cameraOf(tab);
  const zoom = Math.max(LEAST_ZOOM, Math.min(MOST_ZOOM, camera.zoom * factor));
  const grown = zoom / camera.zoom;
  tab.camera = { zoom, x: atX - (atX - camera.x) * grown, y: atY - (atY - camera.y) * grown };
  changed();
}

/**
 * Where a part of the tree is in the window.
 * @param {Tab} tab
 * @param {Box} box
 */
export function onScreen(tab, box) {
  const [view, { x, y, zoom }] = [viewport(), cameraOf(tab)];
  return new DOMRect(view.x + x + box.x * zoom, view.y + y + box.y * zoom, box.width * zoom, box.height * zoom);
}

/**
 * Where a point of the window is in the tree.
 * @param {Tab} tab
 * @param {number} x
 * @param {number} y
 */
export function toWorld(tab, x, y) {
  const unit = onScreen(tab, { x: 0, y: 0, width: 1, height: 1 });
  return { x: (x - unit.x) / unit.width, y: (y - unit.y) / unit.width };
}

/**
 * Selects nodes, and moves the view as little as will show the last.
 * @param {Tab} tab
 * @param {number | null | number[]} uids
 */
export function reveal(tab, uids) {
  tab.select(uids);
  const card = layoutOf(tab).byUid.get(tab.selected ?? 0);
  if (!card) return;
  if (cameraOf(tab).zoom < 0.3) {
    tab.camera = framing(card);
    zoomBy(tab, READABLE_ZOOM);
  }
  const [view, box] = [viewport(), onScreen(tab, card)];
  /** @type {(before: number, after: number) => number} */
  const nudge = (before, after) => Math.max(0, MARGIN - before) - Math.max(0, MARGIN - after);
  pan(tab, nudge(box.left - view.left, view.right - box.right), nudge(box.top - view.top, view.bottom - box.bottom));
}
