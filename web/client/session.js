// A joined client's frames: applying the server's, and making its own at each step.

import { fromUTF8 } from "./bytes.js";
import { Calls } from "./calls.js";
import { Clock } from "./clock.js";
import { Section, sectionOf } from "./frames.js";
import { Lanes } from "./lanes.js";
import { Moves } from "./moves.js";
import { Outbox, clockOnly } from "./outbox.js";
import { Replica } from "./replica.js";
import { readCalls } from "./runs.js";

/** @import { Caller } from "./calls.js" */
/** @import { Events, Welcome } from "./client.js" */
/** @import { Emitter } from "./events.js" */
/** @import { Datagram, Frame } from "./frames.js" */
/** @import { Entity } from "./replica.js" */

/** How often a client that sends no inputs has its clock measured, so that its first is on time. */
const SYNCS_PER_SECOND = 5;

/** @typedef {Pick<Caller, "handlers" | "fault"> & {events: Emitter<Events>, load?: (scene: string) => unknown}} Hooks */

export class Session {
  outbox = new Outbox();
  /** Whether the scene is loaded and the match goes on. */
  ready = false;
  scene = "";
  master = 0;

  #lanes = new Lanes();
  #hooks;
  #sceneAt = 0;
  #ending = false;
  #sentAt = 0;

  /** @param {Welcome} welcome @param {Hooks} hooks */
  constructor(welcome, hooks) {
    this.#hooks = hooks;
    this.welcome = welcome;
    this.clock = new Clock(welcome.tick, welcome.tickRate);
    this.replica = new Replica(welcome.manifest, this.clock);
    this.moves = new Moves(this.replica, welcome.peer);
    this.calls = new Calls(welcome.manifest.methods, {
      ...hooks, peer: welcome.peer, outbox: this.outbox, tick: () => this.clock.tick,
      observe: (call) => hooks.events.emit("call", call),
    });
  }

  /** @param {Frame} commit */
  applyCommit(commit) {
    const { stamp, sections } = commit;
    this.#lanes.pass(commit);
    this.clock.hear(stamp);
    if (sections.has(Section.master)) this.master = sectionOf(commit, Section.master).varint();
    if (sections.has(Section.scene)) this.#changeScene(fromUTF8(sectionOf(commit, Section.scene).sized()), stamp);
    this.replica.applyEntities(sectionOf(commit, Section.entities), stamp);
    this.#applyState(commit);
    this.#runCalls(commit);
    for (const r = sectionOf(commit, Section.despawns); r.left > 0; ) {
      const [id, destroyed] = r.flagged(1);
      this.#despawn(this.replica.entities.get(id), destroyed ? "destroyed" : "out_of_view");
    }
    if (sections.has(Section.ending) && !this.#ending) {
      this.calls.send("tickwire.Done", {});
      this.stop();
    }
    this.#release();
  }

  /** @param {Datagram} datagram */
  applyDatagram(datagram) {
    if (!this.#lanes.admit(datagram)) return;
    this.clock.hear(datagram.stamp);
    if (datagram.sections.has(Section.timing)) this.clock.arrived(sectionOf(datagram, Section.timing).varint(), datagram.stamp);
    if (datagram.gate > this.#lanes.applied) this.#applyState(datagram);
    else this.#release();
  }

  /** From here on the client makes no calls and gives no inputs. */
  stop() {
    [this.#ending, this.ready] = [true, false];
  }

  #release() {
    for (const datagram of this.#lanes.release()) {
      this.#applyState(datagram);
      this.#runCalls(datagram);
    }
  }

  /** @param {Frame} frame */
  #applyState(frame) {
    this.replica.applyState(sectionOf(frame, Section.state), frame.stamp, this.#lanes.applied);
    for (const [name, value] of this.replica.news.splice(0)) this.#hooks.events.emit(name, value);
  }

  /** @param {Frame} frame */
  #runCalls(frame) {
    if (frame.stamp < this.#sceneAt) return;
    for (const call of readCalls(sectionOf(frame, Section.calls), frame.stamp)) {
      this.calls.run(call, this.replica.targetOf(call.id, frame.stamp));
    }
  }

  /** @param {Entity | undefined} entity @param {Events["despawn"]["reason"]} reason */
  #despawn(entity, reason) {
    if (!entity) return;
    this.#hooks.events.emit("despawn", { entity, reason });
    this.replica.remove(entity.id);
  }

  /** @param {string} scene @param {number} stamp */
  #changeScene(scene, stamp) {
    [this.ready, this.scene, this.#sceneAt] = [false, scene, stamp];
    this.outbox.discardCalls();
    for (const entity of [...this.replica.entities.values()]) this.#despawn(entity, "scene_changed");
    const loaded = () => {
      if (this.#sceneAt !== stamp || this.#ending) return;
      this.calls.send("tickwire.Ready", {});
      this.ready = true;
      this.#hooks.events.emit("ready", scene);
    };
    const { load, fault } = this.#hooks;
    if (load) Promise.resolve(scene).then(load).then(loaded).catch(fault);
    else loaded();
  }

  /** Runs the ticks that are due in this step. */
  advance() {
    this.calls.age();
    for (let ticks = this.clock.step(this.#leads); ticks > 0; ticks--) {
      this.clock.tick++;
      if (!this.ready) continue;
      this.#hooks.events.emit("tick", this.clock.tick);
      this.outbox.sample(this.clock.tick, this.clock.lag);
    }
  }

  get #leads() {
    return this.welcome.manifest.inputs.length > 0 && !this.#ending;
  }

  /** Makes this step's frames. */
  flush() {
    const { steps, tick, lag, newest } = this.clock;
    const { peer, tickRate } = this.welcome;
    this.outbox.prune(newest, (id) => this.ready && this.replica.entities.get(id)?.owner === peer);
    const { commit, datagrams } = this.outbox.take(tick, lag, this.ready ? this.moves.take() : []);
    if (datagrams.length === 0) {
      if (this.#leads && steps % Math.ceil(tickRate / SYNCS_PER_SECOND) === 0) datagrams.push(clockOnly(tick, lag));
      else if (this.#lanes.ackDue || steps - this.#sentAt >= tickRate / 2) datagrams.push(new Map());
    }
    if (datagrams.length > 0) this.#sentAt = steps;
    return {
      stream: commit ? [this.#lanes.commit(steps, commit)] : [],
      datagrams: datagrams.map((sections) => this.#lanes.datagram(steps, sections)),
    };
  }
}
