// Makes a document of a file's syntax. Each node and variable takes the text that belongs to it:
// its own, the comments on the lines above it, and those after it on its last line.

import { typeOfValue } from "../model/blackboard.js";
import { isObject, withMember } from "../model/json.js";
import { newUid } from "../model/tree.js";
import { indentAfter, KEY, masked, QUOTED_BREAK, spacingOf } from "./trivia.js";

/**
 * @param {FileSyntax} file
 * @param {boolean} [isGlobals] Whether the file is a blackboard alone.
 * @returns {Doc}
 */
export function readDoc(file, isGlobals = false) {
  const gaps = [file.before, ...gapsOf(file.value, []), file.after].join();
  const newline = ["\r\n", "\r"].find((end) => gaps.includes(end) && !/[\r\n]/.test(gaps.replaceAll(end, ""))) ?? "\n";
  const indents = gaps.match(/(?<=[\r\n])(\t+| {2,})/g) ?? [];
  const step = indents.reduce((least, indent) => (indent.length < least.length ? indent : least), indents[0] ?? "  ");
  const reader = new Reader(newline);
  // The line break lets a comment at the top be edited like any other.
  const lead = `\n${reader.pass(file.before)}`;
  const { indent } = reader;
  let syntax = reader.syntax(file.value);
  if (isGlobals) syntax = holding({ ...BARE, indent, key: "blackboard", syntax });
  const source = { ...BARE, lead, indent, syntax, tail: reader.pass(file.after) };

  const [withoutRoot, root] = detachRoot(source);
  const [withoutVariables, variables] = detach(withoutRoot, ["blackboard"]);
  const [rest, parked] = detach(withoutVariables, ["editor", "parked"], true);
  let head = jsonOf(rest.syntax);
  if (variables.length > 0) head = withMember(head, "blackboard", undefined);
  if (parked.length > 0) {
    const editor = withMember(head.editor, "parked", undefined);
    head = withMember(head, "editor", Object.keys(editor).length > 0 ? editor : undefined);
  }
  return {
    head,
    source: rest,
    root: root && nodeOf(root),
    variables: variables.map(variableOf),
    parked: parked.map(nodeOf),
    style: { newline, step, isGlobals },
  };
}

/** A piece with no text around it. @type {Piece} */
export const BARE = { lead: "", gap: "", tail: "", indent: "" };

/**
 * @param {RawSyntax} raw
 * @param {string[]} found
 */
function gapsOf(raw, found) {
  raw.gaps?.forEach((gap, index) => {
    found.push(gap);
    const part = raw.parts?.[index];
    if (part) gapsOf(part.value, found);
  });
  return found;
}

/** Goes through a file in order, and so knows how the current line is indented. */
class Reader {
  indent = "";

  /** @param {string} newline */
  constructor(newline) {
    this.newline = newline;
  }

  /** @param {string} text */
  pass(text) {
    const plain = text.replace(KEY, (quoted) => quoted.replaceAll("\n", QUOTED_BREAK));
    const [quoted = ""] = KEY.exec(plain) ?? [];
    const unix = quoted + plain.slice(quoted.length).replaceAll(this.newline, "\n");
    this.indent = indentAfter(unix, this.indent);
    return unix;
  }

  /**
   * @param {RawSyntax} raw
   * @returns {Syntax}
   */
  syntax({ text = "", value, isList = false, gaps, parts }) {
    if (!gaps || !parts) return { text: this.pass(text), value };
    let next = split(this.pass(gaps[0]), false);
    if (parts.length === 0) return { isList, start: "", pieces: [], end: next.tail + next.lead };
    const start = next.tail;
    /** @type {Piece[]} */
    const pieces = parts.map((part, index) => {
      const { lead } = next;
      const label = part.label && this.pass(part.label);
      const { indent } = this;
      const syntax = this.syntax(part.value);
      next = split(this.pass(gaps[index + 1]), index === parts.length - 1);
      return { key: part.key, label, lead, indent, syntax, gap: next.gap, tail: next.tail, isFirst: index === 0 };
    });
    const opening = spacingOf(pieces[0].lead);
    const spacing = pieces.length > 1 ? spacingOf(pieces[pieces.length - 1].lead) : opening || " ";
    for (const piece of pieces) Object.assign(piece, { spacing });
    return { isList, start, pieces, end: next.lead, opening, spacing, hasLastComma: next.hasComma };
  }
}

