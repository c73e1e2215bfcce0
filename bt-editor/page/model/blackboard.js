// A file's variables, in either of their two forms. The short form is kept while it can say it all.

import { isObject, withMember } from "./json.js";

/** @type {JsonObject} */
export const INITIAL_VALUES = {
  boolean: false,
  number: 0,
  string: "",
  vector2: { x: 0, y: 0 },
  vector3: { x: 0, y: 0, z: 0 },
  entity: undefined,
  array: [],
  object: {},
  any: null,
};

/** @param {Json} value */
export function typeOfValue(value) {
  if (value === null || value === undefined) return "any";
  if (Array.isArray(value)) return "array";
  if (!isObject(value)) return typeof value === "object" ? "number" : typeof value;
  const axes = Object.values(value).every((axis) => typeof axis === "number") && Object.keys(value).sort().join();
  return axes === "x,y" ? "vector2" : axes === "x,y,z" ? "vector3" : "object";
}

/**
 * @param {Doc} doc
 * @returns {Json[]} The declarations in the long form, with any that cannot be read.
 */
function entries({ head: { blackboard } }) {
  if (Array.isArray(blackboard)) return blackboard;
  const short = isObject(blackboard) ? Object.entries(blackboard) : [];
  return short.map(([name, value]) => ({ name, type: typeOfValue(value), default: value }));
}

/**
 * @param {Doc} doc
 * @returns {Variable[]}
 */
export function variablesOf(doc) {
  return entries(doc)
    .filter((entry) => typeof entry?.name === "string")
    .map((entry) => ({ ...entry, type: String(entry.type ?? typeOfValue(entry.default)) }));
}

/**
 * @param {Doc} doc
 * @param {Json[]} list
 * @returns {Doc}
 */
export function withVariables(doc, list) {
  /** @param {Variable} entry */
  const isPlain = (entry) =>
    entry.default !== undefined && typeOfValue(entry.default) === entry.type && !entry.readonly && !entry.description;
  const isShort = !Array.isArray(doc.head.blackboard) && list.every(isPlain);
  const blackboard = isShort ? Object.fromEntries(list.map((entry) => [entry.name, entry.default])) : list;
  const { root, ...before } = doc.head;
  const head = "blackboard" in doc.head ? doc.head : { ...before, blackboard, root };
  return { ...doc, head: withMember(head, "blackboard", list.length > 0 ? blackboard : undefined) };
}

/**
 * @param {Doc} doc
 * @param {string} name
 * @param {string} type
 */
export function declare(doc, name, type) {
  return withVariables(doc, [...entries(doc), withMember({ name, type }, "default", INITIAL_VALUES[type])]);
}

/**
 * @param {Doc} doc
 * @param {string} name
 * @param {JsonObject | null} parts Those that are undefined are removed. Null removes the variable.
 */
export function amend(doc, name, parts) {
  /** @param {Json} entry */
  const amended = (entry) =>
    parts ? [Object.entries(parts).reduce((result, [key, value]) => withMember(result, key, value), entry)] : [];
  return withVariables(
    doc,
    entries(doc).flatMap((entry) => (entry?.name === name ? amended(entry) : [entry])),
  );
}
