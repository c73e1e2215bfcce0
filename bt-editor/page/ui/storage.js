// The browser's storage for this address. It may be full or switched off, so nothing relies on it alone.

const PREFIX = "bt-editor ";

/**
 * @template T
 * @param {() => T} use
 */
function attempt(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/**
 * @param {string} key
 * @returns {Json}
 */
export function recall(key) {
  return attempt(() => JSON.parse(localStorage.getItem(PREFIX + key) ?? "null")) ?? undefined;
}

/**
 * @param {string} key
 * @param {Json} value Undefined removes it.
 */
export function remember(key, value) {
  attempt(() => localStorage.removeItem(PREFIX + key));
  if (value !== undefined) attempt(() => localStorage.setItem(PREFIX + key, JSON.stringify(value)));
}

/** @param {string} start */
export function keysStarting(start) {
  const keys = attempt(() => Object.keys(localStorage)) ?? [];
  return keys.filter((key) => key.startsWith(PREFIX + start)).map((key) => key.slice(PREFIX.length));
}
