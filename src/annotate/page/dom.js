// Builds elements. Strings become text nodes, never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/** @param {string} key */
export function kbd(key) {
  return element("kbd", { ariaHidden: "true" }, key);
}

/**
 * A button for the mouse, which leaves the keyboard's focus where it is.
 * @param {string} className
 * @param {() => void} onclick
 * @param {...(Node | string)} children
 */
export function mouseButton(className, onclick, ...children) {
  const onmousedown = (/** @type {MouseEvent} */ event) => event.preventDefault();
  const properties = { className, tabIndex: -1, onclick, onmousedown };
  return element("button", { type: "button", ...properties }, ...children);
}
