// Calls to the server. Addresses are relative, so each carries the token in the page's own.

/** The header in which the refusal of a wrong token names the server's run. */
const RUN = "bt-run";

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

/** What the page knows of its server. `onRestart` is called when it finds a new run of it. */
export const connection = { secret: "", folder: "", onRestart: async () => {} };

export async function connect() {
  const { secret, folder, failure } = await call("hello");
  Object.assign(connection, { secret, folder });
  return /** @type {string | null} */ (failure);
}

/**
 * A new run of the server has a new token, which follows from its id and the lasting secret.
 * @param {string} run
 * @returns {Promise<string>} The page's address there.
 */
async function homeIn(run) {
  const seed = new TextEncoder().encode(`${connection.secret} ${location.port || 80} ${run}`);
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", seed), 0, 16);
  return `/${[...digest].map((byte) => byte.toString(16).padStart(2, "0")).join("")}/`;
}

/**
 * @param {string} name
 * @param {JsonObject} [request]
 * @returns {Promise<Json>} The answer. A refusal is thrown, in the server's words. The error's
 *   `cause` is "refused", or "offline" if there is no server.
 */
export async function call(name, request = {}) {
  /** @param {string} home */
  const post = (home) =>
    fetch(`${home}api/${name}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(request, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)),
    }).catch(() => null);
  let response = await post(location.pathname);
  const run = response?.headers.get(RUN);
  if (run) {
    const home = await homeIn(run);
    response = await post(home);
    if (response?.headers.has(RUN)) response = null;
    if (response && home !== location.pathname) {
      history.replaceState(null, "", home + location.hash);
      await connection.onRestart();
    }
  }
  if (!response) throw new Error("The editor's server is not running.", { cause: "offline" });
  const text = await response.text();
  if (!response.ok) throw new Error(text, { cause: "refused" });
  return parseJson(text);
}

/**
 * A call that outlives the page.
 * @param {string} name
 * @param {JsonObject} request
 */
export function callOnLeaving(name, request) {
  navigator.sendBeacon(`api/${name}`, JSON.stringify(request));
}
