// The two lanes over a WebSocket.

import { Reader } from "./bytes.js";
import { PATH, goodbyeText, ignore, parseGoodbyeText } from "./link.js";
import { MAX_RECORD, RecordType, numberRecord, packRecords, readRecords } from "./records.js";
import { StallDetector } from "./stalls.js";

/** @import { Goodbye, Output } from "./client.js" */
/** @import { Link, Receiver } from "./link.js" */
/** @import { WireRecord } from "./records.js" */

/** How many bytes of stream the protocol lets a side send before it has any credit. */
const INITIAL_CREDIT = 262144;

/** Credit is given once this many bytes of the server's stream have been taken. */
const CREDIT_STEP = 65536;

/** Bounds the stream bytes that wait for credit, far above what a game sends in a stall. Past it the link ends as too_slow. */
const MAX_BACKLOG = 16 << 20;

/** While the browser holds more unsent bytes than this, several busy steps' worth, datagrams are dropped. */
const MAX_BUFFERED = 16 << 10;

/** Close codes. `left` means a goodbye with that reason. */
const Code = Object.freeze({ finished: 1000, left: 4003 });

/** Where the WebSocket of a server is. It throws if `server` is not a WebSocket URL. @param {string} server */
export function webSocketURL(server) {
  if (!/^wss?:\/\/[^/]/.test(server) || !URL.canParse(server)) throw new Error(`websocket is ${JSON.stringify(server)}, not a URL such as wss://HOST:PORT`);
  const url = new URL(server);
  if (url.pathname === "/") url.pathname = PATH;
  return url;
}

/**
 * @param {URL} url
 * @param {AbortSignal} signal closes the socket, open or not
 * @returns {Promise<Link>}
 */
export function openWebSocket(url, signal) {
  return new Promise((resolve, reject) => {
    const socket = new WebSocket(url);
    signal.addEventListener("abort", () => socket.close());
    socket.addEventListener("open", () => resolve(new WebSocketLink(socket)));
    // A browser does not tell a page which of these it was.
    socket.addEventListener("error", () => reject(new Error(`cannot reach ${url.origin}: the server is down or full, ` +
      "this page's origin is not allowed, or the certificate was refused")));
  });
}

/** @implements {Link} */
class WebSocketLink {
  transport = /** @type {const} */ ("websocket");
  /** @type {Goodbye | undefined} */
  announced;

  #socket;
  #closed;
  #stalls = new StallDetector();
  /** The stream bytes that wait for credit. @type {Uint8Array[]} */
  #backlog = [];
  #backlogBytes = 0;
  #credit = INITIAL_CREDIT;
  /** Bytes of the server's stream that have been taken, and not yet credited. */
  #taken = 0;
  /** The client's half of the stream. It is "finishing" while End waits behind the backlog. @type {"open" | "finishing" | "ended"} */
  #sending = "open";
  #receivedEnd = false;
  /** These two settle what read returned. */
  #resolveRead = ignore;
  /** @type {(error: Error) => void} */
  #rejectRead = ignore;

  /** @param {WebSocket} socket */
  constructor(socket) {
    this.#socket = socket;
    socket.binaryType = "arraybuffer";
    this.#closed = new Promise((resolve) => socket.addEventListener("close", resolve));
  }

