// Making and running calls of every kind, by name.

import { Malformed, Reader, Writer, fromUTF8, toUTF8 } from "./bytes.js";
import { decode, inner } from "./decode.js";
import { encode } from "./encode.js";
import { numberOf } from "./manifest.js";
import { callBytes } from "./runs.js";

/** @import { Method, Value } from "./manifest.js" */
/** @import { Outbox } from "./outbox.js" */
/** @import { Entity } from "./replica.js" */
/** @import { WireCall } from "./runs.js" */

/** In the order of their numbers on the wire. Chosen peers come next. */
const AUDIENCES = /** @type {const} */ (["all", "all_via_server", "others", "owner", "all_but_owner", "master"]);
export const Turn = Object.freeze({ question: 0, answer: 1, refusal: 2, failure: 3 });

/** The server's limits. Past them, the caller gets an error. */
const MAX_RELAY_PEERS = 256;
const MAX_OPEN_REQUESTS = 16384;

/**
 * @typedef {typeof AUDIENCES[number] | number[]} Target
 * @typedef {{method: string, entity?: Entity, from: number, tick: number, args: Value}} Call from is 0 for the server
 * @typedef {(args: Value, call: Call) => Value} Handler for a request, it returns the reply
 * @typedef {{method: number, stepsLeft: number, resolve: (reply: Value) => void, reject: (why: Error) => void}} Request
 */

/** A request's "no". A handler throws one, and the asker's promise is rejected with one. */
export class Refusal extends Error {}

/**
 * @typedef {object} Caller what calls need of the client
 * @property {number} peer
 * @property {() => number} tick
 * @property {Outbox} outbox
 * @property {Map<string, Handler>} handlers
 * @property {(call: Call) => void} observe is told of each call before its handler
 * @property {(error: unknown) => void} fault is told of a handler's error
 */

export class Calls {
  #methods;
  #caller;
  /** @type {Map<number, Request>} */
  #open = new Map();
  #lastRequest = 0;

  /** @param {Method[]} methods @param {Caller} caller */
  constructor(methods, caller) {
    this.#methods = methods;
    this.#caller = caller;
  }

