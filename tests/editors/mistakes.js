const tree = (root) => ({ root });
const attack = (parts) => tree({ type: "Attack", ...parts });
const patrol = (config) => tree({ type: "Patrol", config: { home: [0, 0], ...config } });
const idle = { type: "Idle" };

/** Trees that use each freedom of the format. */
export const valid = {
  "a literal and a binding": attack({ config: { damage: 5, style: "ranged" }, bindings: { damage: "strength" } }),
  "an expression": attack({ bindings: { damage: { expr: "strength * 2" } } }),
  "former names": tree({ type: "Strike", config: { power: 5, style: "far" } }),
  "a required field that is bound": tree({ type: "Patrol", bindings: { home: "camp" } }),
  "nested and optional fields": patrol({ stops: [{ at: { x: 1, y: 2 } }], speed: null }),
  "several connections": tree({ type: "AllAbove", bindings: { numbers: ["a", "b"] } }),
  "a disabled second child": tree({ type: "Inverter", children: [{ ...idle, disabled: true }, idle] }),
  "a Root with no child": tree({ type: "Root" }),
  "declared variables": { blackboard: [{ name: "camp", type: "vector2", default: [1, 2] }], root: idle },
};

/** Trees with one mistake each, and what the message about it says. */
export const broken = {
  "no root": [{}, /"root"/],
  "a newer version": [{ version: 2, root: idle }, /not accepted/],
  "no type": [tree({}), /"type"/],
  "an unknown type": [tree({ type: "Sequnce", children: [idle] }), /"Sequence"/],
  "an unknown type deep down": [tree({ type: "Sequence", children: [idle, { type: "Wiat" }] }), /"Wait"/],
  "an unknown key": [tree({ type: "Sequence", childs: [] }), /childs/],
  "an unknown field": [attack({ config: { damge: 5 } }), /damge/],
  "an unknown option": [attack({ config: { style: "magic" } }), /"melee"/],
  "a number for an option": [attack({ config: { style: 3 } }), /"melee"/],
  "an unknown abort type": [tree({ ...idle, abortType: "all" }), /"both"/],
  "text for a number": [attack({ config: { damage: "lots" } }), /"number"/],
  "a fraction for a count": [attack({ config: { hits: 1.5 } }), /"integer"/],
  "a number above its range": [attack({ config: { damage: 1000 } }), /999/],
  "a number below its range": [attack({ config: { damage: -1 } }), /minimum of 0/],
  "a list for config": [attack({ config: [] }), /"object"/],
  "no config where a field is required": [tree({ type: "BlackboardExists" }), /"config"/],
  "a missing field": [tree({ type: "Patrol", config: {} }), /"home"/],
  "a misspelt required field": [tree({ type: "BlackboardExists", config: { kye: "a" } }), /kye/],
  "a vector with one axis": [patrol({ home: { x: 1 } }), /"y"/],
  "a mistake in a nested field": [patrol({ stops: [{ at: [0, 0], pause: -1 }] }), /minimum of 0/],
  "a binding on a field that takes none": [attack({ bindings: { style: "mood" } }), /style/],
  "several connections on a field that takes one": [attack({ bindings: { damage: ["a", "b"] } }), /string/],
  "a misspelt expr": [attack({ bindings: { damage: { exp: "1" } } }), /exp/],
  "a child of an action": [attack({ children: [idle] }), /0 or fewer/],
  "a decorator with no child": [tree({ type: "Inverter" }), /"children"/],
  "a decorator with two": [tree({ type: "Inverter", children: [idle, idle] }), /1 or fewer/],
  "a default of the wrong type": [{ blackboard: [{ name: "a", type: "number", default: [] }], root: idle }, /number/],
};
