// Reloading the rules, applying a file of entities, backups and the audit log.

import { call, stream } from "./api.js";
import { button, card, counted, fill, h, notify, refill, table } from "./dom.js";
import { changing, on, poll, tell } from "./session.js";
import { show } from "./values.js";

const DIFFERENCES = ["", "added", "changed", "removed"];

export function managePage() {
  return h("div", { class: "page" }, rulesCard(), contentCard(), backupCard(), auditCard());
}

/** @type {(verb: string, run: (dryRun: boolean) => Promise<unknown>) => HTMLElement[]} */
const tryOrDo = (verb, run) => [
  button("Dry run", () => run(true), changing()),
  button(verb, () => run(false), { class: "primary", ...changing() }),
];

/** @type {(problems: Problem[], lines: string[], applied: boolean) => HTMLElement[]} */
function report(problems, lines, applied) {
  const problem = (/** @type {Problem} */ { warning, file, line, message, help }) =>
    h(
      "li",
      { class: warning ? "warn" : "bad" },
      `${file}:${line}: ${message}`,
      help && `; ${help}`,
    );
  const verdict = problems.some((it) => !it.warning)
    ? "Nothing was changed, because of these mistakes:"
    : lines.length === 0
      ? "Nothing differs."
      : applied
        ? "Done:"
        : "It would do this:";
  const items = [...problems.map(problem), ...lines.map((it) => h("li", {}, it))];
  return [h("p", {}, verdict), h("ul", { class: "code" }, ...items)];
}

function rulesCard() {
  const outcome = h("div", { role: "status" });
  /** @param {boolean} dryRun */
  const reload = async (dryRun) => {
    fill(outcome, "Reading the world folder…");
    const done = await call("Reload", { dryRun }).finally(() => fill(outcome));
    const lines = done.changes.map((it) => `${DIFFERENCES[it.difference]} ${it.part}`);
    for (const { name, difference, instances, defaults } of done.types) {
      lines.push(
        `${DIFFERENCES[difference]} the type "${name}", with ${counted(instances)} instances`,
      );
      for (const { name, oldValue = {}, newValue = {}, reaches } of defaults) {
        lines.push(`  ${name}: ${show(oldValue)} → ${show(newValue)}, for ${counted(reaches)}`);
      }
    }
    if (done.madeInert !== "0") lines.push(`${counted(done.madeInert)} entities become inert`);
    if (done.revived !== "0") lines.push(`${counted(done.revived)} inert entities come back`);
    fill(outcome, ...report(done.problems, lines, done.applied));
    tell("changed");
  };
  const about =
    "Reads the world folder again, and swaps its types and scripts with players connected.";
  const buttons = h("div", { class: "row" }, ...tryOrDo("Reload", reload));
  return card("Rules", h("p", { class: "quiet" }, about), buttons, outcome);
}

function contentCard() {
  const outcome = h("div", { role: "status" });
  const chooser = h("input", { type: "file", accept: ".toml", "aria-label": "A file of entities" });
  /** @param {boolean} dryRun */
  const apply = async (dryRun) => {
    const chosen = chooser.files?.[0];
    if (!chosen) throw new Error("choose a file first");
    const file = new Uint8Array(await chosen.arrayBuffer());
    const done = await call("Apply", { fileName: chosen.name, file, dryRun });
    const lines = done.changes.map(
      ({ key, difference, fields }) => `${DIFFERENCES[difference]} ${key} ${fields.join(", ")}`,
    );
    fill(outcome, ...report(done.problems, lines, done.applied));
    tell("changed");
  };
  const about =
    "Places a group of entities from a file. Applied again, it changes only what differs.";
  const buttons = h("div", { class: "row" }, chooser, ...tryOrDo("Apply", apply));
  return card("Content", h("p", { class: "quiet" }, about), buttons, outcome);
}

function backupCard() {
  const download = async () => {
    start.disabled = true;
    const pieces = await stream("Backup", { readable: false }).finally(
      () => (start.disabled = false),
    );
    const tick = pieces.at(-1)?.tick;
    if (tick === undefined) throw new Error("the backup ended before its last piece");
    const href = URL.createObjectURL(new Blob(pieces.map((it) => it.bytes)));
    h("a", { href, download: `tick-${tick}.backup` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    notify(`Backed up tick ${counted(tick)}.`);
    tell("changed");
  };
  const start = button("Download a backup", download, changing());
  const about =
    "A copy of the world and its accounts, for world-server run --restore. Play goes on.";
  return card("Backup", h("p", { class: "quiet" }, about), h("div", { class: "row" }, start));
}

function auditCard() {
  const entries = h("div", { class: "audit" });
  /** Where each page so far ends. @type {string[]} */
  const pages = [];
  const element = card("Audit log", entries);
  const refresh = poll(element, 3000, async () => {
    const page = await call("Audit", { before: pages.at(-1), limit: 50 });
    const row = (/** @type {AuditEntry} */ { time, who, from, action, details, error }) => [
      new Date(time).toLocaleString(),
      h("bdi", { title: from }, who),
      action,
      h(
        "bdi",
        { class: "code" },
        details,
        error && h("span", { class: "bad" }, ` refused: ${error}`),
      ),
    ];
    const older = page.nextBefore;
    refill(entries, page, () => [
      table(
        ["When", "Who", "What", "Details"],
        page.entries.map(row),
        "No admin has changed anything.",
      ),
      pages.length > 0 && button("Newer", () => (pages.pop(), refresh())),
      older && button("Older", () => (pages.push(older), refresh())),
    ]);
  });
  on("changed", refresh);
  return element;
}
