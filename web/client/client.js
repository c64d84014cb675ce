// The client as a game sees it. It takes bytes and gives bytes, and has no socket and no timer.

import { Malformed, fromBase64, fromUTF8 } from "./bytes.js";
import { decode } from "./decode.js";
import { encode } from "./encode.js";
import { Emitter } from "./events.js";
import { Message, Messages, jsonMessage, parseCommit, parseDatagram } from "./frames.js";
import { numberOf } from "./manifest.js";
import { Session } from "./session.js";

/** @import { Call, Handler, Target } from "./calls.js" */
/** @import { Manifest, Value } from "./manifest.js" */
/** @import { Transform } from "./motion.js" */
/** @import { Change, Entity } from "./replica.js" */

const PROTOCOL = 1;
const MANIFEST_FORMAT = 1;
const USUAL_TICK_RATE = 30;

/** A server that is silent for longer is left. */
const TIMEOUT_SECONDS = 10;

/**
 * @typedef {object} Options
 * @property {string} game must be the server's, and so must version
 * @property {string} [version]
 * @property {string} [name]
 * @property {string} [token]
 * @property {boolean} [spectator]
 * @property {string} [resume] the secret from an earlier client's welcome, to take its place
 * @property {(scene: string) => unknown} [load] loads a scene; the client is ready when its promise is
 * @property {(error: unknown) => void} [onError] is told what listeners and handlers throw; by default, the console is
 */

/**
 * @typedef {{peer: number, tick: number, tickRate: number, manifest: Manifest, settings: Value, resume?: string}} Welcome
 * @typedef {{reason: string, detail: string, digest?: string}} Goodbye
 * @typedef {{stream: Uint8Array[], datagrams: Uint8Array[]}} Output
 */

/**
 * @typedef {object} Events
 * @property {Welcome} welcome
 * @property {string} ready the scene is loaded, and calls may be made
 * @property {Entity} spawn
 * @property {Change} change
 * @property {Entity} owner its owner or holder has changed
 * @property {{entity: Entity, reason: "destroyed" | "out_of_view" | "scene_changed" | "withdrawn"}} despawn
 * @property {{entity: Entity, was: number}} confirm a predicted spawn has its NetID; only a game's WebAssembly has those
 * @property {Call} call any call, before its handler
 * @property {number} tick
 * @property {Goodbye} goodbye
 */

export class Client {
  /** Why the connection ended, once it has. The entities stay as they last were. @type {Goodbye | undefined} */
  goodbye;

  /** @type {Session | undefined} */
  #session;
  #hooks;
  #messages = new Messages();
  #hello;
  /** @type {Uint8Array[]} */
  #unsent = [];
  #silentSteps = 0;

  /** @param {Options} options */
  constructor({ game, version, name, token, spectator, resume, load, onError: fault = console.error }) {
    const events = /** @type {Emitter<Events>} */ (new Emitter(fault));
    this.#hooks = { events, load, fault, handlers: /** @type {Map<string, Handler>} */ (new Map()) };
    this.#hello = { protocol: PROTOCOL, game, version, name, token, resume, spectator };
    this.#unsent.push(jsonMessage(Message.hello, this.#hello));
  }

