// Starts a game's WebAssembly. docs/browser.md describes it.

import { CLOSE_WAIT, openLink } from "./connection.js";
import { GoClient } from "./go_client.js";
import { ignore } from "./link.js";

/** @import { Options } from "./client.js" */
/** @import { Create } from "./go_client.js" */
/** @import { Link, Receiver } from "./link.js" */

/**
 * Loads a game whose main function calls webnet.Expose, and returns its class of clients.
 * @param {string | URL} folder that web/build wrote
 * @param {BufferSource} [wasm] the content of its game.wasm, where fetch cannot get that, as in Node
 * @returns {Promise<new (options?: Partial<Options>) => GoClient>}
 */
export function loadGame(folder, wasm) {
  return new Promise((resolve, reject) => {
    /** @param {Create} create */
    const expose = (create) => resolve(class extends GoClient {
      /** @param {Partial<Options>} options */
      constructor(options = {}) { super(create, options); }
    });
    start(folder, wasm, expose).then(() => reject(new Error("game.wasm has ended without calling webnet.Expose")), reject);
  });
}

/** Runs a program that calls webnet.Dial, until it ends. @param {string | URL} folder that web/build wrote */
export const runProgram = (folder) => start(folder, undefined, ignore);

/** @param {string | URL} folder @param {BufferSource | undefined} wasm @param {(create: Create) => void} expose */
async function start(folder, wasm, expose) {
  const base = new URL(String(folder).replace(/\/?$/, "/"), globalThis.location?.href);
  const [bytes] = await Promise.all([wasm ?? download(new URL("game.wasm", base)), import(new URL("wasm_exec.js", base).href)]);
  const go = new (Reflect.get(globalThis, "Go"))();
  const { instance } = await WebAssembly.instantiate(bytes, go.importObject);
  Reflect.set(globalThis, "tickwirePage", { expose, dial });
  const ended = go.run(instance);
  Reflect.deleteProperty(globalThis, "tickwirePage");
  await ended;
}

/** @param {URL} url */
async function download(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} has the status ${response.status}`);
  return response.arrayBuffer();
}

/**
 * The page's half of webnet.Dial.
 * @param {string} address @param {string} fingerprint @param {string} websocket
 * @param {Receiver & {open: () => void, end: (reason: string, detail: string) => void}} listener which hears nothing after end
 */
function dial(address, fingerprint, websocket, listener) {
  /** @type {Link | undefined} */
  let link;
  let [wanted, listening] = [true, true];
  const left = { reason: "left", detail: "" };
  const finish = async () => {
    await Promise.race([link?.finish(left).catch(ignore), new Promise((resolve) => setTimeout(resolve, CLOSE_WAIT))]);
    link?.close(true);
  };
  const run = async () => {
    link = await openLink(address, fingerprint, websocket, () => wanted);
    if (!wanted) return link.close(true);
    const read = link.read({ stream: (bytes) => listening && listener.stream(bytes), datagram: (bytes) => listening && listener.datagram(bytes) });
    listener.open();
    await read;
  };
  run().then(() => left, (error) => link?.announced ?? { reason: "link_failed", detail: error.message }).then(({ reason, detail }) => {
    listening = false;
    listener.end(reason, detail);
  });
  return {
    /** @param {Uint8Array} stream @param {Uint8Array[]} datagrams */
    send: (stream, datagrams) => link?.send({ stream: stream.length > 0 ? [stream] : [], datagrams }),
    close() {
      wanted = false;
      finish();
    },
  };
}
