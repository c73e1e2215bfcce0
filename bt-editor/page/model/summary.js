// The few lines by which a card shows a node's fields.

import { notesOf } from "../text/notes.js";
import { inWords, metaOf, typeLabel } from "./catalog.js";
import { brief, isObject, member } from "./json.js";
import { isMachine, isState, transitionsOf } from "./machine.js";

const MOST_LINES = 3;
const MAX_TRANSITIONS = 6;
const OPERATORS = {
  equals: "=",
  notEquals: "≠",
  greaterThan: ">",
  lessThan: "<",
  greaterOrEqual: "≥",
  lessOrEqual: "≤",
  add: "+=",
  subtract: "−=",
  multiply: "×=",
  divide: "÷=",
  set: "←",
};

/** @type {WeakMap<JsonObject, {source?: Piece, meta?: NodeMeta, lines: Token[][]}>} */
const cache = new WeakMap();

/** @param {TreeNode} node */
export function summarize(node) {
  const [known, meta, { json, source }] = [cache.get(node.json), metaOf(node), node];
  if (known && known.source === source && known.meta === meta) return known.lines;
  const hasTransitions = isMachine(node) || isState(node);
  let lines = hasTransitions ? transitionsOf(node).map(transitionLine) : fieldLines(node);
  const most = hasTransitions ? MAX_TRANSITIONS : MOST_LINES;
  if (lines.length > most) lines = [...lines.slice(0, most - 1), [label(`${lines.length - most + 1} more`)]];
  if (json.name && json.name !== typeLabel(node) && !isState(node)) lines.unshift([label(typeLabel(node))]);
  const comments = notesOf(source).map(({ text }) => text);
  if (comments.length > 0) lines.push([{ text: comments.join(" · "), style: "note" }]);
  cache.set(json, { source, meta, lines });
  return lines;
}

/** @type {(text: string) => Token} */
const label = (text) => ({ text, style: "label" });

/**
 * @param {JsonObject} transition
 * @returns {Token[]}
 */
function transitionLine({ to, on, event, when }) {
  const line = [{ text: `→ ${to ?? "?"}`, style: "value" }, on && label(`on ${on}`), event && label(`on “${event}”`)];
  return [...line, when && { text: String(when), style: "expression" }].filter(Boolean);
}

/**
 * @param {TreeNode} node
 * @returns {Token[][]}
 */
function fieldLines(node) {
  const { config, bindings } = node.json;
  /** @type {FieldMeta[]} */
  const fields =
    metaOf(node)?.fields ??
    Object.keys({ ...(isObject(config) && config), ...(isObject(bindings) && bindings) }).map((name) => ({
      name,
      type: "any",
      description: "",
    }));
  const [subject, operator, object] = fields;
  if (fields.length === 3 && subject.type === "variable" && operator.type === "options") {
    const sign = member(OPERATORS, tokenOf(node, operator).text);
    if (sign) return [[tokenOf(node, subject), label(sign), tokenOf(node, object)]];
  }
  if (fields.length === 2 && subject.writes && operator.name === "value") {
    return [[tokenOf(node, subject), label(OPERATORS.set), tokenOf(node, operator)]];
  }
  const telling = fields.filter((field, index) => {
    const literal = member(config, field.name);
    const differs = literal !== undefined && JSON.stringify(literal) !== JSON.stringify(field.default);
    const leads = index === 0 && (field.type === "variable" || typeof field.default === "number");
    return differs || leads || member(bindings, field.name) !== undefined || field.default === undefined;
  });
  return telling.flatMap((field) => {
    const literal = member(config, field.name);
    if (metaOf(node)?.flow === "subTree" && field.type === "map" && isObject(literal)) {
      return Object.entries(literal).map(field.name === "remap" ? remapLine : argLine);
    }
    const token = tokenOf(node, field);
    const speaksForItself = field === subject && token.style !== "missing" && /string|variable|expr/.test(field.type);
    return [speaksForItself ? [token] : [label(inWords(field.name)), token]];
  });
}

/** @type {(entry: [string, Json]) => Token[]} */
const remapLine = ([name, outer]) => [label(`${name} ↔`), { text: String(outer), style: "variable" }];

/** @type {(entry: [string, Json]) => Token[]} */
function argLine([name, value]) {
  const isFormula = isObject(value) && Object.keys(value).join() === "expr";
  /** @type {Token} */
  const token = isFormula ? { text: String(value.expr), style: "expression" } : { text: brief(value), style: "value" };
  return [label(`${name} ${OPERATORS.set}`), token];
}

/**
 * @param {TreeNode} node
 * @param {FieldMeta} field
 * @returns {Token}
 */
function tokenOf(node, field) {
  const binding = member(node.json.bindings, field.name);
  if (isObject(binding)) return { text: String(binding.expr ?? ""), style: "expression" };
  if (binding !== undefined) return { text: [binding].flat().join(", "), style: "variable" };
  const literal = member(node.json.config, field.name);
  const value = literal === undefined ? field.default : literal;
  if (value === undefined) return { text: "not set", style: "missing" };
  const style = field.type === "variable" || field.type === "expression" ? field.type : "value";
  return { text: style === "value" ? brief(value) : String(value), style };
}
