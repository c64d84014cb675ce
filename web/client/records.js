// The records that make up a WebSocket message.

import { Malformed, Reader, Writer } from "./bytes.js";

export const RecordType = Object.freeze({ stream: 0, datagram: 1, credit: 2, ping: 3, pong: 4, end: 5, goodbye: 6 });

/** The protocol's limit for a message. A side that sends a longer one is closed. */
const MAX_MESSAGE = 65536;

/** The protocol's limit for the records in a message. A server closes a client that sends more. */
const MAX_RECORDS = 256;

/** The most that a record's type and length take. */
const MAX_HEADER = 4;

/** The longest record that fits a message. */
export const MAX_RECORD = MAX_MESSAGE - MAX_HEADER;

/** @typedef {[type: number, body: Uint8Array]} WireRecord */

/** @param {ArrayBuffer | string} message as a WebSocket gives it @returns {Generator<WireRecord>} */
export function* readRecords(message) {
  if (typeof message === "string") throw new Malformed("a WebSocket message is text");
  if (message.byteLength > MAX_MESSAGE) throw new Malformed(`a WebSocket message has ${message.byteLength} bytes, more than ${MAX_MESSAGE}`);
  for (const r = new Reader(new Uint8Array(message)); r.left > 0; ) yield [r.varint(), r.sized()];
}

/** Puts records, in order, into as few messages as hold them. @param {WireRecord[]} records */
export function* packRecords(records) {
  let [message, count] = [new Writer(), 0];
  for (const [type, body] of records) {
    if (message.length + body.length > MAX_RECORD || count === MAX_RECORDS) {
      yield message.finish();
      [message, count] = [new Writer(), 0];
    }
    message.varint(type).sized(body);
    count++;
  }
  if (message.length > 0) yield message.finish();
}

/** @param {number} type @param {number} n @returns {WireRecord} */
export const numberRecord = (type, n) => [type, new Writer().varint(n).finish()];
