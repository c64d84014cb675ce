// What a page and its game's WebAssembly say to each other. netsys/webnet/internal/bridge has the same numbers.

import { fromUTF8, unzigzag } from "./bytes.js";
import { decode, inner, ownerOf } from "./decode.js";

/** @import { Reader } from "./bytes.js" */
/** @import { Manifest, Value } from "./manifest.js" */
/** @import { Entity, News } from "./replica.js" */

export const Command = Object.freeze({
  stream: 0, datagram: 1, step: 2, loaded: 3, call: 4, ask: 5, answer: 6, input: 7, close: 8, end: 9, hold: 10, move: 11,
});

export const GoEvent = Object.freeze({
  welcome: 0, status: 1, stream: 2, datagram: 3, load: 4, ready: 5, tick: 6, entity: 7, confirm: 8, despawn: 9,
  call: 10, question: 11, reply: 12, fault: 13, goodbye: 14,
});

/** @param {Reader} r */
export const readText = (r) => fromUTF8(r.sized());

/** The page's copy of the entities, as the game's Go code sees them. */
export class Mirror {
  /** @type {Map<number, Entity>} */
  entities = new Map();
  /** What has happened and has not been told. It waits for the other entities, so that references resolve. @type {News[]} */
  news = [];

  /** @param {Reader} r @param {Manifest} manifest */
  update(r, manifest) {
    const [id, kind, creator, owner, holder] = [unzigzag(r.varint()), manifest.kinds[r.varint()], ownerOf(r.varint()), ownerOf(r.varint()), r.varint()];
    const known = this.entities.get(id);
    /** @type {Record<string, Value>} */
    const components = Object.create(null);
    for (let count = r.varint(); count > 0; count--) {
      const [index, changed] = [r.varint(), r.varint()];
      const { name, type } = manifest.components[index];
      components[name] = changed ? decode(index === 0 ? kind.transform : inner(type), r.sized()) : known?.components[name];
    }
    const now = { owner, holder, components, transform: components[manifest.components[0].name] };
    if (!known) {
      const entity = { id, kind: kind.name, creator, ...now };
      this.entities.set(id, entity);
      this.news.push(["spawn", entity]);
      return;
    }
    if (known.owner !== owner || known.holder !== holder) this.news.push(["owner", known]);
    for (const component of Object.keys({ ...known.components, ...components })) {
      const change = { entity: known, component, was: known.components[component], now: components[component] };
      if (change.was !== change.now) this.news.push(["change", change]);
    }
    Object.assign(known, now);
  }

  /** Gives a predicted entity its NetID. @param {Reader} r */
  confirm(r) {
    const key = unzigzag(r.varint());
    const entity = /** @type {Entity} */ (this.entities.get(key));
    this.entities.delete(key);
    entity.id = r.varint();
    this.entities.set(entity.id, entity);
    return { entity, was: key };
  }
}
