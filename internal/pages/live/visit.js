// One stay in the match, as a player or a spectator. It outlasts a lost link, by resuming with a new client.

import { addressOf, openClient } from "./clients.js";
import { Controls } from "./controls.js";
import { banner, byId, say, sentence } from "./dom.js";
import { showEntity } from "./inspector.js";
import { showPlayers } from "./players.js";
import { pinExpired } from "./server.js";
import { Stage } from "./stage.js";

/** @import { Goodbye, Welcome } from "../../../web/client/client.js" */
/** @import { Client, Connection } from "../../../web/client/connection.js" */
/** @import { Server } from "./server.js" */

/** @typedef {{name: string, spectator: boolean, token?: string, resume?: string}} Guest resume is tried first, and then a new place */

/**
 * @typedef {object} Hooks
 * @property {(seconds: number) => Promise<Server>} locate finds the server again, within that time
 * @property {(goodbye: Goodbye) => void} onEnd is told once that the visit is over, unless it was abandoned
 */

const PANEL_PERIOD_MS = 250;
const NOTICE_MS = 5000;

/** A server sends something twice a second. After this long without it, the page says so. */
const SILENCE_MS = 2000;

/** After a stall of the server, the client stands still until the server has made up those ticks. After this long, the page says so. */
const STANDSTILL_MS = 500;

/** The page is not told the server's grace. It tries for this long, unless the server says that the place is gone. */
const RESUME_MS = 120_000;

/** A server allows a peer one resume a second. */
const RETRY_MS = 1000;
const LOCATE_SECONDS = 2;

/** The reasons after which a server keeps the peer's place. */
const LOST = ["link_failed", "timed_out"];

/** @type {Record<string, string>} */
const HEADLINES = {
  match_ended: "The match has ended", shutdown: "The server was stopped", left: "You have left",
  kicked: "The server sent you away", link_failed: "No connection", timed_out: "The server stopped answering",
};

const TRANSPORTS = { webtransport: "WebTransport", websocket: "WebSocket" };

export class Visit {
  /** The newest client. @type {Client} */
  client;
  /** @type {Stage | undefined} */
  stage;
  /** Whether the visit is connecting, in the match or resuming. */
  active = true;
  /** What resumes a place that the server may still keep. @type {string | undefined} */
  secret;

  /** @type {Connection} */
  #connection;
  #server;
  #guest;
  #hooks;
  #abandoned = false;
  /** When the link was lost, while the visit is resuming. @type {number | undefined} */
  #lostAt;
  #heard = { tick: 0, at: 0 };
  #notice = { text: "", at: 0 };
  #panelsAt = -Infinity;
  #tickedAt = Infinity;
  /** Whether the person chose the selected entity. */
  #picked = false;

