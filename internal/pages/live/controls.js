// Turns keys, the pointer and touches into the inputs and calls that the game has declared for them.

import { MOUSE_BUTTONS, STEERING, bindingOf, keyName } from "./bindings.js";
import { byId, element } from "./dom.js";
import { Shots } from "./shots.js";
import { TouchPad } from "./touch.js";
import { TOW, Tow } from "./tow.js";

/** @import { Client } from "../../../web/client/connection.js" */
/** @import { Value } from "../../../web/client/manifest.js" */
/** @import { Entity } from "../../../web/client/replica.js" */
/** @import { Control } from "./bindings.js" */
/** @import { Stage } from "./stage.js" */

/** A control's line of help. @param {Control} control */
function describe(control) {
  const { steers, keys } = bindingOf(control);
  const names = [...(steers ? ["WASD", "arrows"] : []), ...keys.map(keyName)];
  return element("span", names.length > 0 ? "keyed" : "", ...names.map((name) => element("kbd", "", name)), control.label);
}

/** The controls of one client. They end with it. */
export class Controls {
  #controls;
  #client;
  #stage;
  #notify;
  #shots;
  /** @type {Map<Control, Tow>} */
  #tows;
  /** @type {Set<string>} */
  #down = new Set();
  /** @type {{clientX: number, clientY: number} | undefined} */
  #pointer;

  /** @param {Control[]} controls @param {Client} client @param {Stage} stage @param {(text: string) => void} notify shows a line */
  constructor(controls, client, stage, notify) {
    this.#controls = controls;
    this.#client = client;
    this.#stage = stage;
    this.#notify = notify;
    this.#shots = new Shots(client, notify, controls.some((c) => c.input));
    this.#tows = new Map(controls.filter((c) => c.method === TOW).map((c) => [c, new Tow(client, JSON.parse(c.value ?? ""))]));
    const ended = new AbortController();
    client.on("goodbye", () => ended.abort());
    client.on("tick", () => controls.filter((c) => c.input || c.method === TOW).forEach((c) => this.#use(c)));
    byId("keys").replaceChildren(...controls.map(describe));
    this.#listen({ signal: ended.signal });
    new TouchPad(controls, { set: (key, down) => this.#set(key, down), point: (at) => (this.#pointer = at) }, ended.signal);
  }

  /** @param {AddEventListenerOptions} options */
  #listen(options) {
    const canvas = byId("stage");
    const used = new Set(this.#controls.map(bindingOf).flatMap((b) => [...b.keys, ...(b.steers ? Object.values(STEERING).flat() : [])]));
    window.addEventListener("keydown", (event) => {
      const isShortcut = event.metaKey || (event.ctrlKey && ![...used].some((key) => key.startsWith("Control")));
      if (!used.has(event.code) || isShortcut || isForTarget(event)) return;
      event.preventDefault();
      this.#set(event.code, true);
    }, options);
    window.addEventListener("keyup", (event) => this.#set(event.code, false), options);
    window.addEventListener("pointermove", (event) => {
      if (event.pointerType !== "touch") this.#pointer = event;
    }, options);
    canvas.addEventListener("mousedown", (event) => {
      this.#pointer = event;
      this.#set(MOUSE_BUTTONS[event.button], true);
    }, options);
    window.addEventListener("mouseup", (event) => this.#set(MOUSE_BUTTONS[event.button], false), options);
    canvas.addEventListener("contextmenu", (event) => used.has("MouseRight") && event.preventDefault(), options);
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
    const tow = this.#tows.get(control);
    try {
      if (tow) tow.pull(entity, !control.key || this.#down.has(control.key));
      else if (!control.input) this.#call(control, entity);
      else if (entity) client.setInput(entity, control.input, this.#valueOf(control, entity));
    } catch (error) {
      this.#notify(/** @type {Error} */ (error).message);
    }
  }

  /** @param {Control} control @param {Entity | undefined} entity */
  #call(control, entity) {
    const client = this.#client, { label, kind, method: name = "" } = control;
    const method = client.welcome?.manifest.methods.find((m) => m.name === name);
    if (method?.kind === "message") return client.send(name, this.#valueOf(control, entity));
    if (!entity) return this.#notify(`${label}: you have no ${kind ?? "entity"} now.`);
    const args = this.#valueOf(control, entity);
    client.call(entity, name, args);
    if (method?.kind !== "server" || !bindingOf(control).points) return;
    this.#stage.showCall(name, args, entity);
    this.#shots.expectEffect(label, entity);
  }

  /** @param {Control} control @param {Entity | undefined} entity @returns {Value} */
  #valueOf(control, entity) {
    const held = (/** @type {string[]} */ keys) => Number(keys.some((key) => this.#down.has(key)));
    return JSON.parse(control.value ?? "{}", (_, value) => {
      const [placeholder, argument] = typeof value === "string" ? value.split(":") : [];
      switch (placeholder) {
        case "$x": return held(STEERING.right) - held(STEERING.left);
        case "$z": return held(STEERING.up) - held(STEERING.down);
        case "$pointer": return this.#target(control, entity, Number(argument ?? Infinity));
        case "$down": return this.#down.has(argument ?? control.key ?? "");
        default: return value;
      }
    });
  }

  /** The point under the pointer, or the nearest to it within reach. @param {Control} control @param {Entity | undefined} entity @param {number} reach */
  #target(control, entity, reach) {
    const { scene } = this.#stage, from = entity && this.#client.transformOf(entity);
    // Without a level, everything is taken to lie at a height of 0.
    const height = from && scene.hasLevel ? from.Y : 0;
    const at = this.#pointer ? scene.pointAt(this.#pointer, from) : { X: 0, Y: height, Z: 0 };
    if (!from) return at;
    const distance = Math.hypot(at.X - from.X, at.Y - height, at.Z - from.Z);
    if (control.method) this.#notify(distance > reach ? `${control.label}: out of range. It reaches ${reach}, and that point is ${Math.ceil(distance)} away.` : "");
    if (!(distance > reach)) return at;
    return { X: from.X + (at.X - from.X) * reach / distance, Y: height + (at.Y - height) * reach / distance, Z: from.Z + (at.Z - from.Z) * reach / distance };
  }
}

/** Whether a key is typing, or working the slider or the button that has the focus. @param {KeyboardEvent} event */
function isForTarget({ target, code }) {
  if (target instanceof HTMLInputElement) return target.type !== "range" || code.startsWith("Arrow");
  return target instanceof HTMLButtonElement && ["Space", "Enter"].includes(code);
}
