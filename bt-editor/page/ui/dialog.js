// Questions and passing messages.

import { byId, h, render } from "./dom.js";

/** @import { Children } from "./dom.js" */

/**
 * Shows a modal dialog, and takes it out of the page when it closes.
 * @param {string} className
 */
export function openDialog(className) {
  const dialog = document.createElement("dialog");
  dialog.className = className;
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  return dialog;
}

/**
 * @param {string} title
 * @param {Children} body
 * @param {string[]} answers The first is what Enter gives.
 * @param {{isRisky?: boolean}} [options] If the first answer loses work, Enter cancels.
 * @returns {Promise<{answer: string, form: FormData} | null>} Null if cancelled.
 */
export function ask(title, body, answers, { isRisky } = {}) {
  const dialog = openDialog("question");
  dialog.setAttribute("aria-label", title);
  const buttons = answers.map((value, index) => h("button", { value, class: index === 0 && "primary" }, value));
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, answers.length ? "Cancel" : "Close");
  render(dialog, h("form", { method: "dialog" }, h("h2", {}, title), body, h("footer", {}, buttons, cancel)));
  dialog.showModal();
  if (isRisky) /** @type {HTMLElement | null} */ (dialog.querySelector("footer button:last-child"))?.focus();
  /** @type {HTMLInputElement | null} */ (dialog.querySelector("input:not([type])"))?.select();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      const form = new FormData(dialog.querySelector("form") ?? undefined);
      resolve(dialog.returnValue ? { answer: dialog.returnValue, form } : null);
    });
  });
}

/** @type {(title: string, note: string, action: string, options?: {isRisky?: boolean}) => Promise<boolean>} */
export const confirm = async (title, note, action, options) =>
  (await ask(title, h("p", {}, note), [action], options)) !== null;

/**
 * @param {{title: string, label: string, action: string, initial?: string, note?: string, details?: string[],
 *   refusal?: (text: string) => string | false}} question `refusal` says why an answer will not do.
 * @returns {Promise<string | null>}
 */
export async function askText({ title, label, action, initial, note, details = [], refusal }) {
  /** @param {{target: HTMLInputElement}} event */
  const oninput = ({ target }) => target.setCustomValidity(refusal?.(target.value.trim()) || "");
  const input = h("input", {
    oninput,
    name: "text",
    value: initial,
    required: true,
    pattern: ".*\\S.*",
    autocomplete: "off",
  });
  const list = details.length > 0 && h("pre", {}, details.join("\n"));
  const result = await ask(title, [note && h("p", {}, note), list, h("label.stacked", {}, label, input)], [action]);
  return result && String(result.form.get("text")).trim();
}

/**
 * @param {string} message
 * @param {"info" | "error"} [tone]
 */
export function toast(message, tone = "info") {
  const element = document.createElement("div");
  element.className = `toast ${tone}`;
  element.textContent = message;
  element.onclick = () => element.remove();
  const toasts = byId("toasts");
  for (const old of toasts.querySelectorAll(".toast")) {
    if (old.matches(".info") || old.textContent === message) old.remove();
  }
  toasts.append(element);
  setTimeout(() => element.remove(), tone === "error" ? 9000 : 2500);
}
