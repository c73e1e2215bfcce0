// The left side: the folder's trees, and the palette or the controls of a run.

import { dragNode } from "../canvas/drag.js";
import { commands } from "../commands.js";
import { add } from "../edits.js";
import { open, tabOf } from "../files.js";
import { findTypes, inWords } from "../model/catalog.js";
import { nodeFrom } from "../model/tree.js";
import { runPanel } from "../run/panel.js";
import { changed, state } from "../state.js";
import { commandButton, heading, segmented } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon, nodeIcon } from "../ui/icons.js";

let query = "";

export function sidebar() {
  const { session } = state;
  const hasControls = session && session.kind !== "trace";
  const choices = [
    { id: "run", text: session?.kind === "live" ? "Game" : "Simulation" },
    { id: "nodes", text: "Nodes" },
  ];
  const switcher = segmented("Panel", choices, state.sidebar, (id) => {
    state.sidebar = id;
    changed();
  });
  return [
    h(
      "section.trees",
      {},
      heading("Trees", commandButton(commands.newTree)),
      h("div.scroll", {}, state.trees.map(treeItem)),
    ),
    h(
      "section.fill",
      {},
      hasControls ? h("header.heading", {}, switcher) : heading("Nodes"),
      hasControls && state.sidebar === "run" ? runPanel(session) : palette(),
    ),
  ];
}

/** @param {TreeEntry} entry */
function treeItem(entry) {
  const tab = tabOf(entry);
  const [, folder, file] = entry.path.match(/^(.*\/)?(.*?)(\.bt\.json)?$/s) ?? [];
  const isOneOfSeveral = state.trees.some(({ path, index }) => path === entry.path && index > 0);
  return h(
    "button.item",
    {
      class: [tab && tab === state.tab && "current", tab?.isDirty && "dirty"],
      title: entry.path,
      onclick: () => open(entry),
    },
    icon("subtree"),
    h("span.grow", {}, h("span.muted", {}, folder), file, isOneOfSeveral && ` › ${entry.name ?? entry.index + 1}`),
    entry.imported && h("small", {}, "import"),
  );
}

function palette() {
  const found = findTypes(query);
  /** @type {Map<string, NodeMeta[]>} */
  const groups = query ? new Map([["", found]]) : Map.groupBy(found, (meta) => meta.category || inWords(meta.kind));
  const search = h("input", {
    placeholder: "Search nodes",
    "aria-label": "Search nodes",
    value: query,
    oninput: ({ target }) => {
      query = target.value;
      changed();
    },
    onkeydown: ({ key }) => key === "Enter" && addToSelection(findTypes(query)[0]),
  });
  const sections = [...groups].map(([category, metas]) =>
    category
      ? h("details", { key: category, open: true }, h("summary", {}, category), metas.map(paletteItem))
      : h("div", {}, metas.map(paletteItem)),
  );
  return [
    h("div.filter", {}, icon("search"), search),
    h("div.scroll.palette", {}, found.length > 0 ? sections : h("p.hint", {}, "No node matches.")),
  ];
}

/** @param {NodeMeta | undefined} meta */
function addToSelection(meta) {
  if (meta && state.tab?.isEditable) add(state.tab, nodeFrom({ type: meta.name }));
}

/** @param {NodeMeta} meta */
function paletteItem(meta) {
  /** @param {PointerEvent} press */
  const onpointerdown = (press) => {
    const node = nodeFrom({ type: meta.name });
    dragNode(
      press,
      node,
      (at) => state.tab && add(state.tab, node, at),
      () => addToSelection(meta),
    );
  };
  // A click without a pointer is a key press.
  const onclick = (/** @type {MouseEvent} */ event) => event.detail === 0 && addToSelection(meta);
  return h(
    "button.item",
    { title: meta.description, onpointerdown, onclick },
    nodeIcon(meta),
    h("span.grow", {}, meta.displayName),
  );
}
