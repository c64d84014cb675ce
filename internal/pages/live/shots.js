// A server does not tell a client that it refused a call. So the page watches for what a shot does, and says when it does nothing.

/** @import { Client } from "../../../web/client/connection.js" */
/** @import { Entity } from "../../../web/client/replica.js" */

/** Longer than the round trip of a link that can be played on. */
const PATIENCE_SECONDS = 1;

export class Shots {
  #client;
  /** The latest shot, until something comes of it. @type {{label: string, id: number, due: number} | undefined} */
  #awaited;

  /**
   * @param {Client} client @param {(text: string) => void} notify
   * @param {boolean} steered whether inputs move the entity, so that a move says nothing about a call
   */
  constructor(client, notify, steered) {
    this.#client = client;
    const settle = (/** @type {Entity | undefined} */ entity) => {
      if (entity?.id === this.#awaited?.id) this.#awaited = undefined;
    };
    client.on("call", ({ entity }) => settle(entity));
    client.on("despawn", ({ entity }) => settle(entity));
    client.on("change", ({ entity, component }) => (steered && component === "tickwire.Transform") || settle(entity));
    client.on("spawn", ({ creator }) => {
      if (creator === client.welcome?.peer) this.#awaited = undefined;
    });
    client.on("tick", () => {
      if (!this.#awaited || client.serverTick < this.#awaited.due) return;
      notify(`${this.#awaited.label}: nothing came of it. The server may have refused it.`);
      this.#awaited = undefined;
    });
  }

  /** @param {string} label the control's @param {Entity} entity that the call was on */
  expectEffect(label, { id }) {
    this.#awaited ??= { label, id, due: this.#client.serverTick + PATIENCE_SECONDS * this.#client.tickRate };
  }
}
