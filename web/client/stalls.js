// Notices by pings that a TCP connection has stalled. The kernel's buffers would hide that for seconds.

/** The least time between two pings, in milliseconds. */
const PING_INTERVAL = 150;

/** A pong that is this much later than the shortest round trip means a stall, in milliseconds. */
const STALL_MARGIN = 250;

/** Stands for the shortest round trip until the first pong, in milliseconds. */
const ASSUMED_ROUND_TRIP = 1000;

/** Keeps one ping in flight, so a path that has become slower for good still carries datagrams after each pong. */
export class StallDetector {
  #number = 0;
  #sentAt = -Infinity;
  #waiting = false;
  /** @type {number | undefined} */
  #shortest;

  /** The number for a ping, if one is due. The caller must then send it. @param {number} now in milliseconds */
  nextPing(now) {
    if (this.#waiting || now - this.#sentAt < PING_INTERVAL) return undefined;
    [this.#waiting, this.#sentAt] = [true, now];
    return ++this.#number;
  }

  /** @param {number} number @param {number} now */
  pong(number, now) {
    if (!this.#waiting || number !== this.#number) return;
    this.#waiting = false;
    this.#shortest = Math.min(this.#shortest ?? Infinity, now - this.#sentAt);
  }

  /** @param {number} now */
  stalled(now) {
    return this.#waiting && now - this.#sentAt > (this.#shortest ?? ASSUMED_ROUND_TRIP) + STALL_MARGIN;
  }
}
