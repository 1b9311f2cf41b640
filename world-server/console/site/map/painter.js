// Draws the map. A crowd is written straight into pixels; only a few thousand get shapes and names.

import { contextOf, themed } from "../dom.js";
import { session } from "../session.js";
import { ABSENT, CREATURE, PLAYER, WATER } from "./marks.js";

/** @typedef {import("./marks.js").Marks} Marks */
/** @typedef {import("./marks.js").Mark} Mark */
/** @typedef {import("./ground.js").Ground} Ground */
/** @typedef {{x: number, z: number, scale: number}} Camera Its middle, and pixels to a metre. */
/** @typedef {CanvasRenderingContext2D} Context */

const MOST_SHAPES = 2500;
const MOST_LABELS = 120;
const MOST_RINGS = 2000;
const INKS = /** @type {const} */ ([
  "text",
  "panel",
  "chosen",
  "sees",
  "seen-by",
  "good",
  "bad",
  "player",
]);

export class Painter {
  /** @type {Record<string, string>} */
  #ink = {};
  /** A colour for each hue, as CSS and as a pixel. @type {string[]} */
  #fills = [];
  #pixels = new Uint32Array();
  #dots = new OffscreenCanvas(1, 1);
  #image = new ImageData(1, 1);

  /** @param {HTMLCanvasElement} canvas @param {Camera} camera */
  constructor(canvas, camera) {
    this.canvas = canvas;
    this.camera = camera;
    this.readTheme();
  }

  readTheme() {
    for (const name of INKS) this.#ink[name] = themed(name);
    const lightness = document.documentElement.dataset.theme === "dark" ? 68 : 38;
    this.#fills = Array.from({ length: 360 }, (_, hue) => `hsl(${hue} 42% ${lightness}%)`);
    const strip = /** @type {OffscreenCanvasRenderingContext2D} */ (
      new OffscreenCanvas(360, 1).getContext("2d")
    );
    this.#fills.forEach((fill, hue) => ((strip.fillStyle = fill), strip.fillRect(hue, 0, 1, 1)));
    this.#pixels = new Uint32Array(strip.getImageData(0, 0, 360, 1).data.buffer);
  }

