import assert from "node:assert/strict";
import { test } from "node:test";
import { openWithFallback } from "../client/fallback.js";

/** @import { TestContext } from "node:test" */
/** @import { Link } from "../client/link.js" */

/** A transport that opens or fails when the test says so. */
class Transport {
  /** Set once the transport is tried. @type {AbortSignal | undefined} */
  signal;
  succeed = () => {};
  /** @type {(error: Error) => void} */
  fail = () => {};

  /** @param {Link["transport"]} transport */
  constructor(transport) {
    /** @param {AbortSignal} signal @returns {Promise<Link>} */
    this.open = (signal) => new Promise((resolve, reject) => {
      [this.signal, this.succeed, this.fail] = [signal, () => resolve(/** @type {Link} */ ({ transport })), reject];
    });
  }
}

/** @param {TestContext} t */
function start(t, wanted = () => true) {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const [webTransport, webSocket] = [new Transport("webtransport"), new Transport("websocket")];
  const outcome = openWithFallback(webTransport.open, webSocket.open, wanted).then((link) => link.transport, (error) => error.message);
  /** @param {number} milliseconds */
  const pass = async (milliseconds) => {
    await new Promise(setImmediate);
    t.mock.timers.tick(milliseconds);
    await new Promise(setImmediate);
  };
  return { webTransport, webSocket, outcome, pass };
}

test("WebSocket is not tried when WebTransport opens", async (t) => {
  const { webTransport, webSocket, outcome, pass } = start(t);
  await pass(1499);
  webTransport.succeed();
  await pass(60_000);
  assert.deepEqual([await outcome, webTransport.signal?.aborted, webSocket.signal], ["webtransport", false, undefined]);
});

test("WebSocket is tried at once when WebTransport fails", async (t) => {
  const { webTransport, webSocket, outcome, pass } = start(t);
  webTransport.fail(new Error("absent"));
  await pass(0);
  webSocket.succeed();
  assert.equal(await outcome, "websocket");
});

test("after a silence both are tried, and the slower is closed", async (t) => {
  for (const winner of ["webtransport", "websocket"]) {
    const { webTransport, webSocket, outcome, pass } = start(t);
    await pass(1500);
    const [faster, slower] = winner === "websocket" ? [webSocket, webTransport] : [webTransport, webSocket];
    faster.succeed();
    slower.succeed();
    await pass(60_000);
    assert.deepEqual([await outcome, faster.signal?.aborted, slower.signal?.aborted], [winner, false, true]);
    t.mock.timers.reset();
  }
});

test("a slow WebTransport still opens after WebSocket has failed", async (t) => {
  const { webTransport, webSocket, outcome, pass } = start(t);
  await pass(1500);
  webSocket.fail(new Error("untrusted"));
  await pass(2000);
  webTransport.succeed();
  assert.equal(await outcome, "webtransport");
});

test("when both fail, the error has both causes and says what WebSocket needs", async (t) => {
  const { webTransport, webSocket, outcome, pass } = start(t);
  await pass(1500);
  webSocket.fail(new Error("untrusted"));
  await pass(8500);
  assert.match(await outcome, /^WebTransport: no answer came in 10 s\.\nWebSocket: untrusted\.\n.*browser trusts, or a TLS proxy/);
  assert.ok(webTransport.signal?.aborted);
});

test("a client that has closed meanwhile does not fall back", async (t) => {
  const { webTransport, webSocket, outcome, pass } = start(t, () => false);
  webTransport.fail(new Error("absent"));
  await pass(1500);
  assert.deepEqual([await outcome, webSocket.signal], ["absent", undefined]);
});