  /** @param {Server} server @param {Guest} guest @param {Hooks} hooks */
  constructor(server, guest, hooks) {
    this.#server = server;
    this.#guest = guest;
    this.#hooks = hooks;
    this.spectator = guest.spectator;
    this.secret = guest.resume;
    banner("Connecting", addressOf(server));
    showRole("connecting");
    ({ client: this.client, connection: this.#connection } = this.#open());
  }

  /** Leaves the match, or stops trying to get back into it. */
  leave() {
    if (this.client.goodbye) this.#end({ reason: "left", detail: "" });
    else this.client.close();
  }

  /** Leaves, and gives up the page to another visit. */
  abandon() {
    this.#abandoned = true;
    this.leave();
  }

  /** Shows an entity's components, or with no id closes the inspector. @param {number | undefined} id */
  inspect(id) {
    if (!this.stage) return;
    [this.stage.selected, this.#picked] = [id, true];
    this.#showPanels(performance.now());
    byId("entity-panel").scrollIntoView({ block: "nearest" });
  }

  /** @param {number} now in milliseconds */
  draw(now) {
    this.stage?.draw(this.#connection.advance());
    if (now - this.#panelsAt >= PANEL_PERIOD_MS) this.#showPanels(now);
  }

  /** @param {number} now */
  #showPanels(now) {
    const { client, stage } = this;
    if (!stage || !client.welcome) return;
    this.#panelsAt = now;
    if (client.serverTick !== this.#heard.tick || client.goodbye) this.#heard = { tick: client.serverTick, at: now };
    const silence = now - this.#heard.at;
    if (silence > SILENCE_MS) say("notice", `Nothing has come from the server for ${Math.floor(silence / 1000)} s.`);
    else if (client.ready && now - this.#tickedAt > STANDSTILL_MS) say("notice", "Waiting for the server to catch up.");
    else say("notice", now - this.#notice.at < NOTICE_MS ? this.#notice.text : "");
    const { size } = client.entities;
    byId("facts").textContent = `tick ${client.serverTick.toLocaleString("en")} · ${client.tickRate} Hz · ${size} ${size === 1 ? "entity" : "entities"}`;
    showPlayers(client, client.welcome.manifest);
    showEntity(client.entities.get(stage.selected ?? 0), this.#picked);
  }

  #open() {
    const opened = openClient(this.#server, { ...this.#guest, resume: this.secret });
    const { client } = opened;
    client.on("welcome", (welcome) => this.#enter(welcome));
    client.on("ready", () => banner());
    client.on("tick", () => (this.#tickedAt = performance.now()));
    client.on("spawn", (entity) => {
      if (this.stage && !this.#picked && entity.owner === client.welcome?.peer) this.stage.selected ??= entity.id;
    });
    client.on("goodbye", (goodbye) => this.#part(goodbye));
    return opened;
  }

  /** @param {Welcome} welcome */
  #enter({ manifest, resume }) {
    [this.secret, this.#lostAt] = [resume, undefined];
    this.#heard.at = performance.now();
    const canvas = /** @type {HTMLCanvasElement} */ (byId("stage"));
    this.stage = Object.assign(new Stage(canvas, this.client, manifest), { selected: this.stage?.selected });
    if (this.spectator) byId("keys").replaceChildren("Click or tap an entity to see its components.");
    else new Controls(this.#server.controls ?? [], this.client, this.stage, (text) => (this.#notice = { text, at: performance.now() }));
    showRole(this.spectator ? "watching" : "playing", this.#connection.transport);
    banner("Waiting for the match to start");
    canvas.focus({ preventScroll: true });
    byId("view").scrollIntoView({ block: "nearest" });
  }

  /** Decides what follows a client's end. @param {Goodbye} goodbye */
  #part(goodbye) {
    const { reason } = goodbye, admitted = Boolean(this.client.welcome), resuming = this.#lostAt !== undefined;
    const retriable = LOST.includes(reason) || (reason === "over_limit" && !admitted);
    const placeGone = reason === "unauthorized" && !admitted && this.secret !== undefined;
    byId("keys").replaceChildren();
    // The server has not heard a client that left before it was let in, so that place is still kept.
    if (!retriable && (admitted || reason !== "left")) this.secret = undefined;
    if (placeGone && !resuming) this.#reopen(0);
    else if (placeGone) this.#end(goodbye, "Your place in the match is gone");
    else if (retriable && this.secret && (admitted || resuming)) this.#resume(goodbye);
    else this.#end(goodbye);
  }

  /** @param {Goodbye} goodbye */
  #resume(goodbye) {
    const first = this.#lostAt === undefined;
    this.#lostAt ??= performance.now();
    if (performance.now() - this.#lostAt > RESUME_MS) return this.#end(goodbye);
    showRole("reconnecting");
    banner("Reconnecting", "The link was lost. The server keeps your place for a while.");
    this.#reopen(first ? 0 : RETRY_MS);
  }

  /** @param {number} delay in milliseconds */
  async #reopen(delay) {
    await new Promise((resolve) => setTimeout(resolve, delay));
    // The game's port may answer though the page's does not.
    if (this.active) this.#server = await this.#hooks.locate(LOCATE_SECONDS).catch(() => this.#server);
    if (this.active) ({ client: this.client, connection: this.#connection } = this.#open());
  }

  /** @param {Goodbye} goodbye @param {string} [headline] */
  #end(goodbye, headline) {
    if (!this.active) return;
    this.active = false;
    if (this.#abandoned) return;
    showRole("not connected");
    say("notice", "");
    this.#hooks.onEnd(goodbye);
    this.#explain(goodbye, headline);
  }

  /** @param {Goodbye} goodbye @param {string} [headline] */
  async #explain({ reason, detail, digest }, headline) {
    const lines = (detail ? `${detail} (${reason}).` : `The reason given is ${reason}.`).split("\n");
    if (!this.#connection.transport && pinExpired(this.#server)) lines.unshift("The server's certificate has expired.");
    // Only a secure page can compute a digest.
    if (digest && isSecureContext) lines.push(await this.client.converged() ? "This page's state equals the server's." : "This page's state differs from the server's.");
    headline ??= Object.hasOwn(HEADLINES, reason) ? HEADLINES[reason] : this.client.welcome ? "Disconnected" : "The server refused to let you in";
    if (!this.#abandoned) banner(headline, reason === "left" ? "" : sentence(lines.join("\n\n")));
  }
}

/** @param {string} role @param {keyof typeof TRANSPORTS} [transport] if the page is connected */
function showRole(role, transport) {
  byId("role").textContent = role;
  byId("role").classList.toggle("good", transport !== undefined);
  say("transport", transport ? TRANSPORTS[transport] : "");
}
