// The words of the expression language, for completion. A browser test holds them to the compiler.

/** By name, what each function takes and what it returns. @type {Record<string, [string, string]>} */
export const FUNCTIONS = {
  abs: ["x", "number"],
  append: ["list, x", "array"],
  ceil: ["x", "number"],
  clamp: ["x, least, most", "number"],
  contains: ["list or text, x", "boolean"],
  distance: ["a, b", "number"],
  dot: ["a, b", "number"],
  floor: ["x", "number"],
  len: ["a", "number"],
  lerp: ["a, b, t", "number or vector"],
  max: ["a, b", "number"],
  min: ["a, b", "number"],
  normalize: ["v", "vector"],
  round: ["x", "number"],
  slice: ["list, from, to", "array"],
  sqrt: ["x", "number"],
  str: ["x", "string"],
  vec2: ["x, y", "vector2"],
  vec3: ["x, y, z", "vector3"],
  without: ["list, x", "array"],
};

export const KEYWORDS = ["and", "or", "not", "true", "false", "null"];

/** @param {string} text */
export const quoted = (text) => `'${text.replace(/[\\']/g, "\\$&")}'`;

/**
 * Returns a variable as an expression names it.
 * @param {string} name
 */
export function spell(name) {
  const isWord = /^[\p{XID_Start}_]\p{XID_Continue}*$/u.test(name) && !KEYWORDS.includes(name);
  return isWord ? name : `var(${quoted(name)})`;
}
