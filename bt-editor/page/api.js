// Calls to the server. Addresses are relative, so each carries the token in the page's own.

/**
 * Reads JSON. Whole numbers too large for a float, such as entities, keep their digits.
 * @param {string} text
 * @returns {Json}
 */
export function parseJson(text) {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  /** @type {(key: string, value: unknown, context?: {source?: string}) => unknown} */
  const keepDigits = (_key, value, context) =>
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source ?? "")
      ? (JSON.rawJSON?.(context?.source ?? "") ?? value)
      : value;
  return JSON.parse(text, keepDigits);
}

/**
 * @param {string} name
 * @param {JsonObject} [request]
 * @returns {Promise<Json>} The answer. A refusal is thrown, in the server's words.
 */
export async function call(name, request = {}) {
  const response = await fetch(`api/${name}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(request),
  }).catch(() => {
    throw new Error("The editor's server does not answer. Your edits are still in this page.");
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return parseJson(text);
}

/**
 * A call that outlives the page.
 * @param {string} name
 */
export function callOnLeaving(name) {
  navigator.sendBeacon(`api/${name}`, "{}");
}
