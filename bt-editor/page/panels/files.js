// The list of the folder's trees. Only the rows in view exist, since there may be thousands.

import { commands, fileCommands } from "../commands.js";
import { open, tabOf } from "../files/tabs.js";
import { changed, state } from "../state.js";
import { commandButton, heading, iconButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { keyName } from "../ui/keys.js";
import { showMenu } from "../ui/popup.js";

/** As `.item` in controls.css. */
const ROW = 28;
const ROWS_DRAWN = 48;
const ROWS_AT_ONCE = 8;
let query = "";
/** About the first row in view. */
let scrolled = 0;

/** @type {{trees?: TreeEntry[], query?: string, found: TreeEntry[]}} */
let last = { found: [] };

function found() {
  const { trees } = state;
  if (last.trees !== trees || last.query !== query) {
    const words = query.toLowerCase().split(/\s+/);
    const has = (/** @type {TreeEntry} */ { path, name }) =>
      words.every((word) => `${path} ${name ?? ""}`.toLowerCase().includes(word));
    last = { trees, query, found: trees.filter(has) };
  }
  return last.found;
}

export function fileList() {
  const entries = found();
  const first = Math.max(0, Math.min(scrolled - ROWS_AT_ONCE, entries.length - ROWS_DRAWN));
  const rows = entries.slice(first, first + ROWS_DRAWN);
  const search = h("input", {
    id: "find-tree",
    placeholder: "Search trees",
    "aria-label": "Search trees",
    autocomplete: "off",
    value: query,
    oninput: ({ target }) => {
      query = target.value;
      changed();
    },
    onkeydown: ({ key }) => key === "Enter" && found().length > 0 && open(found()[0]),
  });
  /** @param {{target: HTMLElement}} event */
  const onscroll = ({ target }) => {
    const row = Math.floor(target.scrollTop / ROW / ROWS_AT_ONCE) * ROWS_AT_ONCE;
    if (row !== scrolled) changed();
    scrolled = row;
  };
  /** @param {MouseEvent & {currentTarget: HTMLElement}} event */
  const onMenu = ({ currentTarget }) => {
    const { left: x, bottom: y } = currentTarget.getBoundingClientRect();
    const file = state.tab?.file;
    showMenu([[commands.saveAs, commands.saveAll, commands.revert], file ? fileCommands(file) : []], { x, y });
  };
  const padding = `padding:${first * ROW}px 0 ${(entries.length - first - rows.length) * ROW}px`;
  return h(
    "section.trees",
    {},
    heading("Trees", commandButton(commands.newTree), iconButton("more", "File menu", onMenu)),
    h("div.filter", {}, icon("search"), search),
    h(
      "div.scroll",
      { onscroll },
      h("div", { style: padding }, rows.map(cachedRow)),
      query && entries.length === 0 && h("p.hint", {}, "No tree matches."),
    ),
  );
}

/** @type {WeakMap<TreeEntry, import("../ui/dom.js").View>} */
const drawnRows = new WeakMap();

/** @param {TreeEntry} entry */
function cachedRow(entry) {
  const tab = tabOf(entry);
  const look = `item${tab && tab === state.tab ? " current" : ""}${tab?.isDirty ? " dirty" : ""}`;
  const known = drawnRows.get(entry);
  const row = known?.props.class === look ? known : fileRow(entry, look);
  drawnRows.set(entry, row);
  return row;
}

/** @type {(entry: TreeEntry, look: string) => import("../ui/dom.js").View} */
function fileRow(entry, look) {
  const [, folder, file] = entry.path.match(/^(.*\/)?(.*?)(\.bt\.json)?$/s) ?? [];
  const isOneOfSeveral = entry.imported && state.trees.some(({ path, index }) => index > 0 && path === entry.path);
  return h(
    "button",
    {
      key: `${entry.index} ${entry.path}`,
      class: look,
      isConstant: true,
      title: entry.path,
      onclick: () => open(entry),
      oncontextmenu: (/** @type {MouseEvent} */ event) => {
        event.preventDefault();
        showMenu([fileCommands(entry)], { x: event.clientX, y: event.clientY });
      },
      onkeydown: (/** @type {KeyboardEvent} */ event) => {
        const command = fileCommands(entry).find(({ keys }) => keys?.includes(keyName(event)));
        if (!command) return;
        event.preventDefault();
        event.stopPropagation();
        if (command.enabled?.()) command.run();
      },
    },
    icon(entry.isGlobals ? "globe" : "subtree"),
    h("span.grow", {}, h("span.muted", {}, folder), file, isOneOfSeveral && ` › ${entry.name ?? entry.index + 1}`),
    entry.imported && h("small", {}, "import"),
  );
}
