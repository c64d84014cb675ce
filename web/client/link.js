// What a connection needs of a transport, and what both transports share.

/** @import { Goodbye, Output } from "./client.js" */

/**
 * @typedef {object} Receiver
 * @property {(bytes: Uint8Array) => void} stream
 * @property {(bytes: Uint8Array) => void} datagram
 */

/**
 * An open stream and datagram lane to a server.
 * @typedef {object} Link
 * @property {"webtransport" | "websocket"} transport
 * @property {Goodbye | undefined} announced the goodbye that counts if the link fails before the stream has brought its own
 * @property {(receiver: Receiver) => Promise<void>} read resolves at the end of the server's stream, and rejects if the link fails
 * @property {(output: Output) => void} send never throws, since read reports a lost link
 * @property {(goodbye: Goodbye) => Promise<unknown>} finish ends the client's stream, and resolves once the link can close without loss
 * @property {(left: boolean) => void} close closes at once. If left, its code stands in for a goodbye that the close overtakes.
 */

/** Where a server takes browsers. It names the protocol's version. */
export const PATH = "/tickwire/1";

/** How a side says why it closes apart from the stream, where its goodbye may be stuck behind a backlog. */
const GOODBYE_TEXT = /^goodbye (.*?): (.*)$/s;

/** The protocol's limit for that text, in bytes. A longer one is cut. */
const MAX_GOODBYE_TEXT = 1000;

/** @param {Uint8Array} bytes @returns {Goodbye | undefined} */
export function parseGoodbyeText(bytes) {
  const [, reason, detail] = GOODBYE_TEXT.exec(new TextDecoder().decode(bytes)) ?? [];
  return reason ? { reason, detail } : undefined;
}

/** @param {Goodbye} goodbye */
export function goodbyeText({ reason, detail }) {
  const bytes = new Uint8Array(MAX_GOODBYE_TEXT);
  return bytes.subarray(0, new TextEncoder().encodeInto(`goodbye ${reason}: ${detail}`, bytes).written);
}

export const ignore = () => {};
