// Draws a match from above, for any game, from its manifest alone. +X is right and +Z is up.

/** @import { Cutaway } from "./cutaway.js" */

/**
 * @typedef {{X: number, Y?: number, Z: number}} Point
 * @typedef {{kind: string, unit?: boolean, min?: number, max?: number, fields?: {name: string, type: Type}[]}} Type
 * @typedef {{shape?: string, size?: number, color?: string, gauge?: string}} Look
 * @typedef {{name: string, kind: string, args: Type}} Method
 * @typedef {{kinds: {name: string, look?: Look, level?: string}[], components: {name: string, type?: Type}[]}} Manifest
 *
 * @typedef {object} Entity
 * @property {number} id
 * @property {string} kind the kind's name
 * @property {number | string} owner a peer's id, "server" or "nobody"
 * @property {Point} position
 * @property {number} yaw radians from +Z towards +X
 * @property {Record<string, any>} components values as JSON, by the component's name
 *
 * @typedef {object} Effect
 * @property {"shot" | "request" | "impact"} type a request is a shot that a client asked for
 * @property {number} time when it happened, in seconds
 * @property {Point} at
 * @property {Point} [from]
 * @property {string} color
 *
 * @typedef {object} Frame
 * @property {Entity[]} entities
 * @property {Effect[]} [effects] those that are over, or yet to come, are passed over
 * @property {number} [time] in seconds, on the clock of the effects
 * @property {(peer: number) => string | undefined} [nameOf] labels a peer's first entity
 * @property {number} [selected] the id of an entity to ring. A level is cut off above it.
 * @property {number} [viewer] a peer whose first entity stands in for the selected one, for that cut
 *
 * @typedef {{shape: string, x: number, z: number, radius: number}} Outline half-extents, rounded by the radius
 * @typedef {{left: number, right: number, bottom: number, top: number}} Bounds
 */

/** How long an effect lasts. */
export const EFFECT_SECONDS = 0.45;

// With more labels than this none could be read, so only the selected entity keeps its own.
const MAX_LABELS = 48;
const MAX_LABEL_LENGTH = 22;
const MARGIN_PIXELS = 26;
const OTHER_FLOOR_ALPHA = 0.28;
const NEUTRAL = "#8b98ad";

/**
 * A game gives systems.Collider a name of its own, so it is known by its layout.
 * @param {{name: string, type: {kind: string}}[]} fields
 */
export function isCollider(fields) {
  return fields.map((f) => `${f.name} ${f.type.kind}`).join() === "HalfSize vec3,Radius float32,Layers uint32";
}

/** The colour of a peer. The golden angle keeps neighbours apart. @param {number | string} owner */
export function ownerColor(owner) {
  return typeof owner === "number" ? `oklch(${owner % 2 ? 0.82 : 0.7} 0.16 ${Math.round(owner * 137.508 + 100) % 360})` : NEUTRAL;
}

/** Far apart in hue and in lightness, so that the first few differ to most eyes. Further teams are coloured as peers are. */
const TEAM_COLORS = ["#5cb3ff", "#ff8a4c", "#7be08f", "#e58bff", "#ffe666", "#ff6b8b", "#5fe6e0", "#f2f2f2"];

/** The protocol tells no teams, but a game may count them from 1 in a field called Team. @param {Pick<Entity, "components">} entity @returns {number | undefined} */
export function teamOf({ components }) {
  for (const name in components) {
    const team = components[name]?.Team;
    if (Number.isInteger(team) && team > 0) return team;
  }
  return undefined;
}

/** The colour of an entity's team or, if it has none, of its owner. @param {Pick<Entity, "components" | "owner">} entity */
export function colorOf(entity) {
  const team = teamOf(entity);
  return team === undefined ? ownerColor(entity.owner) : TEAM_COLORS[team - 1] ?? ownerColor(team);
}

/** Whether a text would show nothing. @param {string} text */
export const isBlank = (text) => /^[\p{White_Space}\p{Default_Ignorable_Code_Point}\p{Cc}\u2800]*$/u.test(text);

