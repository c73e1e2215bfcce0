// Turns key presses into commands.

import { paste } from "./clipboard.js";
import { arrowCommands, commands } from "./commands.js";
import { runCommands } from "./run/commands.js";
import { state } from "./state.js";
import { ask } from "./ui/dialog.js";
import { byId, h, isTextInput } from "./ui/dom.js";
import { keyLabel, keyName } from "./ui/keys.js";

/** @type {Command} */
export const showKeys = {
  label: "Keyboard shortcuts",
  keys: ["?"],
  icon: "keyboard",
  run: () => {
    const rows = allCommands().map(({ label, keys }) => h("div", {}, label, h("kbd", {}, keyLabel(keys?.[0]))));
    const mouse = h(
      "p",
      {},
      `Drag the background or scroll to pan. Pinch, or scroll with ${keyLabel("Mod")}, to zoom. With Shift, click or drag to select more.`,
    );
    return ask("Keyboard shortcuts", [h("div.shortcuts", {}, rows), mouse], []);
  },
};

/** @returns {Command[]} */
function allCommands() {
  return [...Object.values(commands), ...arrowCommands(), ...Object.values(runCommands), showKeys].filter(
    (command) => "keys" in command,
  );
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (document.querySelector("dialog[open]") || event.isComposing) return;
  const [name, target] = [keyName(event), /** @type {HTMLElement} */ (event.target)];
  const canvas = byId("canvas");
  if (name === "Escape") {
    if (target === canvas) state.tab?.select(null);
    return canvas.focus();
  }
  if (name === "Enter" && target.matches("#right input")) return canvas.focus();
  const isOwnKey = isTextInput(target)
    ? !/^Mod\+((Shift\+|Alt\+)?S|F|P)$/.test(name)
    : target.matches("select, input")
      ? !name.startsWith("Mod")
      : target.matches("button, summary") && /^(Enter|Space)$/.test(name);
  const copiesText = name === "Mod+C" && target !== canvas && getSelection()?.toString();
  // Pasting waits for the browser's own event, which brings the clipboard.
  if (isOwnKey || copiesText || name === "Mod+V") return;
  const bound = allCommands().filter(({ keys }) => keys?.includes(name));
  if (bound.length > 0) event.preventDefault();
  // Keys that change nodes do so only while the tree, or the form of a node, has the focus.
  const isOnNodes = /Delete|Backspace/.test(name) ? canvas.contains(target) : !target.closest(".blackboard, .trees");
  bound.find((command) => (isOnNodes || !command.actsOnNodes) && (command.enabled?.() ?? true))?.run();
}

/** @param {ClipboardEvent} event */
function onPaste(event) {
  const { tab } = state;
  if (isTextInput(event.target) || document.querySelector("dialog[open]") || !tab?.takesNodes) return;
  paste(tab, event.clipboardData?.getData("text/plain"));
}

export function listenToKeyboard() {
  addEventListener("keydown", onKey);
  document.addEventListener("paste", onPaste);
}
