// Draws one client's replica, frame by frame, with the shots and impacts that it hears of.

import { EFFECT_SECONDS, Scene, yawOf } from "../topdown/topdown.js";
import { followLevels } from "./levels.js";
import { nameIn, playersOf } from "./players.js";

/** @import { Client } from "../../../web/client/connection.js" */
/** @import { Manifest, Value } from "../../../web/client/manifest.js" */
/** @import { Entity } from "../../../web/client/replica.js" */
/** @import { Effect } from "../topdown/topdown.js" */

/** More could not be told apart. A hidden page draws nothing, so past this the oldest are dropped. */
const MAX_EFFECTS = 512;

const seconds = () => performance.now() / 1000;

export class Stage {
  /** The NetID of the entity that is ringed. @type {number | undefined} */
  selected;
  #client;
  #methods;
  /** @type {Effect[]} */
  #effects = [];

  /** @param {HTMLCanvasElement} canvas @param {Client} client @param {Manifest} manifest */
  constructor(canvas, client, manifest) {
    this.scene = new Scene(canvas, manifest, followLevels(client, manifest));
    this.#client = client;
    this.#methods = new Map(manifest.methods.map((method) => [method.name, method]));
    client.on("call", ({ method, args, entity }) => this.showCall(method, args, entity));
    client.on("despawn", ({ entity, reason }) => {
      if (reason === "destroyed") this.#add(this.scene.impact({ ...this.#shown(entity, 0), position: entity.transform }, seconds()));
    });
  }

  /** Draws a call as a shot, if its arguments hold a point. @param {string} name @param {Value} args @param {Entity} [entity] */
  showCall(name, args, entity) {
    const method = this.#methods.get(name);
    if (method) this.#add(this.scene.shot(method, args, entity && this.#shown(entity, 0), seconds()));
  }

  /** @param {number} fraction of a tick since the client's last step */
  draw(fraction) {
    const [time, players] = [seconds(), playersOf(this.#client)];
    this.#effects = this.#effects.filter((effect) => time - effect.time < EFFECT_SECONDS);
    this.scene.draw({
      entities: [...this.#client.entities.values()].map((entity) => this.#shown(entity, fraction)),
      effects: this.#effects, time, selected: this.selected, viewer: this.#client.welcome?.peer,
      nameOf: (peer) => nameIn(players.get(peer)),
    });
  }

  /** @param {Effect | undefined} effect */
  #add(effect) {
    if (effect && this.#effects.push(effect) > MAX_EFFECTS) this.#effects.shift();
  }

  /** @param {Entity} entity @param {number} fraction */
  #shown(entity, fraction) {
    const transform = this.#client.transformOf(entity, fraction);
    return { ...entity, position: transform, yaw: yawOf(transform.Rotation) };
  }
}