/** The heading of a rotation. @param {{X: number, Y: number, Z: number, W: number}} q */
export function yawOf(q) {
  return Math.atan2(2 * (q.X * q.Z + q.W * q.Y), 1 - 2 * (q.X * q.X + q.Y * q.Y));
}

/** The first point in a value, if it holds one. @param {Type} type @param {any} value @returns {Point | undefined} */
export function pointIn(type, value) {
  if (type.kind === "vec3") return type.unit ? undefined : value;
  for (const field of type.fields ?? []) {
    const point = pointIn(field.type, value?.[field.name]);
    if (point) return point;
  }
  return undefined;
}

/** A canvas that shows a world. It keeps everything that it has drawn in view. */
export class Scene {
  #canvas;
  #pen;
  /** @type {Map<string, Look>} */
  #looks;
  /** @type {Map<string, {component: string, field: string, min: number, max: number}>} */
  #gauges = new Map();
  #collider;
  #cutaway;
  /** The kinds whose entities are levels. */
  #levelKinds;
  /** What has been in view, for each set of levels. @type {Map<string, Bounds>} */
  #views = new Map();
  #camera = { x: 0, y: 0, scale: 1 };
  /** @type {Entity[]} */
  #drawn = [];
  /** Those of them that are on another floor than the one shown. @type {Set<Entity>} */
  #dimmed = new Set();

  /** @param {HTMLCanvasElement} canvas whose size is set by CSS @param {Manifest} manifest @param {Cutaway} [cutaway] draws the levels */
  constructor(canvas, manifest, cutaway) {
    this.#cutaway = cutaway;
    this.#levelKinds = new Set(manifest.kinds.filter((kind) => kind.level).map((kind) => kind.name));
    this.#canvas = canvas;
    this.#pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.#looks = new Map(manifest.kinds.map((kind) => [kind.name, kind.level ? { shape: "unseen" } : kind.look ?? {}]));
    for (const { name, type } of manifest.components) {
      const fields = type?.fields ?? [];
      if (isCollider(fields)) this.#collider = name;
      for (const f of fields) {
        this.#gauges.set(`${name}.${f.name}`, { component: name, field: f.name, min: f.type.min ?? 0, max: f.type.max ?? 0 });
      }
    }
  }

  /** Whether a level was drawn in the last frame. */
  get hasLevel() {
    return this.#cutaway?.active ?? false;
  }

  /** The entities that are levels. @param {Entity[]} entities */
  levelsIn(entities) {
    return this.#levelKinds.size > 0 ? entities.filter((entity) => this.#levelKinds.has(entity.kind)) : [];
  }

