import assert from "node:assert/strict";
import { test } from "node:test";
import { fromHex, toHex, toUTF8 } from "../client/bytes.js";
import { RecordType, numberRecord, packRecords, readRecords } from "../client/records.js";
import { openWebSocket, webSocketURL } from "../client/websocket.js";

/** @import { TestContext } from "node:test" */
/** @import { WireRecord } from "../client/records.js" */

const EMPTY = new Uint8Array();
const LEFT = { reason: "left", detail: "" };

/** A browser's WebSocket, whose other end is the test. */
class Socket extends EventTarget {
  static OPEN = 1;
  /** @type {Socket} */
  static latest;
  readyState = Socket.OPEN;
  bufferedAmount = 0;
  /** @type {Uint8Array[]} */
  sent = [];
  /** The code of the client's close. @type {number | "none" | undefined} */
  closedWith;

  constructor() {
    super();
    Socket.latest = this;
    queueMicrotask(() => this.emit("open"));
  }

  /** @param {Uint8Array} message */
  send(message) { this.sent.push(message); }
  /** @param {number} [code] */
  close(code) { [this.readyState, this.closedWith] = [2, this.closedWith ?? code ?? "none"]; }
  /** @param {string} type @param {object} [fields] */
  emit(type, fields) { this.dispatchEvent(Object.assign(new Event(type), fields)); }
  /** @param {WireRecord[]} records */
  deliver(...records) { for (const message of packRecords(records)) this.emit("message", { data: message.buffer }); }
  /** The records sent since the last call. */
  take() { return this.sent.splice(0).flatMap((message) => [...readRecords(message.slice().buffer)]); }
  takeTypes() { return this.take().map(([type]) => Object.keys(RecordType)[type]); }
}
Object.assign(globalThis, { WebSocket: Socket });

/** @param {TestContext} t */
async function open(t) {
  const clock = { now: 0 };
  t.mock.method(performance, "now", () => clock.now);
  const link = await openWebSocket(webSocketURL("wss://localhost"), new AbortController().signal);
  /** @type {string[]} */
  const heard = [];
  const read = link.read({ stream: (b) => heard.push(`stream ${toHex(b)}`), datagram: (b) => heard.push(`datagram ${toHex(b)}`) });
  const socket = Socket.latest;
  /** What a step with one datagram writes at that time. @param {number} now */
  const stepAt = (now) => {
    clock.now = now;
    link.send({ stream: [], datagrams: [Uint8Array.of(1)] });
    return socket.takeTypes();
  };
  return { link, socket, clock, heard, read, stepAt };
}

/** @param {WireRecord[]} records */
const streamOf = (records) => Buffer.concat(records.filter(([type]) => type === RecordType.stream).map(([, body]) => body));

test("a step is one message, with its stream ahead of its datagrams", async (t) => {
  const { link, socket } = await open(t);
  link.send({ stream: [fromHex("aabb")], datagrams: [fromHex("cc"), fromHex("dd")] });
  link.send({ stream: [], datagrams: [] });
  assert.deepEqual(socket.sent.map(toHex), ["0002aabb" + "0101cc" + "0101dd" + "030101"]);
});

test("records reach their lanes, a ping is answered, and an unknown record is passed over", async (t) => {
  const { socket, heard } = await open(t);
  socket.emit("message", { data: fromHex("0001aa" + "ac0202ffff" + "03028001" + "0101bb").buffer });
  assert.deepEqual(heard, ["stream aa", "datagram bb"]);
  assert.deepEqual(socket.sent.map(toHex), ["04028001"]);
});

test("the stream waits for credit, and datagrams pass it", async (t) => {
  const { link, socket, stepAt } = await open(t);
  const long = Buffer.from(Uint8Array.from({ length: 300_000 }, (_, i) => i % 251));
  link.send({ stream: [long], datagrams: [] });
  assert.deepEqual(streamOf(socket.take()), long.subarray(0, 262_144));
  assert.deepEqual(stepAt(0), ["datagram", "ping"]);
  socket.deliver(numberRecord(RecordType.credit, 10));
  assert.deepEqual(streamOf(socket.take()), long.subarray(262_144, 262_154));
  socket.deliver(numberRecord(RecordType.credit, 65_536));
  assert.deepEqual(streamOf(socket.take()), long.subarray(262_154));
});

test("the server gets credit once 65,536 bytes are taken", async (t) => {
  const { socket } = await open(t);
  for (let round = 0; round < 2; round++) {
    socket.deliver([RecordType.stream, new Uint8Array(65_000)], [RecordType.stream, new Uint8Array(535)]);
    assert.deepEqual(socket.take(), []);
    socket.deliver([RecordType.stream, new Uint8Array(1)]);
    assert.deepEqual(socket.take(), [numberRecord(RecordType.credit, 65_536)]);
  }
});