  /** What the server said when it let the client in. */
  get welcome() { return this.#session?.welcome; }
  /** Whether calls and inputs may be made. */
  get ready() { return this.#session?.ready ?? false; }
  get tickRate() { return this.welcome?.tickRate ?? USUAL_TICK_RATE; }
  /** The newest server tick that has been heard of. */
  get serverTick() { return this.#session?.clock.newest ?? 0; }
  /** The server time at which entities are shown, in ticks, as of the last step. */
  get viewTick() { return this.#session?.clock.view ?? 0; }
  /** The master client's id, or 0. */
  get master() { return this.#session?.master ?? 0; }
  /** What the client observes, by NetID. @returns {ReadonlyMap<number, Entity>} */
  get entities() { return this.#session?.replica.entities ?? new Map(); }

  /** The entities that this client owns. @param {string} [kind] */
  mine(kind) {
    return [...this.entities.values()].filter((e) => e.owner === this.welcome?.peer && (!kind || e.kind === kind));
  }

  /** Where to draw an entity. @param {Entity} entity @param {number} fraction of a tick since the last step */
  transformOf(entity, fraction = 0) {
    return (!this.goodbye && this.#session?.replica.transformAt(entity, this.viewTick + fraction)) || entity.transform;
  }

  /** Adds a listener. @template {keyof Events} Name @param {Name} name @param {(value: Events[Name]) => void} listener */
  on(name, listener) {
    this.#hooks.events.on(name, listener);
  }

  /** Sets a method's one handler. @param {string} method @param {Handler} handler */
  handle(method, handler) {
    if (this.#hooks.handlers.has(method)) throw new Error(`${method} already has a handler`);
    if (this.welcome) numberOf(this.welcome.manifest.methods, method, "method");
    this.#hooks.handlers.set(method, handler);
  }

  /** Calls a method on an entity. @param {Entity} entity @param {string} method @param {Value} args @param {Target} target of a relay */
  call(entity, method, args = {}, target = "all") {
    this.#acting(method, entity).calls.call(entity, method, args, target);
  }

  /** Sends the server a message. @param {string} method @param {Value} args */
  send(method, args = {}) {
    this.#acting(method).calls.send(method, args);
  }

  /** Makes a request of the server. @param {string} method @param {Value} args @returns {Promise<Value>} */
  async ask(method, args = {}, timeoutTicks = 5 * this.tickRate) {
    return this.#acting(method).calls.ask(method, args, timeoutTicks);
  }

  /** Gives an input in every tick until it is set again. undefined stops it. @param {Entity} entity @param {string} name @param {Value} value */
  setInput(entity, name, value) {
    const { outbox, welcome: { manifest: { inputs }, peer } } = this.#acting(name, entity);
    const number = numberOf(inputs, name, "input");
    if (entity.owner !== peer) throw new Error(`${name} is for the owner of entity ${entity.id}, which is not this client`);
    outbox.hold(entity.id, number, value === undefined ? undefined : encode(inputs[number].type, value, name));
  }

  /** Asks for control of a shared entity. If the client wins, it becomes the entity's holder. @param {Entity} entity */
  takeControl(entity) {
    this.#hold("takeControl", entity, true);
  }

  /** Gives up control of a shared entity, where it was last moved to. @param {Entity} entity */
  releaseControl(entity) {
    this.#hold("releaseControl", entity, false);
  }

  /** Writes the Transform of an entity that the client holds, or owns and may move. @param {Entity} entity @param {Transform} transform */
  move(entity, transform) {
    this.#acting("a move", entity).moves.add(entity.id, transform);
  }

  /** @param {string} name @param {Entity} entity @param {boolean} wanted */
  #hold(name, entity, wanted) {
    const { calls, welcome: { manifest: { kinds } } } = this.#acting(name, entity);
    if (kinds[numberOf(kinds, entity.kind, "kind")].mover !== "holder") throw new Error(`${name} is for a shared kind, which ${entity.kind} is not`);
    calls.call(entity, "tickwire.Hold", wanted, "all");
  }

  /** @param {string} name @param {Entity} [entity] */
  #acting(name, entity) {
    if (!this.#session?.ready) throw new Error(`${name} cannot go: the client is not ready, or the match is over`);
    if (this.#hello.spectator) throw new Error(`${name} cannot go: a spectator takes no part`);
    if (entity && !this.entities.has(entity.id)) throw new Error(`${name} cannot go: entity ${entity.id} has despawned`);
    return this.#session;
  }

  /** Whether the replica equals the server's view at the end of the match. It is false without a digest. */
  async converged() {
    return this.goodbye?.digest !== undefined && this.goodbye.digest === (await this.#session?.replica.digest());
  }

  /** Leaves. The next step gives the calls that still wait, and the goodbye. */
  close(reason = "left", detail = "") {
    if (this.goodbye) return;
    if (this.#session) {
      this.#session.clock.steps++;
      this.#unsent.push(...this.#session.flush().stream);
    }
    this.#unsent.push(jsonMessage(Message.goodbye, { reason, detail }));
    this.end({ reason, detail });
  }

  /** Ends without a word to the server, as when the link is lost. @param {Goodbye} goodbye */
  end(goodbye) {
    if (this.goodbye) return;
    this.goodbye = goodbye;
    this.#session?.stop();
    this.#session?.calls.abandon(new Error(`the connection ended: ${goodbye.reason}`));
    this.#hooks.events.emit("goodbye", goodbye);
  }

  /** Takes the next bytes of the stream, in pieces of any size. @param {Uint8Array} bytes */
  receiveStream(bytes) {
    this.#receive(() => {
      for (const { type, body } of this.#messages.add(bytes)) if (!this.goodbye) this.#takeMessage(type, body);
    });
  }

  /** Takes a datagram. One that outruns the welcome counts as lost. @param {Uint8Array} bytes */
  receiveDatagram(bytes) {
    this.#receive(() => this.#session?.applyDatagram(parseDatagram(new Uint8Array(bytes))));
  }

  /** Call it tickRate times a second, and send what it returns. @returns {Output} */
  step() {
    if (++this.#silentSteps > TIMEOUT_SECONDS * this.tickRate) this.close("timed_out", `nothing arrived for ${TIMEOUT_SECONDS} s`);
    if (!this.goodbye) this.#session?.advance();
    const frames = this.goodbye ? undefined : this.#session?.flush();
    return { stream: [...this.#unsent.splice(0), ...(frames?.stream ?? [])], datagrams: frames?.datagrams ?? [] };
  }

  /** @param {() => void} apply */
  #receive(apply) {
    if (this.goodbye) return;
    this.#silentSteps = 0;
    try {
      apply();
    } catch (error) {
      this.close("malformed", /** @type {Error} */ (error).message);
    }
  }

  /** @param {number} type @param {Uint8Array} body */
  #takeMessage(type, body) {
    if (type === Message.goodbye) {
      const { reason, detail = "", digest } = JSON.parse(fromUTF8(body));
      this.end({ reason: String(reason), detail: String(detail), digest });
    } else if (type === Message.commit && this.#session) {
      this.#session.applyCommit(parseCommit(body));
    } else if (type === Message.welcome && !this.#session) {
      this.#join(readWelcome(body));
    } else {
      throw new Malformed(`a message of type ${type} is out of place`);
    }
  }

  /** @param {Welcome} welcome */
  #join(welcome) {
    this.#session = new Session(welcome, this.#hooks);
    for (const method of this.#hooks.handlers.keys()) {
      try {
        numberOf(welcome.manifest.methods, method, "method");
      } catch (mistyped) {
        this.#hooks.fault(mistyped);
      }
    }
    this.#hooks.events.emit("welcome", welcome);
  }
}

/** @param {Uint8Array} body @returns {Welcome} */
function readWelcome(body) {
  const { peer, tick, tick_rate: tickRate, settings = "", manifest, resume } = JSON.parse(fromUTF8(body));
  if (![peer, tick, tickRate].every(Number.isSafeInteger) || tickRate < 1) throw new Malformed("the welcome lacks its numbers");
  if (manifest?.format !== MANIFEST_FORMAT) throw new Malformed(`the welcome has no manifest of format ${MANIFEST_FORMAT}`);
  for (const list of ["kinds", "inputs"]) manifest[list] ??= [];
  return { peer, tick, tickRate, manifest, resume, settings: manifest.settings && decode(manifest.settings, fromBase64(settings)) };
}
