// Dragging a node, from the palette or the tree, to a place in the tree.

import { metaOf, takesChild, titleOf } from "../model/catalog.js";
import { areWrappers } from "../model/shape.js";
import { preorder } from "../model/tree.js";
import { state } from "../state.js";
import { h, render } from "../ui/dom.js";
import { nodeIcon } from "../ui/icons.js";
import { layoutOf, onScreen, pan, toWorld, viewport } from "./camera.js";

/** @import { Tab } from "../model/tab.js" */

const SLACK = 5;
const REACH = 70;
const SCROLL_BAND = 24;

/**
 * Follows a pressed pointer until it is let go, or Escape is pressed.
 * @param {PointerEvent} press
 * @param {(event: PointerEvent, dx: number, dy: number) => void} onMove Once it has clearly moved.
 * @param {(outcome: "click" | "drop" | "cancel") => void} onEnd
 */
export function follow(press, onMove, onEnd) {
  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true };
  let last = press;
  /** @param {"click" | "drop" | "cancel"} outcome */
  const end = (outcome) => {
    listening.abort();
    onEnd(outcome);
  };
  /** @param {PointerEvent} event */
  const move = (event) => {
    const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
    if (last === press && Math.hypot(dx, dy) < SLACK) return;
    last = event;
    onMove(event, dx, dy);
  };
  addEventListener("pointermove", move, options);
  addEventListener("pointerup", () => end(last === press ? "click" : "drop"), options);
  addEventListener("pointercancel", () => end("cancel"), options);
  addEventListener("keydown", (event) => event.key === "Escape" && end("cancel"), options);
}

/**
 * @param {PointerEvent} press
 * @param {readonly TreeNode[]} nodes What is carried. A decorator without a child wraps what it is dropped on.
 * @param {(at: Placement) => void} onDrop
 * @param {() => void} [onClick]
 */
export function dragNodes(press, nodes, onDrop, onClick) {
  const { tab } = state;
  if (!tab?.takesNodes || press.button !== 0) return;
  const layer = document.createElement("div");
  layer.className = "drag-layer";
  const carried = new Set(nodes.flatMap((node) => preorder(node)).map(({ uid }) => uid));
  /** @type {ReturnType<typeof targetAt>} */
  let target;
  /** @param {PointerEvent} event */
  const onMove = (event) => {
    const { clientX: x, clientY: y } = event;
    if (!layer.isConnected) document.body.append(layer);
    scrollNearEdge(tab, x, y);
    target = targetAt(tab, x, y, carried, areWrappers(nodes));
    const box = target?.box;
    render(
      layer,
      h(
        "div.ghost",
        { style: `left:${x}px;top:${y}px` },
        nodeIcon(metaOf(nodes[0])),
        nodes.length > 1 ? `${nodes.length} nodes` : titleOf(nodes[0]),
        target?.at.where === "parked" && h("small", {}, "Park"),
      ),
      box &&
        h("div.drop", {
          class: target?.at.where,
          style: `left:${box.x}px;top:${box.y}px;width:${box.width}px;height:${box.height}px`,
        }),
    );
  };
  follow(press, onMove, (outcome) => {
    layer.remove();
    if (outcome === "click") onClick?.();
    else if (outcome === "drop" && target) onDrop(target.at);
  });
}

/**
 * @param {DOMRect} box
 * @param {number} x
 * @param {number} y
 */
function distanceTo(box, x, y) {
  return Math.hypot(Math.max(box.left - x, 0, x - box.right), Math.max(box.top - y, 0, y - box.bottom));
}

/**
 * @param {Tab} tab
 * @param {number} x
 * @param {number} y
 */
function scrollNearEdge(tab, x, y) {
  const view = viewport();
  /** @type {(before: number, after: number) => number} */
  const push = (before, after) => 12 * (Number(before < SCROLL_BAND) - Number(after < SCROLL_BAND));
  if (distanceTo(view, x, y) === 0) pan(tab, push(x - view.left, view.right - x), push(y - view.top, view.bottom - y));
}

/**
 * @param {Tab} tab
 * @param {number} x
 * @param {number} y
 * @param {Set<number>} carried
 * @param {boolean} isWrapper
 * @returns {{at: Placement, box?: DOMRect} | undefined}
 */
function targetAt(tab, x, y, carried, isWrapper) {
  if (distanceTo(viewport(), x, y) > 0) return undefined;
  if (!tab.doc.root) return { at: { where: "root" } };
  const { cards, sideways } = layoutOf(tab);
  const { x: worldX, y: worldY } = toWorld(tab, x, y);
  /** @param {Card} card */
  const distance = (card) => distanceTo(new DOMRect(card.x, card.y, card.width, card.height), worldX, worldY);
  const card = cards.reduce((best, next) => (distance(next) < distance(best) ? next : best));
  if (distance(card) > REACH) return { at: { where: "parked" } };
  if (carried.has(card.node.uid) || card.node.origin) return undefined;

  const box = onScreen(tab, card);
  if (isWrapper) {
    const row = card.rows.findLast(({ top }) => card.y + top <= worldY) ?? card.rows[0];
    const wrapped = onScreen(tab, { ...card, y: card.y + row.top, height: card.height - row.top });
    return carried.has(row.node.uid) ? undefined : { at: { uid: row.node.uid, where: "around" }, box: wrapped };
  }
  const across = sideways ? (y - box.top) / box.height : (x - box.left) / box.width;
  if (takesChild(card.node) && (!card.parent || Math.abs(across - 0.5) < 0.3)) {
    return { at: { uid: card.node.uid, where: "into" }, box };
  }
  const where = across < 0.5 ? "before" : "after";
  const gap = (where === "before" ? -7 : 7 + (sideways ? card.height : card.width)) * (box.width / card.width) - 2;
  const line = sideways
    ? new DOMRect(box.x, box.y + gap, box.width, 4)
    : new DOMRect(box.x + gap, box.y, 4, box.height);
  return { at: { uid: card.rows[0].node.uid, where }, box: line };
}
