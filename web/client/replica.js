// The client's copy of the world: entities, their components, and the digest of them all.

import { Malformed, Reader, Writer, compareBytes, toHex, unzigzag } from "./bytes.js";
import { decode, inner, ownerOf, readValue } from "./decode.js";
import { encode, writeOwner } from "./encode.js";
import { Motion } from "./motion.js";

/** @import { Owner } from "./decode.js" */
/** @import { Manifest, Type, Value } from "./manifest.js" */
/** @import { Transform } from "./motion.js" */

const TELEPORTS = "tickwire.Teleports";

/**
 * @typedef {object} Entity
 * @property {number} id its NetID
 * @property {string} kind
 * @property {Owner} creator
 * @property {Owner} owner
 * @property {number} holder the peer that holds a shared entity, or 0
 * @property {Transform} transform the newest from the server
 * @property {Record<string, Value>} components by name, with the Transform
 */

/**
 * @typedef {{index: number, name: string, type: Type, spawnOnly: boolean, granted: boolean, parts: Uint8Array[]}} Encoded
 * @typedef {{entity: Entity, kind: number, since: number, tick: number, grant: number, encoded: Encoded[], motion: Motion}} Entry
 *   grant is the tick from which the present permission to write the Transform dates
 * @typedef {{entity: Entity, component: string, was: Value, now: Value}} Change was or now is undefined for one added or removed
 * @typedef {["spawn", Entity] | ["change", Change] | ["owner", Entity]} News
 */

export class Replica {
  /** @type {Map<number, Entity>} */
  entities = new Map();
  /** What has happened and has not been told. It waits for the whole frame, so that references resolve. @type {News[]} */
  news = [];
  /** @type {Map<number, Entry>} */
  #entries = new Map();
  #manifest;
  #clock;

  /** @param {Manifest} manifest @param {{view: number}} clock */
  constructor(manifest, clock) {
    this.#manifest = manifest;
    this.#clock = clock;
  }

  /** Applies an Entities section. @param {Reader} r @param {number} tick */
  applyEntities(r, tick) {
    while (r.left > 0) {
      const [id, kind, creator, owner, holder, count] = Array.from({ length: 6 }, () => r.varint());
      const encoded = this.#readComponents(r, kind, count);
      const known = this.#entries.get(id);
      const entry = known ?? this.#spawn(id, kind, tick, ownerOf(creator));
      const { entity } = entry;
      if (known && (entity.owner !== ownerOf(owner) || entity.holder !== holder)) this.news.push(["owner", entity]);
      [entity.owner, entity.holder] = [ownerOf(owner), holder];
      if (encoded[0].granted) entry.grant = tick;
      const kept = encoded.map((c) => (c.spawnOnly && entry.encoded.find((old) => old.index === c.index)) || c);
      this.#update(entry, kept, tick);
    }
  }

