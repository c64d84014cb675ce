// The live page: what the server allows, and the form that starts a visit.

import { banner, byId, field, say } from "./dom.js";
import { RoomList, reserve, routeOf, showTicket } from "./rooms.js";
import { Visit, pinExpired } from "./visit.js";

/**
 * @typedef {object} Server
 * @property {string} game
 * @property {string} [version]
 * @property {string} [host]
 * @property {number} port
 * @property {string} [fingerprint]
 * @property {string} [pinned_until]
 * @property {string} [websocket] the URL to fall back on
 * @property {boolean} spectators
 * @property {boolean} needs_token
 * @property {import("./controls.js").Control[]} [controls]
 * @property {string} [lobby] the path of its lobby, if it runs rooms
 */

/** The latest visit. In the browser's console: (await import("/live/page.js")).visit.client @type {Visit | undefined} */
export let visit;

/** @type {Server | undefined} */
let server;

/** Asks each time, since a server that has restarted has a new fingerprint. */
async function findServer() {
  try {
    server = /** @type {Server} */ (await (await fetch("server.json")).json());
  } catch {
    return banner("The server is not running", "Start it, and try again.");
  }
  describeServer(server);
  // A WebSocket behind a TLS proxy does not depend on the server's own certificate.
  if (!server.websocket && pinExpired(server)) {
    return banner("The server's certificate has expired",
      "Browsers accept a self-signed one for two weeks at most. Restart the server, or give it a certificate with --cert.");
  }
  return server;
}

/** @param {Server} server */
function describeServer({ game, spectators, needs_token, controls, lobby }) {
  document.title = `${game} · Tickwire`;
  byId("game").textContent = game;
  byId("play").textContent = lobby ? "Quick match" : "Play";
  byId("watch").hidden = Boolean(lobby);
  byId("token-field").hidden = !needs_token;
  say("rules", [
    spectators ? "" : "Watching is off, since spectators see the whole world. Start the server with --spectators to allow it.",
    controls ? "" : "This game declares no controls, so a player here can only look.",
  ].join(" ").trim());
  enableButtons();
}

function enableButtons() {
  const active = visit && !visit.client.goodbye ? visit : undefined;
  field("play").disabled = active?.spectator === false;
  field("watch").disabled = !server?.spectators || active?.spectator === true;
  field("leave").disabled = !active;
}

/** @param {boolean} spectator @param {import("./rooms.js").Wish} [wish] which room, on a host of rooms */
async function join(spectator, wish = {}) {
  const found = await findServer();
  if (!found) return;
  const token = field("token").value.trim() || undefined;
  if (!found.lobby) return enter(found, spectator, token);
  say("no-seat", "");
  try {
    takeSeat(found, spectator, await reserve(found.lobby, { ...wish, spectator, logins: token ? [token] : undefined }));
  } catch (error) {
    say("no-seat", `No seat: ${/** @type {Error} */ (error).message}`);
    byId("no-seat").scrollIntoView({ block: "nearest" });
  }
}

/** @param {Server} host @param {boolean} spectator @param {import("./rooms.js").Ticket} ticket */
function takeSeat(host, spectator, ticket) {
  const { client } = enter({ ...host, ...routeOf(host, ticket) }, spectator, ticket.tokens[0]);
  showTicket(ticket);
  client.on("goodbye", ({ reason, detail }) => {
    if (reason === "moved") takeSeat(host, spectator, JSON.parse(detail ?? ""));
    else if (visit?.client === client) showTicket();
  });
}

/** @param {Server} at @param {boolean} spectator @param {string} [token] */
function enter(at, spectator, token) {
  visit?.abandon();
  visit = new Visit(at, { spectator, name: field("name").value, token });
  visit.client.on("goodbye", enableButtons);
  enableButtons();
  return visit;
}

/** @param {number} now */
function draw(now) {
  visit?.draw(now);
  requestAnimationFrame(draw);
}

byId("door").addEventListener("submit", (event) => {
  event.preventDefault();
  join(false);
});
byId("watch").addEventListener("click", () => join(true));
byId("leave").addEventListener("click", () => visit?.client.close());
byId("stage").addEventListener("click", (event) => {
  if (visit?.stage && (visit.spectator || visit.client.goodbye)) visit.stage.selected = visit.stage.scene.entityAt(event)?.id;
});
// The rows are remade too often for a click, which needs the same element at both ends.
byId("players").addEventListener("pointerdown", (event) => {
  if (visit?.stage) visit.stage.selected = Number(/** @type {Element} */ (event.target).closest("tr")?.dataset.entity);
});
window.addEventListener("pagehide", () => visit?.client.close());
requestAnimationFrame(draw);

const found = await findServer();
if (found?.lobby) {
  new RoomList(found.lobby, found.spectators, join).follow();
  banner("Not in a room", `${found.needs_token ? "Enter your login token. Then pick" : "Pick"} a room, or press Quick match.`);
} else if (found?.spectators && !found.needs_token) await join(true);
else if (found) banner("Not connected", found.needs_token ? "This server needs a join token. Enter yours to go in." : "Press Play to join the match.");
