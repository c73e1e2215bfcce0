// How wide a card's text is, without drawing it. The fonts and margins are those of canvas.css.

import { isStacked, metaOf, titleOf } from "../model/catalog.js";

const MIN_WIDTH = 150;
const MAX_WIDTH = 320;
/** The padding, the icon, and room for the sign of a run's state. */
const TITLE_EXTRA = 66;
const OPEN_BUTTON = 27;
const LINE_EXTRA = 20;
const TOKEN_EXTRA = { label: 4, value: 4, missing: 4, note: 4, variable: 18, expression: 26 };

const pen = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
const { fontFamily } = getComputedStyle(document.body);

/** @type {(font: string, text: string) => number} */
function measure(font, text) {
  pen.font = font;
  return pen.measureText(text.slice(0, 100)).width;
}

/** @type {WeakMap<Token[][], number>} */
const widths = new WeakMap();

/**
 * Returns the width that shows a row whole, within limits. A comment does not widen it.
 * @param {TreeNode} node
 * @param {Token[][]} lines
 */
export function widthOf(node, lines) {
  let width = widths.get(lines);
  if (width === undefined) {
    const title = measure(`600 ${isStacked(node) ? 12 : 13}px ${fontFamily}`, titleOf(node));
    /** @param {Token} token */
    const tokenWidth = ({ text, style }) =>
      style === "note" ? 0 : measure(`500 11.5px ${fontFamily}`, text) + TOKEN_EXTRA[style];
    const needed = Math.max(
      title + TITLE_EXTRA + (metaOf(node)?.flow === "subTree" ? OPEN_BUTTON : 0),
      ...lines.map((tokens) => tokens.reduce((sum, token) => sum + tokenWidth(token), LINE_EXTRA)),
    );
    width = Math.min(MAX_WIDTH, Math.max(MIN_WIDTH, 2 * Math.ceil(needed / 2)));
    widths.set(lines, width);
  }
  return width;
}
