// Everything that a key, a menu or a button can do.

import { fit, holdingStill, layoutOf, onScreen, viewport, zoomBy } from "./canvas/camera.js";
import { toggleInline } from "./canvas/inline.js";
import { copy, duplicate, hasCopy, paste } from "./clipboard.js";
import { add, naturalPlace, remove, retype, shift, toggleDisabled, togglePark, walk, wrap } from "./edits.js";
import { takeDiskVersion } from "./files/conflicts.js";
import { deleteFile, duplicateFile, extract, newTree, renameFile, saveAs } from "./files/managing.js";
import { save, saveAll } from "./files/saving.js";
import { open, subtreeOf } from "./files/tabs.js";
import { isStacked, metaOf, stackBottom, wraps } from "./model/catalog.js";
import { isObject } from "./model/json.js";
import { nodeFrom, nodesOf } from "./model/tree.js";
import { toggleBreakpoint } from "./run/breakpoints.js";
import { changed, flush, state } from "./state.js";
import { toast } from "./ui/dialog.js";
import { focusOn } from "./ui/dom.js";
import { pickType, showMenu } from "./ui/popup.js";

/** @import { Tab } from "./model/tab.js" */

/**
 * @param {(tab: Tab) => unknown} run
 * @param {(tab: Tab) => unknown} [isPossible]
 */
function onTab(run, isPossible = () => true) {
  return { enabled: () => Boolean(state.tab && isPossible(state.tab)), run: () => state.tab && run(state.tab) };
}

/**
 * @param {(tab: Tab, node: TreeNode) => unknown} run
 * @param {(tab: Tab, node: TreeNode) => unknown} [isPossible]
 */
function onNode(run, isPossible = editable) {
  const command = onTab(
    (tab) => tab.node && run(tab, tab.node),
    (tab) => tab.node && isPossible(tab, tab.node),
  );
  return { ...command, actsOnNodes: true };
}

/** @param {Tab} tab */
function editable(tab) {
  return tab.takesNodes;
}

/** @param {Tab} tab */
function besideSelection(tab) {
  const card = layoutOf(tab).byUid.get(tab.selected ?? -1);
  const view = viewport();
  if (!card) return { x: view.x + view.width / 2 - 160, y: view.y + 80 };
  const box = onScreen(tab, card);
  return { x: box.left, y: box.bottom + 14 };
}

/**
 * @param {Tab} tab
 * @param {boolean} isSibling
 */
function pickAndAdd(tab, isSibling) {
  const isOffered = (/** @type {NodeMeta} */ meta) => !isSibling || !wraps(meta);
  pickType("Add a node", isOffered, besideSelection(tab), (meta) => {
    const nodes = [nodeFrom({ type: meta.name })];
    add(tab, nodes, naturalPlace(tab, nodes, isSibling));
  });
}

/** @param {Tab} tab */
function pickAndWrap(tab) {
  const isOffered = (/** @type {NodeMeta} */ meta) => wraps(meta) || meta.kind === "composite";
  pickType("Wrap in", isOffered, besideSelection(tab), (meta) => wrap(tab, meta));
}

/** @type {(tab: Tab, node: TreeNode) => void} */
function pickAndRetype(tab, node) {
  const isOffered = (/** @type {NodeMeta} */ meta) =>
    node.children.length === 0 || meta.kind === "composite" || (node.children.length === 1 && wraps(meta));
  pickType("Change to", isOffered, besideSelection(tab), (meta) => retype(tab, node, meta));
}

/** @param {Conflict[]} left What an undo or a redo did not change. */
function report(left) {
  const subjects = new Set(left.map(({ subject }) => subject));
  if (left.length > 0) toast(`Left as it is, because it was changed on disk since: ${[...subjects].join(", ")}`);
}

/** @type {(tab: Tab, node: TreeNode) => void} */
export function fold(tab, node) {
  holdingStill(tab, node.uid, () => flip(tab.collapsed, stackBottom(node).uid));
}

