// Places the cards: each level on its own line, parents centred, and branches as close as they fit.

import { isStacked } from "../model/catalog.js";
import { isMachine, roleOf } from "../model/machine.js";
import { summarize } from "../model/summary.js";
import { preorder } from "../model/tree.js";
import { ARROW_ROOM } from "./arrows.js";
import { widthOf } from "./size.js";

// Heights are fixed, so that nothing has to be drawn to be measured. canvas.css keeps to them.
const MAIN_ROW = 36;
const STACKED_ROW = 28;
const LINE = 19;
const SIBLING_GAP = 14;
const LEVEL_GAP = 52;
const PARKING_GAP = 90;

/**
 * @typedef {object} Options
 * @property {Set<number>} collapsed
 * @property {boolean} sideways Whether children stand to the right of their parent, not under it.
 * @property {(node: TreeNode) => TreeNode | undefined} inline Returns the subtree to draw under a node.
 */

/**
 * The parked branches stand in a row beside the tree.
 * @param {Doc} doc
 * @param {Options} options
 * @returns {Layout}
 */
export function layOut({ root, parked }, options) {
  const { sideways } = options;
  const [across, breadth] = sideways ? /** @type {const} */ (["y", "height"]) : /** @type {const} */ (["x", "width"]);
  const tree = root ? layOutBranch(root, options) : [];
  let edge = boundsOf(tree)[across] + boundsOf(tree)[breadth] + PARKING_GAP;
  const loose = parked.flatMap((top) => {
    const branch = layOutBranch(top, options);
    const bounds = boundsOf(branch);
    for (const card of branch) card[across] += edge - bounds[across];
    edge += bounds[breadth] + 2 * SIBLING_GAP;
    return branch;
  });
  const cards = [...tree, ...loose];
  const byUid = new Map(cards.flatMap((card) => card.rows.map((row) => [row.node.uid, card])));
  return { cards, byUid, bounds: boundsOf(cards), parking: loose.length > 0 ? boundsOf(loose) : null, sideways };
}

/**
 * @param {TreeNode} root
 * @param {Options} options
 */
function layOutBranch(root, { collapsed, sideways, inline }) {
  /** @type {Card[][]} */
  const levels = [];
  /** @type {Card[]} */
  const cards = [];
  /** @type {(top: TreeNode, parent: Card | null, depth: number) => Card} */
  const build = (top, parent, depth) => {
    const card = cardOf(top, parent);
    cards.push(card);
    levels[depth] ??= [];
    levels[depth].push(card);
    if (collapsed.has(card.node.uid)) card.hidden = preorder(card.node).length - 1;
    else card.children = [inline(card.node) ?? card.node.children].flat().map((child) => build(child, card, depth + 1));
    card.children.forEach((child, index) => {
      child.role = roleOf(card.node, index);
    });
    return card;
  };
  const [across, breadth, along, length] = sideways
    ? /** @type {const} */ (["y", "height", "x", "width"])
    : /** @type {const} */ (["x", "width", "y", "height"]);
  pack(build(root, null, 0), across, breadth);
  for (const card of cards) card[across] += card.parent?.[across] ?? 0;
  let offset = 0;
  for (const level of levels) {
    for (const card of level) {
      card[across] -= card[breadth] / 2;
      card[along] = offset;
    }
    offset += level.reduce((longest, card) => Math.max(longest, card[length]), 0) + LEVEL_GAP;
    if (level.some((card) => isMachine(card.node) && card.children.length > 0)) offset += ARROW_ROOM;
  }
  return cards;
}

/**
 * @param {TreeNode} top
 * @param {Card | null} parent
 * @returns {Card}
 */
function cardOf(top, parent) {
  /** @type {Row[]} */
  const rows = [];
  let [width, height] = [0, 0];
  for (let node = top; ; node = node.children[0]) {
    const lines = summarize(node);
    const own = (isStacked(node) ? STACKED_ROW : MAIN_ROW) + lines.length * LINE + (lines.length > 0 ? 2 : 0);
    rows.push({ node, lines, top: height, height: own });
    [width, height] = [Math.max(width, widthOf(node, lines)), height + own];
    if (isStacked(node)) continue;
    const underDisabled = !!parent && (parent.underDisabled || parent.rows.some((row) => row.node.json.disabled));
    return { x: 0, y: 0, width, height, rows, node, parent, children: [], hidden: 0, underDisabled };
  }
}

/**
 * Sets each child's centre relative to its parent's.
 * @param {Card} card
 * @param {"x" | "y"} across
 * @param {"width" | "height"} breadth
 * @returns {{low: number, high: number}[]} How far the branch reaches to each side, on each level.
 */
function pack(card, across, breadth) {
  /** @type {{low: number, high: number}[]} */
  const outline = [];
  for (const child of card.children) {
    const reach = pack(child, across, breadth);
    const shift = reach
      .slice(0, outline.length)
      .reduce((most, { low }, level) => Math.max(most, outline[level].high + SIBLING_GAP * (level ? 2 : 1) - low), 0);
    child[across] = shift;
    reach.forEach(({ low, high }, level) => {
      outline[level] = { low: outline[level]?.low ?? low + shift, high: high + shift };
    });
  }
  const middle = (card.children.at(-1)?.[across] ?? 0) / 2;
  for (const child of card.children) child[across] -= middle;
  const own = { low: -card[breadth] / 2, high: card[breadth] / 2 };
  return [own, ...outline.map(({ low, high }) => ({ low: low - middle, high: high - middle }))];
}

/** @param {Box[]} boxes */
function boundsOf(boxes) {
  let { x, y } = boxes[0] ?? { x: 0, y: 0 };
  let [right, bottom] = [x, y];
  for (const box of boxes) {
    [x, y] = [Math.min(x, box.x), Math.min(y, box.y)];
    [right, bottom] = [Math.max(right, box.x + box.width), Math.max(bottom, box.y + box.height)];
  }
  return { x, y, width: right - x, height: bottom - y };
}

/**
 * The line from a card's parent to it, with rounded corners.
 * @param {Card} parent
 * @param {Card} card
 * @param {boolean} sideways
 */
export function edgePath(parent, card, sideways) {
  const [from, start, to, end] = sideways
    ? [parent.y + parent.height / 2, parent.x + parent.width, card.y + card.height / 2, card.x]
    : [parent.x + parent.width / 2, parent.y + parent.height, card.x + card.width / 2, card.y];
  /** @type {(across: number, along: number) => string} */
  const at = (across, along) => (sideways ? `${along} ${across}` : `${across} ${along}`);
  const bend = end - LEVEL_GAP / 2 + 2 - (isMachine(parent.node) ? ARROW_ROOM : 0);
  const radius = Math.min(10, Math.abs(to - from) / 2);
  const turn = Math.sign(to - from) * radius;
  return (
    `M${at(from, start)}L${at(from, bend - radius)}Q${at(from, bend)} ${at(from + turn, bend)}` +
    `L${at(to - turn, bend)}Q${at(to, bend)} ${at(to, bend + radius)}L${at(to, end)}`
  );
}