  /** @param {Reader} r @param {number} kind @param {number} count */
  #readComponents(r, kind, count) {
    /** @type {Encoded[]} */
    const list = [];
    while (list.length < Math.max(count, 1)) {
      const [index, granted] = r.flagged(1);
      const declared = this.#manifest.components[index];
      const type = index === 0 ? this.#manifest.kinds[kind]?.transform : declared?.type;
      if (!type || (list.length === 0 ? index !== 0 : index <= list[list.length - 1].index)) {
        throw new Malformed(`kind ${kind} or component ${index} is unknown or out of order`);
      }
      const body = new Reader(r.sized());
      const parts = partTypes(type).map((part) => readPart(part, body));
      body.end();
      list.push({ index, name: declared.name, type, spawnOnly: Boolean(declared.spawn_only), granted: Boolean(granted), parts });
    }
    return list;
  }

  /** @param {number} id @param {number} kind @param {number} tick @param {Owner} creator */
  #spawn(id, kind, tick, creator) {
    const { name } = this.#manifest.kinds[kind];
    const entity = /** @type {Entity} */ ({ id, kind: name, creator, components: Object.create(null) });
    /** @type {Entry} */
    const entry = { entity, kind, since: tick, tick, grant: tick, encoded: [], motion: new Motion() };
    this.#entries.set(id, entry);
    this.entities.set(id, entity);
    this.news.push(["spawn", entity]);
    return entry;
  }

  /** Applies a State section. @param {Reader} r @param {number} tick @param {number} applied the last commit */
  applyState(r, tick, applied) {
    for (let id = 0, size = 0; r.left > 0; ) {
      const [step, flags] = r.flagged(2);
      id += unzigzag(step);
      const needs = flags & 2 ? tick - r.varint() : 0;
      if (flags & 1) size = r.varint();
      const body = new Reader(r.take(size));
      const entry = this.#entries.get(id);
      if (entry && needs <= applied && tick > entry.tick) this.#update(entry, patched(entry.encoded, body), tick);
    }
  }

  /** @param {Entry} entry @param {Encoded[]} encoded @param {number} tick */
  #update(entry, encoded, tick) {
    const { entity, encoded: before } = entry;
    const jumps = entity.components[TELEPORTS]?.Count ?? 0;
    /** @param {string} component @param {Value} now */
    const set = (component, now) => {
      if (before.length > 0) this.news.push(["change", { entity, component, was: entity.components[component], now }]);
      if (now === undefined) delete entity.components[component];
      else entity.components[component] = now;
    };
    for (const old of before) if (!encoded.some((c) => c.index === old.index)) set(old.name, undefined);
    for (const c of encoded) {
      const old = before.find(({ index }) => index === c.index);
      if (!old || c.parts.some((part, i) => compareBytes(part, old.parts[i]) !== 0)) set(c.name, decode(c.type, joined(c)));
    }
    [entry.encoded, entry.tick, entity.transform] = [encoded, tick, entity.components[encoded[0].name]];
    entry.motion.add(tick, entity.transform, jumps !== (entity.components[TELEPORTS]?.Count ?? 0), this.#clock.view);
  }

  /** @param {number} id */
  remove(id) {
    this.#entries.delete(id);
    this.entities.delete(id);
  }

  /** The entity that a call from this tick is for, unless it came into view later. @param {number} id @param {number} tick */
  targetOf(id, tick) {
    const entry = this.#entries.get(id);
    return entry && entry.since <= tick ? entry.entity : undefined;
  }

  /** @param {Entity} entity @param {number} time in ticks */
  transformAt(entity, time) {
    const entry = this.#entries.get(entity.id);
    return entry && this.#manifest.kinds[entry.kind].interpolated ? entry.motion.at(time) : entity.transform;
  }

  /** What a peer needs to write an entity's Transform, if it may. @param {number} id @param {number} peer */
  rightToMove(id, peer) {
    const entry = this.#entries.get(id);
    if (!entry) return undefined;
    const { entity, kind, grant, encoded: [transform] } = entry, { mover } = this.#manifest.kinds[kind];
    if (!(mover === "holder" && entity.holder === peer) && !(mover === "owner" && entity.owner === peer)) return undefined;
    return { grant, bytes: joined(transform), encode: (/** @type {Transform} */ to) => encode(transform.type, to, "the transform") };
  }

  /** What the server's goodbye holds if the two sides agree. */
  async digest() {
    const w = new Writer();
    for (const [id, { entity, kind, encoded }] of [...this.#entries].sort(([a], [b]) => a - b)) {
      const live = encoded.filter((c) => !c.spawnOnly);
      writeOwner(w.varint(id, kind), entity.creator);
      writeOwner(w, entity.owner);
      w.varint(entity.holder, live.length);
      for (const c of live) w.varint(2 * c.index).sized(joined(c));
    }
    if (!crypto.subtle) throw new Error("browsers compute a digest only on a page from https or from localhost");
    return toHex(new Uint8Array(await crypto.subtle.digest("SHA-256", w.finish()), 0, 16));
  }
}

/** @param {Type} type */
const partTypes = (type) => (type.kind === "struct" ? (type.fields ?? []).map((f) => inner(f.type)) : [type]);

/** @param {Encoded} component */
const joined = (component) => component.parts.reduce((w, part) => w.put(part), new Writer()).finish();

/** Checks one part and copies its bytes. @param {Type} type @param {Reader} r */
function readPart(type, r) {
  const start = r.at;
  readValue(type, r);
  return r.bytes.slice(start, r.at);
}

/** Returns components with a record's parts in place, so that a bad record changes nothing. @param {Encoded[]} encoded @param {Reader} r */
function patched(encoded, r) {
  const mask = [];
  for (let more = r.left > 0; more; ) {
    const byte = r.byte();
    for (let bit = 0; bit < 7; bit++) mask.push((byte >> bit) & 1);
    more = byte >= 128;
  }
  const bits = mask.values();
  const next = encoded.map((c) => c.spawnOnly ? c
    : { ...c, parts: partTypes(c.type).map((type, i) => (bits.next().value ? readPart(type, r) : c.parts[i])) });
  if ([...bits].includes(1)) throw new Malformed("a record names a part that its entity lacks");
  r.end();
  return next;
}
