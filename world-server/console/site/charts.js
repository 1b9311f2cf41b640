// The last ten minutes: tick time by phase, clients, bandwidth and the store's lag.

import { call } from "./api.js";
import { card, contextOf, fill, h, menu, rounded, themed } from "./dom.js";
import { on, poll } from "./session.js";

const [LEFT, BOTTOM, TOP] = [46, 20, 8];
const MOST_SAMPLES = 600;
const HUES = [205, 25, 265, 50, 150, 185, 320, 0, 95, 240, 170, 35, 290];

/** @typedef {{name: string, colour: string, read: (sample: Sample) => number}} Series */

export function chartsPage() {
  /** @type {Sample[]} */
  let samples = [];
  /** @type {string[]} */
  let phases = [];
  /** @type {[string, string][]} */
  const spans = [
    ["60", "The last minute"],
    ["180", "The last 3 minutes"],
    ["600", "The last 10 minutes"],
  ];
  const span = menu(spans, { "aria-label": "Time shown", onchange: () => draw() });
  /** @type {(name: string, read: Series["read"]) => () => Series[]} */
  const single = (name, read) => () => [{ name, read, colour: themed("accent") }];
  const byPhase = () =>
    phases.map((name, at) => ({
      name: name.replace("_", " "),
      colour: `hsl(${HUES[at % HUES.length]} 62% ${at % 2 ? 60 : 48}%)`,
      read: (/** @type {Sample} */ sample) => sample.phaseMs[at],
    }));
  const charts = [
    chart("Tick time by phase", "ms", 0.1, byPhase),
    chart(
      "Longest tick",
      "ms",
      1,
      single("each second", (it) => it.longestTickMs),
    ),
    chart(
      "Clients",
      "",
      4,
      single("playing", (it) => it.clients),
    ),
    chart(
      "Bandwidth",
      "KiB/s",
      4,
      single("to all clients", (it) => it.sentBytesPerS / 1024),
    ),
    chart(
      "Store lag",
      "ms",
      20,
      single("oldest unwritten change", (it) => it.storeLagMs),
    ),
  ];
  const grid = h("div", { class: "charts" }, ...charts.map((it) => it.element));
  const page = h("div", { class: "page wide" }, h("div", { class: "row end" }, span), grid);
  const draw = () => charts.forEach((it) => it.draw(samples, Number(span.value)));
  poll(page, 1000, async () => {
    const history = await call("History", { afterMs: samples.at(-1)?.timeMs ?? "0" });
    [phases, samples] = [history.phases, [...samples, ...history.samples].slice(-MOST_SAMPLES)];
    draw();
  });
  on("theme", draw);
  return page;
}

/**
 * Its series are stacked. The legend gives the latest values, or those under the pointer.
 * @param {string} title @param {string} unit @param {number} leastTop @param {() => Series[]} makeSeries
 */
function chart(title, unit, leastTop, makeSeries) {
  /** @type {number | undefined} */
  let pointer;
  let redraw = () => {};
  const canvas = h("canvas", {
    role: "img",
    "aria-label": `A chart of ${title.toLowerCase()}; the latest figures follow`,
    onpointermove: (event) => ((pointer = event.offsetX), redraw()),
    onpointerleave: () => ((pointer = undefined), redraw()),
  });
  const legend = h("ul", { class: "legend" });

  /** @param {Sample[]} all @param {number} seconds */
  const draw = (all, seconds) => {
    redraw = () => draw(all, seconds);
    const { context, width, height } = contextOf(canvas);
    const [series, end] = [makeSeries(), Number(all.at(-1)?.timeMs)];
    const samples = all.filter((it) => end - Number(it.timeMs) <= seconds * 1000);
    const totals = samples.map((sample) => series.reduce((sum, it) => sum + it.read(sample), 0));
    const step = roundUp(Math.max(leastTop, ...totals) / 4);
    const xAt = (/** @type {number} */ ago) => width - ((width - LEFT) * ago) / seconds;
    const xs = samples.map((it) => xAt((end - Number(it.timeMs)) / 1000));
    const yOf = (/** @type {number} */ value) =>
      height - BOTTOM - ((height - BOTTOM - TOP) * value) / (4 * step);

    const [rule, ink] = [themed("line"), themed("quiet")];
    [context.textAlign, context.textBaseline] = ["right", "middle"];
    for (let mark = 0; mark <= 4; mark++) {
      context.fillStyle = rule;
      context.fillRect(LEFT, Math.round(yOf(mark * step)), width, 1);
      context.fillStyle = ink;
      context.fillText(rounded(mark * step, 3), LEFT - 8, yOf(mark * step));
      const ago = (mark * seconds) / 4;
      context.fillText(mark ? `−${ago} s` : "now", xAt(ago) + (mark ? 14 : 0), height - 6);
    }
    let floor = samples.map(() => 0);
    for (const { colour, read } of series) {
      const top = samples.map((sample, at) => floor[at] + read(sample));
      const outline = new Path2D();
      xs.forEach((x, at) => outline.lineTo(x, yOf(top[at])));
      const area = new Path2D(outline);
      for (let at = xs.length - 1; at >= 0; at--) area.lineTo(xs[at], yOf(floor[at]));
      [context.fillStyle, context.strokeStyle, context.lineWidth] = [colour, colour, 1.5];
      context.globalAlpha = series.length > 1 ? 0.9 : 0.18;
      context.fill(area);
      context.globalAlpha = 1;
      if (series.length === 1) context.stroke(outline);
      floor = top;
    }

    const at = xs.findIndex((x) => x >= (pointer ?? Infinity));
    context.fillStyle = ink;
    if (at >= 0) context.fillRect(xs[at], TOP, 1, height - BOTTOM - TOP);
    const sample = samples.at(at);
    const entry = (/** @type {Series} */ { name, colour, read }) => {
      const swatch = h("span", { class: "swatch" });
      swatch.style.background = colour;
      return h(
        "li",
        {},
        swatch,
        name,
        h("b", {}, sample ? ` ${rounded(read(sample), 3)} ${unit}` : ""),
      );
    };
    fill(legend, ...series.map(entry));
  };
  return { element: card(unit ? `${title}, in ${unit}` : title, canvas, legend), draw };
}

/** To 1, 2 or 5 times a power of ten. @param {number} value */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((it) => it * power >= value) ?? 10);
}
