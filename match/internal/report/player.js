import { Cutaway } from "../../../internal/pages/topdown/cutaway.js";
import { Plan } from "../../../internal/pages/topdown/plan.js";
import { EFFECT_SECONDS, Scene, colorOf, ownerColor, yawOf } from "../../../internal/pages/topdown/topdown.js";
import { unpack } from "./unpack.js";

/**
 * @typedef {import("../../../internal/pages/topdown/topdown.js").Entity} Body
 * @typedef {{id: number, kind: string, owner: number | string, components: Record<string, any>}} Actor
 * @typedef {{tick: number, method?: string, args: any, entity?: Actor}} Happening
 *
 * @typedef {object} Film
 * @property {import("../../../internal/pages/topdown/topdown.js").Manifest & {methods: import("../../../internal/pages/topdown/topdown.js").Method[]}} manifest
 * @property {Record<string, import("../../../internal/pages/topdown/plan.js").PlanData>} plans by the level's hash
 * @property {number} tickRate
 * @property {Record<number, string>} names
 * @property {{tick: number, set?: Actor[], gone?: number[], effects?: Happening[]}[]} frames
 */

const TELEPORTS = "tickwire.Teleports";

const byId = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
const stage = /** @type {HTMLCanvasElement} */ (document.getElementById("stage"));
const [playButton, scrubber, speed] = ["play", "scrub", "speed"].map(byId);
const scoreRows = [...document.querySelectorAll("tr")].filter((row) => row.dataset.peer);

const film = /** @type {Film} */ (await unpack(byId("film").dataset.packed ?? ""));
const cutaway = new Cutaway(byId("cutaway"), show);
const plans = new Map(Object.entries(film.plans).map(([hash, data]) => [hash, new Plan(data)]));
for (const { name, level = "" } of film.manifest.kinds) {
  const plan = plans.get(level);
  if (plan) cutaway.plans.set(name, plan);
}
const scene = new Scene(stage, film.manifest, cutaway);
const transformName = film.manifest.components[0].name;
const first = film.frames[0]?.tick ?? 0, last = film.frames.at(-1)?.tick ?? 0;

/** @param {Actor} actor @param {Body} [before] @returns {Body} */
function bodyOf(actor, before) {
  const components = Object.fromEntries(Object.entries({ ...before?.components, ...actor.components }).filter(([, value]) => value !== null));
  const { X = 0, Y = 0, Z = 0, Rotation } = components[transformName] ?? {};
  return { ...actor, components, position: { X, Y, Z }, yaw: Rotation ? yawOf(Rotation) : 0 };
}

/** The colour of each owner's first entity. @type {Map<number | string, string>} */
const colors = new Map();

/** Plays the changes through once, so that any moment can be shown at once. */
function develop() {
  /** @type {Map<number, Body>} */
  const world = new Map();
  const methods = new Map(film.manifest.methods.map((method) => [method.name, method]));
  const effectOf = (/** @type {Happening} */ { tick, method, args, entity }) => {
    const body = entity && bodyOf(entity, world.get(entity.id)), called = methods.get(method ?? ""), time = tick / film.tickRate;
    return (called ? scene.shot(called, args, body, time) : body && scene.impact(body, time)) ?? [];
  };
  return film.frames.map(({ tick, set = [], gone = [], effects = [] }) => {
    const changed = set.map((actor) => bodyOf(actor, world.get(actor.id)));
    for (const body of changed) world.set(body.id, body);
    for (const id of gone) world.delete(id);
    for (const body of changed) if (!colors.has(body.owner)) colors.set(body.owner, colorOf(body));
    const bodies = [...world.values()];
    scene.include(changed, scene.levelsIn(bodies));
    return { tick, bodies, effects: effects.flatMap(effectOf) };
  });
}

const stills = develop();
/** @type {{now: number, playing: boolean, drawnAt: number, request: number, selected?: number, inspected?: object | null}} */
const state = { now: first, playing: false, drawnAt: 0, request: 0, inspected: null };

const stillAt = (/** @type {number} */ tick) => stills.findLastIndex((still) => still.tick <= tick);
const nameOf = (/** @type {number} */ peer) => film.names[peer] ?? `peer ${peer}`;

/** The entities at a time that may lie between two frames. @param {number} tick */
function bodiesAt(tick) {
  const index = stillAt(tick), still = stills[index], next = stills[index + 1];
  if (!still || !next || tick === still.tick) return still?.bodies ?? [];
  const share = (tick - still.tick) / (next.tick - still.tick), later = new Map(next.bodies.map((body) => [body.id, body]));
  const mix = (/** @type {number} */ a, /** @type {number} */ b) => a + (b - a) * share;
  return still.bodies.map((a) => {
    const b = later.get(a.id);
    if (!b || a === b || a.components[TELEPORTS] !== b.components[TELEPORTS]) return a;
    const turn = Math.atan2(Math.sin(b.yaw - a.yaw), Math.cos(b.yaw - a.yaw));
    const position = { X: mix(a.position.X, b.position.X), Y: mix(a.position.Y ?? 0, b.position.Y ?? 0), Z: mix(a.position.Z, b.position.Z) };
    return { ...a, position, yaw: a.yaw + turn * share };
  });
}

