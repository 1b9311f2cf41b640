// The live tail of ops, and the count of scripts' errors.

import { call } from "./api.js";
import { button, counted, fill, h, menu } from "./dom.js";
import { link, on, poll, session, tell } from "./session.js";

const KEPT = 300;
const OPS = "create delete move set talk use wield hit tick trade enter leave timer named";
/** @type {[string, string][]} */
const KINDS = [
  ["", "Everything"],
  ["error print", "Scripts"],
  ["joined left", "Joins"],
  ["event", "Events"],
  ...OPS.split(" ").map((op) => /** @type {[string, string]} */ ([op, op])),
];

export function tailPanel() {
  /** @type {string | undefined} */
  let cursor;
  /** Counts the changes of filter, so that an answer to an old one is dropped. */
  let round = 0;
  const restart = () => {
    [cursor, round] = [undefined, round + 1];
    fill(lines);
    refresh();
  };
  const kinds = menu(KINDS, { "aria-label": "Kind", onchange: restart });
  const text = h("input", { placeholder: "Filter", "aria-label": "Filter ops", oninput: restart });
  const [own, failed] = [0, 1].map(() => h("input", { type: "checkbox", onchange: restart }));
  const held = h("input", { type: "checkbox" });
  const lines = h("div", { class: "lines scroll", role: "log", tabindex: "0", "aria-live": "off" });
  const bar = h(
    "div",
    { class: "bar row" },
    h("h2", {}, "Ops"),
    kinds,
    text,
    h("label", { class: "row" }, own, "Selected"),
    h("label", { class: "row" }, failed, "Failed"),
    h("label", { class: "row" }, held, "Hold"),
    button("Clear", () => fill(lines)),
  );
  const panel = h("section", { class: "tail panel", "aria-label": "Ops" }, bar, lines);

  const refresh = poll(panel, 300, async () => {
    if (held.checked) return;
    const asked = round;
    const answer = await call("Tail", {
      after: cursor,
      kinds: kinds.value ? kinds.value.split(" ") : [],
      entity: own.checked ? (session.selected ?? "0") : undefined,
      failed: failed.checked,
      text: text.value.trim(),
    });
    if (asked !== round) return;
    cursor = answer.cursor;
    const isAtEnd = lines.scrollTop + lines.clientHeight >= lines.scrollHeight - 30;
    const missed = Number(answer.missed) + Math.max(answer.happenings.length - KEPT, 0);
    lines.append(...answer.happenings.slice(-KEPT).map(line));
    if (missed)
      lines.append(h("p", { class: "quiet" }, `${counted(missed)} more came too fast to show`));
    while (lines.children.length > KEPT) lines.firstChild?.remove();
    if (isAtEnd) lines.scrollTop = lines.scrollHeight;
  });
  on("selected", () => own.checked && restart());
  on("errors", () => {
    [kinds.value, text.value] = ["error print", ""];
    own.checked = failed.checked = held.checked = false;
    restart();
  });
  return panel;
}

/** @param {Happening} happening */
function line({ tick, kind, actor, target, targetType, details, error, depth }) {
  return h(
    "div",
    { class: error === undefined ? "line" : "line failed" },
    h("span", { class: "id" }, tick),
    h("span", { class: "kind" }, "·".repeat(Math.min(depth, 4)) + kind),
    h("span", {}, actor && link(actor), actor && " → ", link(target, `${targetType} #${target}`)),
    h("span", {}, h("bdi", {}, details), error && h("bdi", { class: "bad" }, ` ${error}`)),
  );
}

/** It shows on every page, until it is clicked. */
export function errorBadge() {
  /** @type {string | undefined} */
  let cursor;
  let count = 0;
  const open = () => {
    [count, badge.hidden, location.hash] = [0, true, "world"];
    tell("errors");
  };
  const badge = button("", open, { class: "pill bad", hidden: true });
  poll(document.body, 1500, async () => {
    const answer = await call("Tail", { after: cursor, kinds: ["error"] });
    [cursor, count] = [answer.cursor, count + answer.happenings.length];
    badge.hidden = count === 0;
    badge.textContent = `${counted(count)} script error${count === 1 ? "" : "s"}`;
  });
  return badge;
}