  /** Widens the view of some levels, or of none, to hold them and some entities. @param {Iterable<Entity>} entities @param {Entity[]} [levels] */
  include(entities, levels = []) {
    const key = [...new Set(levels.map((level) => level.kind))].sort().join("\n");
    const b = this.#views.get(key) ?? { left: Infinity, right: -Infinity, bottom: Infinity, top: -Infinity };
    this.#views.set(key, b);
    const widen = (/** @type {Point} */ { X, Z }, wide = 0, deep = 0) => {
      b.left = Math.min(b.left, X - wide);
      b.right = Math.max(b.right, X + wide);
      b.bottom = Math.min(b.bottom, Z - deep);
      b.top = Math.max(b.top, Z + deep);
    };
    for (const level of levels) for (const corner of this.#cutaway?.cornersOf(level) ?? []) widen(corner);
    for (const entity of entities) {
      const { shape, x, z, radius } = this.#outline(entity);
      if (shape === "unseen" || shape === "streak") continue; // a stray shot must not shrink the world
      const sin = Math.abs(Math.sin(entity.yaw)), cos = Math.abs(Math.cos(entity.yaw));
      widen(entity.position, x * cos + z * sin + radius, x * sin + z * cos + radius);
    }
    return b;
  }

  /**
   * The effect of a call, if its arguments hold a point.
   * @param {Method} method @param {any} args @param {Entity | undefined} entity @param {number} time
   * @returns {Effect | undefined}
   */
  shot(method, args, entity, time) {
    const at = pointIn(method.args, args), type = method.kind === "server" ? "request" : "shot";
    return at && { type, time, at, from: entity && { ...entity.position }, color: entity ? this.#color(entity) : NEUTRAL };
  }

  /** The effect of an entity's destruction. @param {Entity} entity @param {number} time @returns {Effect | undefined} */
  impact(entity, time) {
    if (this.#outline(entity).shape === "unseen") return undefined;
    return { type: "impact", time, at: { ...entity.position }, color: this.#color(entity) };
  }

  /** @param {Frame} frame */
  draw({ entities, effects = [], time = 0, nameOf, selected, viewer }) {
    const area = (/** @type {Outline} */ o) => (o.x + o.radius) * (o.z + o.radius);
    const ofPeer = (/** @type {Entity} */ entity) => Number(typeof entity.owner === "number"); // a crowd must not cover a player
    const shown = entities.map((entity) => ({ entity, outline: this.#outline(entity) }))
      .filter(({ outline }) => outline.shape !== "unseen")
      .sort((a, b) => area(b.outline) - area(a.outline) || ofPeer(a.entity) - ofPeer(b.entity) || a.entity.id - b.entity.id);
    const levels = this.levelsIn(entities), cutaway = this.#cutaway;
    this.#drawn = shown.map(({ entity }) => entity);
    cutaway?.update(levels, this.#drawn.find((entity) => entity.id === selected) ?? this.#firsts().get(viewer ?? 0));
    this.#dimmed = new Set(cutaway?.active ? this.#drawn.filter((entity) => cutaway.hides(entity.position)) : []);
    shown.sort((a, b) => Number(this.#dimmed.has(b.entity)) - Number(this.#dimmed.has(a.entity)));
    this.#fit(this.include(this.#drawn, levels));
    this.#drawGrid();
    cutaway?.draw(this.#pen, (point) => this.pixelOf(point), this.#camera.scale);
    for (const { entity, outline } of shown) this.#drawBody(entity, outline, entity.id === selected);
    for (const effect of effects) this.#drawEffect(effect, (time - effect.time) / EFFECT_SECONDS);
    if (nameOf) this.#drawLabels(nameOf, selected);
  }

  /**
   * The point of the world under the pointer. Outside a level its Y is 0.
   * @param {{clientX: number, clientY: number}} event @param {Point} [aimer] @returns {Required<Point>}
   */
  pointAt({ clientX, clientY }, aimer) {
    const box = this.#canvas.getBoundingClientRect(), { x, y, scale } = this.#camera;
    const place = { X: (clientX - box.left - x) / scale, Z: (y - clientY + box.top) / scale };
    return { X: place.X, Y: this.#cutaway?.active ? this.#cutaway.aimHeight(place, aimer) : 0, Z: place.Z };
  }

  /** Where a point of the world is, in CSS pixels from the canvas's corner. @param {Point} point @returns {[number, number]} */
  pixelOf({ X, Z }) {
    const { x, y, scale } = this.#camera;
    return [x + X * scale, y - Z * scale];
  }

  /** The entity under or close to the pointer, as last drawn. @param {{clientX: number, clientY: number}} event */
  entityAt(event) {
    const point = this.pointAt(event);
    let nearest, least = 12 / this.#camera.scale;
    for (const entity of this.#drawn) {
      const { x, z, radius } = this.#outline(entity), sin = Math.sin(entity.yaw), cos = Math.cos(entity.yaw);
      const dx = point.X - entity.position.X, dz = point.Z - entity.position.Z;
      const beyond = Math.hypot(Math.max(0, Math.abs(dx * cos - dz * sin) - x), Math.max(0, Math.abs(dx * sin + dz * cos) - z));
      const distance = Math.max(0, beyond - radius) + (this.#dimmed.has(entity) ? 6 / this.#camera.scale : 0);
      if (distance <= least) [nearest, least] = [entity, distance];
    }
    return nearest;
  }

  /** @param {Entity} entity */
  #color(entity) {
    return (teamOf(entity) === undefined && this.#looks.get(entity.kind)?.color) || colorOf(entity);
  }

  /** @param {Entity} entity @returns {Outline} */
  #outline(entity) {
    const { shape = "", size = 0 } = this.#looks.get(entity.kind) ?? {};
    const collider = this.#collider && entity.components[this.#collider];
    const [x, z, radius] = collider ? [collider.HalfSize.X, collider.HalfSize.Z, collider.Radius].map(Math.abs) : [0, 0, 0.5];
    if (!shape && !size) return { shape, x, z, radius };
    const half = size / 2 || Math.max(x, z) + radius;
    return shape === "square" ? { shape, x: half, z: half, radius: 0 } : { shape, x: 0, z: 0, radius: half };
  }

  /** @param {Bounds} bounds */
  #fit(bounds) {
    const canvas = this.#canvas, width = canvas.clientWidth, height = canvas.clientHeight, ratio = devicePixelRatio;
    const across = Math.round(width * ratio), down = Math.round(height * ratio);
    if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
    this.#pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    this.#pen.clearRect(0, 0, width, height);
    const { left, right, bottom, top } = bounds.left <= bounds.right ? bounds : { left: 0, right: 0, bottom: 0, top: 0 };
    const leastSpan = this.hasLevel ? 0.1 : 10;
    const room = (/** @type {number} */ pixels, /** @type {number} */ span) => Math.max(1, pixels - 2 * MARGIN_PIXELS) / Math.max(span, leastSpan);
    const scale = Math.min(room(width, right - left), room(height, top - bottom));
    this.#camera = { x: width / 2 - scale * (left + right) / 2, y: height / 2 + scale * (bottom + top) / 2, scale };
  }

  #drawGrid() {
    const pen = this.#pen, { x, y, scale } = this.#camera, width = this.#canvas.clientWidth, height = this.#canvas.clientHeight;
    const step = 10 ** Math.ceil(Math.log10(16 / scale)), gap = step * scale;
    pen.beginPath();
    for (let at = x % gap; at < width; at += gap) pen.rect(Math.round(at), 0, 1, height);
    for (let at = y % gap; at < height; at += gap) pen.rect(0, Math.round(at), width, 1);
    pen.fillStyle = "#1a222f";
    pen.fill();
    pen.fillStyle = NEUTRAL;
    pen.fillRect(Math.round(x) - 4, Math.round(y), 9, 1); // a cross at the origin
    pen.fillRect(Math.round(x), Math.round(y) - 4, 1, 9);
    pen.font = "11px system-ui, sans-serif";
    pen.textAlign = "left";
    pen.fillText(`grid ${step}`, 8, height - 8);
  }

  /** @param {Entity} entity @param {Outline} outline @param {boolean} selected */
  #drawBody(entity, outline, selected) {
    const pen = this.#pen, { scale } = this.#camera, color = this.#color(entity), fill = this.#fillOf(entity);
    const x = outline.x * scale, z = outline.z * scale, radius = Math.max(outline.radius * scale, 2 - Math.min(x, z));
    const trace = (/** @type {number} */ r) => {
      pen.beginPath();
      pen.roundRect(-x - r, -z - r, 2 * (x + r), 2 * (z + r), r);
    };
    const alpha = this.#dimmed.has(entity) ? OTHER_FLOOR_ALPHA : 1;
    pen.save();
    pen.globalAlpha = alpha;
    pen.translate(...this.pixelOf(entity.position));
    pen.save();
    pen.rotate(entity.yaw);
    if (selected) {
      trace(radius + 4);
      pen.strokeStyle = "#fff";
      pen.lineWidth = 1.5;
      pen.stroke();
    }
    pen.fillStyle = color;
    if (outline.shape === "streak") {
      pen.globalAlpha = 0.35 * alpha;
      pen.fill(new Path2D(`M${-radius} 0H${radius}L0 ${radius * 9}Z`));
    }
    pen.globalAlpha = fill === 0 ? 0.3 * alpha : alpha;
    trace(radius);
    pen.fill();
    if (outline.shape === "turret") {
      pen.fillRect(-radius * 0.22, -radius * 1.7, radius * 0.44, radius);
      pen.fillStyle = "#0007";
      trace(radius * 0.5);
      pen.fill();
    }
    pen.restore();
    if (fill !== undefined) this.#drawGauge(fill, Math.max(x, z) + radius);
    pen.restore();
  }

  /** How full an entity's gauge is, from 0 to 1. @param {Entity} entity */
  #fillOf(entity) {
    const gauge = this.#gauges.get(this.#looks.get(entity.kind)?.gauge ?? "");
    const value = gauge && entity.components[gauge.component]?.[gauge.field];
    return gauge && typeof value === "number" ? (value - gauge.min) / (gauge.max - gauge.min) : undefined;
  }

  /** @param {number} fill @param {number} reach the body's, in pixels */
  #drawGauge(fill, reach) {
    const pen = this.#pen, width = Math.max(12, reach * 2.6);
    pen.fillStyle = "#323c4e";
    pen.fillRect(-width / 2, -reach - 9, width, 3);
    pen.fillStyle = fill > 0.35 ? "#5fd49a" : "#ff7d7d";
    pen.fillRect(-width / 2, -reach - 9, width * fill, 3);
  }

  /** @param {Effect} effect @param {number} age from 0 to 1 while it lasts */
  #drawEffect({ type, at, from, color }, age) {
    if (!(age >= 0 && age < 1)) return;
    const pen = this.#pen, [x, y] = this.pixelOf(at);
    pen.save();
    pen.strokeStyle = pen.fillStyle = color;
    pen.globalAlpha = (1 - age) * (type === "request" ? 0.35 : 0.9) * (this.#cutaway?.hides(at) ? OTHER_FLOOR_ALPHA : 1);
    pen.lineWidth = type === "request" ? 1 : 1.5;
    pen.setLineDash(type === "request" ? [2, 4] : []);
    pen.beginPath();
    if (from) {
      pen.moveTo(...this.pixelOf(from));
      pen.lineTo(x, y);
      pen.stroke();
      pen.beginPath();
    }
    pen.arc(x, y, type === "impact" ? (0.3 + 0.7 * Math.sqrt(age)) * Math.min(16, this.#canvas.clientWidth / 36) : 3, 0, 2 * Math.PI);
    pen.stroke();
    pen.globalAlpha *= 0.4;
    pen.fill();
    pen.restore();
  }

  /** Each peer's oldest entity, of those drawn. */
  #firsts() {
    /** @type {Map<number, Entity>} */
    const firsts = new Map();
    for (const entity of this.#drawn) {
      if (typeof entity.owner === "number" && entity.id < (firsts.get(entity.owner)?.id ?? Infinity)) firsts.set(entity.owner, entity);
    }
    return firsts;
  }

  /** @param {(peer: number) => string | undefined} nameOf @param {number | undefined} selected */
  #drawLabels(nameOf, selected) {
    const pen = this.#pen, firsts = this.#firsts();
    pen.textAlign = "center";
    pen.strokeStyle = "#0f141c";
    pen.lineJoin = "round";
    pen.lineWidth = 3;
    /** @type {{across: number, down: number, half: number}[]} */
    const placed = [];
    for (const [peer, entity] of [...firsts].sort(([, a], [, b]) => Number(b.id === selected) - Number(a.id === selected))) {
      if (firsts.size > MAX_LABELS && entity.id !== selected) continue;
      const letters = [...nameOf(peer) ?? `peer ${peer}`], { x, z, radius } = this.#outline(entity);
      const label = letters.slice(0, MAX_LABEL_LENGTH).join("") + (letters.length > MAX_LABEL_LENGTH ? "…" : "");
      const [centre, middle] = this.pixelOf(entity.position), half = pen.measureText(label).width / 2 + 2;
      const across = Math.min(Math.max(centre, half), this.#canvas.clientWidth - half);
      const down = middle + (Math.max(x, z) + radius) * this.#camera.scale + 14;
      if (placed.some((other) => Math.abs(other.across - across) < other.half + half && Math.abs(other.down - down) < 11)) continue;
      placed.push({ across, down, half });
      pen.fillStyle = colorOf(entity);
      pen.globalAlpha = this.#dimmed.has(entity) ? 2 * OTHER_FLOOR_ALPHA : 1;
      pen.strokeText(label, across, down);
      pen.fillText(label, across, down);
    }
    pen.globalAlpha = 1;
  }
}