  /** @param {Entity} entity @param {string} name @param {Value} args @param {Target} target */
  call(entity, name, args, target) {
    const { number, method, bytes } = prepareCall(this.#methods, name, args, ["server", "relay", "client", "multicast"]);
    const { peer, tick } = this.#caller;
    if (method.component && !(method.component in entity.components)) {
      throw new Error(`${name} needs the component ${method.component}, which entity ${entity.id} lacks`);
    }
    const travels = method.kind === "server" || method.kind === "relay";
    if (travels && entity.owner !== peer && !method.any_caller) {
      throw new Error(`${name} is for the owner of entity ${entity.id}, which is ${entity.owner} and not peer ${peer}`);
    }
    if (travels) this.#send(number, entity.id, method.kind === "relay" ? targetPrefix(target).put(bytes).finish() : bytes);
    if (!travels || (method.kind === "relay" && target === "all")) {
      this.#handle(method, { method: method.name, entity, from: peer, tick: tick(), args: decode(method.args, bytes) });
    }
  }

  /** @param {string} name @param {Value} args */
  send(name, args) {
    const { number, bytes } = prepareCall(this.#methods, name, args, ["message"]);
    this.#send(number, 0, bytes);
  }

  /** @param {string} name @param {Value} args @param {number} stepsLeft @returns {Promise<Value>} */
  ask(name, args, stepsLeft) {
    const { number, bytes } = prepareCall(this.#methods, name, args, ["request"]);
    if (this.#open.size === MAX_OPEN_REQUESTS) throw new Error(`${name} is past ${MAX_OPEN_REQUESTS} open requests`);
    this.#sendTurn(number, ++this.#lastRequest, Turn.question, bytes);
    return new Promise((resolve, reject) => this.#open.set(this.#lastRequest, { method: number, stepsLeft, resolve, reject }));
  }

  /** Counts a step against each open request. */
  age() {
    for (const [id, request] of this.#open) {
      if (--request.stepsLeft > 0) continue;
      this.#open.delete(id);
      request.reject(new Error(`${this.#methods[request.method].name} timed out; the server may still have run it`));
    }
  }

  /** @param {Error} why */
  abandon(why) {
    for (const request of this.#open.values()) request.reject(why);
    this.#open.clear();
  }

  /** Runs a call from the server. @param {WireCall} wire @param {Entity | undefined} entity */
  run({ method: number, from, tick, args }, entity) {
    const method = this.#methods[number];
    if (!method) throw new Malformed(`method ${number} is not in the manifest`);
    const call = { method: method.name, entity, from, tick };
    if (method.kind === "request") return this.#takeTurn(number, new Reader(args), call);
    if (method.kind !== "message" && (!entity || (method.component && !(method.component in entity.components)))) return;
    this.#handle(method, { ...call, args: decode(method.args, args) });
  }

  /** @param {number} number @param {number} id @param {Uint8Array} payload */
  #send(number, id, payload) {
    const { name, reliable } = this.#methods[number];
    this.#caller.outbox.addCall(name, reliable, payload.length, callBytes(number, id, payload));
  }

  /** @param {number} number @param {number} id @param {number} turn @param {Uint8Array} body */
  #sendTurn(number, id, turn, body) {
    this.#send(number, 0, new Writer().varint(4 * id + turn).put(body).finish());
  }

  /** @param {Method} method */
  #handlerOf(method) {
    return [method.name, ...(method.aliases ?? [])].map((name) => this.#caller.handlers.get(name)).find(Boolean);
  }

  /** @param {Method} method @param {Call} call */
  #handle(method, call) {
    this.#caller.observe(call);
    try {
      this.#handlerOf(method)?.(call.args, call);
    } catch (error) {
      this.#caller.fault(error);
    }
  }

  /** @param {number} number @param {Reader} r @param {Omit<Call, "args">} call */
  #takeTurn(number, r, call) {
    const method = this.#methods[number];
    const [id, turn] = r.flagged(2);
    const body = r.take(r.left);
    if (turn === Turn.question) return this.#answer(number, id, { ...call, args: decode(method.args, body) });
    const request = this.#open.get(id);
    if (request?.method !== number) return; // it has timed out
    if (turn === Turn.answer) request.resolve(decode(inner(method.reply), body));
    else request.reject(turn === Turn.refusal ? new Refusal(fromUTF8(body)) : new Error(`the server failed to answer ${method.name}`));
    this.#open.delete(id);
  }

  /** @param {number} number @param {number} id @param {Call} call */
  #answer(number, id, call) {
    const method = this.#methods[number];
    const handler = this.#handlerOf(method);
    this.#caller.observe(call);
    try {
      if (handler) return this.#sendTurn(number, id, Turn.answer, encode(inner(method.reply), handler(call.args, call), `the reply to ${method.name}`));
    } catch (error) {
      if (error instanceof Refusal) return this.#sendTurn(number, id, Turn.refusal, toUTF8(error.message.slice(0, 256)));
      this.#caller.fault(error);
    }
    this.#sendTurn(number, id, Turn.failure, new Uint8Array());
  }
}

/** Finds a method of one of these kinds, and encodes its arguments. @param {Method[]} methods @param {string} name @param {Value} args @param {Method["kind"][]} kinds */
export function prepareCall(methods, name, args, kinds) {
  const number = numberOf(methods, name, "method");
  const method = methods[number];
  if (!kinds.includes(method.kind)) {
    const way = method.kind === "message" ? "send" : method.kind === "request" ? "ask" : "call";
    throw new Error(`${name} is a ${method.kind} method: make it with ${way}()`);
  }
  return { number, method, bytes: encode(method.args, args, name) };
}

/** @param {Target} target */
export function targetPrefix(target) {
  if (!Array.isArray(target) && AUDIENCES.includes(target)) return new Writer().varint(AUDIENCES.indexOf(target));
  if (!Array.isArray(target)) throw new Error(`a relay goes to a list of peers or to ${AUDIENCES.join(", ")}; not to "${target}"`);
  const peers = encode({ kind: "slice", len: MAX_RELAY_PEERS, elem: { kind: "peerid" } }, target, "a relay's list of peers");
  return new Writer().varint(AUDIENCES.length).put(peers);
}
