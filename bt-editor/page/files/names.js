// The names of files.

const NATIVE = ".bt.json";

/**
 * @param {string} name As typed, perhaps with folders and an ending.
 * @param {string} [ending]
 */
export function pathFor(name, ending = NATIVE) {
  return name.toLowerCase().endsWith(ending) ? name : name + ending;
}

/** @param {string} path */
export function endingOf(path) {
  return /(\.bt|\.btree)?\.\w+$/i.exec(path)?.[0] ?? "";
}

/** @param {string} path */
export function withoutEnding(path) {
  return path.slice(0, path.length - endingOf(path).length);
}

/** @param {string} path Returns "" or a path that ends in a slash. */
export function folderOf(path) {
  return path.slice(0, path.lastIndexOf("/") + 1);
}

/** @param {string} path */
export function stemOf(path) {
  return withoutEnding(path).slice(folderOf(path).length);
}

/** @param {string} title */
export function slug(title) {
  return (
    title
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join("-") ?? "tree"
  );
}

/**
 * Returns `name`, with a number after it if it is taken.
 * @param {string} name
 * @param {(name: string) => boolean} isTaken
 */
export function unused(name, isTaken) {
  let free = name;
  for (let count = 2; isTaken(free); count++) free = `${name}-${count}`;
  return free;
}
