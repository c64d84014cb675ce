// Plays on the live page by itself, and reports to wasm_test.go. Firefox has no other driver here.

export {};

const frame = () => new Promise(requestAnimationFrame);
const text = (/** @type {string} */ id) => document.getElementById(id)?.textContent ?? "";

/** @param {() => unknown} done */
async function until(done) {
  while (!done()) await frame();
}

async function drive() {
  const path = "/live/page.js";
  const page = /** @type {typeof import("../page.js")} */ (await import(path));
  document.getElementById("play")?.click();
  await until(() => page.visit?.client.mine("Tank").length);
  const client = /** @type {import("../../../../web/client/go_client.js").GoClient} */ (page.visit?.client);
  const [tank] = client.mine("Tank");

  // Where the page last drew the tank.
  let drawn = NaN;
  const transformOf = client.transformOf.bind(client);
  client.transformOf = (entity, fraction) => {
    const at = transformOf(entity, fraction);
    if (entity === tank) drawn = at.X;
    return at;
  };
  /** @type {() => void} */
  let onTick = () => {};
  client.on("tick", () => onTick());

  const report = { Ticks: /** @type {number[]} */ ([]), Frames: /** @type {number[]} */ ([]), Millis: /** @type {number[]} */ ([]) };
  for (let left = Number(new URLSearchParams(location.search).get("presses")); left > 0; left--) {
    const restUntil = client.serverTick + (report.Ticks.length > 0 ? 8 : 45);
    await until(() => client.serverTick >= restUntil);
    // A person presses at any moment of a frame and of a tick.
    await new Promise((resolve) => setTimeout(resolve, (left * 13) % 34));
    const [code, shown, from, start] = [left % 2 ? "KeyA" : "KeyD", drawn, tank.transform.X, performance.now()];
    let [ticks, frames] = [0, 0];
    onTick = () => (ticks += Number(tank.transform.X === from));
    window.dispatchEvent(new KeyboardEvent("keydown", { code }));
    for (; Math.abs(drawn - shown) < 1e-4; frames++) await frame();
    report.Millis.push(performance.now() - start);
    report.Frames.push(frames);
    await until(() => tank.transform.X !== from);
    report.Ticks.push(ticks);
    window.dispatchEvent(new KeyboardEvent("keyup", { code }));
  }
  const Badges = ["role", "transport", "predicting"].map(text).join(" ");
  await fetch("/end", { method: "POST" });
  await until(() => text("headline").includes("ended"));
  return JSON.stringify({ ...report, Badges, Predicted: client.stats.predictedTicks, Ending: text("reason") });
}

await fetch("/report", { method: "POST", body: await drive().catch(String) });
