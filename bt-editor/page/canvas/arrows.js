// The transitions of state machines, as arrows between the states' cards.

import { isMachine, transitionsOf } from "../model/machine.js";

/** The room that a machine's arrows need between it and its states. */
export const ARROW_ROOM = 64;
const HEAD = 8;

/** @typedef {{owner: number, line: string, head: string, isFromAny: boolean}} Arrow */

/** @type {WeakMap<Layout, Arrow[]>} */
const known = new WeakMap();

/** @param {Layout} layout */
export function arrowsOf(layout) {
  const arrows =
    known.get(layout) ??
    layout.cards.filter(({ node }) => isMachine(node)).flatMap((card) => arrowsUnder(card, layout.sideways));
  known.set(layout, arrows);
  return arrows;
}

/**
 * Each arrow has a spot of its own on the edge of both cards, ordered so that few of them cross.
 * @param {Card} machine
 * @param {boolean} sideways
 * @returns {Arrow[]}
 */
function arrowsUnder(machine, sideways) {
  const states = machine.children;
  const byName = new Map(states.map((card, at) => [card.rows[0].node.json.name, at]));
  /** @type {(node: TreeNode, from: number) => {from: number, to: number, owner: number}[]} */
  const linksOf = (node, from) =>
    [...new Set(transitionsOf(node).flatMap(({ to }) => byName.get(to) ?? []))].map((to) => ({
      from,
      to,
      owner: node.uid,
    }));
  const links = [...states.flatMap((card, at) => linksOf(card.rows[0].node, at)), ...linksOf(machine.node, -1)];
  /** @type {(across: number, along: number) => string} */
  const at = (across, along) => (sideways ? `${along} ${across}` : `${across} ${along}`);

  /** On each card, the ends of the arrows by the side that they leave to. @type {Map<string, {span: number, place?: number}[]>} */
  const sides = new Map();
  /** @type {(state: number, isLater: boolean, span: number) => {span: number, place?: number}} */
  const endAt = (state, isLater, span) => {
    const [key, end] = [`${state} ${isLater ? 1 : -1}`, { span }];
    sides.set(key, [...(sides.get(key) ?? []), end]);
    return end;
  };
  const ends = links.map(({ from, to }) => {
    // An arrow back spans a little more than the one forth, and so goes around it.
    const span = from < 0 ? states.length : Math.abs(to - from) + (to < from ? 0.5 : 0);
    return from < 0
      ? { span, head: endAt(to, false, span) }
      : { span, tail: endAt(from, to >= from, span), head: endAt(to, to <= from, span) };
  });
  for (const [key, list] of sides) {
    const [state, side] = key.split(" ").map(Number);
    const { x, y, width, height } = states[state];
    const [middle, half] = sideways ? [y + height / 2, height / 2] : [x + width / 2, width / 2];
    const inner = Math.min(26, half / 4);
    list
      .sort((a, b) => b.span - a.span)
      .forEach((end, index) => {
        end.place = middle + side * (inner + ((half - inner) * (index + 0.5)) / (list.length + 0.5));
      });
  }
  return links.map(({ to, owner }, index) => {
    const { span, tail, head } = ends[index];
    const [edge, target] = [sideways ? states[to].x : states[to].y, head.place ?? 0];
    const peak = edge - HEAD - Math.min(ARROW_ROOM + 22, 10 + 22 * span);
    const line = tail
      ? `M${at(tail.place ?? 0, edge)}C${at(tail.place ?? 0, peak)} ${at(target, peak)} ${at(target, edge - HEAD)}`
      : `M${at(target, edge - ARROW_ROOM / 2 - HEAD)}L${at(target, edge - HEAD)}`;
    const tip = `M${at(target, edge - 1)}L${at(target - HEAD / 2, edge - HEAD - 1)}L${at(target + HEAD / 2, edge - HEAD - 1)}z`;
    return { owner, line, head: tip, isFromAny: !tail };
  });
}
