// Draws one card.

import { isStacked, kindOf, metaOf, takesChild, titleOf } from "../model/catalog.js";
import { member } from "../model/json.js";
import { h } from "../ui/dom.js";
import { icon, nodeIcon } from "../ui/icons.js";

const ABORTS = { self: "self", "lower-priority": "lower", both: "both" };

/**
 * @param {Card} card
 * @param {string[]} marks For each row, the classes that show its passing state.
 * @param {Badge[][]} badges For each row, its live values.
 * @param {number | undefined} count Of the agents that are in it.
 * @param {boolean} isEditable
 */
export function cardView(card, marks, badges, count, isEditable) {
  const firstDisabled = card.underDisabled ? 0 : card.rows.findIndex((row) => row.node.json.disabled);
  const rows = card.rows.map((row, index) =>
    rowView(row, marks[index], badges[index], firstDisabled >= 0 && index >= firstDisabled),
  );
  const canFold = card.node.children.length > 0;
  const fold = { "data-action": "fold", "aria-label": card.hidden ? "Expand" : "Collapse", tabindex: -1 };
  return h(
    "div.card",
    {
      class: [firstDisabled >= 0 && "off", card.node.origin && "inline-card"],
      "data-kind": kindOf(metaOf(card.node)),
      "data-card": card.node.uid,
    },
    rows,
    card.role && h("span.role", {}, card.role),
    count && h("span.crowd", { title: "Agents that are in this node now" }, count.toLocaleString("en")),
    h(
      "div.handles",
      { class: card.hidden > 0 && "folded" },
      canFold && h("button", fold, card.hidden ? `${card.hidden} more` : icon("minus")),
      metaOf(card.node)?.flow === "subTree" &&
        h(
          "button",
          {
            "data-action": "inline",
            "aria-label": card.children.length ? "Hide the subtree" : "Show the subtree here",
            tabindex: -1,
          },
          icon(card.children.length ? "minus" : "down"),
        ),
      isEditable &&
        !card.hidden &&
        takesChild(card.node) &&
        h(
          "button",
          { "data-action": "add", "aria-label": "Add a child", tabindex: -1, class: !canFold && "invite" },
          icon("add"),
        ),
    ),
  );
}

/**
 * @param {Row} row
 * @param {string} marks
 * @param {Badge[]} badges
 * @param {boolean} isOff
 */
function rowView({ node, lines, height }, marks, badges, isOff) {
  const meta = metaOf(node);
  const aborts = member(ABORTS, String(node.json.abortType));
  const severity = marks.match(/error|warning/)?.[0];
  const props = {
    id: `node-${node.uid}`,
    role: "treeitem",
    "aria-label": titleOf(node),
    "aria-selected": String(marks.includes("selected")),
    "data-uid": node.uid,
    "data-kind": kindOf(meta),
    class: [marks, isStacked(node) && "stacked", isOff && "off", node.json.disabled && "disabled"],
    style: `height:${height}px`,
    title: [titleOf(node), node.json.description ?? meta?.description].filter(Boolean).join("\n"),
  };
  return h(
    "div.row",
    props,
    h(
      "div.title",
      {},
      nodeIcon(meta),
      h("span.name", {}, titleOf(node)),
      meta?.flow === "subTree" &&
        h("button", { "data-action": "open", "aria-label": "Open the subtree", tabindex: -1 }, icon("open")),
    ),
    lines.map((tokens) =>
      h(
        "div.line",
        {},
        tokens.map(({ text, style }) => h("span", { class: `token ${style}`, title: style === "note" && text }, text)),
      ),
    ),
    h(
      "div.flags",
      {},
      badges.map(({ kind, text, title }) => h("span.gauge", { "data-gauge": kind, title }, text)),
      aborts && h("span.aborts", { title: `Aborts: ${node.json.abortType}` }, icon("abort"), aborts),
      severity && h("span.flag", { class: severity }, "!"),
    ),
  );
}
