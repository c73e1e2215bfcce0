// What floats over the canvas: search, zoom, and the first steps when there is nothing to show.

import { commands } from "../commands.js";
import { add } from "../edits.js";
import { nodeFrom } from "../model/tree.js";
import { changed, state } from "../state.js";
import { commandButton, iconButton } from "../ui/controls.js";
import { byId, h } from "../ui/dom.js";
import { icon, nodeIcon } from "../ui/icons.js";
import { cameraOf, reveal, zoomBy } from "./camera.js";
import { matches } from "./marks.js";

/** @import { Tab } from "../model/tab.js" */

export function canvasTools() {
  const { tab } = state;
  if (!tab) {
    const hint = state.trees.length > 0 ? "Pick a tree on the left, or make one." : "This folder has no trees yet.";
    return welcome("Behavior starts here", hint, commandButton(commands.newTree, "primary"));
  }
  if (tab.unreadable !== null) {
    const hint = "Mend it in a text editor. It will open here as soon as it can be read.";
    return welcome("This file cannot be read", hint, h("pre", {}, tab.unreadable));
  }
  if (tab.doc.style.isGlobals) {
    const hint =
      "Every tree can use these variables. Edit them on the right. A running game reads them when it next starts.";
    return welcome("Globals", hint);
  }
  if (!tab.doc.root && tab.doc.parked.length === 0)
    return welcome("An empty tree", "Choose its top node, or drag one in from the left.", starters(tab));
  const { zoom } = cameraOf(tab);
  return [
    state.search !== null && searchBox(tab),
    h(
      "div.floating.zoom",
      {},
      commandButton(commands.search),
      commandButton(commands.turn),
      commandButton(commands.zoomOut),
      h(
        "button.quiet.level",
        { title: "Actual size", onclick: () => zoomBy(tab, 1 / zoom) },
        `${Math.round(zoom * 100)}%`,
      ),
      commandButton(commands.zoomIn),
      commandButton(commands.fit),
    ),
  ];
}

/**
 * @param {string} title
 * @param {string} hint
 * @param {import("../ui/dom.js").View} [action]
 */
function welcome(title, hint, action) {
  return h("div.welcome", {}, h("h1", {}, title), h("p", {}, hint), action);
}

/** @param {Tab} tab */
function starters(tab) {
  const offered = state.project.nodes.filter(({ flow }) => flow === "selector" || flow === "sequence");
  const buttons = offered.map((meta) => {
    const onclick = () => add(tab, [nodeFrom({ type: meta.name })]);
    const [summary] = meta.description.split("\n");
    return h("button", { onclick }, nodeIcon(meta), h("b", {}, meta.displayName), h("small", {}, summary));
  });
  return h("div.starters", {}, buttons);
}

/** @param {Tab} tab */
function searchBox(tab) {
  /** @param {number} step */
  const go = (step) => {
    const found = matches(tab);
    const current = found.findIndex((node) => node.uid === tab.selected);
    const next = found.at(current < 0 ? Math.min(step, 0) : (current + step) % found.length);
    if (next) reveal(tab, next.uid);
  };
  const close = () => {
    state.search = null;
    byId("canvas").focus();
    changed();
  };
  const input = h("input", {
    id: "search",
    placeholder: "Find a node, value or variable",
    "aria-label": "Find in the tree",
    value: state.search,
    oninput: ({ target }) => {
      state.search = target.value;
      go(0);
      changed();
    },
    onkeydown: ({ key, shiftKey }) =>
      key === "Enter" ? go(shiftKey ? -1 : 1) : key === "Escape" ? close() : undefined,
  });
  const found = matches(tab);
  const place = found.findIndex((node) => node.uid === tab.selected) + 1;
  return h(
    "div.floating.search",
    {},
    icon("search"),
    input,
    h("small", {}, state.search && `${place} of ${found.length}`),
    iconButton("left", "Previous match", () => go(-1)),
    iconButton("right", "Next match", () => go(1)),
    iconButton("close", "Close the search", close),
  );
}
