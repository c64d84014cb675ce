// A touch screen's stand-ins for keys and the mouse: a stick, a button for each key, and taps on the stage.

import { MOUSE_BUTTONS, STEERING, bindingOf, keyName } from "./bindings.js";
import { byId, element } from "./dom.js";

/** @import { Control } from "./bindings.js" */

/** @typedef {{set: (key: string, down: boolean) => void, point: (at: PointerEvent) => void}} Keyboard */

/** The share of the stick's radius in which a thumb steers nowhere. */
const DEAD_ZONE = 0.25;

/** A direction counts along an axis from here, which makes eight equal sectors. */
const SECTOR = Math.sin(Math.PI / 8);

export class TouchPad {
  #keyboard;
  #signal;
  /** The mouse button that a tap on the stage presses. @type {string | undefined} */
  #tapKey;

  /** @param {Control[]} controls @param {Keyboard} keyboard @param {AbortSignal} signal takes the pad away */
  constructor(controls, keyboard, signal) {
    this.#keyboard = keyboard;
    this.#signal = signal;
    const labels = labelsOf(controls), taps = MOUSE_BUTTONS.filter((key) => labels.has(key));
    const buttons = [...labels].filter(([key]) => !taps.includes(key)).map(([key, label]) => this.#button(key, label));
    const side = element("div", "buttons", ...this.#tapChoices(taps, labels), ...buttons);
    const stick = controls.some((c) => bindingOf(c).steers) ? [this.#stick()] : [];
    byId("pad").replaceChildren(...(controls.length > 0 ? [...stick, side] : []));
    if (taps.length > 0 || controls.some((c) => bindingOf(c).points)) this.#takeTaps(byId("stage"));
    signal.addEventListener("abort", () => {
      byId("pad").replaceChildren();
      byId("stage").classList.remove("aimed");
    });
  }

  /**
   * Follows one finger at a time on an element, wherever that finger goes.
   * @param {HTMLElement} target @param {(event: PointerEvent) => void} move @param {() => void} lift
   * @param {(event: PointerEvent) => boolean} [accepts]
   */
  #follow(target, move, lift, accepts = () => true) {
    const options = { signal: this.#signal };
    /** @type {number | undefined} */
    let finger;
    target.addEventListener("pointerdown", (event) => {
      if (finger !== undefined || !accepts(event)) return;
      event.preventDefault(); // or the browser would press the mouse too
      finger = event.pointerId;
      target.setPointerCapture(finger);
      move(event);
    }, options);
    target.addEventListener("pointermove", (event) => event.pointerId === finger && move(event), options);
    for (const end of /** @type {const} */ (["pointerup", "pointercancel"])) {
      target.addEventListener(end, (event) => {
        if (event.pointerId !== finger) return;
        finger = undefined;
        lift();
      }, options);
    }
    target.addEventListener("contextmenu", (event) => finger !== undefined && event.preventDefault(), options);
  }

  #stick() {
    const knob = element("span", ""), stick = element("div", "stick", knob);
    /** @param {number} x @param {number} z each from -1 to 1 at the stick's rim */
    const steer = (x, z) => {
      const length = Math.hypot(x, z), least = length > DEAD_ZONE ? SECTOR * length : Infinity;
      for (const [keys, along] of /** @type {const} */ ([[STEERING.right, x], [STEERING.left, -x], [STEERING.up, z], [STEERING.down, -z]])) {
        this.#keyboard.set(keys[0], along > least);
      }
      knob.style.translate = `${70 * x / Math.max(1, length)}% ${-70 * z / Math.max(1, length)}%`;
    };
    this.#follow(stick, ({ clientX, clientY }) => {
      const { left, top, width, height } = stick.getBoundingClientRect();
      steer(2 * (clientX - left) / width - 1, 1 - 2 * (clientY - top) / height);
    }, () => steer(0, 0));
    return stick;
  }

  /** @param {string} key @param {string} label */
  #button(key, label) {
    const button = element("button", "", label);
    const hold = (/** @type {boolean} */ down) => {
      button.ariaPressed = String(down);
      this.#keyboard.set(key, down);
    };
    this.#follow(button, () => hold(true), () => hold(false));
    return button;
  }

  /** A finger has no buttons, so the person chooses which one a tap is. @param {string[]} keys @param {Map<string, string>} labels */
  #tapChoices(keys, labels) {
    if (keys.length === 0) return [];
    const buttons = keys.map((key) => element("button", "", labels.get(key) ?? key));
    const choose = (/** @type {number} */ chosen) => {
      this.#tapKey = keys[chosen];
      buttons.forEach((button, i) => (button.ariaPressed = String(i === chosen)));
    };
    // A browser makes no click of a tap while another finger is on the stick.
    buttons.forEach((button, i) => button.addEventListener("pointerdown", () => choose(i)));
    choose(0);
    return [element("div", "taps", element("small", "dim", "Tap the map for"), ...buttons)];
  }

  /** @param {HTMLElement} stage */
  #takeTaps(stage) {
    /** @type {string | undefined} */
    let pressed;
    stage.classList.add("aimed");
    this.#follow(stage, (event) => {
      this.#keyboard.point(event);
      pressed ??= this.#tapKey;
      if (pressed) this.#keyboard.set(pressed, true);
    }, () => {
      if (pressed) this.#keyboard.set(pressed, false);
      pressed = undefined;
    }, (event) => event.pointerType === "touch");
  }
}

/** What to call each key's button. A control with several keys, or with steering too, needs the key's name. @param {Control[]} controls */
function labelsOf(controls) {
  /** @type {Map<string, string>} */
  const labels = new Map();
  for (const control of controls) {
    const { steers, keys } = bindingOf(control);
    for (const key of keys) {
      const label = keys.length > 1 || steers ? `${control.label} (${keyName(key)})` : control.label;
      labels.set(key, labels.has(key) ? `${labels.get(key)}, ${label}` : label);
    }
  }
  return labels;
}
