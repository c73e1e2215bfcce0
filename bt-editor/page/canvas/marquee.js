// Selecting the cards that a dragged box touches.

import { h, render } from "../ui/dom.js";
import { layoutOf, toWorld } from "./camera.js";
import { follow } from "./drag.js";

/** @import { Tab } from "../model/tab.js" */

/**
 * Adds to what is selected already.
 * @param {Tab} tab
 * @param {PointerEvent} press
 */
export function dragMarquee(tab, press) {
  const before = tab.selection;
  const layer = Object.assign(document.createElement("div"), { className: "drag-layer" });
  /** @param {PointerEvent} event */
  const onMove = (event) => {
    const [left, right] = [press.clientX, event.clientX].sort((a, b) => a - b);
    const [top, bottom] = [press.clientY, event.clientY].sort((a, b) => a - b);
    if (!layer.isConnected) document.body.append(layer);
    render(
      layer,
      h("div.marquee", { style: `left:${left}px;top:${top}px;width:${right - left}px;height:${bottom - top}px` }),
    );
    const [from, to] = [toWorld(tab, left, top), toWorld(tab, right, bottom)];
    const touched = layoutOf(tab).cards.filter(
      ({ x, y, width, height, node }) =>
        !node.origin && x < to.x && x + width > from.x && y < to.y && y + height > from.y,
    );
    tab.select([...new Set([...before, ...touched.map(({ node }) => node.uid)])]);
  };
  follow(press, onMove, (outcome) => {
    layer.remove();
    if (outcome === "cancel") tab.select(before);
  });
}
