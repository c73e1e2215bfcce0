// Describes elements as data, and updates the page in place so that focus and scrolling stay.
// Strings only ever become text nodes and attribute values, never markup.

/**
 * @typedef {{tag: string, props: Props, children: (View | string)[]}} View
 * @typedef {View | string | number | null | undefined | false} Child
 * @typedef {Child | (Child | Child[])[]} Children
 * @typedef {{[name: string]: unknown} & {[name: `on${string}`]: ((event: any) => unknown) | undefined}} Props
 */

const SVG = "http://www.w3.org/2000/svg";

/** @type {WeakMap<Node, View>} */
const drawn = new WeakMap();

/**
 * @param {string} selector A tag and its classes, as in `div.row.wide`.
 * @param {Props} [props] Attributes and `on…` handlers. A new `key` makes a new element.
 *   With `isConstant`, drawing the same view again is skipped.
 * @param {...Children} children
 * @returns {View}
 */
export function h(selector, props = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const names = [...classes, ...[props.class].flat()].filter(Boolean).join(" ");
  return { tag, props: { ...props, class: names || undefined }, children: flatten(children) };
}

/** @param {Children[]} children */
function flatten(children) {
  // An absent child keeps its place, so that the ones after it keep their elements.
  return children.flat(2).map((child) => (typeof child === "number" ? String(child) : child || ""));
}

/**
 * @param {Element} parent
 * @param {...Children} children
 */
export function render(parent, ...children) {
  const views = flatten(children);
  views.forEach((view, index) => {
    const old = parent.childNodes[index];
    const node = patch(old, view);
    if (!old) parent.append(node);
    else if (node !== old) old.replaceWith(node);
  });
  while (parent.childNodes.length > views.length) parent.lastChild?.remove();
}

/**
 * @param {Node | undefined} old
 * @param {View | string} view
 * @returns {Node} `old` if it could be brought up to date.
 */
export function patch(old, view) {
  if (typeof view === "string") {
    if (!(old instanceof Text)) return new Text(view);
    if (old.data !== view) old.data = view;
    return old;
  }
  const before = old && drawn.get(old);
  if (old && before === view && view.props.isConstant) return old;
  const isSame = before?.tag === view.tag && before.props.key === view.props.key;
  const isSvg = view.tag === "svg" || view.tag === "path";
  const element = /** @type {HTMLElement} */ (
    isSame ? old : isSvg ? document.createElementNS(SVG, view.tag) : document.createElement(view.tag)
  );
  const oldProps = isSame ? before.props : {};
  render(element, view.children);
  for (const name of Object.keys({ ...oldProps, ...view.props })) {
    if (name !== "value" && (view.props[name] !== oldProps[name] || name === "checked")) {
      setProp(element, name, view.props[name]);
    }
  }
  if ("value" in view.props) setValue(/** @type {HTMLInputElement} */ (element), String(view.props.value ?? ""));
  drawn.set(element, view);
  return element;
}

/**
 * @param {HTMLElement} element
 * @param {string} name
 * @param {unknown} value
 */
function setProp(element, name, value) {
  if (name === "key" || name === "isConstant") return;
  // What a handler returns is dropped: `false` would cancel the event.
  if (typeof value === "function") Reflect.set(element, name, (/** @type {Event} */ event) => void value(event));
  else if (name.startsWith("on") || name === "checked") Reflect.set(element, name, value ?? null);
  else if (name === "style") element.style.cssText = String(value ?? "");
  else if (value === undefined || value === null || value === false) element.removeAttribute(name);
  else element.setAttribute(name, value === true ? "" : String(value));
}

/**
 * @param {HTMLInputElement} input
 * @param {string} value
 */
function setValue(input, value) {
  const isBeingTyped = input === document.activeElement && isTextInput(input);
  if (!isBeingTyped && input.value !== value) input.value = value;
}

/** @param {unknown} target */
export function isTextInput(target) {
  return target instanceof HTMLTextAreaElement || (target instanceof HTMLInputElement && target.type === "text");
}

/** @param {string} id Of an element in index.html. */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} selector Of an input, whose text is selected. */
export function focusOn(selector) {
  const element = document.querySelector(selector);
  if (element instanceof HTMLElement) element.focus();
  if (element instanceof HTMLInputElement) element.select();
}
