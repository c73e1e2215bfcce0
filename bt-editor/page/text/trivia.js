// The space and comments between the values of a file.

const COMMENT = /\/\/[^\r\n]*|\/\*[\s\S]*?\*\//g;

/** A key in its quotes, at the start of a label. */
export const KEY = /^"(?:[^"\\]|\\[\s\S])*"/;

/** Stands for a line break inside a string, which must not be indented. No file can hold it. */
export const QUOTED_BREAK = "\ud800";

/** @param {string} [trivia] */
export function commentsIn(trivia = "") {
  return trivia.includes("/") ? [...(trivia.match(COMMENT) ?? [])] : [];
}

/**
 * Returns the trivia with each character of a comment as `#`, for searching around comments.
 * @param {string} trivia
 */
export function masked(trivia) {
  return trivia.includes("/") ? trivia.replace(COMMENT, (comment) => "#".repeat(comment.length)) : trivia;
}

/** @param {string} trivia */
export function endsInLineComment(trivia) {
  const last = commentsIn(trivia).at(-1);
  return Boolean(last?.startsWith("//") && masked(trivia).endsWith("#"));
}

/**
 * Returns the indentation of the line on which `text` ends.
 * @param {string} text
 * @param {string} indent That of the line on which it begins.
 */
export function indentAfter(text, indent) {
  const at = text.lastIndexOf("\n");
  return at < 0 ? indent : (/^[ \t]*/.exec(text.slice(at + 1))?.[0] ?? "");
}

/**
 * Returns the space of a lead, without its comments and blank lines.
 * @param {string} lead
 */
export function spacingOf(lead) {
  const plain = masked(lead);
  return plain.includes("\n") ? `\n${indentAfter(plain, "")}` : (/^[ \t]*/.exec(lead)?.[0] ?? "");
}

/**
 * Moves every line but the first from one indentation to another.
 * @param {string} text
 * @param {string} from
 * @param {string} to
 */
export function reindent(text, from, to) {
  return from === to ? text : text.replace(new RegExp(`\n${from}(?!\r?\n)`, "g"), `\n${to}`);
}

/**
 * Returns every comment of a piece, in order.
 * @param {Piece | undefined} piece
 * @returns {string[]}
 */
export function commentsOf(piece) {
  if (!piece) return [];
  const { lead, label, syntax, gap, tail } = piece;
  const before = [lead, label?.replace(KEY, "")].flatMap((trivia) => commentsIn(trivia));
  return [...before, ...commentsInside(syntax), ...commentsIn(gap), ...commentsIn(tail)];
}

/** @param {Syntax | undefined} syntax */
export function commentsInside(syntax) {
  if (!syntax?.pieces) return [];
  return [...commentsIn(syntax.start), ...syntax.pieces.flatMap(commentsOf), ...commentsIn(syntax.end)];
}
