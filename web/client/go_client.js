// A game's Go client, behind the interface of the plain one. Like that, it has no socket and no timer.

import { Command, GoEvent, Mirror, readText } from "./bridge.js";
import { Reader, Writer, toUTF8, unzigzag } from "./bytes.js";
import { Refusal, Turn, prepareCall, targetPrefix } from "./calls.js";
import { decode, inner } from "./decode.js";
import { encode } from "./encode.js";
import { Emitter } from "./events.js";
import { numberOf } from "./manifest.js";

/** @import { Call, Handler, Target } from "./calls.js" */
/** @import { Events, Goodbye, Options, Output, Welcome } from "./client.js" */
/** @import { Method, Value } from "./manifest.js" */
/** @import { Transform } from "./motion.js" */
/** @import { Entity } from "./replica.js" */

/**
 * @typedef {object} Handle one client in Go. Where a function fails, it returns the cause.
 * @property {(message: Uint8Array) => string | undefined} command
 * @property {(fraction: number, into: Uint8Array) => number} draw returns how many bytes it wrote
 * @property {() => void} release
 */

/** @typedef {(options: object, deliver: (events: Uint8Array) => void) => Handle | string} Create */

const USUAL_TICK_RATE = 30;
/** The numbers that {@link GoClient.transforms} has for each entity. */
const STRIDE = 8;
/** In the order of Go's. A page is not told of the third, since it keeps its last picture. */
const DESPAWN_REASONS = /** @type {const} */ (["destroyed", "out_of_view", "destroyed", "withdrawn"]);

export class GoClient {
  /** Why the connection ended, once it has. The entities stay as they last were. @type {Goodbye | undefined} */
  goodbye;
  /** @type {Welcome | undefined} */
  welcome;
  ready = false;
  serverTick = 0;
  viewTick = 0;
  master = 0;
  /** The ticks that have been predicted, counted for each entity, and how often the server's state differed. */
  stats = { predictedTicks: 0, corrections: 0 };

  #go;
  #options;
  #fault;
  #events;
  #mirror = new Mirror();
  /** @type {Map<string, Handler>} */
  #handlers = new Map();
  /** @type {Map<number, {method: Method, resolve: (reply: Value) => void, reject: (why: Error) => void}>} */
  #requests = new Map();
  #lastRequest = 0;
  #loads = 0;
  #converged = false;
  /** @type {Output} */
  #output = { stream: [], datagrams: [] };
  /** The last picture. Its fraction is NaN once anything has changed, and places finds an entity in its numbers. */
  #drawn = { fraction: NaN, numbers: new Float64Array(), places: /** @type {Map<number, number> | undefined} */ (undefined) };

