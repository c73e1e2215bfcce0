// Merges two edits of one node's own fields and comments.

import { isObject, isSame, member, toText } from "../model/json.js";
import { withField } from "../model/tree.js";
import { wordsOf } from "../text/notes.js";
import { pieceAt } from "../text/read.js";
import { commentsInside, commentsOf } from "../text/trivia.js";

/**
 * @typedef {{value: Json, piece?: Piece}} Version
 * @typedef {(what: string, ours: string, theirs: string) => boolean} TakesOurs Decides a conflict.
 */

const GROUPS = /** @type {const} */ (["config", "bindings"]);

/** @param {Json[]} field Its value and its binding. */
function sourceText([value, binding]) {
  return binding === undefined ? toText(value) : `bound to ${toText(binding?.expr ?? binding)}`;
}

/**
 * @param {TreeNode | undefined} base
 * @param {TreeNode} ours
 * @param {TreeNode} theirs
 * @param {TakesOurs} takesOurs
 * @returns {TreeNode} Its children are still to be merged.
 */
export function mergeNode(base, ours, theirs, takesOurs) {
  /** @param {TreeNode} node */
  const isUnchanged = (node) => base && isSame(node.json, base.json) && isSame(node.source, base.source);
  if (ours.opaque || theirs.opaque) return isSame(ours.opaque, base?.opaque) ? theirs : ours;
  if (isUnchanged(ours)) return theirs;
  if (isUnchanged(theirs)) return ours;
  for (const field of new Set([base, ours, theirs].flatMap((node) => Object.keys(node?.json.bindings ?? {})))) {
    const [b, o, t] = [base, ours, theirs].map((node) => GROUPS.map((group) => member(node?.json[group], field)));
    if (isSame(o, b) || isSame(t, b) || isSame(o, t) || (isSame(o[1], b[1]) && isSame(t[1], b[1]))) continue;
    // A binding overrides the value, so the two are one choice.
    const chosen = takesOurs(field, sourceText(o), sourceText(t)) ? o : t;
    [ours, theirs] = [ours, theirs].map((node) =>
      GROUPS.reduce((next, group, at) => withField(next, group, field, chosen[at]), node),
    );
  }
  const [b, o, t] = [base, ours, theirs].map((node) => ({ value: node?.json, piece: node?.source }));
  const { value, piece } = mergeMember(b, o, t, [], takesOurs);
  return { ...theirs, json: value, source: piece };
}

/**
 * Their layout is kept, since theirs is the text on disk.
 * @param {Version} base
 * @param {Version} ours
 * @param {Version} theirs
 * @param {string[]} path
 * @param {TakesOurs} takesOurs
 * @returns {Version}
 */
function mergeMember(base, ours, theirs, path, takesOurs) {
  const what = path.at(-1) ?? "";
  /** @type {(spot: string, texts: (string | undefined)[]) => boolean} */
  const usesOurComment = (spot, texts) => {
    const [b, o, t] = texts.map((text) => wordsOf(text));
    return o !== b && o !== t && (t === b || takesOurs(`${path.join(".")} comment ${spot}`.trim(), o, t));
  };
  const versions = [base, ours, theirs];
  let { value } = theirs;
  let syntax = theirs.piece?.syntax;

  /** A group such as `config` comes and goes with its fields. @param {Version} version */
  const isGroup = (version) =>
    isObject(version.value) || (version.value === undefined && /^(config|bindings)$/.test(what));
  if (isGroup(ours) && isGroup(theirs) && (ours.value ?? theirs.value)) {
    const [ourSyntax, theirSyntax] = [ours, theirs].map(({ piece }) =>
      piece?.syntax?.isList === false ? piece.syntax : undefined,
    );
    const [ourKeys, theirKeys] = [
      [ours.value, ourSyntax],
      [theirs.value, theirSyntax],
    ].map(([object, written]) => [
      ...new Set([
        ...(written?.pieces ?? []).map((/** @type {Piece} */ { key }) => key ?? ""),
        ...Object.keys(object ?? {}),
      ]),
    ]);
    const members = interleave(theirKeys, ourKeys).map((key) => {
      const [b, o, t] = versions.map((one) => ({
        value: member(one.value, key),
        piece: pieceAt(one.piece?.syntax, key),
      }));
      return { key, ...mergeMember(b, o, t, [...path, key], takesOurs) };
    });
    const present = members.filter((one) => one.value !== undefined);
    const isGone = present.length === 0 && !(ours.value && theirs.value);
    value = isGone ? undefined : Object.fromEntries(present.map((one) => [one.key, one.value]));
    const shell = theirSyntax?.spacing === undefined ? (ourSyntax ?? theirSyntax) : theirSyntax;
    syntax = shell && { ...shell, pieces: members.flatMap(({ piece }) => piece ?? []) };
    for (const spot of /** @type {const} */ (["start", "end"])) {
      const texts = versions.map(({ piece }) => piece?.syntax?.[spot]);
      if (syntax && usesOurComment(spot, texts)) syntax = { ...syntax, [spot]: texts[1] };
    }
  } else if (!isSame(ours.value, base.value) && !isSame(ours.value, theirs.value)) {
    if (isSame(theirs.value, base.value) || takesOurs(path.join("."), toText(ours.value), toText(theirs.value))) {
      value = ours.value;
      if (value !== undefined) syntax = ours.piece?.syntax ?? syntax;
    }
  } else if (isSame(ours.value, theirs.value)) {
    const inside = versions.map(({ piece }) => commentsInside(piece?.syntax).join("\n"));
    if (isSame(syntax, base.piece?.syntax) || usesOurComment("inside", inside)) syntax = ours.piece?.syntax ?? syntax;
  }

  const hasOurNews = value !== undefined || !isSame(commentsOf(ours.piece), commentsOf(base.piece));
  let piece = theirs.piece ?? (hasOurNews ? ours.piece : undefined);
  for (const spot of /** @type {const} */ (["lead", "gap", "tail"])) {
    const texts = versions.map((one) => one.piece?.[spot]);
    if (piece && usesOurComment(spot, texts)) {
      piece = {
        ...piece,
        [spot]: texts[1] ?? "",
        ...(spot === "lead" && { spacing: path.length ? ours.piece?.spacing : undefined }),
      };
    }
  }
  return { value, piece: piece && { ...piece, syntax } };
}

/**
 * Adds to `main` what only `other` has, each beside a neighbour that it has there.
 * @template T
 * @param {readonly T[]} main
 * @param {readonly T[]} other
 * @param {(item: T) => boolean} [isWanted] The others only mark places.
 */
export function interleave(main, other, isWanted = () => true) {
  /** @type {Map<T | undefined, T[]>} */
  const after = new Map([[undefined, []], ...main.map((item) => /** @type {[T, T[]]} */ ([item, []]))]);
  let group = after.get(undefined);
  for (const item of other) {
    if (after.has(item)) group = after.get(item);
    else group?.push(item);
  }
  return [...after].flatMap(([item, added]) => (item === undefined ? added : [item, ...added])).filter(isWanted);
}