  /** @param {Receiver} receiver @returns {Promise<void>} */
  read(receiver) {
    this.#socket.addEventListener("message", ({ data }) => {
      try {
        for (const record of readRecords(data)) this.#take(record, receiver);
      } catch (error) {
        this.#abort({ reason: "malformed", detail: /** @type {Error} */ (error).message });
      }
      this.#closeIfFinished();
    });
    this.#closed.then(({ code, reason }) => this.#rejectRead(new Error(`the WebSocket closed with the code ${code}${reason && `: ${reason}`}`)));
    return new Promise((resolve, reject) => {
      [this.#resolveRead, this.#rejectRead] = [resolve, reject];
    });
  }

  /** @param {Output} output */
  send({ stream, datagrams }) {
    for (const bytes of stream) {
      this.#backlog.push(bytes);
      this.#backlogBytes += bytes.length;
    }
    this.#write([...this.#streamRecords(), ...this.#datagramRecords(datagrams)]);
    if (this.#backlogBytes > MAX_BACKLOG) this.#abort({ reason: "too_slow", detail: `more than ${MAX_BACKLOG} bytes wait for the server to take them` });
  }

  /** @param {Goodbye} goodbye */
  finish(goodbye) {
    this.#sending = "finishing";
    if (this.#backlogBytes > 0) this.#write([[RecordType.goodbye, goodbyeText(goodbye)]]);
    this.#write([...this.#streamRecords()]);
    this.#closeIfFinished();
    return this.#closed;
  }

  /** @param {boolean} left */
  close(left) {
    this.#socket.close(left ? Code.left : undefined);
  }

  /** @param {WireRecord} record @param {Receiver} receiver */
  #take([type, body], receiver) {
    switch (type) {
      case RecordType.stream:
        this.#creditServer(body.length);
        return receiver.stream(body);
      case RecordType.datagram:
        return receiver.datagram(body);
      case RecordType.credit:
        this.#credit += new Reader(body).varint();
        return this.#write([...this.#streamRecords()]);
      case RecordType.ping:
        return this.#write([[RecordType.pong, body]]);
      case RecordType.pong:
        return this.#stalls.pong(new Reader(body).varint(), performance.now());
      case RecordType.end:
        this.#receivedEnd = true;
        return this.#resolveRead();
      case RecordType.goodbye:
        this.announced ??= parseGoodbyeText(body);
    }
  }

  /** The client takes the stream as it comes, so a server has no way to overrun its credit. @param {number} taken */
  #creditServer(taken) {
    this.#taken += taken;
    if (this.#taken < CREDIT_STEP) return;
    this.#write([numberRecord(RecordType.credit, this.#taken)]);
    this.#taken = 0;
  }

  /** Takes as much of the backlog as there is credit for, and End if that is due. @returns {Generator<WireRecord>} */
  *#streamRecords() {
    while (this.#backlog.length > 0 && this.#credit > 0) {
      const [first] = this.#backlog;
      const piece = first.subarray(0, Math.min(this.#credit, MAX_RECORD));
      if (piece.length === first.length) this.#backlog.shift();
      else this.#backlog[0] = first.subarray(piece.length);
      this.#credit -= piece.length;
      this.#backlogBytes -= piece.length;
      yield [RecordType.stream, piece];
    }
    if (this.#sending !== "finishing" || this.#backlogBytes > 0) return;
    this.#sending = "ended";
    yield [RecordType.end, new Uint8Array()];
  }

  /** Gives none in a stall: TCP would deliver them all, stale, and ahead of fresh ones. @param {Uint8Array[]} datagrams @returns {Generator<WireRecord>} */
  *#datagramRecords(datagrams) {
    const now = performance.now();
    if (datagrams.length === 0 || this.#stalls.stalled(now) || this.#socket.bufferedAmount > MAX_BUFFERED) return;
    for (const bytes of datagrams) yield [RecordType.datagram, bytes];
    const ping = this.#stalls.nextPing(now);
    if (ping !== undefined) yield numberRecord(RecordType.ping, ping);
  }

  /** @param {WireRecord[]} records */
  #write(records) {
    // A browser logs an error for a write to a socket that is closing.
    if (this.#socket.readyState !== WebSocket.OPEN) return;
    for (const message of packRecords(records)) this.#socket.send(message);
  }

  #closeIfFinished() {
    if (this.#receivedEnd && this.#sending === "ended") this.#socket.close(Code.finished);
  }

  /** Gives up on the stream, and tells both ends why. @param {Goodbye} goodbye */
  #abort(goodbye) {
    this.announced = goodbye;
    this.#write([[RecordType.goodbye, goodbyeText(goodbye)]]);
    this.#socket.close();
    this.#rejectRead(new Error(goodbye.detail));
  }
}
