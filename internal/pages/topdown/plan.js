// A level's plan, as package floorplan makes it, and its picture when cut at a height.

/**
 * @typedef {{x: number, y: number, z: number, cell: number, step: number, width: number, depth: number, columns: string}} PlanData
 * @typedef {{bottom: number, top: number}} Span the heights between which a column is solid
 */

const DEEP_INK = 0x182130, NEAR_INK = 0x4a5c78, WALL_INK = 0x9eaabe, ABOVE_INK = 0x2c303a, WALKABLE_INK = 0x40c882;

/** A floor this far below the cut, in the world's units, is halfway to the darkest shade. */
const HALF_SHADE_DEPTH = 2.5;

/** The walkable floor has a grid of its own, so on stairs its height can be this far from the level's. */
const WALKABLE_TOLERANCE = 0.45;

/** The span that shows from above: the highest that starts under the cut, or else the lowest. @param {Span[]} spans @param {number} cut */
export function spanShown(spans, cut) {
  let index = spans.length - 1;
  while (index > 0 && spans[index].bottom > cut) index--;
  return /** @type {Span | undefined} */ (spans[index]);
}

export class Plan {
  /** The height of the highest solid point. */
  top;
  /** The median height of the columns' lowest floors. @type {number} */
  ground;
  /** Where a character can walk, which is tinted. @type {Plan | undefined} */
  walkable;

  /** Each run of equal columns. @type {Span[][]} */
  #runs = [];
  /** Each column's place in #runs. */
  #runOf;
  #picture;
  /** @type {ImageData | undefined} */
  #image;
  /** @type {{cut?: number, walkable?: Plan}} */
  #painted = {};

  /** @param {PlanData} data */
  constructor({ columns, ...grid }) {
    this.grid = grid;
    this.top = grid.y;
    this.#runOf = new Uint32Array(grid.width * grid.depth);
    this.#picture = Object.assign(document.createElement("canvas"), { width: grid.width, height: grid.depth });
    const bytes = atob(columns);
    let at = 0, area = 0;
    const next = () => bytes.charCodeAt(at++) | bytes.charCodeAt(at++) << 8, height = () => grid.y + next() * grid.step;
    /** @type {Map<number, number>} */
    const areas = new Map();
    for (let column = 0; at < bytes.length;) {
      const length = next(), spans = [];
      for (let count = next(); count > 0; count--) spans.push({ bottom: height(), top: height() });
      this.#runOf.fill(this.#runs.push(spans) - 1, column, column += length);
      if (spans.length === 0) continue;
      areas.set(spans[0].top, (areas.get(spans[0].top) ?? 0) + length);
      area += length;
      this.top = Math.max(this.top, spans[spans.length - 1].top);
    }
    let below = 0;
    this.ground = [...areas].sort(([a], [b]) => a - b).find(([, columns]) => (below += columns) >= area / 2)?.[0] ?? grid.y;
  }

  /** The spans at a place in the level's own space, from the lowest up. @param {{X: number, Z: number}} place */
  spansAt({ X, Z }) {
    const { x, z, cell, width, depth } = this.grid, column = Math.floor((X - x) / cell), row = Math.floor((Z - z) / cell);
    return column >= 0 && column < width && row >= 0 && row < depth ? this.#runs[this.#runOf[row * width + column]] : [];
  }

  /** A pixel for each column, with the least Z in the first row. It is painted again only when the cut has changed. @param {number} cut */
  picture(cut) {
    if (this.#painted.cut !== cut || this.#painted.walkable !== this.walkable) this.#paint(cut);
    this.#painted = { cut, walkable: this.walkable };
    return this.#picture;
  }

  /** It runs in every frame while a player climbs, so it allocates nothing for a column. @param {number} cut */
  #paint(cut) {
    const { width, depth, cell } = this.grid, runs = this.#runs, runOf = this.#runOf, { walkable } = this;
    const image = this.#image ??= new ImageData(width, depth), { data } = image;
    // The tops in the row that was painted last.
    const behind = new Float32Array(width).fill(NaN);
    for (let row = depth - 1; row >= 0; row--) {
      let run = -1, top = NaN, left = NaN, ink = 0;
      for (let column = 0, i = row * width; column < width; column++, i++) {
        if (runOf[i] !== run) {
          run = runOf[i];
          const span = spanShown(runs[run], cut);
          top = span ? span.top : NaN;
          ink = span ? inkOf(span, cut) : 0;
        }
        // A slope or an edge is lit from the top left, which is what shows ramps and the steps of stairs.
        const rise = (top - left || 0) + (top - behind[column] || 0), light = 1 + 0.45 * rise / (cell + Math.abs(rise));
        left = behind[column] = top;
        const color = walkable && top <= cut && this.#canWalk(column, row, top) ? mix(ink, WALKABLE_INK, 0.3) : ink;
        data[4 * i] = (color >> 16) * light;
        data[4 * i + 1] = (color >> 8 & 255) * light;
        data[4 * i + 2] = (color & 255) * light;
        data[4 * i + 3] = ink ? 255 : 0;
      }
    }
    this.#picture.getContext("2d")?.putImageData(image, 0, 0);
  }

  /** @param {number} column @param {number} row @param {number} height */
  #canWalk(column, row, height) {
    const { x, z, cell } = this.grid, spans = this.walkable?.spansAt({ X: x + (column + 0.5) * cell, Z: z + (row + 0.5) * cell });
    return spans?.some(({ bottom, top }) => height > bottom - WALKABLE_TOLERANCE && height < top + WALKABLE_TOLERANCE);
  }
}

/** What the cut goes through is a wall. A floor is the darker the lower it lies. @param {Span} span @param {number} cut */
function inkOf({ bottom, top }, cut) {
  if (bottom > cut) return ABOVE_INK;
  if (top > cut) return WALL_INK;
  const depth = (cut - top) / HALF_SHADE_DEPTH;
  return mix(DEEP_INK, NEAR_INK, 1 / (1 + depth * depth));
}

/** Mixes two colours of the form 0xrrggbb. @param {number} a @param {number} b @param {number} share of b */
function mix(a, b, share) {
  const ofB = share * 256 | 0, ofA = 256 - ofB;
  return ((a & 0xff00ff) * ofA + (b & 0xff00ff) * ofB) >>> 8 & 0xff00ff | ((a & 0xff00) * ofA + (b & 0xff00) * ofB) >>> 8 & 0xff00;
}
