// What the page asks over HTTP: the server's description, and anything of a lobby.

/**
 * @typedef {object} Server
 * @property {string} game
 * @property {string} [version]
 * @property {string} [host]
 * @property {number} port
 * @property {string} [fingerprint]
 * @property {string} [pinned_until]
 * @property {string} [websocket] the URL to fall back on
 * @property {boolean} spectators
 * @property {boolean} needs_token
 * @property {import("./bindings.js").Control[]} [controls]
 * @property {boolean} [wasm] whether it has the game's WebAssembly
 * @property {string} [lobby] the path of its lobby, if it runs rooms
 */

/** A hung server takes a request and never answers. Past this the page says so. */
const ANSWER_SECONDS = 10;

/** Fetches JSON, or throws an error that can be shown. @param {string} url @param {RequestInit} [request] @returns {Promise<unknown>} */
export async function ask(url, request, seconds = ANSWER_SECONDS) {
  const signal = AbortSignal.timeout(seconds * 1000);
  const response = await fetch(url, { ...request, signal }).catch((cause) => {
    throw new Error(signal.aborted ? `the server did not answer in ${seconds} s` : "the server is not running, or cannot be reached", { cause });
  });
  const answer = await response.json().catch(() => undefined);
  if (!response.ok) throw new Error(answer?.error ?? `the server answered with the status ${response.status}`);
  if (!answer) throw new Error("the server's answer is not JSON");
  return answer;
}

/** Ask before each connection: a restart or a renewal changes the fingerprint. @param {number} [seconds] */
export const fetchServer = async (seconds) => /** @type {Server} */ (await ask("server.json", {}, seconds));

/** Whether the server's certificate is too old for WebTransport to pin. @param {Server} server */
export const pinExpired = (server) => Date.parse(server.pinned_until ?? "") < Date.now();
