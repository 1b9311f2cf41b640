// The map's controls, by pointer and by keyboard.

import { Refusal, UNAVAILABLE, call } from "../api.js";
import { button, counted, h } from "../dom.js";
import { askToCreate, askToDelete } from "../edits.js";
import { changing, on, poll, select, session, tell } from "../session.js";
import { GAP_MS } from "./marks.js";
import { View } from "./view.js";

/** How near a click must be to a mark, and how far a press must move to be a drag. */
const [REACH_PIXELS, DRAG_PIXELS] = [10, 4];
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function mapPanel() {
  /** @type {{at: [number, number], pixel: [number, number], isCarrying: boolean, isDrag: boolean} | undefined} */
  let press;
  /** @type {HTMLCanvasElement} */
  const canvas = h("canvas", {
    tabindex: "0",
    role: "application",
    "aria-label": "Map. Arrows pan, plus and minus zoom, and Enter selects what is in the middle.",
    onpointerdown: (event) => event.button === 0 && grab(event),
    onpointermove: (event) => drag(event),
    onpointerup: (event) => release(event),
    onpointercancel: () => (press = view.ghost = undefined),
    ondblclick: (event) => create(view.under(event)),
    onkeydown: (event) => type(event),
    onfocus: () => view.redraw(),
    onblur: () => view.redraw(),
    onwheel: (event) => {
      event.preventDefault();
      view.zoom(2 ** (-event.deltaY / (event.deltaMode ? 10 : 300)), view.under(event));
    },
  });
  const view = new View(canvas);
  /** @type {() => [number, number]} */
  const middle = () => [view.camera.x, view.camera.z];
  /** @param {[number, number]} at */
  const pick = ([x, z], pixels = REACH_PIXELS) => view.marks.pick(x, z, pixels / view.camera.scale);
  /** @type {(x: number, z: number) => Promise<number>} */
  const groundAt = async (x, z) =>
    (await call("Ground", { x, z, domain: view.marks.domain })).height;

  /** @param {boolean} isFollowing */
  const setFollowing = (isFollowing) => {
    [view.isFollowing, follow.ariaPressed] = [isFollowing, String(isFollowing)];
    view.redraw();
  };
  /** @param {[number, number]} at */
  const create = async ([x, z]) => {
    if (session.mayChange) await askToCreate(view.marks.domain, { x, y: await groundAt(x, z), z });
  };
  /** It keeps its height above the ground. @param {number} dx @param {number} dz */
  const shift = async (dx, dz) => {
    const mark = view.marks.byId.get(session.selected ?? "");
    if (!mark || !session.mayChange) return;
    const from = (await call("Get", { id: mark.id })).pos ?? mark;
    const [x, z] = [from.x + dx, from.z + dz];
    const [before, after] = await Promise.all([groundAt(from.x, from.z), groundAt(x, z)]);
    await call("Move", { id: mark.id, pos: { x, y: from.y - before + after, z } });
    tell("changed");
  };

  /** @param {PointerEvent} event */
  const grab = (event) => {
    const at = view.under(event);
    // Only what is selected can be dragged, so that a pan never moves anything by mistake.
    const isCarrying = session.mayChange && !!session.selected && pick(at)?.id === session.selected;
    press = { at, pixel: [event.offsetX, event.offsetY], isCarrying, isDrag: false };
    canvas.setPointerCapture(event.pointerId);
  };
  /** @param {PointerEvent} event */
  const drag = (event) => {
    const [x, z] = view.under(event);
    place.textContent = `x ${x.toFixed(1)}  z ${z.toFixed(1)}`;
    if (!press) return;
    const [fromX, fromY] = press.pixel;
    press.isDrag ||= Math.hypot(event.offsetX - fromX, event.offsetY - fromY) > DRAG_PIXELS;
    if (!press.isDrag) return;
    setFollowing(false);
    if (press.isCarrying) view.ghost = [x, z];
    else view.look(view.camera.x + press.at[0] - x, view.camera.z + press.at[1] - z);
  };
  /** @param {PointerEvent} event */
  const release = async (event) => {
    const [ended, [x, z]] = [press, view.under(event)];
    press = view.ghost = undefined;
    view.redraw();
    if (ended && !ended.isDrag) select(pick([x, z])?.id, event.shiftKey);
    else if (ended?.isCarrying) await shift(x - ended.at[0], z - ended.at[1]);
  };
  /** @param {KeyboardEvent} event */
  const type = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [own] = session.lineage;
    /** @param {[number, number]} way */
    const steer = ([dx, dz]) => {
      if (event.shiftKey) return shift(dx, dz);
      setFollowing(false);
      const pace = 40 / view.camera.scale;
      view.look(view.camera.x + dx * pace, view.camera.z + dz * pace);
    };
    /** @type {Record<string, () => unknown>} */
    const keys = {
      "+": () => view.zoom(1.5),
      "=": () => view.zoom(1.5),
      "-": () => view.zoom(1 / 1.5),
      home: () => view.fit(),
      enter: () => select(pick(middle(), 40)?.id, event.shiftKey),
      escape: () => (press ? (press = view.ghost = undefined) : select(undefined)),
      delete: () => own && session.mayChange && askToDelete(own),
      f: () => setFollowing(!view.isFollowing),
      n: () => create(middle()),
    };
    const act =
      event.key in ARROWS ? () => steer(ARROWS[event.key]) : keys[event.key.toLowerCase()];
    if (act === undefined) return;
    event.preventDefault();
    return act();
  };

  /** @param {Id} domain */
  const enter = (domain) => {
    view.enter(domain);
    outside.hidden = domain === session.root;
    refresh();
  };
  const follow = button("Follow", () => setFollowing(!view.isFollowing), {
    "aria-pressed": "false",
  });
  const outside = button("← Whole world", () => enter(session.root), { hidden: true });
  const tools = h(
    "div",
    { class: "tools row" },
    outside,
    button("Create…", () => create(middle()), changing()),
    follow,
    button("Fit", () => (setFollowing(false), view.fit())),
    button("+", () => view.zoom(1.5), { "aria-label": "Zoom in" }),
    button("−", () => view.zoom(1 / 1.5), { "aria-label": "Zoom out" }),
  );
  const [count, place] = [h("span"), h("span")];
  const caption = h("p", { class: "caption row" }, count, place);
  const panel = h("section", { class: "map panel", "aria-label": "Map" }, canvas, tools, caption);

  const refresh = poll(panel, GAP_MS, async () => {
    await view.update().catch((error) => {
      const isGone = error instanceof Refusal && error.code !== UNAVAILABLE;
      if (!isGone || view.marks.domain === session.root) throw error;
      enter(session.root);
    });
    count.textContent = `${counted(view.marks.all.length)} on the map`;
  });
  let isLocating = false;
  const locate = () => {
    const { chosen, camera } = view;
    if (chosen && isLocating) view.look(chosen.x, chosen.z, Math.max(camera.scale, 4));
    isLocating &&= !chosen && session.lineage.length === 0;
    view.redraw();
  };
  on("locate", () => ((isLocating = true), locate()));
  on("inspected", locate);
  on("selected", () => view.redraw());
  on("changed", refresh);
  on("enter", () => enter(session.selected ?? session.root));
  on("theme", () => view.retheme());
  return panel;
}
