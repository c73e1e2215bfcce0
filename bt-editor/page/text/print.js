// Writes a document as text. What was not edited comes out as it was read.

import { isFileKey, typeOfValue } from "../model/blackboard.js";
import { canonical, isObject, isSame, member } from "../model/json.js";
import { join } from "./join.js";
import { jsonOf, pieceAt } from "./read.js";
import { commentsIn, commentsInside, commentsOf, KEY, QUOTED_BREAK, reindent } from "./trivia.js";

/** @import { Entry } from "./join.js" */

/** A new value that is longer than this gets a line for each of its parts. */
const MAX_INLINE = 80;

/** Stands in a value for nodes or variables, which bring their own text. */
class Placed {
  /**
   * @param {Entry[]} entries
   * @param {"list" | "object" | "root"} shape
   */
  constructor(entries, shape) {
    this.entries = entries;
    this.shape = shape;
  }
}

/** @type {WeakMap<Doc, string>} */
const docTexts = new WeakMap();
/** @type {WeakMap<TreeNode, {step: string, text: string}>} */
const nodeTexts = new WeakMap();

/** @param {Doc} doc */
export function printDoc(doc) {
  let text = docTexts.get(doc);
  if (text === undefined) {
    const { source, style } = doc;
    const head = placeAll(doc);
    const [value, syntax] = style.isGlobals
      ? [head.blackboard ?? {}, pieceAt(source?.syntax, "blackboard")?.syntax]
      : [head, source?.syntax ?? onLines(false, "", style.step)];
    const body = write(value, syntax, source?.indent ?? "", style.step);
    text = finish((source?.lead.slice(1) ?? "") + body + (source?.tail ?? "\n"), style.newline);
    docTexts.set(doc, text);
  }
  return text;
}

/**
 * Returns nodes as the items of a list would be, with their comments.
 * @param {readonly TreeNode[]} nodes
 * @param {string} step
 */
export function printNodes(nodes, step) {
  const entries = nodes.map((node) => entryOf(node, step));
  return finish(
    join({ isList: true, opening: "\n", spacing: "\n", end: "\n" }, entries, [], "", step).slice(1, -1).trim(),
    "\n",
  );
}

/** @type {(text: string, newline: string) => string} */
function finish(text, newline) {
  const ended = newline === "\n" ? text : text.replaceAll("\n", newline);
  return ended.isWellFormed() ? ended : ended.replaceAll(new RegExp(QUOTED_BREAK, "gu"), "\n");
}

/**
 * Returns the file's own members, with its variables and nodes in their places.
 * @param {Doc} doc
 * @returns {JsonObject}
 */
function placeAll(doc) {
  const { step } = doc.style;
  const { root, editor, ...rest } = doc.head;
  /** @type {JsonObject} */
  const head = { ...rest };
  // Without its blackboard, the comments on that would pass for the root's.
  const staysEmpty = head.blackboard === undefined && commentsOf(pieceAt(doc.source?.syntax, "blackboard")).length > 0;
  if (doc.variables.length > 0 || staysEmpty) head.blackboard = placeVariables(doc);
  head.root = doc.root ? new Placed([entryOf(doc.root, step)], "root") : root;
  const parked = doc.parked.map((node) => entryOf(node, step));
  head.editor = parked.length > 0 ? { ...editor, parked: new Placed(parked, "list") } : editor;
  return head;
}

/**
 * The short form is kept while it can say it all.
 * @param {Doc} doc
 */
function placeVariables({ variables, source, style: { step, isGlobals } }) {
  /** @param {TreeNode} variable */
  const initial = (variable) => pieceAt(variable.source?.syntax, "default")?.syntax;
  /** @param {TreeNode} variable */
  const isPlain = (variable) => {
    const { name, type, default: value, ...others } = variable.json;
    const keepsComments = commentsInside(variable.source?.syntax).length === commentsInside(initial(variable)).length;
    const saysItAll = value !== undefined && (type ?? typeOfValue(value)) === typeOfValue(value);
    return typeof name === "string" && saysItAll && Object.keys(others).length === 0 && keepsComments;
  };
  const areDistinct = new Set(variables.map(({ json }) => json.name)).size === variables.length;
  if (pieceAt(source?.syntax, "blackboard")?.syntax?.isList || !areDistinct || !variables.every(isPlain)) {
    const declared = variables.filter(({ json }) => !isGlobals || !isFileKey(json.name));
    return new Placed(
      declared.map((variable) => entryOf(variable, step)),
      "list",
    );
  }
  const entries = variables.map((variable) => {
    const { json, source: piece } = variable;
    const [syntax, from] = [initial(variable), piece?.indent ?? ""];
    const written = write(json.default, syntax, from, step);
    const place = (/** @type {string} */ indent) => reindent(written, from, indent);
    return { piece, label: labelOf(json.name, piece), strays: dropped(json.default, syntax), write: place };
  });
  return new Placed(entries, "object");
}

/**
 * @param {TreeNode} node
 * @param {string} step
 * @returns {Entry}
 */
function entryOf(node, step) {
  const { source, json, children, opaque } = node;
  const from = source?.indent ?? "";
  let known = nodeTexts.get(node);
  if (known?.step !== step) {
    const placed =
      children.length > 0 &&
      new Placed(
        children.map((child) => entryOf(child, step)),
        "list",
      );
    known = {
      step,
      text: write(opaque ? opaque.value : placed ? { ...json, children: placed } : json, source?.syntax, from, step),
    };
    nodeTexts.set(node, known);
  }
  const { text } = known;
  const strays = commentsIn(source?.label?.replace(KEY, ""));
  return { piece: source, label: "", strays, write: (indent) => reindent(text, from, indent) };
}

