// Small helpers for JSON that is never changed in place.

/**
 * @param {Json} value
 * @returns {value is JsonObject}
 */
export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !JSON.isRawJSON?.(value);
}

/**
 * A member that the object itself has: a user's name may be `constructor`.
 * @param {Json} object
 * @param {string} key
 * @returns {Json}
 */
export function member(object, key) {
  return isObject(object) && Object.hasOwn(object, key) ? object[key] : undefined;
}

/**
 * A copy with one member set, or removed if `value` is undefined.
 * @param {Json} object
 * @param {string} key
 * @param {Json} value
 * @returns {JsonObject}
 */
export function withMember(object, key, value) {
  const copy = { ...(isObject(object) ? object : {}), [key]: value };
  if (value === undefined) delete copy[key];
  return copy;
}

/**
 * Returns a text that is equal for equal values, whatever the order of their members.
 * @param {Json} value
 * @returns {string}
 */
export function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (!isObject(value)) return JSON.stringify(value) ?? "";
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return `{${keys.sort().map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)}}`;
}

/** @type {(a: Json, b: Json) => boolean} */
export const isSame = (a, b) => a === b || canonical(a) === canonical(b);

/**
 * A value as it is shown and typed: text goes without quotes unless it would read as other JSON.
 * @param {Json} value
 */
export function toText(value) {
  if (value === undefined) return "";
  return typeof value === "string" && value !== "" && fromText(value) === value ? value : JSON.stringify(value);
}

/**
 * @param {string} text
 * @returns {Json} What the text reads as in JSON, else the text itself.
 */
export function fromText(text) {
  if (text === "") return undefined;
  try {
    if (/^-?[1-9]\d{15,19}$/.test(text) && JSON.rawJSON) return JSON.rawJSON(text);
    const value = JSON.parse(text);
    return typeof value === "number" && !Number.isFinite(value) ? text : value;
  } catch {
    return text;
  }
}

/**
 * A value in few characters, for reading only.
 * @param {Json} value
 * @returns {string}
 */
export function brief(value) {
  if (typeof value === "number") return String(Number.isInteger(value) ? value : Number(value.toPrecision(5)));
  if (isObject(value) && /^xyz?$/.test(Object.keys(value).join(""))) {
    return `(${Object.values(value).map(brief).join(", ")})`;
  }
  return toText(value).slice(0, 200);
}
