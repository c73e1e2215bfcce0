// Names of key presses, such as "Mod+Shift+Z". Mod is Ctrl, or Command on a Mac.

const IS_MAC = /Mac|iP/.test(navigator.platform);

/** @param {KeyboardEvent} event */
export function keyName(event) {
  // Windows reports AltGr, which types letters and brackets, as Ctrl and Alt.
  if (event.key.length === 1 && !event.metaKey && event.getModifierState("AltGraph")) return event.key;
  const isSign = event.key.length === 1 && event.key.toLowerCase() === event.key.toUpperCase() && event.key !== " ";
  // On a keyboard without Latin letters, a letter is named by its place.
  const isForeign = /^Key/.test(event.code) && (/^\P{ASCII}$/u.test(event.key) || event.key === "Dead");
  const key = isForeign ? event.code.slice(3) : event.key === " " ? "Space" : event.key.replace("Arrow", "");
  const held = [(event.ctrlKey || event.metaKey) && "Mod", event.altKey && "Alt", event.shiftKey && !isSign && "Shift"];
  return [...held, key.length === 1 ? key.toUpperCase() : key].filter(Boolean).join("+");
}

/** @param {string} [name] */
export function keyLabel(name = "") {
  /** @type {Record<string, string>} */
  const signs = { Mod: IS_MAC ? "⌘" : "Ctrl", Alt: IS_MAC ? "⌥" : "Alt", Left: "←", Right: "→", Up: "↑", Down: "↓" };
  return name.replace(/\w+/g, (word) => signs[word] ?? word);
}
