// What the map shows: one domain, from a camera, with the ground fetched for what is in view.

import { session } from "../session.js";
import { Ground } from "./ground.js";
import { Marks } from "./marks.js";
import { Painter } from "./painter.js";

const SCALES = [0.005, 120];
/** How long the camera rests before the ground is fetched in more detail. */
const REST_MS = 250;

export class View {
  camera = { x: 0, z: 0, scale: 1 };
  marks = new Marks(session.root);
  isFollowing = false;
  /** Where the selected mark is being dragged to. @type {[number, number] | undefined} */
  ghost;
  /** The whole domain, and then what is in view. @type {Ground[]} */
  #grounds = [];
  #isGroundStale = true;
  #groundAt = -Infinity;
  #detailedFor = "";
  #movedAt = 0;
  #isFramePending = false;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.painter = new Painter(canvas, this.camera);
    new ResizeObserver(() => this.redraw()).observe(canvas);
  }

  /** The selected entity's mark, or that of what it is in. */
  get chosen() {
    const ids = [session.selected ?? "", ...session.lineage.map((it) => it.id)];
    return ids.map((id) => this.marks.byId.get(id)).find(Boolean);
  }

  /** @param {Id} domain */
  enter(domain) {
    [this.marks, this.#grounds, this.#groundAt] = [new Marks(domain), [], -Infinity];
    this.redraw();
  }

  async update() {
    const { marks } = this;
    const changed = await marks.update();
    if (changed.any) this.redraw();
    this.#isGroundStale ||= changed.ground;
    const now = performance.now();
    if (this.#isGroundStale && now - this.#groundAt > 2000) {
      const whole = await Ground.fetch(marks, marks.bounds);
      if (marks !== this.marks) return;
      const isFirst = this.#grounds.length === 0;
      [this.#grounds[0], this.#isGroundStale, this.#groundAt, this.#detailedFor] = [
        whole,
        false,
        now,
        "",
      ];
      if (isFirst) this.fit();
      this.redraw();
    }
    if (this.#grounds.length && now - this.#movedAt > REST_MS) await this.#addDetail();
  }

  async #addDetail() {
    const { marks } = this;
    // In steps, so that following a walker does not fetch it at every pace.
    const span = Math.max(this.canvas.clientWidth, this.canvas.clientHeight) / this.camera.scale;
    const step = 2 ** Math.floor(Math.log2(span / 8));
    const half = Math.ceil(span / 2 / step + 0.5) * step;
    const [x, z] = [this.camera.x, this.camera.z].map((it) => Math.round(it / step) * step);
    const area = {
      minX: Math.max(x - half, marks.bounds.minX),
      minZ: Math.max(z - half, marks.bounds.minZ),
      maxX: Math.min(x + half, marks.bounds.maxX),
      maxZ: Math.min(z + half, marks.bounds.maxZ),
    };
    const key = JSON.stringify(area);
    if (key === this.#detailedFor || !(area.minX < area.maxX && area.minZ < area.maxZ)) return;
    const detail = await Ground.fetch(marks, area);
    if (marks === this.marks) [this.#grounds[1], this.#detailedFor] = [detail, key];
    this.redraw();
  }

  /** Shows all the terrain or, on level ground, all that is on it. */
  fit() {
    let { minX, minZ, maxX, maxZ } = this.marks.bounds;
    const relief = this.#grounds[0]?.relief;
    if (relief && relief.low === relief.high && maxX - minX > 100) {
      const { x, z } = this.marks.all[0] ?? { x: (minX + maxX) / 2, z: (minZ + maxZ) / 2 };
      [minX, minZ, maxX, maxZ] = [x - 20, z - 20, x + 20, z + 20];
      for (const { x, z } of this.marks.all) {
        [minX, maxX] = [Math.min(minX, x - 5), Math.max(maxX, x + 5)];
        [minZ, maxZ] = [Math.min(minZ, z - 5), Math.max(maxZ, z + 5)];
      }
    }
    const { clientWidth, clientHeight } = this.canvas;
    const scale = Math.min(clientWidth / (maxX - minX), clientHeight / (maxZ - minZ));
    this.look((minX + maxX) / 2, (minZ + maxZ) / 2, scale);
  }

  /** @param {number} x @param {number} z */
  look(x, z, scale = this.camera.scale) {
    Object.assign(this.camera, { x, z, scale: Math.min(Math.max(scale, SCALES[0]), SCALES[1]) });
    this.#movedAt = performance.now();
    this.redraw();
  }

  /** Keeps the point `about` where it is on the screen. @param {number} factor */
  zoom(factor, about = [this.camera.x, this.camera.z]) {
    const { x, z, scale } = this.camera;
    this.look(x, z, scale * factor);
    const kept = scale / this.camera.scale;
    this.look(about[0] + (x - about[0]) * kept, about[1] + (z - about[1]) * kept);
  }

  /** The place under the pointer. @type {(event: MouseEvent) => [number, number]} */
  under({ offsetX, offsetY }) {
    const [{ x, z, scale }, { clientWidth, clientHeight }] = [this.camera, this.canvas];
    return [x + (offsetX - clientWidth / 2) / scale, z + (offsetY - clientHeight / 2) / scale];
  }

  retheme() {
    this.painter.readTheme();
    for (const ground of this.#grounds) ground.paint(this.marks);
    this.redraw();
  }

  redraw() {
    if (this.#isFramePending) return;
    this.#isFramePending = true;
    requestAnimationFrame((now) => {
      this.#isFramePending = false;
      this.marks.glide(now);
      const { chosen } = this;
      if (chosen && this.isFollowing)
        Object.assign(this.camera, { x: chosen.shownX, z: chosen.shownZ });
      this.painter.paint(this.marks, this.#grounds, chosen, this.ghost);
      if (this.marks.gliding.size) this.redraw();
    });
  }
}
