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

/** Leaves an unchanged text alone, so that it can be selected and is not read out again. @param {Element} target @param {string} text */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** Gives a text a capital. @param {string} text */
export const sentence = (text) => text.replace(/^./, (first) => first.toUpperCase());

/** Shows a line, or hides its element if there is none. @param {string} id @param {string} text */
export function say(id, text) {
  setText(byId(id), text);
  byId(id).hidden = text === "";
}

/** Covers the stage with a message, or with none uncovers it. */
export function banner(headline = "", reason = "") {
  byId("banner").hidden = headline === "";
  byId("headline").textContent = headline;
  byId("reason").textContent = reason;
}
