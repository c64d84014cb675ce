// The two lanes over a WebTransport session.

import { fromHex } from "./bytes.js";
import { PATH, ignore, parseGoodbyeText } from "./link.js";

/** @import { Goodbye, Output } from "./client.js" */
/** @import { Link, Receiver } from "./link.js" */

/** How many datagrams the browser keeps for us or for the network. Its default, 1, loses most of a burst. */
const DATAGRAM_QUEUE = 256;

/** The close code that means a goodbye with the reason left. */
const CODE_LEFT = 3;

/**
 * @param {string} address @param {string} [fingerprint]
 * @param {AbortSignal} [signal] closes the session, open or not
 * @returns {Promise<Link>}
 */
export async function openWebTransport(address, fingerprint, signal) {
  if (!isSecureContext) throw new Error("browsers allow WebTransport only on a page from https or from localhost");
  if (typeof WebTransport === "undefined") throw new Error("this browser has no WebTransport");
  const pins = fingerprint ? { serverCertificateHashes: [{ algorithm: "sha-256", value: fromHex(fingerprint.replaceAll(":", "")) }] } : {};
  const session = new WebTransport(`https://${address}${PATH}`, pins);
  session.closed.catch(ignore);
  signal?.addEventListener("abort", () => session.close());
  try {
    await session.ready;
    return new WebTransportLink(session, await session.createBidirectionalStream());
  } catch (cause) {
    session.close();
    // A browser does not tell a page which of these it was.
    throw new Error(`cannot reach ${address}: the server is down or full, UDP is blocked, ` +
      "this page's origin is not allowed, or the certificate was refused", { cause });
  }
}

/** @implements {Link} */
class WebTransportLink {
  transport = /** @type {const} */ ("webtransport");
  /** @type {Goodbye | undefined} */
  announced;

  #session;
  #readable;
  #stream;
  #datagrams;
  #receipt;
  #readToEnd = Promise.resolve();

  /** @param {WebTransport} session @param {WebTransportBidirectionalStream} stream */
  constructor(session, { readable, writable }) {
    this.#session = session;
    this.#readable = readable;
    this.#stream = writable.getWriter();
    this.#datagrams = datagramWriter(session);
    this.#receipt = this.#awaitReceipt().catch(ignore);
  }

  /** @param {Receiver} receiver */
  read({ stream, datagram }) {
    readAll(this.#session.datagrams.readable, datagram).catch(ignore);
    this.#readToEnd = readAll(this.#readable, stream);
    return this.#readToEnd;
  }

  /** @param {Output} output */
  send({ stream, datagrams }) {
    for (const bytes of stream) this.#stream.write(bytes).catch(ignore);
    // In Chromium, desiredSize counts down from 1 whatever the size of the queue.
    for (const bytes of datagrams) if ((this.#datagrams.desiredSize ?? 0) > -DATAGRAM_QUEUE) this.#datagrams.write(bytes).catch(ignore);
  }

  async finish() {
    this.#stream.close().catch(ignore);
    await this.#readToEnd;
    const ourReceipt = await this.#session.createUnidirectionalStream();
    await ourReceipt.close();
    await this.#receipt;
  }

  /** @param {boolean} left */
  close(left) {
    this.#session.close(left ? { closeCode: CODE_LEFT } : {});
  }

  /** Reads the server's unidirectional streams until the empty one, which is its receipt. */
  async #awaitReceipt() {
    const streams = this.#session.incomingUnidirectionalStreams.getReader();
    for (let next = await streams.read(); !next.done; next = await streams.read()) {
      const text = new Uint8Array(await new Response(next.value).arrayBuffer());
      if (text.length === 0) return;
      this.announced = parseGoodbyeText(text) ?? this.announced;
    }
  }
}

/** @param {WebTransport} session */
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
