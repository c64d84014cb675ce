// The levels of a scene, cut off at one height so that a storey shows, and the slider that chooses the height.

import { spanShown } from "./plan.js";

/** @import { Plan } from "./plan.js" */
/** @import { Entity, Point } from "./topdown.js" */

/** How far above a floor the cut lies: over a person's head, and under most ceilings and lintels. */
const HEADROOM = 1.9;

/** A followed cut moves in such steps, so that a ramp does not have the plan painted again in every frame. */
const CUT_STEP = 0.1;

/** A plan's heights are rounded, so a point that lies on a floor may seem this far under it. */
const SLACK = 0.15;

export class Cutaway {
  /** The plans that have come, by the name of their kind. @type {Map<string, Plan>} */
  plans = new Map();
  /** The height above which nothing is drawn. */
  cut = HEADROOM;

  /** @type {{entity: Entity, plan: Plan}[]} */
  #placed = [];
  /** The height that the person chose. It holds until another entity is followed. @type {number | undefined} */
  #chosen;
  /** @type {number | undefined} */
  #followedId;
  #bar;
  #slider = Object.assign(document.createElement("input"), { id: "height", type: "range", step: String(CUT_STEP) });
  #figure = Object.assign(document.createElement("span"), { id: "height-figure" });
  #auto = Object.assign(document.createElement("button"), { id: "height-auto", textContent: "Auto", title: "Cut above the selected entity" });

  /** @param {HTMLElement} bar is given the slider, and is hidden while there is no level @param {() => void} [onChoice] */
  constructor(bar, onChoice) {
    this.#bar = bar;
    bar.hidden = true;
    bar.replaceChildren(Object.assign(document.createElement("label"), { htmlFor: "height", textContent: "Cut at" }), this.#slider, this.#figure, this.#auto);
    const choose = (/** @type {number | undefined} */ height) => {
      this.#chosen = height;
      onChoice?.();
    };
    this.#slider.addEventListener("input", () => choose(Number(this.#slider.value)));
    this.#auto.addEventListener("click", () => choose(undefined));
  }

  /** Whether a level is drawn. */
  get active() {
    return this.#placed.length > 0;
  }

  /** Takes a frame's levels, and settles the cut. @param {Entity[]} levels @param {Entity | undefined} followed */
  update(levels, followed) {
    this.#placed = levels.flatMap((entity) => {
      const plan = this.plans.get(entity.kind);
      return plan?.grid.width ? [{ entity, plan }] : [];
    });
    if (this.#bar.hidden === this.active) this.#bar.hidden = !this.active;
    if (!this.active) return;
    if (followed && followed.id !== this.#followedId) [this.#followedId, this.#chosen] = [followed.id, undefined];
    const heights = (/** @type {(plan: Plan) => number} */ of) => this.#placed.map(({ entity, plan }) => of(plan) + (entity.position.Y ?? 0));
    this.cut = this.#chosen ?? (followed ? this.#cutAbove(followed.position) : Math.min(...heights((plan) => plan.ground)) + HEADROOM);
    this.#showCut(Math.floor(Math.min(...heights((plan) => plan.grid.y))), Math.ceil(Math.max(...heights((plan) => plan.top)) + HEADROOM));
  }

  /** The corners of a level's entity in the world, once its plan has come. @param {Entity} level @returns {Point[]} */
  cornersOf({ kind, position, yaw }) {
    const grid = this.plans.get(kind)?.grid, sin = Math.sin(yaw), cos = Math.cos(yaw);
    if (!grid?.width) return [];
    return [grid.x, grid.x + grid.width * grid.cell].flatMap((x) => [grid.z, grid.z + grid.depth * grid.cell].map((z) => (
      { X: position.X + x * cos + z * sin, Z: position.Z - x * sin + z * cos })));
  }

  /** @param {CanvasRenderingContext2D} pen @param {(point: Point) => [number, number]} pixelOf @param {number} scale pixels to a unit */
  draw(pen, pixelOf, scale) {
    for (const { entity, plan } of this.#placed) {
      const { x, z, cell, width, depth } = plan.grid;
      // Entities of one kind share a picture, which is cut as for the first of them.
      const lift = this.#placed.find((other) => other.plan === plan)?.entity.position.Y ?? 0;
      pen.save();
      pen.translate(...pixelOf(entity.position));
      pen.rotate(entity.yaw);
      pen.scale(scale, -scale);
      pen.drawImage(plan.picture(this.cut - lift), x, z, width * cell, depth * cell);
      pen.restore();
    }
  }

  /** Whether a point is on another floor than the one that is drawn there. @param {Point} point */
  hides(point) {
    const spans = this.#spansAt(point), height = (point.Y ?? 0) + SLACK, own = spanShown(spans, height);
    if (own !== spanShown(spans, this.cut)) return true;
    // On a tower that the cut goes through. A hillside that it goes through has only a shallow span.
    return own !== undefined && own.bottom < this.cut - HEADROOM / 2 && own.top > this.cut && own.top <= height;
  }

  /**
   * The height to aim at: as far above the floor that is drawn at the target as the aimer is above its own.
   * At a wall or a gap it is the aimer's height.
   * @param {Point} target @param {Point} [aimer]
   */
  aimHeight(target, aimer) {
    const height = aimer?.Y ?? 0, floor = this.#floorAt(target, this.cut);
    if (floor === undefined) return height;
    const lift = aimer ? height - (this.#floorAt(aimer, height + SLACK) ?? floor) : 0;
    // An aimer that is further up stands on something else than the level, such as a lift.
    return floor + Math.min(Math.max(lift, 0), HEADROOM);
  }

  /** Above the head of what is at a point, and under its ceiling. A jump does not move it. @param {Point} point */
  #cutAbove(point) {
    const height = point.Y ?? 0, floor = this.#floorAt(point, height + SLACK) ?? height - HEADROOM / 2;
    const ceiling = this.#spansAt(point).find((span) => span.bottom > height + SLACK)?.bottom ?? Infinity;
    return CUT_STEP * Math.min(Math.round(Math.max(floor + HEADROOM, height) / CUT_STEP), Math.floor(ceiling / CUT_STEP - 0.5));
  }

  /** The floor under a height, unless there is none or a wall is in the way. @param {Point} place @param {number} height */
  #floorAt(place, height) {
    const top = spanShown(this.#spansAt(place), height)?.top;
    return top !== undefined && top <= height ? top : undefined;
  }

  /** The spans of all the levels at a place in the world, from the lowest up. @param {Point} place */
  #spansAt({ X, Z }) {
    return this.#placed.flatMap(({ entity: { position, yaw }, plan }) => {
      const dx = X - position.X, dz = Z - position.Z, lift = position.Y ?? 0, sin = Math.sin(yaw), cos = Math.cos(yaw);
      return plan.spansAt({ X: dx * cos - dz * sin, Z: dx * sin + dz * cos }).map(({ bottom, top }) => ({ bottom: bottom + lift, top: top + lift }));
    }).sort((a, b) => a.bottom - b.bottom);
  }

  /** @param {number} min @param {number} max */
  #showCut(min, max) {
    const slider = this.#slider, figure = `Y ${this.cut.toFixed(1)}`, auto = this.#chosen === undefined;
    if (slider.min === String(min) && slider.max === String(max) && this.#figure.textContent === figure && this.#auto.disabled === auto) return;
    Object.assign(slider, { min, max, value: this.cut });
    this.#figure.textContent = figure;
    this.#auto.disabled = auto;
  }
}