  /** @param {Create} create @param {Partial<Options>} options */
  constructor(create, options) {
    const onError = options.onError ?? console.error;
    const [name, token, resume] = [options.name, options.token, options.resume].map((text) => String(text ?? ""));
    const go = create({ name, token, resume, spectator: Boolean(options.spectator) }, (events) => this.#hear(new Reader(events)));
    if (typeof go === "string") throw new Error(go);
    this.#go = go;
    this.#options = options;
    this.#fault = onError;
    this.#events = /** @type {Emitter<Events>} */ (new Emitter(onError));
  }

  get tickRate() { return this.welcome?.tickRate ?? USUAL_TICK_RATE; }
  /** A predicted spawn has a negative id until the server confirms it. @returns {ReadonlyMap<number, Entity>} */
  get entities() { return this.#mirror.entities; }

  /** @param {string} [kind] */
  mine(kind) {
    return [...this.entities.values()].filter((e) => e.owner === this.welcome?.peer && (!kind || e.kind === kind));
  }

  /**
   * Where to draw everything: for each entity its id, X, Y and Z, and its rotation's X, Y, Z and W. The next call reuses the array.
   * @param {number} fraction of a tick since the last step
   */
  transforms(fraction = 0) {
    const drawn = this.#drawn;
    if (drawn.fraction === fraction || this.goodbye) return drawn.numbers;
    const needed = this.entities.size * STRIDE * Float64Array.BYTES_PER_ELEMENT;
    const buffer = drawn.numbers.buffer.byteLength >= needed ? drawn.numbers.buffer : new ArrayBuffer(2 * needed);
    const bytes = this.#go.draw(fraction, new Uint8Array(buffer));
    this.#drawn = { fraction, numbers: new Float64Array(buffer, 0, bytes / Float64Array.BYTES_PER_ELEMENT), places: undefined };
    return this.#drawn.numbers;
  }

  /** @param {Entity} entity @param {number} fraction */
  transformOf(entity, fraction = 0) {
    if (this.goodbye) return entity.transform;
    const n = this.transforms(fraction);
    this.#drawn.places ??= new Map(Array.from({ length: n.length / STRIDE }, (_, i) => [n[i * STRIDE], i * STRIDE]));
    const at = this.#drawn.places.get(entity.id);
    if (at === undefined) return entity.transform;
    return { X: n[at + 1], Y: n[at + 2], Z: n[at + 3], Rotation: { X: n[at + 4], Y: n[at + 5], Z: n[at + 6], W: n[at + 7] } };
  }

  /** @template {keyof Events} Name @param {Name} name @param {(value: Events[Name]) => void} listener */
  on(name, listener) {
    this.#events.on(name, listener);
  }

  /** @param {string} method @param {Handler} handler */
  handle(method, handler) {
    if (this.#handlers.has(method)) throw new Error(`${method} already has a handler`);
    if (this.welcome) numberOf(this.welcome.manifest.methods, method, "method");
    this.#handlers.set(method, handler);
  }

  /** @param {Entity} entity @param {string} method @param {Value} args @param {Target} target of a relay */
  call(entity, method, args = {}, target = "all") {
    const { number, bytes } = prepareCall(this.#acting(method, entity).methods, method, args, ["server", "relay", "client", "multicast"]);
    this.#command(new Writer().varint(Command.call, number, entity.id).put(targetPrefix(target).finish()).put(bytes));
  }

  /** @param {string} method @param {Value} args */
  send(method, args = {}) {
    const { number, bytes } = prepareCall(this.#acting(method).methods, method, args, ["message"]);
    this.#command(new Writer().varint(Command.call, number, 0, 0).put(bytes));
  }

  /** @param {string} name @param {Value} args @returns {Promise<Value>} */
  async ask(name, args = {}, timeoutTicks = 5 * this.tickRate) {
    const { number, method, bytes } = prepareCall(this.#acting(name).methods, name, args, ["request"]);
    const id = ++this.#lastRequest;
    this.#command(new Writer().varint(Command.ask, id, number, timeoutTicks).put(bytes));
    return new Promise((resolve, reject) => this.#requests.set(id, { method, resolve, reject }));
  }

  /** @param {Entity} entity @param {string} name @param {Value} value */
  setInput(entity, name, value) {
    const { inputs } = this.#acting(name, entity);
    const number = numberOf(inputs, name, "input");
    const message = new Writer().varint(Command.input, entity.id, number, Number(value !== undefined));
    this.#command(value === undefined ? message : message.put(encode(inputs[number].type, value, name)));
  }

  /** @param {Entity} entity */
  takeControl(entity) {
    this.#hold("takeControl", entity, true);
  }

  /** @param {Entity} entity */
  releaseControl(entity) {
    this.#hold("releaseControl", entity, false);
  }

  /** @param {Entity} entity @param {Transform} transform */
  move(entity, transform) {
    const { kinds } = this.#acting("a move", entity);
    const bytes = encode(kinds[numberOf(kinds, entity.kind, "kind")].transform, transform, "the transform");
    this.#command(new Writer().varint(Command.move, entity.id).put(bytes));
  }

  /** @param {string} name @param {Entity} entity @param {boolean} wanted */
  #hold(name, entity, wanted) {
    const { kinds } = this.#acting(name, entity);
    if (kinds[numberOf(kinds, entity.kind, "kind")].mover !== "holder") throw new Error(`${name} is for a shared kind, which ${entity.kind} is not`);
    this.#command(new Writer().varint(Command.hold, entity.id, Number(wanted)));
  }

  async converged() { return this.#converged; }

  close() {
    if (!this.goodbye) this.#command(new Writer().varint(Command.close));
  }

  /** @param {Goodbye} goodbye */
  end(goodbye) {
    try {
      if (!this.goodbye) this.#command(new Writer().varint(Command.end).sized(toUTF8(goodbye.reason)).sized(toUTF8(goodbye.detail)));
    } catch (crash) {
      this.#fault(crash);
      this.#finish(goodbye);
    }
  }

  /** @param {Uint8Array} bytes */
  receiveStream(bytes) {
    if (!this.goodbye) this.#command(new Writer().varint(Command.stream).put(bytes));
  }

  /** @param {Uint8Array} bytes */
  receiveDatagram(bytes) {
    if (!this.goodbye) this.#command(new Writer().varint(Command.datagram).put(bytes));
  }

  /** @returns {Output} */
  step() {
    if (!this.goodbye) this.#command(new Writer().varint(Command.step));
    return { stream: this.#output.stream.splice(0), datagrams: this.#output.datagrams.splice(0) };
  }

  /** @param {string} name @param {Entity} [entity] */
  #acting(name, entity) {
    if (!this.ready || !this.welcome) throw new Error(`${name} cannot go: the client is not ready, or the match is over`);
    if (this.#options.spectator) throw new Error(`${name} cannot go: a spectator takes no part`);
    if (entity && !this.entities.has(entity.id)) throw new Error(`${name} cannot go: entity ${entity.id} has despawned`);
    if (entity && entity.id < 0) throw new Error(`${name} cannot go: the server has not confirmed the entity yet`);
    return this.welcome.manifest;
  }

  /** @param {Writer} message */
  #command(message) {
    const failure = this.#go.command(message.finish());
    if (failure) throw new Error(failure);
  }

  /** @param {Reader} r */
  #hear(r) {
    this.#drawn.fraction = NaN;
    while (r.left > 0) {
      const type = r.varint();
      if (type !== GoEvent.entity) this.#tellNews();
      this.#take(type, r);
    }
    this.#tellNews();
  }

  #tellNews() {
    for (const [name, value] of this.#mirror.news.splice(0)) this.#events.emit(name, value);
  }

  /** @param {number} type @param {Reader} r */
  #take(type, r) {
    const { manifest } = this.welcome ?? /** @type {Welcome} */ ({});
    switch (type) {
      case GoEvent.welcome: return this.#join(r);
      case GoEvent.status:
        [this.ready, this.serverTick, this.viewTick, this.master] = [r.varint() === 1, r.varint(), r.varint() / 16, r.varint()];
        return void (this.stats = { predictedTicks: r.varint(), corrections: r.varint() });
      case GoEvent.stream: return void this.#output.stream.push(r.sized());
      case GoEvent.datagram: return void this.#output.datagrams.push(r.sized());
      case GoEvent.load: return this.#load(readText(r));
      case GoEvent.ready: return this.#events.emit("ready", readText(r));
      case GoEvent.tick: return this.#events.emit("tick", r.varint());
      case GoEvent.entity: return this.#mirror.update(r, manifest);
      case GoEvent.confirm: return this.#events.emit("confirm", this.#mirror.confirm(r));
      case GoEvent.despawn: return this.#despawn(unzigzag(r.varint()), DESPAWN_REASONS[r.varint()]);
      case GoEvent.call: return this.#run(manifest.methods[r.varint()], this.entities.get(r.varint()), r);
      case GoEvent.question: return this.#answer(r.varint(), manifest.methods[r.varint()], r);
      case GoEvent.reply: return this.#settle(r.varint(), r.varint(), r);
      case GoEvent.fault: return this.#fault(new Error(readText(r)));
      case GoEvent.goodbye:
        this.#converged = r.varint() === 1;
        return this.#finish({ reason: readText(r), detail: readText(r), digest: readText(r) || undefined });
    }
  }

  /** @param {Reader} r */
  #join(r) {
    const [peer, tick, tickRate, settings, resume] = [r.varint(), r.varint(), r.varint(), r.sized(), readText(r)];
    const manifest = { kinds: [], inputs: [], ...JSON.parse(readText(r)) };
    this.welcome = { peer, tick, tickRate, manifest, resume: resume || undefined, settings: manifest.settings && decode(manifest.settings, settings) };
    for (const method of this.#handlers.keys()) this.#guard(() => numberOf(manifest.methods, method, "method"));
    this.#events.emit("welcome", this.welcome);
  }

  /** @param {string} scene */
  #load(scene) {
    const [turn, { load }] = [++this.#loads, this.#options];
    const loaded = () => turn === this.#loads && !this.goodbye && this.#command(new Writer().varint(Command.loaded));
    this.ready = false;
    if (load) Promise.resolve(scene).then(load).then(loaded).catch(this.#fault);
    else loaded();
  }

  /** @param {number} id @param {Events["despawn"]["reason"]} reason */
  #despawn(id, reason) {
    this.#events.emit("despawn", { entity: /** @type {Entity} */ (this.entities.get(id)), reason });
    this.#mirror.entities.delete(id);
  }

  /** @param {Method} method @param {Entity | undefined} entity @param {Reader} r */
  #run(method, entity, r) {
    const [from, tick, bytes] = [r.varint(), r.varint(), r.sized()];
    this.#guard(() => this.#handle(method, { method: method.name, entity, from, tick, args: decode(method.args, bytes) }));
  }

  /** @param {Method} method @param {Call} call @returns {{reply: Value} | undefined} if there is a handler */
  #handle(method, call) {
    const handler = [method.name, ...(method.aliases ?? [])].map((name) => this.#handlers.get(name)).find(Boolean);
    this.#events.emit("call", call);
    return handler && { reply: handler(call.args, call) };
  }

  /** @param {number} id @param {Method} method @param {Reader} r */
  #answer(id, method, r) {
    const [tick, bytes] = [r.varint(), r.sized()];
    /** @type {[number, Uint8Array]} */
    let [turn, body] = [Turn.failure, new Uint8Array()];
    try {
      const handled = this.#handle(method, { method: method.name, from: 0, tick, args: decode(method.args, bytes) });
      if (handled) [turn, body] = [Turn.answer, encode(inner(method.reply), handled.reply, `the reply to ${method.name}`)];
    } catch (error) {
      if (error instanceof Refusal) [turn, body] = [Turn.refusal, toUTF8(error.message)];
      else this.#fault(error);
    }
    this.#command(new Writer().varint(Command.answer, id, turn).put(body));
  }

  /** @param {number} id @param {number} turn @param {Reader} r */
  #settle(id, turn, r) {
    const request = this.#requests.get(id);
    this.#requests.delete(id);
    if (turn !== Turn.answer) {
      const why = readText(r);
      return request?.reject(turn === Turn.refusal ? new Refusal(why) : new Error(why));
    }
    const bytes = r.sized();
    request?.resolve(decode(inner(request.method.reply), bytes));
  }

  /** @param {Goodbye} goodbye */
  #finish(goodbye) {
    [this.goodbye, this.ready] = [goodbye, false];
    const rows = [...this.entities.values()].flatMap(({ id, transform: { X, Y, Z, Rotation: r } }) => [id, X, Y, Z, r.X, r.Y, r.Z, r.W]);
    this.#drawn.numbers = Float64Array.from(rows);
    this.#events.emit("goodbye", goodbye);
    // Go may be in the middle of a command.
    queueMicrotask(() => this.#guard(() => this.#go.release()));
  }

  /** @param {() => unknown} run */
  #guard(run) {
    try {
      run();
    } catch (error) {
      this.#fault(error);
    }
  }
}
