// Carries a client over WebTransport and steps it on a timer. No other file needs a browser.

import { fromHex } from "./bytes.js";

/** @import { Client, Goodbye } from "./client.js" */

/** How many datagrams the browser keeps for us or for the network. Its default, 1, loses most of a burst. */
const DATAGRAM_QUEUE = 256;

/** The most steps that are made up after a pause. The rest are skipped, and the clock adapts. */
const MAX_LATE_STEPS = 4;

/** How long the server has to take the last bytes, in milliseconds. Then the session is closed anyway. */
const CLOSE_WAIT = 3000;

/** The close code that stands in for a goodbye with the reason left, which a session's close can overtake. */
const CODE_LEFT = 3;

/** How the server says why it closes apart from the stream, where its goodbye may be stuck behind a backlog. */
const GOODBYE_TEXT = /^goodbye (.*?): (.*)$/s;

const ignore = () => {};

/**
 * Connects a client, and runs it until it ends. A failure comes as its goodbye, with the reason link_failed.
 * @param {Client} client
 * @param {string} address the server's host and UDP port
 * @param {string} [fingerprint] of a self-signed certificate, in hexadecimal
 */
export function connect(client, address, fingerprint) {
  return new Connection(client, address, fingerprint);
}

export class Connection {
  #client;
  #steppedAt = performance.now();
  /** The goodbye that counts if the link ends before the stream has brought its own. @type {Goodbye | undefined} */
  #announced;
  /** Resolves once the session is gone. */
  closed;

  /** @param {Client} client @param {string} address @param {string} [fingerprint] */
  constructor(client, address, fingerprint) {
    this.#client = client;
    this.closed = this.#run(address, fingerprint).catch((error) => client.end(this.#announced ?? { reason: "link_failed", detail: error.message }));
  }

  /** The part of a tick that has passed since the last step, for {@link Client.transformOf}. */
  get fraction() {
    return Math.min(2, ((performance.now() - this.#steppedAt) * this.#client.tickRate) / 1000);
  }

  /** @param {string} address @param {string} [fingerprint] */
  async #run(address, fingerprint) {
    const transport = await open(address, fingerprint);
    let timer = 0;
    const listening = new AbortController();
    // Once the page has gone the browser closes the session, with no code, so we must do it first.
    const gone = new Promise((resolve) => window.addEventListener("pagehide", resolve, { signal: listening.signal }));
    try {
      const stream = await transport.createBidirectionalStream();
      const writer = stream.writable.getWriter();
      const pump = this.#pump(writer, datagramWriter(transport));
      const ended = new Promise((resolve) => (this.#client.goodbye ? resolve(0) : this.#client.on("goodbye", resolve)));
      const tick = () => (timer = window.setTimeout(tick, pump()));
      tick();
      // A hidden page's timers run once a second, so what arrives drives the steps too.
      readAll(transport.datagrams.readable, (bytes) => (this.#client.receiveDatagram(bytes), pump())).catch(ignore);
      const read = readAll(stream.readable, (bytes) => (this.#client.receiveStream(bytes), pump()));
      const receipt = this.#awaitReceipt(transport).catch(ignore);
      await Promise.race([ended, read]);
      this.#client.end({ reason: "link_failed", detail: "the connection closed without a goodbye" });
      for (const bytes of this.#client.step().stream) writer.write(bytes).catch(ignore);
      writer.close().catch(ignore);
      await Promise.race([read.then(() => sendReceipt(transport)).then(() => receipt), gone, new Promise((resolve) => setTimeout(resolve, CLOSE_WAIT))]);
    } finally {
      clearTimeout(timer);
      listening.abort();
      transport.close(this.#client.goodbye?.reason === "left" ? { closeCode: CODE_LEFT } : {});
    }
  }

  /** Reads the server's unidirectional streams until the empty one, which is its receipt. @param {WebTransport} transport */
  async #awaitReceipt(transport) {
    const streams = transport.incomingUnidirectionalStreams.getReader();
    for (let next = await streams.read(); !next.done; next = await streams.read()) {
      const text = await new Response(next.value).text();
      if (!text) return;
      const [, reason, detail] = GOODBYE_TEXT.exec(text) ?? [];
      if (reason) this.#announced = { reason, detail };
    }
  }

  /**
   * Returns a function that runs the steps that are due, and says how many milliseconds remain until the next.
   * @param {WritableStreamDefaultWriter} stream @param {WritableStreamDefaultWriter} datagrams
   */
  #pump(stream, datagrams) {
    this.#steppedAt = performance.now() - 1000 / this.#client.tickRate;
    return () => {
      const [now, period] = [performance.now(), 1000 / this.#client.tickRate];
      this.#steppedAt = Math.max(this.#steppedAt, now - MAX_LATE_STEPS * period);
      for (; this.#steppedAt + period <= now && !this.#client.goodbye; this.#steppedAt += period) {
        const output = this.#client.step();
        // The stream's reader reports a lost link.
        for (const bytes of output.stream) stream.write(bytes).catch(ignore);
        // In Chromium, desiredSize counts down from 1 whatever the size of the queue.
        for (const bytes of output.datagrams) if ((datagrams.desiredSize ?? 0) > -DATAGRAM_QUEUE) datagrams.write(bytes).catch(ignore);
      }
      return this.#client.goodbye ? period : Math.ceil(this.#steppedAt + period - now);
    };
  }
}

/** @param {string} address @param {string} [fingerprint] */
async function open(address, fingerprint) {
  if (!isSecureContext) throw new Error("browsers allow WebTransport only on a page from https or from localhost");
  if (typeof WebTransport === "undefined") throw new Error("this browser has no WebTransport");
  const pins = fingerprint ? { serverCertificateHashes: [{ algorithm: "sha-256", value: fromHex(fingerprint.replaceAll(":", "")) }] } : {};
  const transport = new WebTransport(`https://${address}/tickwire/1`, pins);
  transport.closed.catch(ignore);
  try {
    await transport.ready;
  } catch (cause) {
    // A browser does not tell a page which of these it was.
    throw new Error(`cannot reach ${address}: the server is down or full, UDP is blocked, ` +
      "this page's origin is not allowed, or the certificate was refused", { cause });
  }
  return transport;
}

/** @param {WebTransport} transport */
function datagramWriter({ datagrams }) {
  datagrams.incomingHighWaterMark = datagrams.outgoingHighWaterMark = DATAGRAM_QUEUE;
  // The standard's newer names for the same two limits.
  Object.assign(datagrams, { incomingMaxBufferedDatagrams: DATAGRAM_QUEUE, outgoingMaxBufferedDatagrams: DATAGRAM_QUEUE });
  // The standard has moved from the property to the method, and browsers differ.
  const { createWritable } = /** @type {{createWritable?: () => WritableStream}} */ (datagrams);
  return (createWritable?.call(datagrams) ?? datagrams.writable).getWriter();
}

/** @param {ReadableStream<Uint8Array>} readable @param {(bytes: Uint8Array) => void} take */
async function readAll(readable, take) {
  const reader = readable.getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) take(next.value);
}

/** Says that the stream was read to its end. @param {WebTransport} transport */
async function sendReceipt(transport) {
  await (await transport.createUnidirectionalStream()).close();
}
