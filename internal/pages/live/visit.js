// One stay in the match, as a player or a spectator, from connecting to the goodbye.

import { Client, connect } from "../../../web/client/index.js";
import { Controls, describe } from "./controls.js";
import { banner, byId, say } from "./dom.js";
import { showEntity, showPlayers } from "./panels.js";
import { Stage } from "./stage.js";

/** @import { Goodbye, Welcome } from "../../../web/client/client.js" */
/** @import { Server } from "./page.js" */

const PANEL_PERIOD_MS = 250;
const NOTICE_MS = 5000;

/** @type {Record<string, string>} */
const HEADLINES = {
  match_ended: "The match has ended", shutdown: "The server was stopped", left: "You have left",
  kicked: "The server sent you away", link_failed: "No connection", timed_out: "The server stopped answering",
};

const TRANSPORTS = { webtransport: "WebTransport", websocket: "WebSocket" };

/** Whether the server's certificate is too old for WebTransport to pin. @param {Server} server */
export const pinExpired = (server) => Date.parse(server.pinned_until ?? "") < Date.now();

export class Visit {
  /** @type {Stage | undefined} */
  stage;
  #connection;
  #controls;
  #current = true;
  #panelsAt = -Infinity;
  #noticeAt = 0;

  /** @param {Server} server @param {{name: string, token?: string, spectator: boolean}} guest */
  constructor(server, guest) {
    this.spectator = guest.spectator;
    this.#controls = guest.spectator ? [] : server.controls ?? [];
    this.client = new Client({ game: server.game, version: server.version, ...guest });
    this.client.on("welcome", (welcome) => this.#enter(welcome));
    this.client.on("ready", () => banner());
    this.client.on("spawn", (entity) => {
      if (this.stage && entity.owner === this.client.welcome?.peer) this.stage.selected ??= entity.id;
    });
    this.client.on("goodbye", (goodbye) => this.#explain(goodbye, server));
    const host = server.host?.includes(":") ? `[${server.host}]` : server.host ?? location.hostname;
    banner("Connecting", `${host}:${server.port}`);
    this.#connection = connect(this.client, `${host}:${server.port}`, server.fingerprint, { websocket: server.websocket });
  }

  /** Leaves, and gives up the page to another visit. */
  abandon() {
    this.client.close();
    this.#current = false;
  }

  /** Shows a line under the stage for a while. @param {string} text */
  notify(text) {
    this.#noticeAt = performance.now();
    say("notice", text);
  }

  /** @param {number} now in milliseconds */
  draw(now) {
    const { client, stage } = this;
    if (!stage || !client.welcome) return;
    stage.draw(this.#connection.fraction);
    if (now - this.#panelsAt < PANEL_PERIOD_MS) return;
    this.#panelsAt = now;
    if (now - this.#noticeAt > NOTICE_MS) say("notice", "");
    byId("facts").textContent = `tick ${client.serverTick.toLocaleString("en")} · ${client.tickRate} Hz · ${client.entities.size} entities`;
    showPlayers(client, client.welcome.manifest);
    showEntity(client.entities.get(stage.selected ?? 0));
  }

  /** @param {Welcome} welcome */
  #enter({ manifest }) {
    const canvas = /** @type {HTMLCanvasElement} */ (byId("stage"));
    this.stage = new Stage(canvas, this.client, manifest);
    new Controls(this.#controls, this.client, this.stage.scene, canvas, (error) => this.notify(/** @type {Error} */ (error).message));
    byId("keys").replaceChildren(...(this.spectator ? ["Click an entity to see its components."] : describe(this.#controls)));
    showRole(this.spectator ? "watching" : "playing", this.#connection.transport);
    banner("Waiting for the match to start");
    canvas.focus();
  }

  /** @param {Goodbye} goodbye @param {Server} server */
  async #explain({ reason, detail, digest }, server) {
    showRole("not connected");
    byId("keys").replaceChildren();
    const lines = (detail ? `${detail} (${reason}).` : `The reason given is ${reason}.`).split("\n");
    if (!this.#connection.transport && pinExpired(server)) lines.unshift("The server's certificate has expired.");
    // Only a secure page can compute a digest.
    if (digest && isSecureContext) lines.push(await this.client.converged() ? "This page's state equals the server's." : "This page's state differs from the server's.");
    else await Promise.resolve(); // so that a visit that is being abandoned says nothing
    const headline = Object.hasOwn(HEADLINES, reason) ? HEADLINES[reason] : this.client.welcome ? "Disconnected" : "The server refused to let you in";
    if (this.#current) banner(headline, reason === "left" ? "" : lines.join("\n\n").replace(/^./, (first) => first.toUpperCase()));
  }
}

/** @param {string} role @param {keyof typeof TRANSPORTS} [transport] if the page is connected */
function showRole(role, transport) {
  byId("role").textContent = role;
  byId("role").classList.toggle("good", transport !== undefined);
  say("transport", transport ? TRANSPORTS[transport] : "");
}
