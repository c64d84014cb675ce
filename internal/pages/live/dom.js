// The page's elements. Text goes in only as text nodes.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id of an input or a button */
export const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {string} tag @param {string} className @param {...(Node | string)} children */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Shows a line, or hides its element if there is none. @param {string} id @param {string} text */
export function say(id, text) {
  byId(id).textContent = text;
  byId(id).hidden = text === "";
}

/** Covers the stage with a message, or with none uncovers it. */
export function banner(headline = "", reason = "") {
  byId("banner").hidden = headline === "";
  byId("headline").textContent = headline;
  byId("reason").textContent = reason;
}