/**
 * @param {Set<number>} set
 * @param {number} uid
 */
function flip(set, uid) {
  if (!set.delete(uid)) set.add(uid);
  changed();
}

/** @param {string} selector */
function drawAndFocus(selector) {
  changed();
  flush();
  focusOn(selector);
}

/** @satisfies {Record<string, Command>} */
export const commands = {
  newTree: { label: "New tree", keys: ["N"], icon: "add", run: newTree },
  save: { label: "Save", keys: ["Mod+S"], ...onTab(save, (tab) => tab.isEditable) },
  saveAs: { label: "Save as…", keys: ["Mod+Shift+S"], ...onTab(saveAs, editable) },
  saveAll: { label: "Save all", keys: ["Mod+Alt+S"], run: saveAll },
  revert: { label: "Discard unsaved edits", ...onTab(takeDiskVersion, (tab) => tab.hasEdits) },
  findTree: { label: "Search trees", keys: ["Mod+P"], run: () => focusOn("#find-tree") },
  undo: {
    label: "Undo",
    keys: ["Mod+Z"],
    icon: "undo",
    ...onTab(
      (tab) => report(tab.undo()),
      (tab) => tab.past.length,
    ),
  },
  redo: {
    label: "Redo",
    keys: ["Mod+Shift+Z", "Mod+Y"],
    icon: "redo",
    ...onTab(
      (tab) => report(tab.redo()),
      (tab) => tab.future.length,
    ),
  },
  add: { label: "Add a node…", keys: ["A"], ...onTab((tab) => pickAndAdd(tab, false), editable) },
  addAfter: { label: "Add a sibling…", keys: ["Shift+A"], ...onNode((tab) => pickAndAdd(tab, true)) },
  wrap: { label: "Wrap in…", keys: ["W"], ...onNode(pickAndWrap) },
  retype: { label: "Change type…", keys: ["T"], ...onNode(pickAndRetype) },
  rename: { label: "Rename", keys: ["F2"], ...onNode(() => drawAndFocus("#node-name")) },
  fields: {
    label: "Edit fields",
    keys: ["Enter"],
    ...onNode(() => drawAndFocus(".fields .control :is(input, select, textarea)")),
  },
  copy: { label: "Copy", keys: ["Mod+C"], ...onNode(copy, () => true) },
  cut: {
    label: "Cut",
    keys: ["Mod+X"],
    ...onNode((tab) => {
      copy(tab);
      remove(tab);
    }),
  },
  paste: { label: "Paste", keys: ["Mod+V"], ...onTab(paste, (tab) => editable(tab) && hasCopy()) },
  duplicate: { label: "Duplicate", keys: ["Mod+D"], ...onNode(duplicate) },
  selectAll: {
    label: "Select all",
    keys: ["Mod+A"],
    ...onTab((tab) => tab.select(nodesOf(tab.doc).map(({ uid }) => uid))),
  },
  disable: { label: "Disable or enable", keys: ["D"], ...onNode(toggleDisabled) },
  park: {
    label: "Park or put back",
    keys: ["P"],
    ...onNode(togglePark, (tab) => editable(tab) && isObject(tab.doc.head.editor ?? {})),
  },
  remove: { label: "Delete", keys: ["Delete", "Backspace"], icon: "trash", ...onNode(remove) },
  extract: {
    label: "Extract as a subtree…",
    keys: ["X"],
    ...onNode(extract, (tab, node) => editable(tab) && !isStacked(node) && tab.selection.length === 1),
  },
  open: {
    label: "Open the subtree",
    keys: ["O"],
    icon: "open",
    ...onNode(openSubtree, (_, node) => metaOf(node)?.flow === "subTree"),
  },
  fold: {
    label: "Collapse or expand",
    keys: ["C"],
    ...onNode(
      (tab, node) => (subtreeOf(stackBottom(node)) ? toggleInline(tab, stackBottom(node)) : fold(tab, node)),
      (_, node) => stackBottom(node).children.length || subtreeOf(stackBottom(node)),
    ),
  },
  foldAll: { label: "Collapse or expand all", keys: ["Shift+C"], ...onTab(foldAll) },
  breakpoint: {
    label: "Breakpoint",
    keys: ["B", "F9"],
    ...onNode(
      (tab, node) => toggleBreakpoint(tab, { uid: node.uid }),
      () => true,
    ),
  },
  menu: { label: "Node menu", keys: ["M"], icon: "more", ...onTab(openMenu) },
  search: {
    label: "Find",
    keys: ["Mod+F", "/"],
    icon: "search",
    ...onTab(() => {
      state.search ??= "";
      drawAndFocus("#search");
    }),
  },
  fit: { label: "Fit the tree", keys: ["F"], icon: "fit", ...onTab(fit) },
  zoomIn: { label: "Zoom in", keys: ["+", "="], icon: "add", ...onTab((tab) => zoomBy(tab, 1.25)) },
  zoomOut: { label: "Zoom out", keys: ["-"], icon: "minus", ...onTab((tab) => zoomBy(tab, 0.8)) },
  turn: {
    label: "Lay out down or across",
    keys: ["L"],
    icon: "sideways",
    ...onTab(() => {
      state.sideways = !state.sideways;
      for (const tab of state.tabs) tab.camera = null;
      changed();
    }),
  },
};

