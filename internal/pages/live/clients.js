// The one place where the page makes a client, and connects it.

import { Client, connect } from "../../../web/client/index.js";

/** @import { Options } from "../../../web/client/client.js" */
/** @import { Server } from "./server.js" */

/** The server's host and UDP port. @param {Server} server */
export function addressOf({ host = location.hostname, port }) {
  return `${host.includes(":") && !host.startsWith("[") ? `[${host}]` : host}:${port}`;
}

/** The client tells of nothing before this returns, so listeners may be added afterwards. @param {Server} server @param {Omit<Options, "game" | "version">} options */
export function openClient(server, options) {
  const client = new Client({ game: server.game, version: server.version, ...options });
  return { client, connection: connect(client, addressOf(server), server.fingerprint, { websocket: server.websocket }) };
}
