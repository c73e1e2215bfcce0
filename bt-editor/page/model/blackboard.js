// A file's variables. Each is kept in the long form, whichever form its file has.

import { isObject, withMember } from "./json.js";
import { newUid, nodeFrom } from "./tree.js";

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
 * Whether a key of the globals' file is about the file, and is no variable.
 * @param {string} name
 */
export function isFileKey(name) {
  return name === "$version" || name === "$schema";
}

/**
 * @param {Doc} doc
 * @returns {Variable[]}
 */
export function variablesOf(doc) {
  return doc.variables
    .filter(({ json }) => typeof json.name === "string" && !(doc.style.isGlobals && isFileKey(json.name)))
    .map(({ json, uid }) => ({ ...json, uid, name: json.name, type: String(json.type ?? typeOfValue(json.default)) }));
}

/**
 * @param {Doc} doc
 * @param {string} name
 * @param {string} type
 * @returns {Doc}
 */
export function declare(doc, name, type) {
  return {
    ...doc,
    variables: [...doc.variables, nodeFrom(withMember({ name, type }, "default", INITIAL_VALUES[type]))],
  };
}

/**
 * Adds another tree's declarations, with their comments, where `doc` lacks their names.
 * @param {Doc} doc
 * @param {readonly TreeNode[]} variables
 * @returns {Doc}
 */
export function adopt(doc, variables) {
  const known = new Set(doc.variables.map(({ json }) => json.name));
  const added = variables.filter(({ json }) => !known.has(json.name)).map((one) => ({ ...one, uid: newUid() }));
  return added.length > 0 ? { ...doc, variables: [...doc.variables, ...added] } : doc;
}

/**
 * @param {Doc} doc
 * @param {number | undefined} uid
 * @param {(variable: TreeNode) => TreeNode[]} replacement
 * @returns {Doc}
 */
export function replaceVariable(doc, uid, replacement) {
  return { ...doc, variables: doc.variables.flatMap((one) => (one.uid === uid ? replacement(one) : [one])) };
}

/**
 * @param {Doc} doc
 * @param {number | undefined} uid
 * @param {JsonObject} parts Those that are undefined are removed.
 */
export function amend(doc, uid, parts) {
  return replaceVariable(doc, uid, (variable) => {
    const json = Object.entries(parts).reduce((result, [key, value]) => withMember(result, key, value), variable.json);
    return [{ ...variable, json }];
  });
}

/**
 * @param {TreeNode} variable
 * @param {Variable["parameter"]} direction Undefined makes it an ordinary variable.
 * @returns {TreeNode}
 */
export function asParameter(variable, direction) {
  return { ...variable, json: withMember(variable.json, "parameter", direction) };
}
