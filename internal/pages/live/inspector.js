// The panel that shows one entity's components.

import { byId, element } from "./dom.js";

/** @import { Value } from "../../../web/client/manifest.js" */
/** @import { Entity } from "../../../web/client/replica.js" */

/** What fits the panel. A longer value ends in an ellipsis. */
const MAX_VALUE_LENGTH = 400;

/** @param {Entity | undefined} entity @param {boolean} picked by the person, so that a narrow screen lays the panel over the page */
export function showEntity(entity, picked) {
  byId("entity-panel").hidden = !entity;
  byId("entity-panel").classList.toggle("picked", picked);
  if (!entity) return;
  byId("entity-name").textContent = `${entity.kind} ${entity.id}`;
  const { X, Y, Z } = entity.transform;
  const rows = [
    ["Owner", typeof entity.owner === "number" ? `peer ${entity.owner}` : entity.owner],
    ...(entity.holder ? [["Holder", `peer ${entity.holder}`]] : []),
    ["Position", format({ X, Y, Z })],
    ...Object.entries(entity.components).filter(([name]) => !name.startsWith("tickwire.")).map(([name, v]) => [name, format(v)]),
  ];
  byId("entity").replaceChildren(...rows.map(([name, text]) =>
    element("tr", "", element("td", "dim", name), element("td", "text", text.length > MAX_VALUE_LENGTH ? `${text.slice(0, MAX_VALUE_LENGTH)}…` : text))));
}

/** @param {Value} value @returns {string} */
function format(value, nested = false) {
  if (typeof value === "number") return String(Number(value.toFixed(2)));
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value) || value instanceof Uint8Array) return `[${[...value].map((v) => format(v, true)).join(", ")}]`;
  const text = (value instanceof Map ? [...value] : Object.entries(value)).map(([key, v]) => `${key} ${format(v, true)}`).join(", ");
  return nested ? `(${text})` : text;
}
