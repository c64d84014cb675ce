// What a declared control asks of the person: which keys, and whether steering or pointing.

/** @typedef {{label: string, kind?: string, input?: string, method?: string, key?: string, value?: string}} Control */

export const MOUSE_BUTTONS = ["MouseLeft", "MouseMiddle", "MouseRight"];
export const STEERING = { right: ["KeyD", "ArrowRight"], left: ["KeyA", "ArrowLeft"], up: ["KeyW", "ArrowUp"], down: ["KeyS", "ArrowDown"] };

/** @param {Control} control */
export function bindingOf({ key, value = "" }) {
  const named = [...value.matchAll(/"\$down:(\w+)"/g)].map((match) => match[1]);
  return { steers: /"\$[xz]"/.test(value), points: value.includes('"$pointer'), keys: key ? [key, ...named] : named };
}

/** A key as a person calls it. @param {string} key */
export function keyName(key) {
  const click = ["click", "middle click", "right click"][MOUSE_BUTTONS.indexOf(key)];
  return click ?? key.replace(/^(Key|Digit)/, "").replace(/^(Shift|Control|Alt)(.+)/, "$2 $1");
}
