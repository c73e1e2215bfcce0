import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import {
  BehaviorTreeExecutionSystem,
  BehaviorTreeRuntimeComponent,
  EditorToBehaviorTreeDataConverter,
  TaskStatus,
} from "@esengine/behavior-tree";
import { bt, workspace } from "./exports.js";

const TICKS = 4;

/** Each tick's status, variables and lines on the real runtime. */
function runThere(t, file) {
  const log = t.mock.method(console, "log", () => {});
  const tree = EditorToBehaviorTreeDataConverter.convert(file);
  const [system, runtime] = [new BehaviorTreeExecutionSystem(), new BehaviorTreeRuntimeComponent()];
  runtime.initializeBlackboard(tree.blackboardVariables);
  return Array.from({ length: TICKS }, () => {
    log.mock.resetCalls();
    if (runtime.needsReset) runtime.resetAllStates();
    system.executeTree({}, runtime, tree);
    return {
      status: TaskStatus[runtime.getNodeState(tree.rootNodeId).status].toLowerCase(),
      blackboard: Object.fromEntries(runtime.blackboard),
      log: log.mock.calls.map((call) => call.arguments[0]),
      faults: [],
    };
  });
}

function assertRunsAlike(t, file) {
  const folder = mkdtempSync(join(tmpdir(), "bt-"));
  t.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "tree.btree"), JSON.stringify(file));
  const lines = bt("run", join(folder, "tree.btree"), "--json", "--ticks", `${TICKS}`).trim().split("\n");
  const here = lines
    .map((line) => JSON.parse(line))
    .map(({ status, blackboard, log, faults }) => ({ status, blackboard, log, faults }));
  assert.deepEqual(here, runThere(t, file));
}

const fixtures = join(workspace, "tests/fixtures/formats/esengine");
for (const name of readdirSync(fixtures)) {
  test(`${name} runs as on esengine`, (t) => assertRunsAlike(t, JSON.parse(readFileSync(join(fixtures, name)))));
}

/** An editor file of nested `[type, data, ...children]`. */
function editorFile(top, blackboard) {
  const nodes = [];
  const add = ([className, data, ...children]) => {
    const node = { id: `n${nodes.length}`, template: { type: nodes.length ? "action" : "root", className }, data };
    nodes.push(node);
    node.children = children.map(add);
    return node.id;
  };
  add(["Root", {}, top]);
  return { nodes, blackboard };
}

const say = (message) => ["Log", { message }];
const set = (key, value) => ["SetBlackboardValue", { key, value }];
const bound = (blackboardKey) => ({ _isBlackboardBinding: true, blackboardKey });
const decorators = ["AlwaysFail", "AlwaysSucceed", "Conditional", "Cooldown", "Inverter", "Repeater"];
const cases = [
  ...[...decorators, "Service", "Timeout", "UntilFail", "UntilSuccess"].map((type) => [[type, {}]]),
  ...["BlackboardExists", "ExecuteAction", "ExecuteCondition", "SetBlackboardValue", "SubTree"].map((type) => [
    [type, {}],
  ]),
  ...["Conditional", "Service"].map((type) => [[type, {}, say("a")]]),
  ...[-3, -0.5, 0.5].map((repeatCount) => [["Repeater", { repeatCount }, say("a")]]),
  [["RandomProbability", { probability: -1 }]],
  [["Cooldown", { cooldownTime: -1 }, say("a")]],
  [["Log", { message: "a" }, say("b")]],
  ...["equals", "notEquals"].flatMap((operator) =>
    [null, 1].flatMap((value) => [
      [["Selector", {}, ["BlackboardCompare", { key: "k", operator, compareValue: null }], set("k", value)]],
      [
        [
          "Selector",
          {},
          ["Conditional", { blackboardKey: "k", operator, expectedValue: null }, say("a")],
          set("k", value),
        ],
      ],
    ]),
  ),
  [["ModifyBlackboardValue", { key: "s", value: "it's" }], { s: "" }],
  [["ModifyBlackboardValue", { key: "s", value: "x" }]],
  [["ModifyBlackboardValue", { key: "s", operation: "set", value: "x" }], { s: "a" }],
  [
    ["Sequence", {}, ["ModifyBlackboardValue", { key: bound("which"), value: 1 }], set("which", "b")],
    { which: "a", a: 0, b: 0 },
  ],
  [["BlackboardCompare", { key: "n", operator: bound("how"), compareValue: 1 }], { n: 2, how: "greaterThan" }],
  [["Conditional", { blackboardKey: bound("which"), expectedValue: 2 }, say("a")], { n: 2, which: "n" }],
];
for (const [top, blackboard = {}] of cases) {
  test(`${JSON.stringify(top)} runs as on esengine`, (t) => assertRunsAlike(t, editorFile(top, blackboard)));
}
