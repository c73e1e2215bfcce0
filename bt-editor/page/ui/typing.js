// Text that is typed and not yet in the tree.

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
