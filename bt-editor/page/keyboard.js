// Turns key presses into commands.

import { parseJson } from "./api.js";
import { arrowCommands, commands } from "./commands.js";
import { paste } from "./edits.js";
import { runCommands } from "./run/commands.js";
import { state } from "./state.js";
import { ask, toast } from "./ui/dialog.js";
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
      `Drag the background or scroll to pan. Pinch, or scroll with ${keyLabel("Mod")}, to zoom.`,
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
  if (name === "Escape") {
    if (target === byId("canvas")) state.tab?.select(null);
    return byId("canvas").focus();
  }
  if (name === "Enter" && target.matches("#right input")) return byId("canvas").focus();
  const isOwnKey = isTextInput(target)
    ? !/^Mod\+[SF]$/.test(name)
    : target.matches("select, input")
      ? !name.startsWith("Mod")
      : target.matches("button, summary") && /^(Enter|Space)$/.test(name);
  const copiesText = name === "Mod+C" && target !== byId("canvas") && getSelection()?.toString();
  // Pasting waits for the browser's own event, which brings the clipboard.
  if (isOwnKey || copiesText || name === "Mod+V") return;
  const bound = allCommands().filter(({ keys }) => keys?.includes(name));
  if (bound.length > 0) event.preventDefault();
  bound.find((command) => command.enabled?.() ?? true)?.run();
}

/** @param {ClipboardEvent} event */
function onPaste(event) {
  const { tab } = state;
  if (isTextInput(event.target) || document.querySelector("dialog[open]") || !tab?.isEditable) return;
  const text = event.clipboardData?.getData("text/plain");
  if (!text) return void commands.paste.run();
  let json = null;
  try {
    json = parseJson(text);
  } catch {
    // It is reported below, like any other text that is no node.
  }
  if (!paste(tab, json)) toast("The clipboard holds no node.");
}

export function listenToKeyboard() {
  addEventListener("keydown", onKey);
  document.addEventListener("paste", onPaste);
}
