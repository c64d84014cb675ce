// The lobby of a host of rooms: its list, and asking it for a seat.

import { isBlank } from "../topdown/topdown.js";
import { byId, element, field, say } from "./dom.js";
import { ask } from "./server.js";

/** @import { Server } from "./server.js" */

/**
 * @typedef {object} Wish
 * @property {boolean} [private] opens a new room
 * @property {string} [room]
 * @property {string} [code]
 */

/**
 * @typedef {object} Ticket
 * @property {string} room
 * @property {string} code
 * @property {string} addr
 * @property {string} [ws_addr]
 * @property {string} fingerprint
 * @property {string[]} tokens
 */

/**
 * @typedef {object} Room
 * @property {string} id
 * @property {number} players
 * @property {number} seats
 * @property {string} state
 * @property {boolean} open
 * @property {Record<string, string>} properties
 */

const LIST_PERIOD_MS = 2000;

/** @param {string} lobby @param {Wish & {spectator: boolean, logins?: string[]}} request */
export async function reserve(lobby, request) {
  const path = request.private ? "/rooms" : "/rooms/join";
  return /** @type {Ticket} */ (await ask(lobby + path, { method: "POST", body: JSON.stringify(request) }));
}

/** How to reach a ticket's host, whose certificate is taken to be of the same sort as this one's. @param {Server} host @param {Ticket} ticket */
export function routeOf(host, { addr, ws_addr, fingerprint }) {
  const colon = addr.lastIndexOf(":");
  return {
    host: addr.slice(0, colon).replace(/^\[|\]$/g, ""),
    port: Number(addr.slice(colon + 1)),
    fingerprint: host.pinned_until ? fingerprint : undefined,
    websocket: !ws_addr || ws_addr.includes("://") ? ws_addr : `wss://${ws_addr}`,
  };
}

/** Says which room the page is in, or with nothing that it is in none. @param {Ticket} [ticket] */
export function showTicket(ticket) {
  byId("room").hidden = !ticket;
  const invitation = ticket?.code ? [" Others join with the code ", element("code", "", ticket.code)] : [];
  byId("room").replaceChildren(`You are in ${ticket?.room}.`, ...invitation);
}

export class RoomList {
  #lobby;
  #spectators;
  #join;
  #shown = "";

  /** @param {string} lobby @param {boolean} spectators @param {(spectator: boolean, wish: Wish) => unknown} join */
  constructor(lobby, spectators, join) {
    this.#lobby = lobby;
    this.#spectators = spectators;
    this.#join = join;
    byId("rooms-panel").hidden = false;
    byId("create").addEventListener("click", () => join(false, { private: true }));
    byId("by-code").addEventListener("submit", (event) => {
      event.preventDefault();
      join(false, { code: field("code").value });
    });
  }

  /** Keeps the list current for as long as the page is open. */
  async follow() {
    try {
      if (!document.hidden) this.#show(/** @type {{rooms: Room[], next?: string}} */ (await ask(`${this.#lobby}/rooms`)));
    } catch (error) {
      this.#show({ rooms: [] });
      say("rooms-note", `No list: ${/** @type {Error} */ (error).message}`);
    }
    setTimeout(() => this.follow(), LIST_PERIOD_MS);
  }

  /** @param {{rooms: Room[], next?: string}} page */
  #show({ rooms, next }) {
    say("rooms-note", rooms.length === 0 ? "No public room is open." : `${next ? "The first " : ""}${rooms.length} public ${rooms.length === 1 ? "room" : "rooms"}`);
    // New rows would take the focus from a button.
    const now = JSON.stringify(rooms);
    if (now !== this.#shown) byId("rooms").replaceChildren(...rooms.map((room) => this.#row(room)));
    this.#shown = now;
  }

  /** @param {Room} room */
  #row({ id, players, seats, state, open, properties: { name, ...others } }) {
    const facts = [`${players} of ${seats}`, state, ...Object.entries(others).map(([key, value]) => `${key}: ${value}`)];
    const buttons = [this.#button("Play", id, false, open && players < seats)];
    if (this.#spectators) buttons.push(this.#button("Watch", id, true, true));
    const title = element("bdi", "", isBlank(name ?? "") ? id : name);
    return element("tr", "", element("td", "text", title, element("small", "dim", facts.join(" · "))), element("td", "", ...buttons));
  }

  /** @param {string} label @param {string} room @param {boolean} spectator @param {boolean} enabled */
  #button(label, room, spectator, enabled) {
    const button = element("button", label.toLowerCase(), label);
    button.toggleAttribute("disabled", !enabled);
    button.addEventListener("click", () => this.#join(spectator, { room }));
    return button;
  }
}
