// Seeded tree files in many styles, with a comment wherever one can stand.

export function dice(seed) {
  let state = seed * 2654435761 + 1;
  const below = (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 8) % bound;
  };
  return { below, oneIn: (odds) => below(odds) === 0, pick: (items) => items[below(items.length)] };
}

/**
 * Each node and variable has a name of its own, and each comment names its owner, as in `n3#7`.
 * `lines` has the file's lines, each with the name of what it belongs to.
 */
export function randomFile({ below, oneIn, pick }) {
  const [step, newline, colon] = [pick(["\t", "  ", "    "]), pick(["\n", "\n", "\r\n"]), pick([": ", " : ", ":"])];
  const lastComma = pick(["", ","]);
  const lines = [];
  let count = 0;
  const put = (owner, depth, text) => lines.push({ owner, text: text && step.repeat(depth) + text });
  const words = (owner) => `${owner}#${++count}${pick(["", ', "é"', " // ]"])}`;
  const inside = (owner) => (oneIn(6) ? ` /* ${words(owner)} */` : "");
  const beside = (owner) => (oneIn(3) ? pick([` // ${words(owner)}`, `   /* ${words(owner)} */`]) : "");
  const above = (owner, depth) => {
    if (oneIn(6)) put(null, 0, "");
    while (oneIn(3)) put(owner, depth, `// ${words(owner)}`);
    if (oneIn(10)) for (const text of [`/* ${words(owner)}`, " * more */"]) put(owner, depth, text);
  };
  const number = () => pick(["0.50", "2.0", "1e1", "3"]);

  const node = (depth, levels, label, comma) => {
    const name = `n${++count}`;
    const isLeaf = levels === 0 || (!label && oneIn(2));
    const type = isLeaf ? pick(["Wait", "wait"]) : pick(["Sequence", "selector", "Inverter"]);
    const members = [`"type"${colon}"${type}"`, `"name"${colon}"${name}"${inside(name)}`];
    if (isLeaf)
      members.push(
        `"config"${colon}{${inside(name)} "${pick(["duration", "Duration"])}"${colon}${number()}${inside(name)} }`,
      );
    const children = (inner) => {
      for (let left = type === "Inverter" ? 1 : 1 + below(4); left > 0; left--)
        node(inner, levels - 1, "", left > 1 ? "," : lastComma);
      if (oneIn(8)) put(name, inner, `// ${words(name)}`);
    };
    above(name, depth);
    if (oneIn(3)) {
      put(name, depth, `${label}{${beside(name)}`);
      members.forEach((text, at) => {
        put(name, depth + 1, text + (isLeaf && at === members.length - 1 ? lastComma : ",") + beside(name));
      });
      if (!isLeaf) {
        put(name, depth + 1, `"children"${colon}[${beside(name)}`);
        children(depth + 2);
        put(name, depth + 1, `]${lastComma}`);
      }
      put(name, depth, `}${comma}${beside(name)}`);
    } else if (isLeaf) {
      put(name, depth, `${label}{ ${members.join(", ")} }${comma}${beside(name)}`);
    } else {
      put(name, depth, `${label}{ ${members.join(", ")}, "children"${colon}[${beside(name)}`);
      children(depth + 1);
      put(name, depth, `] }${comma}${beside(name)}`);
    }
  };

  const isShort = oneIn(2);
  above("file", 0);
  put("file", 0, "{");
  above("file", 1);
  put("blackboard", 1, `"blackboard"${colon}${isShort ? "{" : "["}${beside("file")}`);
  for (let left = 1 + below(4); left > 0; left--) {
    const name = `v${++count}`;
    const text = isShort
      ? `"${name}"${colon}${number()}`
      : `{ "name": "${name}", "type": "number"${inside(name)}, "default": ${number()} }`;
    above(name, 2);
    put(name, 2, text + (left > 1 ? "," : lastComma) + beside(name));
  }
  put("blackboard", 1, isShort ? "}," : "],");
  node(1, 3, `"root"${colon}`, lastComma);
  put("file", 0, `}${beside("file")}`);
  return { lines, text: lines.map(({ text }) => text + newline).join("") };
}
