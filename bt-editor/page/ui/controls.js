// Controls that several panels use.

import { applyFix } from "../checking.js";
import { state } from "../state.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { keyLabel } from "./keys.js";
import { focusFieldIn, inProgress } from "./typing.js";

/** @import { Children } from "./dom.js" */

/**
 * @param {string} name
 * @param {string} label
 * @param {(event: MouseEvent & {currentTarget: HTMLElement}) => unknown} onclick
 */
export function iconButton(name, label, onclick) {
  return h("button.quiet.square", { title: label, "aria-label": label, onclick }, icon(name));
}

/**
 * @param {Command} command
 * @param {string} [style] With a style, the button shows the command's label too.
 */
export function commandButton(command, style) {
  const props = {
    class: style ?? "quiet square",
    title: command.keys ? `${command.label} (${keyLabel(command.keys[0])})` : command.label,
    "aria-label": command.label,
    disabled: !(command.enabled?.() ?? true),
    onclick: () => command.run(),
  };
  return h("button", props, command.icon && icon(command.icon), style !== undefined && command.label);
}

/**
 * The last child of a list, which adds a row above itself and focuses it.
 * @param {string} text
 * @param {() => void} add
 */
export function addRowButton(text, add) {
  /** @param {{currentTarget: HTMLElement}} event */
  const onclick = ({ currentTarget: { parentElement: list } }) => {
    add();
    focusFieldIn(() => list?.lastElementChild?.previousElementSibling);
  };
  return h("button.link", { onclick }, text);
}

/**
 * One choice of a few, all in view.
 * @param {string} label
 * @param {{id: string, text: string, title?: string}[]} choices
 * @param {string} current
 * @param {(id: any) => void} onChoose
 */
export function segmented(label, choices, current, onChoose) {
  const buttons = choices.map(({ id, text, title }) =>
    h("button", { "aria-pressed": String(id === current), title, onclick: () => id !== current && onChoose(id) }, text),
  );
  return h("div.segmented", { role: "group", "aria-label": label }, buttons);
}

/**
 * @param {string} label
 * @param {boolean} checked
 * @param {(checked: boolean) => void} onToggle
 */
export function toggle(label, checked, onToggle) {
  /** @param {{target: HTMLInputElement}} event */
  const onchange = ({ target }) => onToggle(target.checked);
  return h("input.switch", { type: "checkbox", "aria-label": label, checked, onchange });
}

/**
 * @param {string} title
 * @param {...Children} actions
 */
export function heading(title, ...actions) {
  return h("header.heading", {}, h("h2", {}, title), ...actions);
}

/**
 * A message of the server's, in which names stand between backticks.
 * @param {string} message
 */
export function prose(message) {
  return message.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

/** @param {Problem} problem */
export function problemNote(problem) {
  const help = problem.help && h("span.help", {}, prose(problem.help));
  return h(
    "div.problem",
    { class: problem.severity },
    icon(problem.severity),
    h("div", {}, prose(problem.message), help, fixButton(problem)),
  );
}

/** @param {Problem} problem */
export function fixButton(problem) {
  const onclick = () => state.tab && inProgress(applyFix(state.tab, problem));
  return problem.fix && h("button.fix", { onclick }, `Use ${problem.fix.meant}`);
}