/** @type {(tab: Tab, node: TreeNode) => unknown} */
function openSubtree(tab, node) {
  const entry = subtreeOf(node);
  return state.session?.enter(tab, node) || (entry && open(entry));
}

/** @param {Tab} tab */
function foldAll(tab) {
  if (layoutOf(tab).cards.some(({ hidden }) => hidden > 0)) {
    holdingStill(tab, tab.selected ?? tab.doc.root?.uid ?? 0, () => tab.collapsed.clear());
  } else {
    tab.collapseAll();
    tab.camera = null;
    tab.select(null);
  }
}

/** @param {Tab} tab */
function openMenu(tab) {
  showMenu(nodeMenu(), besideSelection(tab));
}

/** @returns {Command[][]} */
export function nodeMenu() {
  const { add, addAfter, wrap, retype, rename, cut, copy, paste, duplicate } = commands;
  const { open, fold, foldAll, extract, breakpoint, disable, park, remove, fit } = commands;
  return [
    [add, addAfter, wrap, retype, rename],
    [cut, copy, paste, duplicate],
    [open, fold, foldAll, extract, breakpoint, fit],
    [disable, park, remove],
  ];
}

/**
 * @param {TreeEntry} entry
 * @returns {Command[]}
 */
export function fileCommands(entry) {
  const enabled = () => !entry.isGlobals;
  return [
    { label: "Rename the file…", keys: ["F2"], enabled, run: () => renameFile(entry) },
    { label: "Duplicate the file…", keys: ["Mod+D"], enabled, run: () => duplicateFile(entry) },
    { label: "Delete the file…", keys: ["Delete", "Backspace"], enabled, run: () => deleteFile(entry) },
  ];
}

/**
 * The arrows follow the layout: they walk the tree, with Shift they select more, and with Alt they move the selection.
 * @returns {Command[]}
 */
export function arrowCommands() {
  const arrows = state.sideways ? ["Up", "Down", "Left", "Right"] : ["Left", "Right", "Up", "Down"];
  const moves = ["Move earlier", "Move later", "Move out of the parent", "Move into the neighbour"];
  return /** @type {const} */ (["previous", "next", "parent", "child"]).flatMap((toward, index) => [
    { label: `Select the ${toward}`, keys: [arrows[index]], ...onTab((tab) => walk(tab, toward)) },
    { label: moves[index], keys: [`Alt+${arrows[index]}`], ...onNode((tab) => shift(tab, toward)) },
    ...(index < 2
      ? [
          {
            label: `Also select the ${toward}`,
            keys: [`Shift+${arrows[index]}`],
            ...onTab((tab) => walk(tab, toward, true)),
          },
        ]
      : []),
  ]);
}