/**
 * @param {string} key
 * @param {Piece | undefined} piece
 */
function labelOf(key, piece) {
  if (!piece?.label) return `${JSON.stringify(key)}: `;
  return piece.key === key ? piece.label : piece.label.replace(KEY, () => JSON.stringify(key));
}

/** @param {Json} value Returns undefined for a scalar. */
function isListLike(value) {
  if (value instanceof Placed) return value.shape === "list";
  return Array.isArray(value) || (isObject(value) ? false : undefined);
}

/**
 * Returns the container that a value was read from, if it can still be written in it.
 * @param {Json} value
 * @param {Syntax | undefined} syntax
 */
function reused(value, syntax) {
  const isList = isListLike(value);
  if (!syntax?.pieces || isList === undefined) return undefined;
  const isEmpty = value instanceof Placed ? false : Object.keys(value).length === 0;
  if (syntax.spacing === undefined && !isEmpty) return undefined;
  if (syntax.isList === isList) return syntax;
  return value instanceof Placed && syntax.spacing?.includes("\n") ? { ...syntax, isList } : undefined;
}

/** @type {(value: Json, syntax: Syntax | undefined) => string[]} */
const dropped = (value, syntax) => (reused(value, syntax) ? [] : commentsInside(syntax));

/** @type {(isList: boolean, indent: string, step: string) => Syntax} */
function onLines(isList, indent, step) {
  const spacing = `\n${indent}${step}`;
  return { isList, pieces: [], opening: spacing, spacing, end: `\n${indent}` };
}

/**
 * Nodes get a line each, so that adding or moving one makes a small diff.
 * @param {Json} value
 * @returns {boolean}
 */
function needsLines(value) {
  if (value instanceof Placed) return true;
  return Array.isArray(value) ? value.some(isObject) : isObject(value) && Object.values(value).some(needsLines);
}

/**
 * @param {Json} value
 * @param {Syntax | undefined} syntax How the value in this place was written.
 * @param {string} indent
 * @param {string} step
 * @returns {string}
 */
function write(value, syntax, indent, step) {
  const isList = isListLike(value);
  if (isList === undefined) return syntax?.text && isSame(value, syntax.value) ? syntax.text : JSON.stringify(value);
  const pad = isList ? "" : " ";
  const container =
    reused(value, syntax) ??
    (needsLines(value) || JSON.stringify(value).length > MAX_INLINE
      ? onLines(isList, indent, step)
      : { isList, pieces: [], opening: pad, spacing: " ", end: pad });
  if (value instanceof Placed) return join(container, value.entries, [], indent, step);

  const { pieces = [] } = container;
  /** @type {Entry[]} */
  const entries = [];
  /** @type {string[]} */
  let strays = [];
  for (const { key, value: inner, piece } of isList ? pairItems(value, pieces) : pairMembers(value, pieces)) {
    if (inner === undefined) {
      strays.push(...commentsOf(piece));
      continue;
    }
    const label = key === undefined ? "" : labelOf(key, piece);
    if (inner instanceof Placed && inner.shape === "root") {
      const own = commentsOf(piece && { ...piece, label: undefined });
      entries.push({ ...inner.entries[0], label, strays: [...strays, ...own] });
    } else {
      strays.push(...dropped(inner, piece?.syntax));
      entries.push({ piece, label, strays, write: (line) => write(inner, piece?.syntax, line, step) });
    }
    strays = [];
  }
  return join(container, entries, strays, indent, step);
}

/** @typedef {{key?: string, value: Json, piece?: Piece}} Pair The value is undefined if it is gone. */

/**
 * Members keep their order in the file. A new one follows the one that it follows in the value.
 * @param {JsonObject} object
 * @param {readonly Piece[]} pieces
 * @returns {Pair[]}
 */
function pairMembers(object, pieces) {
  /** @type {Map<string | undefined, Pair[]>} */
  const groups = new Map([[undefined, []]]);
  for (const piece of pieces)
    groups.set(piece.key, [{ key: piece.key, value: member(object, piece.key ?? ""), piece }]);
  let group = groups.get(undefined);
  for (const [key, value] of Object.entries(object)) {
    if (groups.has(key)) group = groups.get(key);
    else group?.push({ key, value });
  }
  return [...groups.values()].flat();
}

/**
 * An item keeps its piece if it is where it was, or has only moved. Edited ones take the others in order.
 * @param {Json[]} items
 * @param {readonly Piece[]} pieces
 * @returns {Pair[]}
 */
function pairItems(items, pieces) {
  const olds = pieces.map((piece) => canonical(jsonOf(piece.syntax)));
  const news = items.map(canonical);
  const free = new Set([...olds.keys()].filter((at) => olds[at] !== news[at]));
  const byContent = Map.groupBy([...free].reverse(), (at) => olds[at]);
  const kept = news.map((content, at) => (content === olds[at] ? at : byContent.get(content)?.pop()));
  for (const at of kept) free.delete(at ?? -1);
  const spare = [...free].reverse();
  const pairs = items.map((value, at) => ({ value, piece: pieces[kept[at] ?? spare.pop() ?? -1] }));
  return [...pairs, ...spare.reverse().map((at) => ({ value: undefined, piece: pieces[at] }))];
}
