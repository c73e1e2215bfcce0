// Keeps the drawn cards in step with the tree. Only those in view exist, and only changed ones are redrawn.

import { badgesIn } from "../run/gauges.js";
import { countsIn } from "../run/states.js";
import { state } from "../state.js";
import { byId, h, patch, render } from "../ui/dom.js";
import { arrowsOf } from "./arrows.js";
import { cameraOf, layoutOf, viewport } from "./camera.js";
import { cardView } from "./card.js";
import { edgePath } from "./layout.js";
import { marksOf } from "./marks.js";

/** Below this zoom no text can be read, so cards are plain blocks. */
const FAR_ZOOM = 0.22;
const OVERSCAN = 120;

/** @type {Map<number, {element: HTMLElement, look: unknown[], place: string}>} */
const drawn = new Map();
/** The edges around the view, which are good until it leaves their area. @type {WeakMap<Layout, {area: Box, d: string}>} */
const nearEdges = new WeakMap();

export function drawCanvas() {
  const { tab } = state;
  const [canvas, world] = [byId("canvas"), byId("world")];
  const stale = new Set(drawn.keys());
  if (tab) {
    const [layout, { x, y, zoom }, view] = [layoutOf(tab), cameraOf(tab), viewport()];
    const marks = marksOf(tab, layout);
    const counts = state.session ? countsIn(state.session, tab) : new Map();
    const badges = state.session ? badgesIn(state.session, tab) : new Map();
    const isFar = zoom < FAR_ZOOM;
    world.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${zoom})`;
    canvas.classList.toggle("sideways", layout.sideways);
    canvas.setAttribute("aria-activedescendant", tab.node ? `node-${tab.selected}` : "");
    /** @param {Box} box */
    const isInView = (box) =>
      x + (box.x + box.width) * zoom > -OVERSCAN &&
      y + (box.y + box.height) * zoom > -OVERSCAN &&
      x + box.x * zoom < view.width + OVERSCAN &&
      y + box.y * zoom < view.height + OVERSCAN;
    for (const card of isFar ? [] : layout.cards.filter(isInView)) {
      stale.delete(card.node.uid);
      drawCard(card, marks, badges, counts.get(card.node.uid), tab.isEditable && !card.node.origin);
    }
    drawParking(layout.parking);
    render(
      byId("edges"),
      edgeViews(layout, marks, zoom, {
        x: -x / zoom,
        y: -y / zoom,
        width: view.width / zoom,
        height: view.height / zoom,
      }),
      isFar && blockViews(layout, marks),
    );
  } else {
    drawParking(null);
    render(byId("edges"));
  }
  for (const uid of stale) {
    drawn.get(uid)?.element.remove();
    drawn.delete(uid);
  }
}

/** @param {Box | null} box */
function drawParking(box) {
  const style = box && `left:${box.x}px;top:${box.y}px;width:${box.width}px;height:${box.height}px`;
  render(byId("parking"), box && h("div", { style }, h("span", {}, "Parked: not run")));
}

/**
 * @param {Card} card
 * @param {Map<number, string>} marks
 * @param {Map<number, Badge[]>} badges
 * @param {number | undefined} count Of the agents that are in it.
 * @param {boolean} isEditable
 */
function drawCard(card, marks, badges, count, isEditable) {
  const rowMarks = card.rows.map((row) => marks.get(row.node.uid) ?? "");
  const rowBadges = card.rows.map((row) => badges.get(row.node.uid) ?? []);
  const shape = [
    rowMarks,
    JSON.stringify(rowBadges),
    card.rows.map((row) => row.node.uid),
    count,
    card.role,
    card.hidden,
    card.underDisabled,
    isEditable,
  ];
  const look = [`${shape} ${card.node.children.length} ${card.children.length}`, ...card.rows.map((row) => row.lines)];
  let entry = drawn.get(card.node.uid);
  if (!entry || look.some((part, index) => part !== entry?.look[index])) {
    const element = /** @type {HTMLElement} */ (
      patch(entry?.element, cardView(card, rowMarks, rowBadges, count, isEditable))
    );
    element.style.width = `${card.width}px`;
    entry = { element, look, place: entry?.place ?? "" };
    drawn.set(card.node.uid, entry);
  }
  const place = `translate(${card.x}px, ${card.y}px)`;
  if (entry.place !== place) entry.element.style.transform = entry.place = place;
  if (!entry.element.isConnected) byId("world").append(entry.element);
}

/**
 * @param {Layout} layout
 * @param {Map<number, string>} marks
 * @param {number} zoom
 * @param {Box} view
 */
function edgeViews(layout, marks, zoom, view) {
  /** @param {Card[]} cards */
  const pathTo = (cards) =>
    cards.map((card) => (card.parent ? edgePath(card.parent, card, layout.sideways) : "")).join("");
  let near = nearEdges.get(layout);
  if (!near || !contains(near.area, view)) {
    const area = { x: view.x - view.width, y: view.y - view.height, width: 3 * view.width, height: 3 * view.height };
    near = { area, d: pathTo(layout.cards.filter((card) => card.parent && touches(area, [card, card.parent]))) };
    nearEdges.set(layout, near);
  }
  const running = layout.cards.filter((card) => marks.get(card.rows[0].node.uid)?.includes("running"));
  const width = Math.max(1.5, 1 / zoom);
  return [
    h("path.edge", { d: near.d, "stroke-width": width }),
    h("path.edge.running", { d: pathTo(running), "stroke-width": width * 2 }),
    ...[false, true].flatMap((isSelected) => {
      const own = arrowsOf(layout).filter(
        ({ owner }) => Boolean(marks.get(owner)?.includes("selected")) === isSelected,
      );
      const lines = (/** @type {boolean} */ isFromAny) =>
        own.flatMap((one) => (one.isFromAny === isFromAny ? one.line : [])).join("");
      const look = { class: isSelected && "chosen", "stroke-width": width };
      return [
        h("path.arrow", { ...look, d: lines(false) }),
        h("path.arrow.any", { ...look, d: lines(true) }),
        h("path.arrow.head", { ...look, d: own.map(({ head }) => head).join("") }),
      ];
    }),
  ];
}

/** @type {(area: Box, box: Box) => boolean} */
const contains = (area, { x, y, width, height }) =>
  x >= area.x && y >= area.y && x + width <= area.x + area.width && y + height <= area.y + area.height;

/** Whether the box around some cards overlaps an area. @type {(area: Box, cards: Card[]) => boolean} */
const touches = (area, cards) =>
  cards.some(({ x }) => x < area.x + area.width) &&
  cards.some(({ y }) => y < area.y + area.height) &&
  cards.some(({ x, width }) => x + width > area.x) &&
  cards.some(({ y, height }) => y + height > area.y);

/**
 * From afar, all cards of one colour are one shape.
 * @param {Layout} layout
 * @param {Map<number, string>} marks
 */
function blockViews(layout, marks) {
  /** @type {Record<string, string>} */
  const shapes = { branch: "", leaf: "", found: "", error: "", running: "", selected: "" };
  for (const card of layout.cards) {
    const mark = card.rows
      .map((row) => marks.get(row.node.uid))
      .join()
      .match(/found|error|running|selected/)?.[0];
    shapes[mark ?? (card.node.children.length > 0 ? "branch" : "leaf")] +=
      `M${card.x} ${card.y}h${card.width}v${card.height}h${-card.width}z`;
  }
  return Object.entries(shapes).map(([name, d]) => h("path.block", { class: name, d }));
}
