// Chooses the transport. The choice is made before the hello is sent, so a server never hears a client twice,
// and a server's refusal is final.

import { ignore } from "./link.js";

/** @import { Link } from "./link.js" */
/** @typedef {(signal: AbortSignal) => Promise<Link>} Opener opens a link, which the signal closes */

/** How long WebTransport is tried alone, in milliseconds. Blocked UDP gives no error, and this allows for one lost packet. */
const HEAD_START = 1500;

/** How long either transport has to open, in milliseconds. It has then failed. */
const OPEN_TIMEOUT = 10_000;

const CERTIFICATE_ADVICE = "A page cannot pin a certificate for WebSocket. The server needs one that this browser trusts, or a TLS proxy that has one";

/**
 * Returns the first link that opens. WebTransport goes on trying after its head start, since on a slow path
 * to a self-signed server it is the only one that can succeed.
 * @param {Opener} openWebTransport @param {Opener} openWebSocket
 * @param {() => boolean} wanted whether the client still wants a link
 */
export async function openWithFallback(openWebTransport, openWebSocket, wanted) {
  const first = attempt(openWebTransport);
  let timer;
  const headStart = new Promise((resolve) => {
    timer = setTimeout(resolve, HEAD_START);
  });
  const early = await Promise.race([first.link.catch(ignore), headStart]);
  clearTimeout(timer);
  if (early || !wanted()) return first.link;

  const second = attempt(openWebSocket);
  try {
    const link = await Promise.any([first.link, second.link]);
    (link.transport === "websocket" ? first : second).cancel();
    return link;
  } catch (cause) {
    const [webTransport, webSocket] = /** @type {AggregateError} */ (cause).errors;
    throw new Error(`WebTransport: ${webTransport.message}.\nWebSocket: ${webSocket.message}.\n${CERTIFICATE_ADVICE}`, { cause });
  }
}

/** Starts to open a link, under the timeout. @param {Opener} open */
function attempt(open) {
  const control = new AbortController();
  /** @type {Promise<Link>} */
  const link = new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      reject(new Error(`no answer came in ${OPEN_TIMEOUT / 1000} s`));
      control.abort();
    }, OPEN_TIMEOUT);
    open(control.signal).then(resolve, reject).finally(() => clearTimeout(timer));
  });
  return { link, cancel: () => control.abort() };
}
