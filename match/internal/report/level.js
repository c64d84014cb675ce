// The report of a level: its plan, with the markers as entities.

import { Cutaway } from "../../../internal/pages/topdown/cutaway.js";
import { Plan } from "../../../internal/pages/topdown/plan.js";
import { Scene, colorOf, yawOf } from "../../../internal/pages/topdown/topdown.js";
import { unpack } from "./unpack.js";

/** @import { PlanData } from "../../../internal/pages/topdown/plan.js" */
/** @import { Entity, Point } from "../../../internal/pages/topdown/topdown.js" */

/**
 * @typedef {{name: string, position: Point, rotation: Parameters<typeof yawOf>[0], halfSize: Point}} Marker
 * @typedef {{plan: PlanData, walkable: PlanData, markers: Marker[]}} Drawing
 */

/** A marker's dot is this share of the level's longer side. */
const DOT_SHARE = 1 / 80;

const byId = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
const stage = /** @type {HTMLCanvasElement} */ (document.getElementById("stage"));
const rows = [...document.querySelectorAll("#markers tbody tr")];

const drawing = /** @type {Drawing} */ (await unpack(byId("drawing").dataset.packed ?? ""));
const plan = new Plan(drawing.plan), walkable = new Plan(drawing.walkable), cutaway = new Cutaway(byId("cutaway"), show);
cutaway.plans.set("level", plan);
const size = DOT_SHARE * (plan.grid.cell * Math.max(plan.grid.width, plan.grid.depth) || 10);
const scene = new Scene(stage, { kinds: [{ name: "level", level: "level" }, { name: "marker", look: { size } }], components: [] }, cutaway);

/** Markers whose names start with the same word, such as "spawn.001" and "spawn.002", share a colour. */
const words = drawing.markers.map(({ name }) => name.split(/[^\p{L}]/u)[0]), groups = [...new Set(words)];

/** A marker's id and its owner, by which it is labelled, are both its row, counted from 1. @type {Entity[]} */
const markers = drawing.markers.map(({ position, rotation }, i) => ({
  id: i + 1, kind: "marker", owner: i + 1, position, yaw: yawOf(rotation), components: { group: { Team: groups.indexOf(words[i]) + 1 } },
}));
const level = { id: 0, kind: "level", owner: "nobody", position: { X: 0, Y: 0, Z: 0 }, yaw: 0, components: {} };

/** @type {number | undefined} */
let selected;

function show() {
  plan.walkable = byId("walkable").checked ? walkable : undefined;
  scene.draw({ entities: [level, ...markers], nameOf: (id) => drawing.markers[id - 1].name, selected });
  if (selected) outlineBox(markers[selected - 1], drawing.markers[selected - 1].halfSize);
}

/** @param {Entity} marker @param {Point} half */
function outlineBox(marker, half) {
  const pen = /** @type {CanvasRenderingContext2D} */ (stage.getContext("2d")), { X, Z } = marker.position;
  const [x, y] = scene.pixelOf(marker.position), [right, top] = scene.pixelOf({ X: X + half.X, Z: Z + half.Z });
  pen.save();
  pen.translate(x, y);
  pen.rotate(marker.yaw);
  pen.setLineDash([4, 3]);
  pen.lineWidth = 1;
  pen.strokeStyle = colorOf(marker);
  pen.strokeRect(x - right, top - y, 2 * (right - x), 2 * (y - top));
  pen.restore();
}

/** @param {number | undefined} id */
function select(id) {
  selected = id;
  rows.forEach((row, i) => row.classList.toggle("selected", i + 1 === id));
  show();
}

rows.forEach((row, i) => {
  row.querySelector("i")?.style.setProperty("background", colorOf(markers[i]));
  row.addEventListener("click", () => {
    select(i + 1);
    stage.scrollIntoView({ block: "nearest" });
  });
});
stage.addEventListener("click", (event) => {
  select(scene.entityAt(event)?.id);
  if (selected) rows[selected - 1].scrollIntoView({ block: "nearest" });
});
byId("walkable").addEventListener("input", show);
new ResizeObserver(show).observe(stage);
show();
