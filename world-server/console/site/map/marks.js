// A copy of what lies in one domain, kept up to date from what has changed.

import { call } from "../api.js";

export const [THING, CREATURE, PLAYER, WATER, ABSENT] = [1, 2, 3, 4, 5];
/** How often it asks, and so how long a mark takes to glide to its new place. */
export const GAP_MS = 200;
/** Further than this is a jump, and no walk. */
const GLIDE_M = 30;

/**
 * @typedef {object} Extra
 * @property {number} index Its place in `all`.
 * @property {number} hue
 * @property {number} size From its origin to its furthest corner.
 * @property {number} shownX
 * @property {number} shownZ
 *
 * @typedef {MapMark & Extra} Mark
 */

export class Marks {
  /** @type {Mark[]} */
  all = [];
  /** @type {Map<Id, Mark>} */
  byId = new Map();
  /** @type {Set<Mark>} */
  waters = new Set();
  /** Where each moving mark set out from, and when. @type {Map<Mark, [number, number, number]>} */
  gliding = new Map();
  /** @type {Area} */
  bounds = { minX: 0, minZ: 0, maxX: 0, maxZ: 0 };
  /** @type {string | undefined} */
  #cursor;
  /** @type {Map<string, number>} */
  #hues = new Map();
  #hasWaterChanged = false;

  /** @param {Id} domain */
  constructor(domain) {
    this.domain = domain;
  }

  /** Returns whether anything has changed, and whether the ground or the water has. */
  async update() {
    const since = this.#cursor;
    const changes = since && (await call("Map", { domain: this.domain, since }));
    if (!changes || changes.stale) {
      await this.#readAll();
      return { any: true, ground: true };
    }
    this.#cursor = changes.cursor;
    this.#hasWaterChanged = false;
    this.#take(changes);
    const any = changes.marks.length + changes.gone.length > 0;
    return { any, ground: changes.reshaped || this.#hasWaterChanged };
  }

  /** Moves the marks that are on their way. @param {number} now */
  glide(now) {
    for (const [mark, [x, z, start]] of this.gliding) {
      const share = Math.min(Math.max(now - start, 0) / (GAP_MS * 1.2), 1);
      mark.shownX = x + (mark.x - x) * share;
      mark.shownZ = z + (mark.z - z) * share;
      if (share === 1) this.gliding.delete(mark);
    }
  }

  /** The mark that a click means: the nearest within `reach`, or else the smallest that is under it.
   * @param {number} x @param {number} z @param {number} reach */
  pick(x, z, reach) {
    let [best, least] = [/** @type {Mark | undefined} */ (undefined), Infinity];
    for (const mark of this.all) {
      const [dx, dz] = [x - mark.shownX, z - mark.shownZ];
      if (Math.abs(dx) > mark.size + reach || Math.abs(dz) > mark.size + reach) continue;
      const distance = Math.hypot(dx, dz);
      const rank = distance <= reach ? distance : covers(mark, x, z) ? reach + mark.size : Infinity;
      if (rank < least) [best, least] = [mark, rank];
    }
    return best;
  }

  async #readAll() {
    const unseen = new Set(this.byId.keys());
    /** @type {string | undefined} */
    let first;
    for (let after = /** @type {Id | undefined} */ ("0"); after;) {
      /** @type {MapResponse} */
      const page = await call("Map", { domain: this.domain, after });
      for (const mark of page.marks) unseen.delete(mark.id);
      this.#take(page);
      [first, after] = [first ?? page.cursor, page.nextAfter];
    }
    for (const id of unseen) this.#remove(id);
    this.#cursor = first;
  }

  /** @param {MapResponse} page */
  #take({ marks, gone, min, max }) {
    this.bounds = { minX: min.x, minZ: min.z, maxX: max.x, maxZ: max.z };
    const now = performance.now();
    for (const id of gone) this.#remove(id);
    for (const read of marks) {
      const { id, type, name, kind, x, y, z, yaw, extent, top } = read;
      const [minX = 0, minZ = 0, maxX = 0, maxZ = 0] = extent;
      const size = Math.hypot(Math.max(-minX, maxX), Math.max(-minZ, maxZ));
      const [old, hue] = [this.byId.get(id), this.#hueOf(type)];
      const index = old?.index ?? this.all.length;
      // Written out, so that all have one layout, which the drawing loop needs to be quick.
      const made = {
        id,
        type,
        name,
        kind,
        x,
        y,
        z,
        yaw,
        extent,
        top,
        index,
        hue,
        size,
        shownX: x,
        shownZ: z,
      };
      const [fromX, fromZ] = [old?.shownX ?? x, old?.shownZ ?? z];
      const mark = old ? Object.assign(old, made) : made;
      const way = Math.hypot(x - fromX, z - fromZ);
      if (way > 0 && way < GLIDE_M) this.gliding.set(mark, [fromX, fromZ, now]);
      else this.gliding.delete(mark);
      this.all[index] = mark;
      this.byId.set(id, mark);
      if (this.waters.delete(mark) || kind === WATER) this.#hasWaterChanged = true;
      if (kind === WATER) this.waters.add(mark);
    }
  }

  /** @param {Id} id */
  #remove(id) {
    const mark = this.byId.get(id);
    const last = mark && this.all.pop();
    if (!mark || !last) return;
    if (last !== mark) this.all[(last.index = mark.index)] = last;
    this.byId.delete(id);
    this.gliding.delete(mark);
    if (this.waters.delete(mark)) this.#hasWaterChanged = true;
  }

  /** @param {string} type */
  #hueOf(type) {
    let hue = this.#hues.get(type);
    hue ??= [...type].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 7);
    this.#hues.set(type, hue);
    return hue;
  }
}

/** Whether a point is over a mark's bbox. @type {(mark: Mark, x: number, z: number) => boolean} */
export function covers(mark, x, z) {
  const [dx, dz, sin, cos] = [x - mark.x, z - mark.z, Math.sin(mark.yaw), Math.cos(mark.yaw)];
  const [across, along] = [dx * cos - dz * sin, dx * sin + dz * cos];
  const [minX, minZ, maxX, maxZ] = mark.extent;
  return across >= minX && across <= maxX && along >= minZ && along <= maxZ;
}
