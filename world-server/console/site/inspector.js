// The selected entity: where it is, who sees whom and why, and its properties.

import { NOT_FOUND, Refusal, call } from "./api.js";
import { button, counted, fill, form, h, refill, rounded } from "./dom.js";
import { askToCreate, askToDelete, askToMove } from "./edits.js";
import { propertyEditor } from "./properties.js";
import { changing, labelOf, link, on, poll, select, session, tell } from "./session.js";
import { parseId, showVector } from "./values.js";

/** Of those that it sees, and of those that see it. The map shows them all. */
const LISTED = 30;

export function inspectorPanel() {
  const [head, facts, why, sight] = [h("div"), h("dl", { class: "facts" }), h("div"), h("div")];
  const editor = propertyEditor();
  const other = h("input", { placeholder: "Another's id", "aria-label": "Compare with" });
  const compare = form(
    () => select(other.value.trim() ? parseId(other.value) : undefined, true),
    { class: "row" },
    other,
    h("button", {}, "Why?"),
  );
  const details = h(
    "div",
    { class: "stack pad" },
    head,
    facts,
    why,
    sight,
    compare,
    editor.element,
  );
  const empty = h("div", { class: "stack pad quiet" });
  const attributes = { class: "inspector panel scroll", "aria-label": "Selected entity" };
  const panel = h("section", attributes, empty, details);

  /** @param {string} text */
  const showNothing = (text) => {
    [empty.hidden, details.hidden] = [false, true];
    fill(empty, h("h2", {}, text), ...HINTS.map((hint) => h("p", {}, hint)));
  };

  const inspect = async () => {
    const { selected: id, other } = session;
    if (!id) return;
    const [entity, sees, seenBy, lineage] = await Promise.all([
      call("Get", { id }),
      call("Sees", { observer: id }),
      call("SeenBy", { target: id }),
      lineageOf(id),
    ]);
    const lists = [sees.ids, seenBy.ids].map((ids) => ids.filter((it) => it !== id));
    const named = await Promise.all(lists.map((ids) => outlines(ids.slice(0, LISTED))));
    const [second] = other ? await outlines([other]) : [];
    const [own] = lineage;
    if (!own) return;
    const reasons = second ? await Promise.all([explain(own, second), explain(second, own)]) : [];
    if (id !== session.selected) return;

    const seesOther = reasons[0]?.visible ?? false;
    Object.assign(session, { lineage, sees: lists[0], seenBy: lists[1], seesOther });
    [empty.hidden, details.hidden] = [true, false];
    refill(head, [lineage.map(labelOf), id, own.domain, own.inert], () => heading(lineage));
    fill(
      facts,
      ...fact("Type", entity.type),
      ...fact("Position", entity.pos ? showVector(entity.pos) : "none"),
      ...fact("Sphere", `seen within ${rounded(own.radius, 1)} m`),
      ...(own.domain ? fact("Holds", `${counted(own.children)} (${own.domain})`) : []),
    );
    fill(why, ...reasons.map((it) => it.element));
    const counts = lists.map((it) => it.length);
    refill(sight, [counts, named.map((all) => all.map((it) => [it.id, labelOf(it)]))], () => [
      own.observer && chips("Sees", "sees", counts[0], named[0]),
      chips("Seen by", "seen-by", counts[1], named[1]),
    ]);
    editor.show(entity);
    tell("inspected");
  };

  const refresh = poll(panel, 600, () =>
    inspect().catch((error) => {
      if (!(error instanceof Refusal && error.code === NOT_FOUND)) throw error;
      const gone = session.selected;
      select(undefined);
      showNothing(`#${gone} is gone`);
    }),
  );
  on("changed", refresh);
  on("selected", () => (session.selected ? refresh() : showNothing("Nothing is selected")));
  showNothing("Nothing is selected");
  return panel;
}

const HINTS = [
  "Click an entity on the map or in the tree. Shift-click a second to learn why one does or does not see the other.",
  "Drag the selected entity to move it, and double-click the map to create one.",
  "On the map: arrows pan, + and − zoom, Enter selects what is in the middle, Shift and an arrow moves it, F follows it, N creates, Delete deletes. / searches.",
];

/** @type {(ids: Id[]) => Promise<Outline[]>} */
const outlines = async (ids) => (ids.length ? (await call("Outline", { ids })).entities : []);

/** @param {Id} id */
async function lineageOf(id) {
  // The ancestors seldom change, so one call is nearly always enough.
  const known = await outlines([id, ...session.lineage.slice(1).map((it) => it.id)]);
  const lineage = known.filter((it) => it.id === id);
  for (let parent; (parent = lineage.at(-1)?.parent) && lineage.length <= 32;) {
    const wanted = parent;
    const found = known.find((it) => it.id === wanted) ?? (await outlines([wanted]))[0];
    if (!found) break;
    lineage.push(found);
  }
  return lineage;
}

/** @type {(name: string, value: string) => HTMLElement[]} */
const fact = (name, value) => [h("dt", {}, name), h("dd", {}, value)];

/** @param {Outline[]} lineage */
function heading([own, ...ancestors]) {
  const now = () => session.lineage[0] ?? own;
  const crumbs = ancestors.toReversed().flatMap((it) => [link(it.id, labelOf(it)), " / "]);
  const movable = { disabled: !own.parent, ...changing() };
  return [
    h("p", { class: "quiet" }, ...crumbs),
    h(
      "h2",
      { class: "row" },
      h("bdi", {}, labelOf(own)),
      h("span", { class: "id" }, `#${own.id}`),
      own.inert && h("span", { class: "pill warn" }, "inert"),
    ),
    h(
      "div",
      { class: "row wrap" },
      button("Move…", () => askToMove(now()), movable),
      button("Create inside…", () => askToCreate(own.id), changing()),
      button("Delete…", () => askToDelete(now()), movable),
      own.domain === "physical" && !!own.parent && button("Map its inside", () => tell("enter")),
    ),
  ];
}

/** @type {(title: string, kind: string, count: number, named: Outline[]) => HTMLElement} */
function chips(title, kind, count, named) {
  const rest = count > named.length && `and ${counted(count - named.length)} more`;
  return h(
    "div",
    { class: kind },
    h("h3", {}, h("span", { class: "swatch" }), `${title} ${counted(count)}`),
    h("div", { class: "chips quiet" }, ...named.map((it) => link(it.id, labelOf(it))), rest),
  );
}

/** @param {Outline} observer @param {Outline} target */
async function explain(observer, target) {
  const { visible, steps } = await call("Why", { observer: observer.id, target: target.id });
  /** @param {SightStep} step */
  const line = ({ entity, holder, domain, visible, rule, distance, radius }) => {
    const asked = domain ? `The ${domain} domain of #${holder}, about #${entity}` : `#${entity}`;
    const numbers =
      distance !== undefined &&
      ` (${rounded(distance, 1)} m away; radius ${rounded(radius ?? 0, 1)} m)`;
    return h("li", { class: visible ? "" : "bad" }, `${asked}: ${rule}`, numbers);
  };
  const verb = visible ? " sees " : " does not see ";
  const title = h("h3", {}, h("bdi", {}, labelOf(observer)), verb, h("bdi", {}, labelOf(target)));
  const element = h("div", { class: `why ${visible}` }, title, h("ol", {}, ...steps.map(line)));
  return { visible, element };
}
