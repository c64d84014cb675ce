// Draws a match from above, for any game, from its manifest alone. +X is right and +Z is up.

/**
 * @typedef {{X: number, Y?: number, Z: number}} Point
 * @typedef {{kind: string, unit?: boolean, min?: number, max?: number, fields?: {name: string, type: Type}[]}} Type
 * @typedef {{shape?: string, size?: number, color?: string, gauge?: string}} Look
 * @typedef {{name: string, kind: string, args: Type}} Method
 * @typedef {{kinds: {name: string, look?: Look}[], components: {name: string, type?: Type}[]}} Manifest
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
 * @property {number} [selected] the id of an entity to ring
 *
 * @typedef {{shape: string, x: number, z: number, radius: number}} Outline half-extents, rounded by the radius
 */

/** How long an effect lasts. */
export const EFFECT_SECONDS = 0.45;

// With more labels than this none could be read, so only the selected entity keeps its own.
const MAX_LABELS = 48;
const MAX_LABEL_LENGTH = 22;
const MARGIN_PIXELS = 26;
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
  #bounds = { left: Infinity, right: -Infinity, bottom: Infinity, top: -Infinity };
  #camera = { x: 0, y: 0, scale: 1 };
  /** @type {Entity[]} */
  #drawn = [];

  /** @param {HTMLCanvasElement} canvas whose size is set by CSS @param {Manifest} manifest */
  constructor(canvas, manifest) {
    this.#canvas = canvas;
    this.#pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.#looks = new Map(manifest.kinds.map((kind) => [kind.name, kind.look ?? {}]));
    for (const { name, type } of manifest.components) {
      const fields = type?.fields ?? [];
      if (isCollider(fields)) this.#collider = name;
      for (const f of fields) {
        this.#gauges.set(`${name}.${f.name}`, { component: name, field: f.name, min: f.type.min ?? 0, max: f.type.max ?? 0 });
      }
    }
  }

  /** Widens the view to hold some entities. @param {Iterable<Entity>} entities */
  include(entities) {
    const b = this.#bounds;
    for (const entity of entities) {
      const { shape, x, z, radius } = this.#outline(entity), { X, Z } = entity.position;
      if (shape === "unseen" || shape === "streak") continue; // a stray shot must not shrink the world
      const sin = Math.abs(Math.sin(entity.yaw)), cos = Math.abs(Math.cos(entity.yaw));
      const wide = x * cos + z * sin + radius, deep = x * sin + z * cos + radius;
      b.left = Math.min(b.left, X - wide);
      b.right = Math.max(b.right, X + wide);
      b.bottom = Math.min(b.bottom, Z - deep);
      b.top = Math.max(b.top, Z + deep);
    }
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
  draw({ entities, effects = [], time = 0, nameOf, selected }) {
    const area = (/** @type {Outline} */ o) => (o.x + o.radius) * (o.z + o.radius);
    const shown = entities.map((entity) => ({ entity, outline: this.#outline(entity) }))
      .filter(({ outline }) => outline.shape !== "unseen")
      .sort((a, b) => area(b.outline) - area(a.outline) || a.entity.id - b.entity.id);
    this.#drawn = shown.map(({ entity }) => entity);
    this.include(this.#drawn);
    this.#fit();
    this.#drawGrid();
    for (const { entity, outline } of shown) this.#drawBody(entity, outline, entity.id === selected);
    for (const effect of effects) this.#drawEffect(effect, (time - effect.time) / EFFECT_SECONDS);
    if (nameOf) this.#drawLabels(nameOf, selected);
  }

  /** The point of the world under the pointer. @param {{clientX: number, clientY: number}} event @returns {Required<Point>} */
  pointAt({ clientX, clientY }) {
    const box = this.#canvas.getBoundingClientRect(), { x, y, scale } = this.#camera;
    return { X: (clientX - box.left - x) / scale, Y: 0, Z: (y - clientY + box.top) / scale };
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
      const distance = Math.max(0, beyond - radius);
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

  #fit() {
    const canvas = this.#canvas, width = canvas.clientWidth, height = canvas.clientHeight, ratio = devicePixelRatio;
    const across = Math.round(width * ratio), down = Math.round(height * ratio);
    if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
    this.#pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    this.#pen.clearRect(0, 0, width, height);
    const { left, right, bottom, top } = this.#bounds.left <= this.#bounds.right ? this.#bounds : { left: 0, right: 0, bottom: 0, top: 0 };
    const room = (/** @type {number} */ pixels, /** @type {number} */ span) => Math.max(1, pixels - 2 * MARGIN_PIXELS) / Math.max(span, 10);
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
    pen.save();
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
      pen.globalAlpha = 0.35;
      pen.fill(new Path2D(`M${-radius} 0H${radius}L0 ${radius * 9}Z`));
    }
    pen.globalAlpha = fill === 0 ? 0.3 : 1;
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
    pen.globalAlpha = (1 - age) * (type === "request" ? 0.35 : 0.9);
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

  /** @param {(peer: number) => string | undefined} nameOf @param {number | undefined} selected */
  #drawLabels(nameOf, selected) {
    /** @type {Map<number, Entity>} */
    const firsts = new Map();
    for (const entity of this.#drawn) {
      if (typeof entity.owner === "number" && entity.id < (firsts.get(entity.owner)?.id ?? Infinity)) firsts.set(entity.owner, entity);
    }
    const pen = this.#pen;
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
      pen.strokeText(label, across, down);
      pen.fillText(label, across, down);
    }
  }
}
