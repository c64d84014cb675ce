// Fetches the plans of a game's levels, each when its entity first comes.

import { Cutaway } from "../topdown/cutaway.js";
import { Plan } from "../topdown/plan.js";
import { byId, say } from "./dom.js";
import { ask } from "./server.js";

/** @import { Client } from "../../../web/client/connection.js" */
/** @import { PlanData } from "../topdown/plan.js" */
/** @import { Manifest } from "../topdown/topdown.js" */

/** Enough for the largest plan on a slow link. Past this the page says that the level is missing. */
const PLAN_SECONDS = 120;

/** By the level's hash, so that a resume or a second visit does not fetch it again. @type {Map<string, Promise<Plan>>} */
const fetched = new Map();

/** @param {string} hash */
function planOf(hash) {
  const plan = fetched.get(hash) ?? ask(`live/levels/${encodeURIComponent(hash)}`, {}, PLAN_SECONDS).then((data) => new Plan(/** @type {PlanData} */ (data)));
  fetched.set(hash, plan);
  plan.catch(() => fetched.delete(hash));
  return plan;
}

/** Returns a cutaway that gains each level that a client sees. @param {Client} client @param {Manifest} manifest */
export function followLevels(client, manifest) {
  const cutaway = new Cutaway(byId("cutaway")), hashes = new Map(manifest.kinds.map((kind) => [kind.name, kind.level]));
  say("no-level", "");
  client.on("spawn", ({ kind }) => {
    const hash = hashes.get(kind);
    if (!hash) return;
    planOf(hash).then((plan) => cutaway.plans.set(kind, plan), (error) => say("no-level", `The level ${kind} is not drawn: ${error.message}.`));
  });
  return cutaway;
}
