// The table of players, with the leaders first.

import { colorOf, isBlank, isCollider, teamOf } from "../topdown/topdown.js";
import { byId, element, say, setText } from "./dom.js";

/** @import { Client } from "../../../web/client/connection.js" */
/** @import { Manifest } from "../../../web/client/manifest.js" */
/** @import { Entity } from "../../../web/client/replica.js" */

/** @typedef {{component: string, field: string}} Column */

/** What fits the panel, and what is cheap to redraw. Further columns are left out, and further rows are counted. */
const MAX_COLUMNS = 4;
const MAX_ROWS = 100;

/** Each peer's oldest entity, by peer. @param {Client} client */
export function playersOf(client) {
  /** @type {Map<number, Entity>} */
  const players = new Map();
  for (const e of client.entities.values()) {
    if (typeof e.owner === "number" && e.id < (players.get(e.owner)?.id ?? Infinity)) players.set(e.owner, e);
  }
  return players;
}

/** The protocol tells no names, but a game may put one in a field called Name. @param {Entity | undefined} entity @returns {string | undefined} */
export function nameIn(entity) {
  return Object.values(entity?.components ?? {}).map((value) => value?.Name).find((name) => typeof name === "string" && !isBlank(name))?.trim();
}

/** The numbers that everyone sees change. @param {Manifest} manifest @param {Entity[]} players */
function numbersOf(manifest, players) {
  return manifest.components
    .filter((c) => c.audience === "everyone" && !c.spawn_only && !c.name.startsWith("tickwire."))
    .filter((c) => !isCollider(c.type?.fields ?? []) && players.some((e) => c.name in e.components))
    .flatMap((c) => (c.type?.fields ?? []).filter((f) => /^u?int/.test(f.type.kind)).map((f) => ({ component: c.name, field: f.name })))
    .filter((c) => c.field !== "Team");
}

/** @param {Entity} entity @param {Column | undefined} column */
const valueIn = (entity, column) => column && entity.components[column.component]?.[column.field];

/** @param {Client} client @param {Manifest} manifest */
export function showPlayers(client, manifest) {
  const players = [...playersOf(client).values()], own = players.find((e) => e.owner === client.welcome?.peer);
  const numbers = numbersOf(manifest, players);
  const score = numbers.find((c) => c.field === "Score");
  const points = score ? [score] : numbers.filter((c) => c.component === "Score" && c.field !== "Deaths");
  const scoreOf = (/** @type {Entity} */ e) => points.reduce((sum, c) => sum + Number(valueIn(e, c) ?? 0), 0);
  players.sort((a, b) => scoreOf(b) - scoreOf(a) || Number(a.owner) - Number(b.owner));
  const shown = firstWith(players, MAX_ROWS, own), columns = firstWith(numbers, MAX_COLUMNS, score);
  const teams = players.some((e) => teamOf(e) !== undefined);

  byId("players-panel").hidden = players.length === 0;
  say("more-players", players.length > shown.length ? `and ${players.length - shown.length} more` : "");
  const titles = [...(teams ? ["Team"] : []), ...columns.map((c) => c.field)];
  byId("columns").replaceChildren(element("tr", "", element("th", "", "Name"), ...titles.map((title) => element("th", "number", title))));
  rowsFor(shown.length, titles.length).forEach((row, i) => {
    const entity = shown[i], [swatch, name] = /** @type {Iterable<HTMLElement>} */ (row.cells[0].children);
    row.className = entity === own ? "own" : "";
    row.dataset.entity = String(entity.id);
    swatch.style.background = colorOf(entity);
    setText(name, nameIn(entity) ?? `peer ${entity.owner}`);
    const values = [...(teams ? [teamOf(entity)] : []), ...columns.map((c) => valueIn(entity, c))];
    values.forEach((value, column) => setText(row.cells[column + 1], String(value ?? "")));
  });
}

/** A list's first items, the last of which gives way to one that must be there. @template T @param {T[]} list @param {number} count @param {T} [wanted] */
function firstWith(list, count, wanted) {
  const first = list.slice(0, count);
  return wanted === undefined || first.includes(wanted) ? first : first.with(-1, wanted);
}

/** Keeps the rows that there are, since a click needs the same element at both ends. @param {number} count @param {number} numbers in each */
function rowsFor(count, numbers) {
  const body = /** @type {HTMLTableSectionElement} */ (byId("players"));
  if (body.rows[0]?.cells.length !== numbers + 1) body.replaceChildren();
  while (body.rows.length > count) body.deleteRow(-1);
  while (body.rows.length < count) {
    const name = element("td", "", element("span", "swatch"), element("bdi", ""));
    body.append(element("tr", "", name, ...Array.from({ length: numbers }, () => element("td", "number"))));
  }
  return [...body.rows];
}
