// The bar at the top: open trees, undo, save and run.

import { commands } from "../commands.js";
import { close } from "../files/saving.js";
import { show } from "../files/tabs.js";
import { showKeys } from "../keyboard.js";
import { runCommands } from "../run/commands.js";
import { state } from "../state.js";
import { commandButton, iconButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

/** @import { Tab } from "../model/tab.js" */

// A cookie, because local storage is by port and the port may differ from run to run.
const THEME_COOKIE = "bt-editor-theme";

export function restoreTheme() {
  const theme = document.cookie.match(new RegExp(`${THEME_COOKIE}=(light|dark)`))?.[1];
  if (theme) document.documentElement.style.colorScheme = theme;
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
  document.cookie = `${THEME_COOKIE}=${style.colorScheme}; path=/; max-age=31536000; samesite=strict`;
}

export function toolbar() {
  const { project, session } = state;
  return [
    h("div.brand", {}, h("img", { src: "icon.svg", alt: "" }), h("b", { title: project.folder }, project.folder)),
    h("nav.tabs", { "aria-label": "Open trees" }, state.tabs.map(tabView)),
    h(
      "div.actions",
      {},
      commandButton(commands.undo),
      commandButton(commands.redo),
      commandButton(commands.save, state.tab?.isDirty ? "on" : ""),
      h("span.divider"),
      project.hasGame && commandButton(runCommands.attach, session?.kind === "live" ? "on" : "primary"),
      commandButton(runCommands.simulate, session?.kind === "sandbox" ? "on" : project.hasGame ? "" : "primary"),
      commandButton(runCommands.openTrace),
      h("span.divider"),
      iconButton("theme", "Light or dark", switchTheme),
      commandButton(showKeys),
    ),
  ];
}

/** @param {Tab} tab */
function tabView(tab) {
  const title = tab.file?.path ?? "As it runs. It cannot be edited.";
  return h(
    "div.tab",
    { key: tab.id, class: [tab === state.tab && "current", tab.isDirty && "dirty"] },
    h("button.label", { title, onclick: () => show(tab) }, !tab.file && icon("lock"), h("span", {}, tab.title)),
    iconButton("close", `Close ${tab.title}`, () => close(tab)),
  );
}