/**
 * Divides what stands between two values into the first one's share and the second one's.
 * @param {string} text
 * @param {boolean} isClosing
 */
function split(text, isClosing) {
  const plain = masked(text);
  const comma = plain.indexOf(",");
  const lineEnd = plain.slice(comma + 1).search(/\r?\n/);
  const cut = lineEnd >= 0 ? comma + 1 + lineEnd : Math.max(comma, isClosing ? plain.lastIndexOf("#") : -1) + 1;
  const gap = text.slice(0, Math.max(comma, 0));
  return { hasComma: comma >= 0, gap, tail: text.slice(comma + 1, cut), lead: text.slice(cut) };
}

/**
 * @param {Syntax | undefined} syntax
 * @returns {Json}
 */
export function jsonOf(syntax) {
  if (!syntax?.pieces) return syntax?.value;
  if (syntax.isList) return syntax.pieces.map((piece) => jsonOf(piece.syntax));
  return Object.fromEntries(syntax.pieces.map((piece) => [piece.key, jsonOf(piece.syntax)]));
}

/**
 * @param {Syntax | undefined} syntax
 * @param {string} key
 */
export function pieceAt(syntax, key) {
  return syntax?.pieces?.find((piece) => piece.key === key);
}

/**
 * Returns an object on one line, with this member.
 * @param {Piece} piece
 * @returns {Syntax}
 */
function holding(piece) {
  return { isList: false, start: "", pieces: [piece], end: " ", opening: " ", spacing: " " };
}

/**
 * @param {Piece} owner
 * @param {Piece} old
 * @param {Piece} replacement
 * @returns {Piece}
 */
function withPiece(owner, old, replacement) {
  const pieces = owner.syntax?.pieces?.map((piece) => (piece === old ? replacement : piece));
  return { ...owner, syntax: { ...owner.syntax, pieces } };
}

/**
 * Takes the pieces out of the container at a path, and leaves its brackets.
 * @param {Piece} piece
 * @param {string[]} path
 * @param {boolean} [mustBeList]
 * @returns {[Piece, readonly Piece[]]}
 */
function detach(piece, [key, ...deeper], mustBeList) {
  const { syntax } = piece;
  if (key === undefined) {
    if (!syntax?.pieces || (mustBeList && !syntax.isList)) return [piece, []];
    return [{ ...piece, syntax: { ...syntax, pieces: [] } }, syntax.pieces];
  }
  const inner = pieceAt(syntax, key);
  if (!inner) return [piece, []];
  const [emptied, taken] = detach(inner, deeper, mustBeList);
  return [withPiece(piece, inner, emptied), taken];
}

/**
 * @param {Piece} file
 * @returns {[Piece, Piece | null]}
 */
function detachRoot(file) {
  const root = pieceAt(file.syntax, "root");
  if (!root || root.syntax?.value === null) return [file, null];
  const empty = { ...root, lead: spacingOf(root.lead), gap: "", tail: "", syntax: { text: "null", value: null } };
  return [withPiece(file, root, empty), { ...root, key: undefined, label: undefined }];
}

/**
 * @param {Piece} piece
 * @returns {TreeNode}
 */
function nodeOf(piece) {
  const uid = newUid();
  const [source, children] = detach(piece, ["children"], true);
  const value = jsonOf(source.syntax);
  if (!isObject(value)) return { uid, json: {}, children: [], source, opaque: { value } };
  const json = children.length > 0 ? withMember(value, "children", undefined) : value;
  return { uid, json, source, children: children.map(nodeOf) };
}

/**
 * A variable in the short form is read as the long form would have it.
 * @param {Piece} piece
 * @returns {TreeNode}
 */
function variableOf(piece) {
  const [uid, value] = [newUid(), jsonOf(piece.syntax)];
  if (piece.key === undefined) {
    return {
      uid,
      children: [],
      source: piece,
      ...(isObject(value) ? { json: value } : { json: {}, opaque: { value } }),
    };
  }
  const syntax = holding({ ...BARE, key: "default", syntax: piece.syntax });
  const json = { name: piece.key, type: typeOfValue(value), default: value };
  return { uid, json, children: [], source: { ...piece, syntax } };
}
