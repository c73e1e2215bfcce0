// The left side: the folder's trees, and the palette or the controls of a run.

import { dragNodes } from "../canvas/drag.js";
import { add } from "../edits.js";
import { findTypes, inWords } from "../model/catalog.js";
import { nodeFrom } from "../model/tree.js";
import { runPanel } from "../run/panel.js";
import { changed, state } from "../state.js";
import { heading, segmented } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon, nodeIcon } from "../ui/icons.js";
import { fileList } from "./files.js";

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
    fileList(),
    h(
      "section.fill",
      {},
      hasControls ? h("header.heading", {}, switcher) : heading("Nodes"),
      hasControls && state.sidebar === "run" ? runPanel(session) : palette(),
    ),
  ];
}

/** @type {{query: string, nodes: NodeMeta[], view: import("../ui/dom.js").View} | undefined} */
let lastList;

function palette() {
  const { nodes } = state.project;
  if (lastList?.query !== query || lastList.nodes !== nodes) lastList = { query, nodes, view: paletteList() };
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
  return [h("div.filter", {}, icon("search"), search), lastList.view];
}

function paletteList() {
  const found = findTypes(query);
  /** @type {Map<string, NodeMeta[]>} */
  const groups = query ? new Map([["", found]]) : Map.groupBy(found, (meta) => meta.category || inWords(meta.kind));
  const sections = [...groups].map(([category, metas]) =>
    category
      ? h("details", { key: category, open: true }, h("summary", {}, category), metas.map(paletteItem))
      : h("div", {}, metas.map(paletteItem)),
  );
  return h(
    "div.scroll.palette",
    { isConstant: true },
    found.length > 0 ? sections : h("p.hint", {}, "No node matches."),
  );
}

/** @param {NodeMeta | undefined} meta */
function addToSelection(meta) {
  if (meta && state.tab?.takesNodes) add(state.tab, [nodeFrom({ type: meta.name })]);
}

/** @param {NodeMeta} meta */
function paletteItem(meta) {
  /** @param {PointerEvent} press */
  const onpointerdown = (press) => {
    const nodes = [nodeFrom({ type: meta.name })];
    dragNodes(
      press,
      nodes,
      (at) => state.tab && add(state.tab, nodes, at),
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
