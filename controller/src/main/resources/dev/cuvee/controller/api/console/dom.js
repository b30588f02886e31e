// Elements are built from values and never parsed from text, so whatever users wrote stays text.

/**
 * h("a.button.primary", {href, onclick}, "text", child). The attributes may be left out. Children
 * may be nested in arrays, and null, undefined, false and "" are skipped.
 */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  element.handlers = {};
  if (classes.length > 0) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = element.handlers[name] = value;
    else if (name === "style") element.style.cssText = value;
    else if (value === true) element.setAttribute(name, "");
    else if (value === "" || isShown(value)) element.setAttribute(name, value);
  }
  element.append(...nodes(children));
  return element;
}

/**
 * Gives an element these children. It keeps the nodes that it can, so that a live update takes away
 * neither the focus nor a selection. A node with a data-key is kept only for the same key.
 */
export function patch(parent, ...children) {
  const wanted = nodes(children);
  const keys = new Set(wanted.map(keyOf));
  [...parent.children].filter((old) => keyOf(old) && !keys.has(keyOf(old))).forEach((old) => old.remove());
  wanted.forEach((next, position) => {
    const old = parent.childNodes[position];
    if (old?.nodeName === next.nodeName && keyOf(old) === keyOf(next)) update(old, next);
    else parent.insertBefore(next, old ?? null);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

function update(old, next) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== next.data) old.data = next.data;
    return;
  }
  if (old instanceof HTMLDetailsElement) next.open = old.open;
  old.getAttributeNames().filter((name) => !next.hasAttribute(name)).forEach((name) => old.removeAttribute(name));
  for (const { name, value } of next.attributes) {
    if (old.getAttribute(name) === value) continue;
    // The Content-Security-Policy refuses a style that is set as an attribute.
    if (name === "style") old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  Object.keys(old.handlers).forEach((name) => (old[name] = null));
  Object.assign(old, next.handlers, { handlers: next.handlers });
  patch(old, [...next.childNodes]);
}

const isShown = (value) => value !== null && value !== undefined && value !== false && value !== "";
const keyOf = (node) => node.dataset?.key;
const nodes = (children) =>
  children.flat(Infinity).filter(isShown).map((child) => (child instanceof Node ? child : new Text(child)));
