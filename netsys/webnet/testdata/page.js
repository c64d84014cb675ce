// The page's side of webnet_test.go: a line of JSON in and a line out, for each step.

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { Refusal, loadGame } from "../../../web/client/index.js";

const Client = await loadGame(pathToFileURL(process.argv[2]), readFileSync(`${process.argv[2]}/game.wasm`));

/** @type {string[]} */
const notes = [];
const client = new Client({ resume: /** @type {any} */ (null), load: (scene) => notes.push(`load ${scene}`), onError: (error) => notes.push(`fault: ${error}`) });
client.on("welcome", ({ peer, settings }) => notes.push(`welcome ${peer} Laps=${settings.Laps}`));
client.on("ready", (scene) => notes.push(`ready ${scene}`));
client.on("spawn", ({ kind }) => notes.push(`spawn ${kind}`));
client.on("despawn", ({ entity, reason }) => notes.push(`despawn ${entity.kind} ${reason}`));
client.on("confirm", ({ entity, was }) => notes.push(`confirm ${entity.kind} ${was}`));
client.on("change", ({ component, was, now }) => component === "Badge" && notes.push(`Badge ${was?.Text} -> ${now?.Text}`));
client.handle("Runner.Wave", (n, { from }) => notes.push(`Runner.Wave ${n} from ${from}`));
client.handle("Flash.Bang", (n, { entity }) => notes.push(`Flash.Bang ${n} on ${entity?.kind}`));
client.handle("Double", (n) => {
  if (n === 0) throw new Refusal("not zero");
  return 2 * n;
});

/** @param {() => unknown} done */
function* until(done) {
  while (!done()) yield;
}

/** @param {number} count */
const steps = (count) => until(() => count-- === 0);

/** @param {string} start */
const noted = (start) => until(() => notes.at(-1)?.startsWith(start));

/** Waits for a step in which the game's systems run. */
function* tick() {
  const before = client.stats.predictedTicks;
  yield* until(() => client.stats.predictedTicks > before);
}

function* script() {
  yield* until(() => client.mine("Runner").length);
  const [runner] = client.mine("Runner");
  client.setInput(runner, "Steer", { X: 0, Throw: false });
  yield* steps(60);
  client.setInput(runner, "Steer", { X: 1, Throw: false });
  client.transforms();
  yield* tick();
  if (runner.transform.X > 0) notes.push("moves in the next step");
  const [id, x] = client.transforms(0.5);
  if (id === runner.id && x > 0 && x < runner.transform.X && client.transformOf(runner, 0.5).X === x) notes.push("is drawn on the way");
  try {
    client.setInput(runner, "Steer", { X: 2, Throw: false });
  } catch (error) {
    notes.push(/** @type {Error} */ (error).message);
  }

  client.setInput(runner, "Steer", { X: 1, Throw: true });
  client.setInput(runner, "Steer", { X: 1, Throw: false });
  yield* tick();
  const [ball] = client.mine("Ball");
  if (ball.id < 0) notes.push("a tap between two steps throws a predicted ball");
  yield* until(() => ball.id > 0);
  if (client.entities.get(ball.id) === ball && client.entities.size === 2) notes.push("the same ball gets its NetID");

  for (const text of ["<b>", ""]) {
    client.call(runner, "Runner.Pin", text);
    yield* until(() => (runner.components.Badge?.Text ?? "") === text);
  }
  client.call(runner, "Runner.Wave", 5, "all_via_server");
  yield* noted("Runner.Wave");
  client.send("Note", "flash");
  yield* noted("despawn Flash");
  client.ask("Double", 21).then((n) => notes.push(String(n)));
  client.ask("Double", 0).catch((why) => why instanceof Refusal && notes.push(`refused: ${why.message}`));
  yield* noted("refused");
  client.send("Note", "ask");
  client.send("Note", "crate");
  yield* noted("spawn Crate");
  const crate = [...client.entities.values()].filter(({ kind }) => kind === "Crate")[0];
  client.takeControl(crate);
  yield* until(() => crate.holder);
  client.move(crate, { ...crate.transform, Z: 3 });
  yield* steps(2);
  client.releaseControl(crate);
  yield* until(() => !crate.holder);
  yield* steps(60);
  client.send("Note", "scene");
  yield* noted("spawn Runner");
  client.send("Note", "end");
}

const playing = script();
const fromBase64 = (/** @type {string | null} */ text) => new Uint8Array(Buffer.from(text ?? "", "base64"));
for await (const line of createInterface({ input: process.stdin })) {
  const down = JSON.parse(line);
  client.receiveStream(fromBase64(down.Stream));
  for (const datagram of down.Datagrams ?? []) client.receiveDatagram(fromBase64(datagram));
  const { stream, datagrams } = client.step();
  const { goodbye } = client;
  if (goodbye) notes.push(`${goodbye.reason} ${goodbye.detail}, converged ${await client.converged()}, ${client.entities.size} entities stay, ${client.transforms().length} numbers`);
  else playing.next();
  const up = { Stream: Buffer.concat(stream).toString("base64"), Datagrams: datagrams.map((d) => Buffer.from(d).toString("base64")) };
  console.log(JSON.stringify({ ...up, Notes: goodbye && notes }));
}