/** A value on one line, with its outermost braces left off. @param {any} value @returns {string} */
function describe(value, outermost = true) {
  if (typeof value === "number") return String(Math.round(value * 1000) / 1000);
  if (typeof value === "string") return `“${value}”`;
  if (Array.isArray(value)) return `[${value.map((item) => describe(item, false)).join(", ")}]`;
  if (typeof value !== "object") return String(value);
  const fields = Object.entries(value).map(([name, field]) => `${name}\u00a0${describe(field, false)}`).join(", ");
  return outermost ? fields : `(${fields})`;
}

/** @param {Body | undefined} body */
function inspect(body) {
  if (body === state.inspected) return;
  state.inspected = body;
  const missing = state.selected === undefined ? "Click an entity or a player to see its components." : `Entity ${state.selected} does not exist at this tick.`;
  byId("entity-name").textContent = body ? `${body.kind} ${body.id}, owned by ${typeof body.owner === "number" ? nameOf(body.owner) : body.owner}` : missing;
  byId("entity-name").classList.toggle("dim", !body);
  const entries = body ? Object.entries(body.components).filter(([name]) => name !== transformName && name !== TELEPORTS) : [];
  if (body) entries.unshift(["Transform", { ...body.position, yaw: Math.round(body.yaw * 180 / Math.PI) }]);
  byId("components").replaceChildren(...entries.map(([name, value]) => {
    const row = document.createElement("tr");
    row.append(Object.assign(document.createElement("th"), { textContent: name }));
    row.append(Object.assign(document.createElement("td"), { textContent: describe(value), className: "text" }));
    return row;
  }));
  for (const row of scoreRows) row.classList.toggle("selected", Number(row.dataset.peer) === body?.owner);
}

function show() {
  const { now, selected } = state, index = stillAt(now), seconds = Math.floor((now - first) / film.tickRate);
  const recent = stills.slice(Math.max(0, stillAt(now - EFFECT_SECONDS * film.tickRate)), index + 2);
  scene.draw({ entities: bodiesAt(now), effects: recent.flatMap((still) => still.effects), time: now / film.tickRate, nameOf, selected });
  inspect(stills[index]?.bodies.find((body) => body.id === selected));
  scrubber.value = String(Math.floor(now));
  playButton.textContent = state.playing ? "Pause" : "Play";
  byId("clock").textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")} · tick ${Math.floor(now)}`;
  for (const head of document.querySelectorAll(".playhead")) head.setAttribute("d", `M${1000 * (now - first) / Math.max(1, last - first)} 0v100`);
}

/** @param {number} tick */
function seek(tick) {
  state.now = Math.min(Math.max(tick, first), last);
  show();
}

function advance() {
  const elapsed = Math.min(0.25, (performance.now() - state.drawnAt) / 1000); // a hidden tab does not run on
  const tick = state.now + elapsed * film.tickRate * Number(speed.value);
  state.drawnAt = performance.now();
  state.playing = tick < last;
  if (state.playing) state.request = requestAnimationFrame(advance);
  seek(tick);
}

function togglePlay() {
  cancelAnimationFrame(state.request);
  state.playing = !state.playing;
  if (!state.playing) return seek(Math.floor(state.now));
  if (state.now === last) state.now = first;
  state.drawnAt = performance.now();
  advance();
}

/** Pauses, and moves by some ticks. @param {number} ticks */
function step(ticks) {
  if (state.playing) togglePlay();
  seek(Math.floor(state.now) + ticks);
}

/** @param {Body | undefined} body */
function select(body) {
  state.selected = body?.id;
  state.inspected = null;
  show();
  if (body) byId("entity").scrollIntoView({ block: "nearest" });
}

function listen() {
  playButton.addEventListener("click", togglePlay);
  scrubber.addEventListener("input", () => seek(Number(scrubber.value)));
  stage.addEventListener("click", (event) => select(scene.entityAt(event)));
  stage.addEventListener("pointermove", (event) => (stage.style.cursor = scene.entityAt(event) ? "pointer" : ""));
  for (const row of scoreRows) {
    const peer = Number(row.dataset.peer);
    row.querySelector("i")?.style.setProperty("background", colors.get(peer) ?? ownerColor(peer));
    row.addEventListener("click", () => select(bodiesAt(state.now).find((body) => body.owner === peer)));
  }
  for (const chart of document.querySelectorAll("svg")) {
    chart.addEventListener("click", ({ clientX }) => {
      const box = chart.getBoundingClientRect();
      seek(Math.round(first + (last - first) * (clientX - box.left) / box.width));
    });
  }
  // The keys work wherever the focus is. Enter still presses a button, and up and down still choose a speed or a height.
  /** @type {Map<string, () => void>} */
  const keys = new Map([[" ", togglePlay], ["ArrowLeft", () => step(-1)], ["ArrowRight", () => step(1)]]);
  for (const type of /** @type {const} */ (["keydown", "keyup"])) {
    addEventListener(type, (event) => {
      if (!keys.has(event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault(); // on the way up too, where Space would press the button that has the focus
      if (type === "keydown" && !(event.repeat && event.key === " ")) keys.get(event.key)?.();
    });
  }
  new ResizeObserver(show).observe(stage);
}

Object.assign(scrubber, { min: first, max: last });
listen();
show();
playButton.disabled = false;
