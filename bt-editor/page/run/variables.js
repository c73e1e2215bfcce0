// The keys of a run's variables. See `private_key` in `src/run/sample.rs`.

/**
 * @param {string} key
 * @returns {{scope: string, name: string}} The scope is empty unless it is private to a subtree.
 */
export function splitKey(key) {
  const [, scope = "", name = key] = key.match(/^\0([^\0]*)\0(.*)$/s) ?? [];
  return { scope, name };
}

/**
 * Returns the variables that a breakpoint's condition can read, as far as the tree names them.
 * @param {Program} program
 * @param {number} node What the breakpoint is on, or -1 for a variable.
 */
export function readableAt({ nodes }, node) {
  const scopes = new Set();
  for (let above = nodes[node]?.parent ?? null; above !== null; above = nodes[above].parent) {
    scopes.add(nodes[above].scope);
  }
  const own = nodes.flatMap((one) => one.private ?? []).map(splitKey);
  return [
    ...nodes.flatMap(({ shared }) => shared ?? []),
    ...own.flatMap(({ scope, name }) => (scopes.has(scope) ? [name] : [])),
  ];
}

/**
 * Returns what to call each use of a subtree. Those of one name are numbered, from left to right.
 * @param {Program} program
 * @returns {Map<string, {node: number, title: string}>} By scope.
 */
export function usesOf({ nodes }) {
  const uses = nodes.flatMap(({ scope, label }, node) => (scope === null ? [] : [{ scope, label, node }]));
  const titled = [...Map.groupBy(uses, ({ label }) => label).values()].flatMap((alike) =>
    alike.map((use, at) => ({ ...use, title: alike.length > 1 ? `${use.label} #${at + 1}` : use.label })),
  );
  return new Map(titled.map((use) => [use.scope, use]));
}
