// Carries a client over a link, and steps it on a timer.

import { openWithFallback } from "./fallback.js";
import { openWebSocket, webSocketURL } from "./websocket.js";
import { openWebTransport } from "./webtransport.js";

/** @import { Goodbye } from "./client.js" */
/** @import { Link } from "./link.js" */

/** Either kind of client. @typedef {import("./client.js").Client | import("./go_client.js").GoClient} Client */

/** The most steps that are made up after a pause. The rest are skipped, and the clock adapts. */
const MAX_LATE_STEPS = 4;

/** While a page draws, a step that is due waits so long for the next frame, in milliseconds. It then has the keys that came meanwhile. */
const FRAME_WAIT = 20;

/** A page that has not drawn for so long, in milliseconds, is taken to have stopped. */
const DRAWING_TIMEOUT = 50;

/** How long the server has to take the last bytes, in milliseconds. Then the link is closed anyway. */
export const CLOSE_WAIT = 3000;

/**
 * @typedef {object} ConnectOptions
 * @property {string} [websocket] the server's WebSocket, such as wss://HOST:PORT, for when WebTransport does not open
 */

/**
 * Connects a client, and runs it until it ends. A failure comes as its goodbye, with the reason link_failed.
 * @param {Client} client
 * @param {string} address the server's host and UDP port
 * @param {string} [fingerprint] of a self-signed certificate, in hexadecimal. Only WebTransport can use it.
 * @param {ConnectOptions} [options]
 */
export function connect(client, address, fingerprint, options) {
  return new Connection(client, address, fingerprint, options);
}

export class Connection {
  #client;
  #steppedAt = performance.now();
  /** @type {Link | undefined} */
  #link;
  /** Runs the steps that have been due for some milliseconds, while the link is open. @type {(wait: number) => void} */
  #catchUp = () => {};
  #drawnAt = -Infinity;
  /** Resolves once the link is gone. */
  closed;

  /** @param {Client} client @param {string} address @param {string} [fingerprint] @param {ConnectOptions} [options] */
  constructor(client, address, fingerprint, { websocket } = {}) {
    this.#client = client;
    this.closed = openLink(address, fingerprint, websocket, () => !client.goodbye)
      .then((link) => this.#run(link))
      .catch((error) => client.end(this.#link?.announced ?? { reason: "link_failed", detail: error.message }));
  }

  /** The transport in use, once one has opened. */
  get transport() {
    return this.#link?.transport;
  }

  /** The part of a tick that has passed since the last step, for transformOf. */
  get fraction() {
    return Math.min(2, ((performance.now() - this.#steppedAt) * this.#client.tickRate) / 1000);
  }

  /** Call it at the start of each frame. It runs any step that is due, and returns {@link fraction}. */
  advance() {
    this.#drawnAt = performance.now();
    this.#catchUp(0);
    return this.fraction;
  }

  /** @param {Link} link */
  async #run(link) {
    const client = this.#client;
    this.#link = link;
    let timer = 0;
    const listening = new AbortController();
    // Once the page has gone the browser closes the link, without our code, so we must do it first.
    const gone = new Promise((resolve) => window.addEventListener("pagehide", resolve, { signal: listening.signal }));
    try {
      const catchUp = this.#pump(link);
      const pump = () => catchUp(performance.now() - this.#drawnAt < DRAWING_TIMEOUT ? FRAME_WAIT : 0);
      this.#catchUp = catchUp;
      const ended = new Promise((resolve) => (client.goodbye ? resolve(0) : client.on("goodbye", resolve)));
      // A hidden page's timers run once a second, so what arrives drives the steps too.
      const read = link.read({
        stream: (bytes) => (client.receiveStream(bytes), pump()),
        datagram: (bytes) => (client.receiveDatagram(bytes), pump()),
      });
      const tick = () => (timer = window.setTimeout(tick, pump()));
      tick();
      await Promise.race([ended, read]);
      client.end({ reason: "link_failed", detail: "the connection closed without a goodbye" });
      link.send(client.step());
      await Promise.race([link.finish(/** @type {Goodbye} */ (client.goodbye)), gone, new Promise((resolve) => setTimeout(resolve, CLOSE_WAIT))]);
    } finally {
      clearTimeout(timer);
      listening.abort();
      link.close(client.goodbye?.reason === "left");
    }
  }

  /** Returns a function that runs the steps that are due, and says how many milliseconds remain until the next. @param {Link} link */
  #pump(link) {
    this.#steppedAt = performance.now() - 1000 / this.#client.tickRate;
    return (/** @type {number} */ wait) => {
      const period = 1000 / this.#client.tickRate;
      const now = performance.now() - Math.min(wait, period);
      this.#steppedAt = Math.max(this.#steppedAt, now - MAX_LATE_STEPS * period);
      for (; this.#steppedAt + period <= now && !this.#client.goodbye; this.#steppedAt += period) link.send(this.#client.step());
      return this.#client.goodbye ? period : Math.ceil(this.#steppedAt + period - now);
    };
  }
}

/**
 * It throws at once if `websocket` is given and is not a WebSocket URL.
 * @param {string} address @param {string | undefined} fingerprint @param {string | undefined} websocket
 * @param {() => boolean} wanted whether a link is still wanted
 */
export function openLink(address, fingerprint, websocket, wanted) {
  if (!websocket) return openWebTransport(address, fingerprint);
  const url = webSocketURL(websocket);
  return openWithFallback((signal) => openWebTransport(address, fingerprint, signal), (signal) => openWebSocket(url, signal), wanted);
}
