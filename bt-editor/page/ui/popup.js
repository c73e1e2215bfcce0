// Lists that open at a spot: menus, and the search for a node type.

import { findTypes } from "../model/catalog.js";
import { openDialog } from "./dialog.js";
import { h, render } from "./dom.js";
import { nodeIcon } from "./icons.js";
import { keyLabel } from "./keys.js";

/** @typedef {{x: number, y: number}} Point */

/**
 * @param {HTMLDialogElement} dialog
 * @param {Point} at
 */
function showAt(dialog, at) {
  dialog.showModal();
  dialog.style.left = `${Math.max(8, Math.min(at.x, innerWidth - dialog.offsetWidth - 8))}px`;
  dialog.style.top = `${Math.max(8, Math.min(at.y, innerHeight - dialog.offsetHeight - 8))}px`;
  dialog.addEventListener("pointerdown", (event) => event.target === dialog && dialog.close());
  dialog.oncontextmenu = (event) => event.preventDefault();
}

/**
 * @param {Command[][]} groups
 * @param {Point} at
 */
export function showMenu(groups, at) {
  const dialog = openDialog("popup menu");
  /** @param {Command} command */
  const item = (command) => {
    const onclick = () => {
      dialog.close();
      command.run();
    };
    return h("button", { role: "menuitem", onclick }, command.label, h("kbd", {}, keyLabel(command.keys?.[0])));
  };
  const offered = groups.map((group) => group.filter((command) => command.enabled?.() ?? true));
  const sections = offered.filter((group) => group.length > 0).map((group) => h("section", {}, group.map(item)));
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    const items = [...dialog.querySelectorAll("button")];
    const step = Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp");
    if (step) items.at((items.indexOf(/** @type {HTMLButtonElement} */ (event.target)) + step) % items.length)?.focus();
  };
  render(dialog, h("div", { role: "menu", onkeydown }, sections));
  showAt(dialog, at);
}

/**
 * @param {string} prompt
 * @param {(meta: NodeMeta) => boolean} isOffered
 * @param {Point} at
 * @param {(meta: NodeMeta) => void} onPick
 */
export function pickType(prompt, isOffered, at, onPick) {
  const dialog = openDialog("popup picker");
  let found = findTypes("").filter(isOffered);
  let current = 0;
  /** @param {NodeMeta | undefined} meta */
  const pick = (meta) => {
    if (!meta) return;
    dialog.close();
    onPick(meta);
  };
  /** @param {number} index */
  const point = (index) => {
    current = Math.max(0, Math.min(index, found.length - 1));
    draw();
    dialog.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  };
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    if (event.key === "Enter") pick(found[current]);
    else if (event.key === "ArrowDown") point(current + 1);
    else if (event.key === "ArrowUp") point(current - 1);
    else return;
    event.preventDefault();
  };
  /** @param {{target: HTMLInputElement}} event */
  const oninput = ({ target }) => {
    found = findTypes(target.value).filter(isOffered);
    point(0);
  };
  /** @type {(meta: NodeMeta, index: number) => import("./dom.js").View} */
  const option = (meta, index) =>
    h(
      "div.item",
      {
        role: "option",
        "aria-selected": String(index === current),
        onclick: () => pick(meta),
        onpointermove: () => index !== current && point(index),
      },
      nodeIcon(meta),
      h("span.grow", {}, meta.displayName),
      h("small", {}, meta.category),
    );
  const draw = () =>
    render(
      dialog,
      h("input", { placeholder: prompt, "aria-label": prompt, oninput, onkeydown }),
      h("div.options", { role: "listbox" }, found.map(option)),
      h("p", {}, found[current]?.description ?? "No node matches."),
    );
  draw();
  showAt(dialog, at);
}
