// The calls and inputs that wait for the end of the step, and their packing into frames.

import { Writer, compareBytes } from "./bytes.js";
import { Section } from "./frames.js";

/** @import { Sections } from "./frames.js" */

/** What a datagram of 1,150 bytes has left after the longest header, a Clock and two sections' heads. */
const DATAGRAM_ROOM = 1150 - 35 - 12 - 6;

/** The server's limits on one call's arguments and one step's calls. Past them, the caller gets an error. */
const MAX_ARGS = { reliable: 256 << 10, unreliable: 1024 };
const MAX_CALLS = 4096;
const MAX_CALL_BYTES = 1 << 20;

/** The protocol's limits on one input, and on how many are repeated. */
const MAX_INPUT = 64;
const MAX_REPEATS = 15;

/** @typedef {{id: number, input: number, held?: Uint8Array, entries: {tick: number, lag: number, bytes: Uint8Array}[]}} Track */

export class Outbox {
  /** @type {{reliable: boolean, run: Uint8Array}[]} */
  #calls = [];
  #callBytes = 0;
  /** @type {Map<string, Track>} */
  #tracks = new Map();

  /** @param {string} name @param {boolean} reliable @param {number} argsSize @param {Uint8Array} run */
  addCall(name, reliable, argsSize, run) {
    const limit = reliable ? MAX_ARGS.reliable : MAX_ARGS.unreliable;
    if (argsSize > limit) throw new Error(`${name} has ${argsSize} bytes of arguments, and the limit is ${limit}`);
    if (this.#calls.length === MAX_CALLS || this.#callBytes + argsSize > MAX_CALL_BYTES) {
      throw new Error(`${name} is past the ${MAX_CALLS} calls and ${MAX_CALL_BYTES} bytes of one step`);
    }
    this.#calls.push({ reliable, run });
    this.#callBytes += argsSize;
  }

  discardCalls() {
    [this.#calls, this.#callBytes] = [[], 0];
  }

  /** @param {number} id @param {number} input @param {Uint8Array | undefined} held the value from now on */
  hold(id, input, held) {
    if (held && held.length > MAX_INPUT) throw new Error(`an input has ${held.length} bytes, and the limit is ${MAX_INPUT}`);
    const key = `${id} ${input}`;
    this.#tracks.set(key, { id, input, held, entries: this.#tracks.get(key)?.entries ?? [] });
  }

  /** Makes the held values the inputs of a tick. @param {number} tick @param {number} lag */
  sample(tick, lag) {
    for (const { held, entries } of this.#tracks.values()) if (held) entries.push({ tick, lag, bytes: held });
  }

  /** Forgets the inputs that the server has run, or would refuse. @param {number} serverTick @param {(id: number) => boolean} owned */
  prune(serverTick, owned) {
    for (const [key, track] of this.#tracks) {
      track.entries = track.entries.filter((e) => e.tick > serverTick).slice(-MAX_REPEATS);
      if (!owned(track.id) || (!track.held && track.entries.length === 0)) this.#tracks.delete(key);
    }
  }

  /**
   * Takes this step's output: a commit's sections if there are reliable calls, and those of each datagram.
   * @param {number} tick @param {number} lag @param {Uint8Array[]} writes go in a commit too, so that its calls find them
   * @returns {{commit?: Sections, datagrams: Sections[]}}
   */
  take(tick, lag, writes) {
    const clock = new Writer().varint(tick, lag).finish();
    const [reliable, unreliable] = [true, false].map((lane) => this.#calls.filter((c) => c.reliable === lane).map((c) => c.run));
    this.discardCalls();
    const tracks = [...this.#tracks.values()].filter((t) => t.entries.length > 0).map((t) => trackBytes(t, tick));
    /** @type {[number, Uint8Array][][]} */
    const loads = [];
    let room = 0;
    for (const [tag, items] of /** @type {const} */ ([[Section.inputs, tracks], [Section.writes, writes], [Section.calls, unreliable]])) {
      for (const item of items) {
        if (item.length > room) [loads[loads.length], room] = [[], DATAGRAM_ROOM];
        loads[loads.length - 1].push([tag, item]);
        room -= item.length;
      }
    }
    return {
      commit: reliable.length > 0 ? gather(clock, [...tagged(Section.writes, writes), ...tagged(Section.calls, reliable)]) : undefined,
      datagrams: loads.map((items) => gather(clock, items)),
    };
  }
}

/** @param {number} tag @param {Uint8Array[]} items @returns {[number, Uint8Array][]} */
const tagged = (tag, items) => items.map((item) => [tag, item]);

/** Sections with a Clock. @param {Uint8Array} clock @param {[tag: number, bytes: Uint8Array][]} items by ascending tag */
function gather(clock, items) {
  /** @type {Map<number, Writer>} */
  const writers = new Map([[Section.clock, new Writer().put(clock)]]);
  for (const [tag, bytes] of items) writers.set(tag, (writers.get(tag) ?? new Writer()).put(bytes));
  return new Map([...writers].map(([tag, w]) => [tag, w.finish()]));
}

/** Sections that only ask the server for its timing. @param {number} tick @param {number} lag */
export const clockOnly = (tick, lag) => gather(new Writer().varint(tick, lag).finish(), []);

/** @param {Track} track @param {number} now */
function trackBytes({ id, input, entries }, now) {
  const w = new Writer().varint(id, input, entries.length);
  entries.forEach(({ tick, lag, bytes }, i) => {
    const repeat = i > 0 && compareBytes(bytes, entries[i - 1].bytes) === 0;
    w.varint(2 * (now - tick) + Number(repeat), lag);
    if (!repeat) w.sized(bytes);
  });
  return w.finish();
}
