// Joins the items of a list or the members of an object, each with its own comments.

import { commentsIn, endsInLineComment, indentAfter, masked, reindent, spacingOf } from "./trivia.js";

/**
 * @typedef {object} Entry
 * @property {Piece} [piece] How it was written, if it is not new.
 * @property {string} label Its key and colon. An item has none.
 * @property {(indent: string) => string} write Returns its value, for a line with this indentation.
 * @property {string[]} strays Comments whose value is gone. They are written before this one.
 */

/**
 * @param {Syntax} container
 * @param {Entry[]} entries
 * @param {string[]} strays Comments to write after the last entry.
 * @param {string} indent Of the line on which it opens.
 * @param {string} step One level of indentation.
 */
export function join(container, entries, strays, indent, step) {
  const { isList, start = "", end = "", opening = "", spacing = " " } = container;
  const ownLine = spacing.includes("\n") ? spacing : `\n${indent}${step}`;
  let [text, line, isInComment] = [isList ? "[" : "{", indent, false];
  /** @param {string} more */
  const put = (more) => {
    text += more;
    line = indentAfter(more, line);
  };
  /** @type {(trivia: string, lineBreak?: string) => void} */
  const putTrivia = (trivia, lineBreak = ownLine) => {
    const whole = isInComment && !/^\r?\n/.test(trivia) ? lineBreak + trivia.trimStart() : trivia;
    put(whole);
    isInComment = endsInLineComment(whole);
  };
  /** @param {string[]} comments */
  const putStrays = (comments) => {
    for (const comment of comments) putTrivia((spacing.includes("\n") ? spacing : " ") + comment);
  };

  putTrivia(start);
  const leads = entries.map(({ piece }, index) =>
    leadOf(piece, index === 0, index ? spacing : opening, spacing, ownLine),
  );
  entries.forEach(({ piece, label, write, strays }, index) => {
    const { gap = "", tail = "" } = piece ?? {};
    const isLast = index === entries.length - 1;
    putStrays(strays);
    putTrivia(leads[index]);
    put(label);
    put(write(line));
    put(gap);
    // After the comma, a comment would pass for the next entry's.
    const tailGoesFirst = !isLast && !endsInLineComment(tail) && !/^\r?\n/.test(leads[index + 1]);
    if (tailGoesFirst) put(tail);
    if (!isLast || container.hasLastComma) put(",");
    if (!tailGoesFirst) putTrivia(tail);
  });
  putStrays(strays);
  const isEmptied = text.length === 1 && container.spacing !== undefined && commentsIn(end).length === 0;
  if (!isEmptied) putTrivia(end, `\n${indent}`);
  return text + (isList ? "]" : "}");
}

/**
 * Returns what to write before a piece, which may have come from another place.
 * @param {Piece | undefined} piece
 * @param {boolean} isFirst
 * @param {string} usual The space before a new entry here.
 * @param {string} spacing The container's.
 * @param {string} ownLine The space that begins a line here.
 */
function leadOf(piece, isFirst, usual, spacing, ownLine) {
  if (!piece) return usual;
  const comments = commentsIn(piece.lead);
  if (piece.spacing === spacing && (piece.isFirst === isFirst || comments.length > 0)) return piece.lead;
  if (comments.length === 0) return usual;
  if (!masked(piece.lead).includes("\n")) return `${usual}${comments.join(" ")} `;
  return reindent(piece.lead, spacingOf(piece.lead).slice(1), ownLine.slice(1));
}
