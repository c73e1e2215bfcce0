// Comments as notes that can be read and edited.

import { BARE } from "./read.js";
import { commentsIn, indentAfter, masked, spacingOf } from "./trivia.js";

/**
 * @typedef {"lead" | "gap" | "tail" | "start" | "end"} Spot
 * @typedef {object} Note The comments in one spot.
 * @property {number[]} path The pieces that lead to it, from its node.
 * @property {Spot} spot
 * @property {string | undefined} key The member that it is about, if not the node as a whole.
 * @property {string} text
 */

/** The spot above a node, where a new note goes. @type {Note} */
export const NEW_NOTE = { path: [], spot: "lead", key: undefined, text: "" };

/**
 * @param {Piece | undefined} piece
 * @param {number[]} [path]
 * @param {string} [key]
 * @returns {Note[]}
 */
export function notesOf(piece, path = [], key = undefined) {
  if (!piece) return [];
  const { syntax } = piece;
  /** @type {(spot: Spot, trivia: string | undefined) => Note[]} */
  const at = (spot, trivia) => (trivia?.includes("/") ? [{ path, spot, key, text: wordsOf(trivia) }] : []);
  return [
    ...at("lead", piece.lead),
    ...at("start", syntax?.start),
    ...(syntax?.pieces ?? []).flatMap((inner, index) => notesOf(inner, [...path, index], inner.key ?? key)),
    ...at("end", syntax?.end),
    ...at("gap", piece.gap),
    ...at("tail", piece.tail),
  ];
}

/** @param {string} trivia */
export function wordsOf(trivia = "") {
  /** @param {string} comment */
  const words = (comment) =>
    comment.startsWith("//")
      ? comment.replace(/^\/\/ ?/, "")
      : comment
          .slice(2, -2)
          .replace(/^[ \t]*\*? ?/gm, "")
          .trim();
  return commentsIn(trivia).map(words).join("\n");
}

/**
 * @param {Piece | undefined} old
 * @param {Pick<Note, "path" | "spot">} note
 * @param {string} text Empty text removes the note.
 * @returns {Piece}
 */
export function withNote(old, { path: [index, ...path], spot }, text) {
  const piece = old ?? BARE;
  const { syntax = {} } = piece;
  if (index !== undefined) {
    const pieces = syntax.pieces?.map((inner, at) => (at === index ? withNote(inner, { path, spot }, text) : inner));
    return { ...piece, syntax: { ...syntax, pieces } };
  }
  if (spot === "start" || spot === "end")
    return { ...piece, syntax: { ...syntax, [spot]: rewrite(syntax[spot] ?? "", text, false) } };
  if (spot !== "lead" || piece.lead.includes("/"))
    return { ...piece, [spot]: rewrite(piece[spot], text, spot === "lead") };
  if (!text.trim()) return piece;
  // Without its `spacing`, a piece is indented to suit its place.
  const [lead, spacing] = piece.lead.includes("\n") ? [piece.lead, piece.spacing] : ["\n", undefined];
  return { ...piece, spacing, lead: lead + asLines(text, spacingOf(lead)) + spacingOf(lead) };
}

/** @type {(text: string, lineBreak: string) => string} */
const asLines = (text, lineBreak) =>
  text
    .trim()
    .split(/\r\n?|\n/)
    .map((line) => `// ${line}`.trimEnd())
    .join(lineBreak);

/**
 * Replaces the comments of some trivia, in the style that their place allows.
 * @param {string} trivia
 * @param {string} text
 * @param {boolean} isLead
 */
function rewrite(trivia, text, isLead) {
  const plain = masked(trivia);
  if (!plain.includes("#")) return trivia;
  const [before, after] = [trivia.slice(0, plain.indexOf("#")), trivia.slice(plain.lastIndexOf("#") + 1)];
  if (!text.trim()) return isLead ? before : before.trimEnd() + after;
  if (before.includes("\n") && after.includes("\n"))
    return before + asLines(text, `\n${indentAfter(before, "")}`) + after;
  const line = text.trim().replace(/\s*[\r\n]\s*/g, " ");
  const endsLine = commentsIn(trivia).at(-1)?.startsWith("//");
  return before + (endsLine ? `// ${line}` : `/* ${line.replaceAll("*/", "* /")} */`) + after;
}
