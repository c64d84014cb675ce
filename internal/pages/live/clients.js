// The one place where the page makes a client, and connects it.

import { Client, connect, loadGame } from "../../../web/client/index.js";
import { say } from "./dom.js";

/** @import { Goodbye, Options } from "../../../web/client/client.js" */
/** @import { Server } from "./server.js" */

/** The class of the game's own Go client, which predicts. @type {Awaited<ReturnType<typeof loadGame>> | undefined} */
let GoClient;
let wasmTried = false;

/** The reasons that say that the WebAssembly is not of the server's build. */
const STALE = ["wrong_game", "wrong_version", "schema_mismatch"];

/** Fetches the game's WebAssembly, once, if the server has it. @param {Server} server */
export async function prepareToPlay(server) {
  if (!server.wasm || wasmTried) return;
  wasmTried = true;
  say("trying", "Loading the game…");
  GoClient = await loadGame("wasm").catch((error) => doWithoutWasm(`its WebAssembly did not start (${error.message})`));
}

/** @param {string} cause */
function doWithoutWasm(cause) {
  say("wasm", `This page plays without prediction, since ${cause}. Build the game's WebAssembly again, and reload.`);
  return (GoClient = undefined);
}

/** Stops using the WebAssembly if a goodbye says that it is stale, and returns whether it did. @param {Goodbye} goodbye */
export function dropStaleWasm({ reason, detail }) {
  const stale = GoClient !== undefined && STALE.includes(reason);
  if (stale) doWithoutWasm(`its WebAssembly is from another build (${detail})`);
  return stale;
}

/** The server's host and UDP port. @param {Server} server */
export function addressOf({ host = location.hostname, port }) {
  return `${host.includes(":") && !host.startsWith("[") ? `[${host}]` : host}:${port}`;
}

/** The client tells of nothing before this returns, so listeners may be added afterwards. @param {Server} server @param {Omit<Options, "game" | "version">} options */
export function openClient(server, options) {
  // A spectator has nothing to predict.
  const predicting = options.spectator ? undefined : GoClient;
  const client = new (predicting ?? Client)({ game: server.game, version: server.version, ...options });
  client.on("welcome", () => say("predicting", predicting ? "predicting" : ""));
  client.on("goodbye", () => say("predicting", ""));
  return { client, connection: connect(client, addressOf(server), server.fingerprint, { websocket: server.websocket }) };
}
