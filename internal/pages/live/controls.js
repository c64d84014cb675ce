// Turns keys and the pointer into the inputs and calls that the game has declared for them.

import { element } from "./dom.js";

/** @import { Client } from "../../../web/client/client.js" */
/** @import { Value } from "../../../web/client/manifest.js" */
/** @import { Scene } from "../topdown/topdown.js" */

/** @typedef {{label: string, kind?: string, input?: string, method?: string, key?: string, value?: string}} Control */

const BUTTONS = ["MouseLeft", "MouseMiddle", "MouseRight"];
const STEERING = { right: ["KeyD", "ArrowRight"], left: ["KeyA", "ArrowLeft"], up: ["KeyW", "ArrowUp"], down: ["KeyS", "ArrowDown"] };

/** @param {Control} control */
function keysOf({ key, value = "" }) {
  const named = [...value.matchAll(/"\$down:(\w+)"/g)].map((match) => match[1]);
  return { steers: /"\$[xz]"/.test(value), named: key ? [key, ...named] : named };
}

/** A line of help for each control. @param {Control[]} controls */
export function describe(controls) {
  /** @type {Record<string, string>} */
  const words = { MouseLeft: "click", MouseMiddle: "middle click", MouseRight: "right click" };
  return controls.map((control) => {
    const { steers, named } = keysOf(control);
    const names = named.map((key) => words[key] ?? key.replace(/^(Key|Digit)/, "").replace(/^(Shift|Control|Alt)(.+)/, "$2 $1"));
    return element("span", "", ...[...(steers ? ["WASD", "arrows"] : []), ...names].map((n) => element("kbd", "", n)), control.label);
  });
}

export class Controls {
  #controls;
  #client;
  #scene;
  #report;
  /** @type {Set<string>} */
  #down = new Set();
  /** @type {{clientX: number, clientY: number} | undefined} */
  #pointer;

  /**
   * @param {Control[]} controls @param {Client} client @param {Scene} scene @param {HTMLElement} stage
   * @param {(error: unknown) => void} report is told why an input or a call could not go
   */
  constructor(controls, client, scene, stage, report) {
    this.#controls = controls;
    this.#client = client;
    this.#scene = scene;
    this.#report = report;
    const ended = new AbortController();
    client.on("goodbye", () => ended.abort());
    client.on("tick", () => controls.filter((c) => c.input).forEach((c) => this.#use(c)));
    this.#listen(stage, { signal: ended.signal });
  }

  /** @param {HTMLElement} stage @param {AddEventListenerOptions} options */
  #listen(stage, options) {
    const used = new Set(this.#controls.map(keysOf).flatMap((k) => [...k.named, ...(k.steers ? Object.values(STEERING).flat() : [])]));
    window.addEventListener("keydown", (event) => {
      const isShortcut = event.metaKey || (event.ctrlKey && ![...used].some((key) => key.startsWith("Control")));
      if (!used.has(event.code) || isShortcut || (event.target instanceof Element && event.target.closest("form"))) return;
      event.preventDefault();
      this.#set(event.code, true);
    }, options);
    window.addEventListener("keyup", (event) => this.#set(event.code, false), options);
    window.addEventListener("pointermove", (event) => (this.#pointer = event), options);
    stage.addEventListener("mousedown", (event) => {
      this.#pointer = event;
      this.#set(BUTTONS[event.button], true);
    }, options);
    window.addEventListener("mouseup", (event) => this.#set(BUTTONS[event.button], false), options);
    stage.addEventListener("contextmenu", (event) => used.has("MouseRight") && event.preventDefault(), options);
    // A page without the focus hears of no release.
    window.addEventListener("blur", () => [...this.#down].forEach((key) => this.#set(key, false)), options);
  }

  /** @param {string} key @param {boolean} down */
  #set(key, down) {
    if (this.#down.has(key) === down) return;
    this.#down[down ? "add" : "delete"](key);
    for (const control of this.#controls) {
      if (control.method && control.key === key && (down || control.value?.includes('"$down"'))) this.#use(control);
    }
  }

  /** @param {Control} control */
  #use(control) {
    const client = this.#client;
    if (!client.ready) return;
    const [entity] = client.mine(control.kind);
    const { input, method = "" } = control;
    try {
      const value = JSON.parse(control.value ?? "{}", (_, v) => this.#fill(v, control));
      if (client.welcome?.manifest.methods.find((m) => m.name === method)?.kind === "message") client.send(method, value);
      else if (entity && input) client.setInput(entity, input, value);
      else if (entity) client.call(entity, method, value);
    } catch (error) {
      this.#report(error);
    }
  }

  /** Replaces a placeholder. @param {Value} value @param {Control} control @returns {Value} */
  #fill(value, control) {
    const held = (/** @type {string[]} */ keys) => Number(keys.some((key) => this.#down.has(key)));
    switch (value) {
      case "$x": return held(STEERING.right) - held(STEERING.left);
      case "$z": return held(STEERING.up) - held(STEERING.down);
      case "$pointer": return this.#pointer ? this.#scene.pointAt(this.#pointer) : { X: 0, Y: 0, Z: 0 };
      case "$down": return this.#down.has(control.key ?? "");
      default: return typeof value === "string" && value.startsWith("$down:") ? this.#down.has(value.slice("$down:".length)) : value;
    }
  }
}