  /** @param {Marks} marks @param {Ground[]} grounds @param {Mark | undefined} chosen @param {[number, number] | undefined} ghost Where it is being dragged to. */
  paint(marks, grounds, chosen, ghost) {
    const { context, width, height } = contextOf(this.canvas);
    if (!width || !height) return;
    const { scale } = this.camera;
    const [left, top] = [width / 2 - this.camera.x * scale, height / 2 - this.camera.z * scale];
    /** @type {(mark: Mark) => [number, number]} */
    const place = (mark) => [left + mark.shownX * scale, top + mark.shownZ * scale];
    for (const { picture, area } of grounds) {
      const size = /** @type {const} */ ([
        (area.maxX - area.minX) * scale,
        (area.maxZ - area.minZ) * scale,
      ]);
      context.drawImage(picture, left + area.minX * scale, top + area.minZ * scale, ...size);
    }

    /** @type {Mark[][]} */
    const [things, players] = [[], []];
    for (const mark of marks.all) {
      const x = left + mark.shownX * scale;
      const y = top + mark.shownZ * scale;
      const edge = mark.size * scale + 8;
      if (x < -edge || y < -edge || x > width + edge || y > height + edge) continue;
      if (mark.kind === PLAYER) players.push(mark);
      else if (mark.kind !== WATER) things.push(mark);
    }
    if (things.length > MOST_SHAPES) this.#scatter(context, things, left, top, width, height);
    else for (const mark of things) this.#shape(context, mark, place(mark));
    for (const mark of players) this.#shape(context, mark, place(mark));
    this.#sight(context, marks, chosen, place);
    if (ghost)
      ring(context, [left + ghost[0] * scale, top + ghost[1] * scale], 9, this.#ink.chosen, 2);

    const named =
      things.length > MOST_SHAPES || scale < 2 ? [] : things.filter((it) => it.name || scale > 14);
    this.#labels(context, [...(chosen ? [chosen] : []), ...players, ...named], place);
    this.#ruler(context, height);
    if (this.canvas.matches(":focus-visible"))
      ring(context, [width / 2, height / 2], 12, this.#ink.text, 1);
  }

  /** @param {Context} context @param {Mark[]} marks @param {number} left @param {number} top @param {number} width @param {number} height */
  #scatter(context, marks, left, top, width, height) {
    if (this.#image.width !== width || this.#image.height !== height) {
      [this.#image, this.#dots] = [
        new ImageData(width, height),
        new OffscreenCanvas(width, height),
      ];
    }
    const [pixels, colours] = [new Uint32Array(this.#image.data.buffer).fill(0), this.#pixels];
    const [{ scale }, isSparse] = [this.camera, marks.length * 24 < width * height];
    for (const mark of marks) {
      const x = (left + mark.shownX * scale) | 0;
      const y = (top + mark.shownZ * scale) | 0;
      if (x < 0 || y < 0 || x >= width - 1 || y >= height - 1) continue;
      const at = y * width + x;
      pixels[at] = colours[mark.hue];
      if (isSparse) pixels[at + 1] = pixels[at + width] = pixels[at + width + 1] = pixels[at];
    }
    this.#dots.getContext("2d")?.putImageData(this.#image, 0, 0);
    context.drawImage(this.#dots, 0, 0);
  }

  /** @param {Context} context @param {Mark} mark @param {[number, number]} place */
  #shape(context, mark, [x, y]) {
    const { scale } = this.camera;
    const isAlive = mark.kind === PLAYER || mark.kind === CREATURE;
    context.fillStyle = mark.kind === PLAYER ? this.#ink.player : this.#fills[mark.hue];
    context.globalAlpha = mark.kind === ABSENT ? 0.3 : 1;
    if (!isAlive && mark.size * scale < 3) {
      const side = Math.min(2.5 + scale / 3, 5);
      context.fillRect(x - side / 2, y - side / 2, side, side);
    } else {
      context.save();
      context.translate(x, y);
      context.rotate(-mark.yaw);
      context.beginPath();
      if (isAlive) {
        const size = Math.max(mark.size * scale, mark.kind === PLAYER ? 7 : 5);
        for (const [across, along] of [
          [0, -1],
          [0.75, 0.8],
          [0, 0.4],
          [-0.75, 0.8],
        ]) {
          context.lineTo(across * size, along * size);
        }
        context.closePath();
        [context.strokeStyle, context.lineWidth] = [this.#ink.panel, 2];
      } else {
        const [minX, minZ, maxX, maxZ] = mark.extent.map((it) => it * scale);
        context.rect(minX, minZ, maxX - minX, maxZ - minZ);
        [context.strokeStyle, context.lineWidth] = [context.fillStyle, 1];
      }
      context.stroke();
      if (!isAlive) context.globalAlpha *= 0.5;
      context.fill();
      context.restore();
    }
    context.globalAlpha = 1;
  }

  /** The selection's sphere, what it sees, and who sees it.
   * @param {Context} context @param {Marks} marks @param {Mark | undefined} chosen @param {(mark: Mark) => [number, number]} place */
  #sight(context, marks, chosen, place) {
    if (!chosen) return;
    const [at, ink] = [place(chosen), this.#ink];
    const radius = session.lineage.find((it) => it.id === chosen.id)?.radius ?? 0;
    ring(context, at, Math.min(radius * this.camera.scale, 1e5), ink.chosen, 1.5);
    [context.fillStyle, context.globalAlpha] = [ink.chosen, 0.08];
    context.fill();
    context.globalAlpha = 1;
    const found = (/** @type {Id[]} */ ids) =>
      ids.slice(0, MOST_RINGS).flatMap((id) => marks.byId.get(id) ?? []);
    for (const mark of found(session.sees)) ring(context, place(mark), 5, ink.sees, 1.2);
    for (const mark of found(session.seenBy)) ring(context, place(mark), 10, ink["seen-by"], 2);
    for (const other of found(session.other ? [session.other] : [])) {
      ring(context, place(other), 13, session.seesOther ? ink.good : ink.bad, 2.5);
      context.setLineDash(session.seesOther ? [] : [6, 5]);
      context.beginPath();
      context.moveTo(...at);
      context.lineTo(...place(other));
      context.stroke();
      context.setLineDash([]);
    }
    ring(context, at, 12, ink.chosen, 2.5);
  }

  /** The earlier ones win where they would overlap.
   * @param {Context} context @param {Mark[]} marks @param {(mark: Mark) => [number, number]} place */
  #labels(context, marks, place) {
    /** @type {[number, number, number][]} */
    const taken = [];
    [context.textAlign, context.lineJoin, context.lineWidth] = ["center", "round", 3];
    [context.strokeStyle, context.fillStyle] = [this.#ink.panel, this.#ink.text];
    for (const mark of marks.slice(0, MOST_LABELS)) {
      const [[x, y], text] = [place(mark), (mark.name || mark.type).slice(0, 32)];
      const half = context.measureText(text).width / 2 + 3;
      if (taken.some((it) => Math.abs(it[0] - x) < it[2] + half && Math.abs(it[1] - y) < 14))
        continue;
      taken.push([x, y, half]);
      context.strokeText(text, x, y - 16);
      context.fillText(text, x, y - 16);
    }
  }

  /** @param {Context} context @param {number} height */
  #ruler(context, height) {
    const power = 10 ** Math.floor(Math.log10(120 / this.camera.scale));
    const metres = power * ([5, 2].find((it) => it * power * this.camera.scale <= 120) ?? 1);
    [context.textAlign, context.fillStyle] = ["left", this.#ink.text];
    context.fillRect(14, height - 14, metres * this.camera.scale, 2);
    context.fillText(`${Number(metres.toPrecision(1))} m`, 14, height - 20);
  }
}

/** @param {Context} context @param {[number, number]} place @param {number} radius @param {string} colour @param {number} weight */
function ring(context, [x, y], radius, colour, weight) {
  [context.strokeStyle, context.lineWidth] = [colour, weight];
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.stroke();
}