test("datagrams are dropped while a pong is late, and the stream is not", async (t) => {
  const { link, socket, clock, stepAt } = await open(t);
  assert.deepEqual(stepAt(0), ["datagram", "ping"]);
  clock.now = 40;
  socket.deliver(numberRecord(RecordType.pong, 1));
  assert.deepEqual(stepAt(149), ["datagram"]);
  assert.deepEqual(stepAt(150), ["datagram", "ping"]);
  assert.deepEqual(stepAt(150 + 40 + 250), ["datagram"]);
  assert.deepEqual(stepAt(150 + 40 + 251), []);
  link.send({ stream: [fromHex("aa")], datagrams: [fromHex("bb")] });
  assert.deepEqual(socket.takeTypes(), ["stream"]);
  socket.deliver(numberRecord(RecordType.pong, 1));
  assert.deepEqual(stepAt(2000), [], "an old pong ends no stall");
  socket.deliver(numberRecord(RecordType.pong, 2));
  assert.deepEqual(stepAt(2000), ["datagram", "ping"]);
  assert.deepEqual(stepAt(2000 + 40 + 251), [], "the stall is not taken for the round trip");
});

test("a long path is no stall, but a first pong that never comes is", async (t) => {
  const { stepAt } = await open(t);
  stepAt(0);
  assert.deepEqual(stepAt(900), ["datagram"]);
  assert.deepEqual(stepAt(1300), []);
});

test("datagrams are dropped while the browser holds much that is unsent", async (t) => {
  const { socket, stepAt } = await open(t);
  socket.bufferedAmount = 20_000;
  assert.deepEqual(stepAt(0), []);
  socket.bufferedAmount = 2000;
  assert.deepEqual(stepAt(0), ["datagram", "ping"]);
});

for (const first of ["client", "server"]) {
  test(`the socket closes with 1000 after both Ends, the ${first}'s first`, async (t) => {
    const { link, socket, read } = await open(t);
    const ends = [() => link.finish(LEFT), () => socket.deliver([RecordType.end, EMPTY])];
    if (first === "server") ends.reverse();
    ends[0]();
    assert.equal(socket.closedWith, undefined);
    ends[1]();
    await read;
    assert.deepEqual([socket.takeTypes(), socket.closedWith], [["end"], 1000]);
  });
}

test("a goodbye overtakes a stream that waits for credit, and End does not", async (t) => {
  const { link, socket } = await open(t);
  link.send({ stream: [new Uint8Array(262_145)], datagrams: [] });
  socket.take();
  link.finish({ reason: "left", detail: `a${"é".repeat(600)}` });
  assert.deepEqual(socket.take(), [[RecordType.goodbye, toUTF8(`goodbye left: a${"é".repeat(492)}`)]]);
  socket.deliver(numberRecord(RecordType.credit, 1), numberRecord(RecordType.credit, 1));
  assert.deepEqual(socket.takeTypes(), ["stream", "end"]);
});

test("a close before End is a failure, and keeps the server's announced goodbye", async (t) => {
  const { link, socket, read } = await open(t);
  socket.deliver([RecordType.goodbye, toUTF8("goodbye too_slow: a: b\nc")]);
  socket.emit("close", { code: 1006, reason: "" });
  await assert.rejects(read, { message: "the WebSocket closed with the code 1006" });
  assert.deepEqual(link.announced, { reason: "too_slow", detail: "a: b\nc" });
});

test("only a client that has left closes with 4003", async (t) => {
  for (const left of [true, false]) {
    const { link, socket } = await open(t);
    link.close(left);
    assert.equal(socket.closedWith, left ? 4003 : "none");
  }
});

for (const [data, detail] of /** @type {const} */ ([
  ["hello", "a WebSocket message is text"],
  [new ArrayBuffer(65_537), "a WebSocket message has 65537 bytes, more than 65536"],
  [fromHex("0005aa").buffer, "the bytes end too soon"],
  [fromHex("02028000").buffer, "a varint has a needless byte"],
])) {
  test(`the link ends as malformed when ${detail}`, async (t) => {
    const { link, socket, read } = await open(t);
    socket.emit("message", { data });
    await assert.rejects(read);
    assert.deepEqual(link.announced, { reason: "malformed", detail });
    assert.deepEqual([socket.take(), socket.closedWith], [[[RecordType.goodbye, toUTF8(`goodbye malformed: ${detail}`)]], "none"]);
  });
}

test("a server that gives no credit for 16 MiB is left as too slow", async (t) => {
  const { link, read } = await open(t);
  link.send({ stream: [new Uint8Array(262_144 + (16 << 20))], datagrams: [] });
  assert.equal(link.announced?.reason, undefined);
  link.send({ stream: [new Uint8Array(1)], datagrams: [] });
  await assert.rejects(read);
  assert.equal(link.announced?.reason, "too_slow");
});

test("a URL without a path gets the protocol's, and anything but a WebSocket URL is refused", () => {
  assert.equal(webSocketURL("wss://[::1]:7778").href, "wss://[::1]:7778/tickwire/1");
  assert.equal(webSocketURL("wss://example.com/game?room=3").href, "wss://example.com/game?room=3");
  for (const wrong of ["localhost:7778", "https://localhost", "wss://:7778", "wss:///game"]) {
    assert.throws(() => webSocketURL(wrong), /not a URL such as wss:\/\/HOST:PORT/, wrong);
  }
});
