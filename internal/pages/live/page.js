// The live page: what the server allows, and the form that starts a visit.

import { dropStaleWasm, prepareToPlay } from "./clients.js";
import { banner, byId, field, say, sentence } from "./dom.js";
import { RoomList, reserve, routeOf, showTicket } from "./rooms.js";
import { fetchServer, pinExpired } from "./server.js";
import { Visit } from "./visit.js";

/** @import { Ticket, Wish } from "./rooms.js" */
/** @import { Server } from "./server.js" */

/** The latest visit. In the browser's console: (await import("/live/page.js")).visit.client @type {Visit | undefined} */
export let visit;

/** @type {Server | undefined} */
let server;

/** Whether a join waits for the server's description or for a seat. */
let joining = false;

/** The room that was last asked for. @type {Wish} */
let lastWish = {};

/** Returns the server's description, or says why there is no server to join. */
async function findServer() {
  try {
    server = await fetchServer();
  } catch (error) {
    return fail("No server", `${sentence(/** @type {Error} */ (error).message)}. Try again once it is back.`);
  }
  describeServer(server);
  // A WebSocket behind a TLS proxy does not depend on the server's own certificate.
  if (!server.websocket && pinExpired(server)) {
    return fail("The server's certificate has expired",
      "Browsers accept a self-signed one for two weeks at most. Restart the server, or give it a certificate with --cert.");
  }
  return server;
}

/** Says why a join failed, without covering a match that goes on. @param {string} headline @param {string} reason */
function fail(headline, reason) {
  say("failure", `${headline}. ${reason}`);
  if (!visit?.active) banner(headline, reason);
  return undefined;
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
}

function enableButtons() {
  const active = visit?.active ? visit : undefined;
  field("play").disabled = joining || active?.spectator === false;
  field("watch").disabled = joining || !server?.spectators || active?.spectator === true;
  field("leave").disabled = !active;
}

/** @param {boolean} now */
function setJoining(now) {
  joining = now;
  say("trying", now ? "Asking the server…" : "");
  enableButtons();
}

/** @param {boolean} spectator @param {Wish} [wish] which room, on a host of rooms */
async function join(spectator, wish = {}) {
  if (joining) return;
  lastWish = wish;
  for (const id of ["failure", "no-seat"]) say(id, "");
  setJoining(true);
  const found = await findServer();
  if (found && !spectator) await prepareToPlay(found);
  const token = field("token").value.trim() || undefined;
  if (found?.lobby) await askForSeat(found, found.lobby, { ...wish, spectator, logins: token ? [token] : undefined });
  else if (found) enter(found, { spectator, token, resume: visit?.spectator === spectator ? visit.secret : undefined });
  setJoining(false);
}

/** @param {Server} host @param {string} lobby @param {Parameters<typeof reserve>[1]} request */
async function askForSeat(host, lobby, request) {
  try {
    takeSeat(host, request.spectator, await reserve(lobby, request));
  } catch (error) {
    say("no-seat", `No seat: ${/** @type {Error} */ (error).message}`);
    byId("no-seat").scrollIntoView({ block: "nearest" });
  }
}

/** @param {Server} host @param {boolean} spectator @param {Ticket} ticket */
function takeSeat(host, spectator, ticket) {
  enter({ ...host, ...routeOf(host, ticket) }, { spectator, token: ticket.tokens[0] }, ({ reason, detail }) => {
    if (reason === "moved") takeSeat(host, spectator, JSON.parse(detail));
    else showTicket();
  });
  showTicket(ticket);
}

/**
 * @param {Server} at @param {Omit<import("./visit.js").Guest, "name">} guest
 * @param {(goodbye: import("../../../web/client/client.js").Goodbye) => void} [onEnd]
 */
function enter(at, guest, onEnd) {
  visit?.abandon();
  const pinnedHere = at.fingerprint === server?.fingerprint;
  visit = new Visit(at, { ...guest, name: field("name").value.trim() || "guest" }, {
    // This page's server can tell only of its own certificate, and a room may be on another host.
    locate: async (seconds) => (pinnedHere ? { ...at, fingerprint: (await fetchServer(seconds)).fingerprint } : at),
    onEnd(goodbye) {
      onEnd?.(goodbye);
      if (!guest.spectator && dropStaleWasm(goodbye)) join(false, lastWish);
      enableButtons();
    },
  });
  enableButtons();
}

/** @param {number} now */
function draw(now) {
  requestAnimationFrame(draw);
  visit?.draw(now);
}

byId("door").addEventListener("submit", (event) => {
  event.preventDefault();
  join(false);
});
byId("watch").addEventListener("click", () => join(true));
byId("leave").addEventListener("click", () => visit?.leave());
byId("stage").addEventListener("click", (event) => {
  if (visit?.spectator || visit?.client.goodbye) visit.inspect(visit.stage?.scene.entityAt(event)?.id);
});
byId("players").addEventListener("click", (event) => {
  visit?.inspect(Number(/** @type {Element} */ (event.target).closest("tr")?.dataset.entity));
});
byId("close-entity").addEventListener("click", () => visit?.inspect(undefined));
window.addEventListener("pagehide", () => visit?.leave());
requestAnimationFrame(draw);

const found = await findServer();
enableButtons();
if (found?.lobby) {
  new RoomList(found.lobby, found.spectators, join).follow();
  banner("Not in a room", `${found.needs_token ? "Enter your login token. Then pick" : "Pick"} a room, or press Quick match.`);
} else if (found?.spectators && !found.needs_token) enter(found, { spectator: true });
else if (found) banner("Not connected", found.needs_token ? "This server needs a join token. Enter yours to go in." : "Press Play to join the match.");
