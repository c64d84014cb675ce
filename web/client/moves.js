// The client's writes of Transforms: of shared entities that it holds, and of its own that their owner moves.

import { Writer, compareBytes } from "./bytes.js";

/** @import { Replica } from "./replica.js" */

/** A Transform's number among the components. */
const TRANSFORM = 0;

export class Moves {
  /** @type {Map<number, {bytes: Uint8Array, grant: number, sent: boolean}>} */
  #written = new Map();
  #replica;
  #peer;

  /** @param {Replica} replica @param {number} peer */
  constructor(replica, peer) {
    this.#replica = replica;
    this.#peer = peer;
  }

  /** @param {number} id @param {import("./motion.js").Transform} transform */
  add(id, transform) {
    const right = this.#replica.rightToMove(id, this.#peer);
    if (!right) throw new Error(`entity ${id} cannot be moved: this client neither holds it, nor owns it as a kind that its owner moves`);
    this.#written.set(id, { bytes: right.encode(transform), grant: right.grant, sent: false });
  }

  /** This step's writes. Each is repeated until the server's value equals it, or the server starts the permission anew. */
  take() {
    const writes = [];
    for (const [id, write] of this.#written) {
      const right = this.#replica.rightToMove(id, this.#peer);
      if (right?.grant !== write.grant) this.#written.delete(id);
      else if (!write.sent || compareBytes(write.bytes, right.bytes) !== 0) writes.push(new Writer().varint(id, TRANSFORM).sized(write.bytes).finish());
      write.sent = true;
    }
    return writes;
  }
}
