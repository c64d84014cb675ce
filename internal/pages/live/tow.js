// The control that takes a shared object when the player comes near it, and pulls it along.

/** @import { Client } from "../../../web/client/connection.js" */
/** @import { Entity } from "../../../web/client/replica.js" */

/** A control's method, in place of one of the game's. */
export const TOW = "$tow";

/** The time that the server has to answer a request for control, or a release, before the next. */
const ASK_SECONDS = 0.5;

export class Tow {
  #client;
  #kind;
  #length;
  #askedAt = -Infinity;

  /** @param {Client} client @param {{Kind: string, Length: number}} rope what it takes, and from how far */
  constructor(client, { Kind, Length }) {
    this.#client = client;
    this.#kind = Kind;
    this.#length = Length;
  }

  /** Call it in every tick. @param {Entity | undefined} player the entity that pulls @param {boolean} wanted */
  pull(player, wanted) {
    const client = this.#client, objects = [...client.entities.values()].filter((e) => e.kind === this.#kind);
    const held = objects.find((e) => e.holder === client.welcome?.peer);
    if (!player || !wanted) return held && this.#ask(() => client.releaseControl(held));
    const from = client.transformOf(player);
    const distanceTo = (/** @type {Entity} */ e) => {
      const { X, Z } = client.transformOf(e);
      return Math.hypot(X - from.X, Z - from.Z);
    };
    if (!held) {
      const [nearest] = objects.filter((e) => !e.holder && distanceTo(e) <= this.#length).sort((a, b) => distanceTo(a) - distanceTo(b));
      return nearest && this.#ask(() => client.takeControl(nearest));
    }
    const at = client.transformOf(held), share = this.#length / distanceTo(held);
    if (share < 1) client.move(held, { ...held.transform, X: from.X + (at.X - from.X) * share, Z: from.Z + (at.Z - from.Z) * share });
  }

  /** @param {() => void} request */
  #ask(request) {
    const { serverTick, tickRate } = this.#client;
    if (serverTick - this.#askedAt < ASK_SECONDS * tickRate) return;
    this.#askedAt = serverTick;
    request();
  }
}
