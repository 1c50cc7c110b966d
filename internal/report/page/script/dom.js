// Makes elements. Text only ever becomes a text node, so no label can be markup.

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, String(value));
  }
  element.append(...children);
  return element;
}

/**
 * @param {(Node | string)[] | string} content
 * @param {() => void} press
 * @param {Record<string, string | number>} attributes
 */
export function button(content, press, attributes = {}) {
  const element = html("button", { type: "button", ...attributes }, ...[content].flat());
  element.onclick = press;
  return element;
}

/** Users' text, which cannot turn the text around it. @param {string} text */
export const isolated = (text) => html("bdi", {}, text);

/** @param {string} selector @param {ParentNode} parent */
export function part(selector, parent = document) {
  return /** @type {HTMLElement} */ (parent.querySelector(selector));
}

/**
 * Gives a parent new children, and the focus to the button in the place of the one that had it.
 * @param {HTMLElement} parent
 * @param {Node[]} children
 */
export function refill(parent, children) {
  const focused = [...parent.querySelectorAll("button")].indexOf(/** @type {HTMLButtonElement} */ (document.activeElement));
  const scrolled = parent.querySelector(".scroll")?.scrollLeft ?? 0;
  parent.replaceChildren(...children);
  parent.querySelector(".scroll")?.scrollTo(scrolled, 0);
  const buttons = parent.querySelectorAll("button");
  buttons[Math.min(focused, buttons.length - 1)]?.focus({ preventScroll: true });
}
