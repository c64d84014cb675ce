// Runs the game's WebAssembly for wasm_test.go: a line of JSON in and a line out, for each step.

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { loadGame } from "../../../web/client/index.js";

const Client = await loadGame(pathToFileURL(process.argv[2]), readFileSync(`${process.argv[2]}/game.wasm`));
const client = new Client();

const fromBase64 = (/** @type {string | null} */ text) => new Uint8Array(Buffer.from(text ?? "", "base64"));
for await (const line of createInterface({ input: process.stdin })) {
  const down = JSON.parse(line);
  client.receiveStream(fromBase64(down.Stream));
  for (const datagram of down.Datagrams ?? []) client.receiveDatagram(fromBase64(datagram));
  for (const player of client.mine("Player")) client.setInput(player, "Act", down.Act);
  const { stream, datagrams } = client.step();
  console.log(JSON.stringify({
    Stream: Buffer.concat(stream).toString("base64"),
    Datagrams: datagrams.map((d) => Buffer.from(d).toString("base64")),
    Player: client.mine("Player")[0]?.transform,
    Lift: [...client.entities.values()].find(({ kind }) => kind === "Lift")?.transform,
    Stats: client.stats,
  }));
}
