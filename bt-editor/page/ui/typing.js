// Text that is typed and not yet in the tree.

import { changed, flush } from "../state.js";
import { toast } from "./dialog.js";
import { isTextInput } from "./dom.js";

/** @type {Set<Promise<unknown>>} */
const pending = new Set();

/**
 * Notes an edit that has to wait for the server, so that a save waits for it too.
 * @param {Promise<unknown>} edit
 */
export function inProgress(edit) {
  pending.add(edit);
  return edit.finally(() => pending.delete(edit));
}

/** Whether the focus is in a field that takes letters. Elsewhere they are shortcuts. */
export function isTyping() {
  const field = document.activeElement;
  return isTextInput(field) || Boolean(field?.matches(".inspector select"));
}

/**
 * Draws a field that a button has revealed, and focuses it. Left on the button, what is typed next
 * would be taken for shortcuts.
 * @param {() => Element | null | undefined} find Returns what holds the field, once that is drawn.
 */
export function focusFieldIn(find) {
  changed();
  flush();
  const field = find()?.querySelector("input, textarea, select");
  if (field instanceof HTMLElement) field.focus();
  if (field instanceof HTMLInputElement && !field.matches(".code")) field.select();
}

/** Makes the input that has the focus hand in its text. */
export function commitTyping() {
  const input = document.activeElement;
  if (!(input instanceof HTMLElement) || !isTextInput(input)) return;
  input.blur();
  input.focus();
}

/** Resolves once all that was typed is in the tree, and rejects if some of it was refused. */
export async function settle() {
  commitTyping();
  await Promise.all(pending);
}

/**
 * Says so if a number was typed with a decimal comma, and returns whether it was.
 * @param {Json} typed
 */
export function refuseDecimalComma(typed) {
  const hasComma = typeof typed === "string" && /^\s*[-+]?\d*,\d+\s*$/.test(typed);
  if (hasComma) toast(`Use a decimal point and no comma, as in ${typed.trim().replace(",", ".")}`, "error");
  return hasComma;
}
