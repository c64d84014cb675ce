// The tables beside the stage: the players, and one entity's components.

import { isCollider, ownerColor } from "../topdown/topdown.js";
import { byId, element } from "./dom.js";

/** @import { Client } from "../../../web/client/client.js" */
/** @import { Manifest, Value } from "../../../web/client/manifest.js" */
/** @import { Entity } from "../../../web/client/replica.js" */

/** What fits the panel, and what is cheap to redraw. Further columns, rows and text are left out. */
const MAX_COLUMNS = 4;
const MAX_ROWS = 100;
const MAX_VALUE_LENGTH = 400;

/** Each peer's oldest entity, by peer. @param {Client} client */
export function playersOf(client) {
  /** @type {Map<number, Entity>} */
  const players = new Map();
  for (const e of client.entities.values()) {
    if (typeof e.owner === "number" && e.id < (players.get(e.owner)?.id ?? Infinity)) players.set(e.owner, e);
  }
  return players;
}

/** The protocol tells no names, but a game may put one in a field called Name. @param {Entity | undefined} entity */
export function nameIn(entity) {
  return Object.values(entity?.components ?? {}).map((value) => value?.Name).find((name) => typeof name === "string" && name);
}

/** The first integers that everyone sees change. @param {Manifest} manifest @param {Entity[]} players */
function columnsOf(manifest, players) {
  return manifest.components
    .filter((c) => c.audience === "everyone" && !c.spawn_only && !c.name.startsWith("tickwire."))
    .filter((c) => !isCollider(c.type?.fields ?? []) && players.some((e) => c.name in e.components))
    .flatMap((c) => (c.type?.fields ?? []).filter((f) => /^u?int/.test(f.type.kind)).map((f) => ({ component: c.name, field: f.name })))
    .slice(0, MAX_COLUMNS);
}

/** @param {Client} client @param {Manifest} manifest */
export function showPlayers(client, manifest) {
  const own = client.welcome?.peer;
  const players = [...playersOf(client)].sort(([a], [b]) => Number(b === own) - Number(a === own) || a - b).slice(0, MAX_ROWS);
  const columns = columnsOf(manifest, players.map(([, entity]) => entity));
  byId("players-panel").hidden = players.length === 0;
  byId("columns").replaceChildren(element("tr", "", element("th", "", "Name"), ...columns.map((c) => element("th", "number", c.field))));
  byId("players").replaceChildren(...players.map(([peer, entity]) => {
    const swatch = element("span", "swatch");
    swatch.style.background = ownerColor(peer);
    const cells = columns.map((c) => element("td", "number", String(entity.components[c.component]?.[c.field] ?? "")));
    const row = element("tr", peer === own ? "own" : "", element("td", "", swatch, nameIn(entity) ?? `peer ${peer}`), ...cells);
    row.dataset.entity = String(entity.id);
    return row;
  }));
}

/** @param {Entity | undefined} entity */
export function showEntity(entity) {
  byId("entity-panel").hidden = !entity;
  if (!entity) return;
  byId("entity-name").textContent = `${entity.kind} ${entity.id}`;
  const { X, Y, Z } = entity.transform;
  const rows = [
    ["Owner", typeof entity.owner === "number" ? `peer ${entity.owner}` : entity.owner],
    ["Position", format({ X, Y, Z })],
    ...Object.entries(entity.components).filter(([name]) => !name.startsWith("tickwire.")).map(([name, v]) => [name, format(v)]),
  ];
  byId("entity").replaceChildren(...rows.map(([name, text]) =>
    element("tr", "", element("td", "dim", name), element("td", "text", text.slice(0, MAX_VALUE_LENGTH)))));
}

/** @param {Value} value @returns {string} */
function format(value, nested = false) {
  if (typeof value === "number") return String(Number(value.toFixed(2)));
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value) || value instanceof Uint8Array) return `[${[...value].map((v) => format(v, true)).join(", ")}]`;
  const text = (value instanceof Map ? [...value] : Object.entries(value)).map(([key, v]) => `${key} ${format(v, true)}`).join(", ");
  return nested ? `(${text})` : text;
}
