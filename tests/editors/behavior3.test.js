import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { bt, workspace } from "./exports.js";

const b3 = createRequire(import.meta.url)("behavior3js");
// Its Repeater reads this global.
globalThis.b3 = b3;

const STATUSES = { [b3.SUCCESS]: "success", [b3.FAILURE]: "failure", [b3.RUNNING]: "running" };

/** Returns a seeded function that draws a whole number below its argument. */
function dice(seed) {
  let state = seed;
  return (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * count);
  };
}

/**
 * Returns a random tree and its mocks. It stays clear of two differences that the manual lists: a Repeater's child never
 * fails, and leaves take several ticks only in trees without Sequence and Priority, which may leave an action open.
 */
function randomTree(below) {
  const [nodes, mocks, isSlow] = [{}, {}, below(2) === 0];
  const pick = (list) => list[below(list.length)];
  const add = (name, rest = {}) => {
    const id = `n${Object.keys(nodes).length}`;
    nodes[id] = { id, name, properties: {}, ...rest };
    return id;
  };
  const grow = (depth) => {
    const kind = depth === 0 ? 0 : below(6);
    if (kind === 0) {
      const name = `Act${Object.keys(mocks).length}`;
      mocks[name] = { ticks: isSlow ? 1 + below(3) : 1, result: pick(["success", "failure"]) };
      return add(name);
    }
    if (kind < 3) {
      const children = Array.from({ length: 1 + below(3) }, () => grow(depth - 1));
      return add(pick(["MemSequence", "MemPriority", ...(isSlow ? [] : ["Sequence", "Priority"])]), { children });
    }
    const name = pick(["Repeater", "RepeatUntilSuccess", "RepeatUntilFailure", "Inverter"]);
    const child =
      name === "Repeater" ? add("MemPriority", { children: [grow(depth - 1), add("Succeeder")] }) : grow(depth - 1);
    return add(name, { child, properties: name === "Inverter" ? {} : { maxLoop: 1 + below(3) } });
  };
  return { tree: { scope: "tree", root: grow(4), nodes }, mocks };
}

/** Returns a scenario that expects what behavior3js does. */
function record({ tree, mocks }) {
  const calls = [];
  const action = ([name, { ticks, result }]) => [
    name,
    b3.Class(b3.Action, {
      name,
      open() {
        this.ticks = 0;
      },
      tick() {
        calls.push(`${name}:${this.ticks++ === 0 ? "start" : "tick"}`);
        if (this.ticks < ticks) return b3.RUNNING;
        return result === "success" ? b3.SUCCESS : b3.FAILURE;
      },
    }),
  ];
  const [theirs, blackboard] = [new b3.BehaviorTree(), new b3.Blackboard()];
  theirs.load(tree, Object.fromEntries(Object.entries(mocks).map(action)));
  const step = () => ({ expect: { status: STATUSES[theirs.tick({}, blackboard)], calls: calls.splice(0) } });
  return { tree, mocks, steps: Array.from({ length: 20 }, step) };
}

test("trees with counted repeaters run as on behavior3js", (t) => {
  const quick = { ticks: 1, result: "success" };
  const volleys = JSON.parse(readFileSync(join(workspace, "tests/fixtures/formats/two-repeaters.json"), "utf8"));
  const below = dice(1);
  const cases = [
    { tree: volleys, mocks: { Jab: quick, Kick: quick } },
    ...Array.from({ length: 300 }, () => randomTree(below)),
  ];
  const folder = mkdtempSync(join(tmpdir(), "bt-"));
  t.after(() => rmSync(folder, { recursive: true }));
  for (const [index, one] of cases.entries()) {
    writeFileSync(join(folder, `${index}.scenario.json`), JSON.stringify(record(one)));
  }
  assert.match(bt("test", folder), /301 passed, 0 failed/);
});
