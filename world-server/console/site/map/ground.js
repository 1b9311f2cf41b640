// Pictures of the ground and its water, shaded by height and slope.

import { call } from "../api.js";
import { covers } from "./marks.js";

/** @typedef {import("./marks.js").Marks} Marks */
/** @typedef {import("./marks.js").Mark} Mark */
/** @typedef {[number, number, number]} Colour */

const SAMPLES = 448;
/** The largest ones are drawn. */
const MOST_WATERS = 48;

/** From the shore to the summit, and from the shallows to the deep. @type {Record<string, Colour[][]>} */
const TINTS = {
  light: [
    [
      [232, 222, 184],
      [186, 212, 158],
      [160, 196, 140],
      [184, 190, 146],
      [200, 188, 164],
      [238, 234, 228],
    ],
    [
      [182, 220, 230],
      [138, 190, 220],
      [116, 168, 208],
    ],
  ],
  dark: [
    [
      [92, 88, 68],
      [56, 82, 60],
      [48, 74, 56],
      [68, 78, 60],
      [86, 82, 72],
      [122, 120, 116],
    ],
    [
      [38, 78, 98],
      [26, 54, 80],
      [19, 39, 63],
    ],
  ],
};

/** The ground over one rectangle. */
export class Ground {
  picture = new OffscreenCanvas(SAMPLES, SAMPLES);

  /** @param {Area} area @param {Relief} relief */
  constructor(area, relief) {
    this.area = area;
    this.relief = relief;
  }

  /** @param {Marks} marks @param {Area} area */
  static async fetch(marks, area) {
    const request = { domain: marks.domain, columns: SAMPLES, rows: SAMPLES, ...area };
    const ground = new Ground(area, await call("Relief", request));
    ground.paint(marks);
    return ground;
  }

  /** @param {Marks} marks */
  paint(marks) {
    const [land, sea] = TINTS[document.documentElement.dataset.theme ?? "light"];
    const [{ heights, low, high }, { minX, minZ, maxX, maxZ }] = [this.relief, this.area];
    const [stepX, stepZ] = [(maxX - minX) / (SAMPLES - 1), (maxZ - minZ) / (SAMPLES - 1)];
    const all = [...marks.waters];
    const endless = Math.max(...all.filter((it) => !it.extent.length).map((it) => it.top));
    const pools = all.filter((it) => it.extent.length).sort((a, b) => b.size - a.size);
    pools.splice(MOST_WATERS);
    const shore = Math.min(Math.max(endless, low), high);

    const image = new ImageData(SAMPLES, SAMPLES);
    for (let row = 0, at = 0; row < SAMPLES; row++) {
      const z = minZ + row * stepZ;
      const near = pools.filter((it) => Math.abs(z - it.z) <= it.size);
      for (let column = 0; column < SAMPLES; column++, at++) {
        const [x, height] = [minX + column * stepX, heights[at]];
        let surface = endless;
        for (const pool of near) if (pool.top > surface && covers(pool, x, z)) surface = pool.top;
        // The light comes from the north-west.
        const rise =
          (column ? (height - heights[at - 1]) / stepX : 0) +
          (row ? (height - heights[at - SAMPLES]) / stepZ : 0);
        const shade = Math.tanh(rise);
        if (surface > height) tint(image, at, sea, (surface - height) / 10, 1 + shade * 0.05);
        else
          tint(
            image,
            at,
            land,
            high > shore ? Math.sqrt(Math.max(height - shore, 0) / (high - shore)) ** 1.3 : 0.2,
            1 + shade * 0.2,
          );
      }
    }
    this.picture.getContext("2d")?.putImageData(image, 0, 0);
  }
}

/** @param {ImageData} image @param {number} at @param {Colour[]} ramp @param {number} share @param {number} light */
function tint({ data }, at, ramp, share, light) {
  const place = Math.min(share, 0.999) * (ramp.length - 1);
  const [from, to, mix] = [ramp[Math.floor(place)], ramp[Math.floor(place) + 1], place % 1];
  for (let part = 0; part < 3; part++) {
    data[at * 4 + part] = (from[part] + (to[part] - from[part]) * mix) * light;
  }
  data[at * 4 + 3] = 255;
}
