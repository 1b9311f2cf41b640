// The tree of entities, and the search.

import { NOT_FOUND, Refusal, call } from "./api.js";
import { counted, h, refill } from "./dom.js";
import { labelOf, on, poll, select, session, tell } from "./session.js";

const PAGE = 100;
/** The most that one call gives. Beyond it, the search finds the rest. */
const MOST = 5000;

/**
 * @typedef {object} Row An entity, or with `more` the way to more of its children.
 * @property {Id} id
 * @property {number} level
 * @property {string} label
 * @property {string} [note]
 * @property {boolean} [open] Absent if it has no children.
 * @property {boolean} [more]
 */

export function treePanel() {
  /** How many children of each open entity are wanted. The empty id is the search. */
  const wanted = new Map([[session.root, PAGE]]);
  /** @type {Row[]} */
  let rows = [];
  const search = h("input", {
    type: "search",
    placeholder: "Search by name, type or id",
    "aria-label": "Search entities",
    oninput: () => (wanted.set("", PAGE), refresh()),
    onkeydown: (/** @type {KeyboardEvent} */ event) => {
      if (event.key === "ArrowDown" || event.key === "Enter") focus(0);
    },
  });
  const list = h("div", { role: "tree", "aria-label": "Entities", class: "scroll" });
  const panel = h("section", { class: "tree panel" }, h("div", { class: "bar" }, search), list);

  /** @type {(entity: Outline, level: number) => Promise<Row[]>} */
  const branch = async (entity, level) => {
    const { id, children } = entity;
    const [limit, isLeaf] = [wanted.get(id), children === "0"];
    const note = entity.inert ? "inert" : isLeaf ? "" : counted(children);
    const row = { id, level, label: labelOf(entity), note, open: isLeaf ? undefined : !!limit };
    if (!limit || isLeaf) return [row];
    const page = await call("ListChildren", { parent: id, after: "0", limit });
    const inner = await Promise.all(page.entities.map((it) => branch(it, level + 1)));
    const label = `${counted(Number(children) - limit)} more…`;
    return [
      row,
      ...inner.flat(),
      ...(page.more ? [{ id, level: level + 1, label, more: true }] : []),
    ];
  };

  /** @type {(text: string) => Promise<Row[]>} */
  const matches = async (text) => {
    const limit = wanted.get("") ?? PAGE;
    const { entities } = await call("Find", { text, after: "0", limit });
    const found = entities.map(({ id, type, props }) => {
      const name = props.name?.string;
      return { id, level: 0, label: name || type, note: name && type };
    });
    return found.length < limit
      ? found
      : [...found, { id: "", level: 0, label: "More…", more: true }];
  };

  /** A search goes through the whole world, so it is not repeated by itself. */
  let searched = "";
  const refresh = poll(panel, 2000, async () => {
    const text = search.value.trim().replace(/^#/, "");
    const key = text && `${wanted.get("")} ${text}`;
    if (text && key === searched) return;
    try {
      const root = async () => (await call("Outline", { ids: [session.root] })).entities[0];
      rows = text ? await matches(text) : await branch(await root(), 0);
    } catch (error) {
      // An open entity has just been deleted. The next round does without it.
      if (!(error instanceof Refusal && error.code === NOT_FOUND)) throw error;
    }
    searched = key;
    draw();
  });

  /** @param {number} at */
  const focus = (at) => {
    const item = list.children[Math.max(0, Math.min(at, rows.length - 1))];
    if (item instanceof HTMLElement) item.focus();
  };
  /** @type {(row: Row, isOpen: boolean) => void} */
  const fold = (row, isOpen) => {
    if (isOpen) wanted.set(row.id, PAGE);
    else wanted.delete(row.id);
    refresh();
  };
  /** @type {(row: Row, asOther: boolean) => void} */
  const choose = (row, asOther) => {
    if (row.more) {
      wanted.set(row.id, Math.min((wanted.get(row.id) ?? PAGE) * 3, MOST));
      return void refresh();
    }
    select(row.id, asOther);
    if (!asOther) tell("locate");
  };
  /** @type {(event: KeyboardEvent, row: Row, at: number) => void} */
  const press = (event, row, at) => {
    const parent = () => rows.findLastIndex((it, index) => index < at && it.level < row.level);
    /** @type {Record<string, () => void>} */
    const keys = {
      ArrowDown: () => focus(at + 1),
      ArrowUp: () => focus(at - 1),
      Home: () => focus(0),
      End: () => focus(rows.length),
      ArrowRight: () => (row.open === false ? fold(row, true) : focus(at + 1)),
      ArrowLeft: () => (row.open ? fold(row, false) : focus(parent())),
      Enter: () => choose(row, event.shiftKey),
      " ": () => choose(row, event.shiftKey),
    };
    if (event.key in keys) event.preventDefault();
    keys[event.key]?.();
  };

  /** @type {(row: Row, at: number, isStop: boolean) => HTMLElement} */
  const item = (row, at, isStop) => {
    const isChosen = !row.more && (row.id === session.selected || row.id === session.other);
    const onclick = (/** @type {Event} */ event) => (event.stopPropagation(), fold(row, !row.open));
    const element = h(
      "div",
      {
        role: "treeitem",
        tabindex: isStop ? "0" : "-1",
        "data-key": `${row.id} ${row.more}`,
        "aria-level": String(row.level + 1),
        "aria-selected": String(isChosen),
        "aria-expanded": row.open === undefined ? undefined : String(row.open),
        onclick: (event) => choose(row, event.shiftKey),
        onkeydown: (event) => press(event, row, at),
      },
      h("span", { class: "twisty", ...(row.open === undefined ? {} : { onclick }) }),
      h("bdi", { class: row.more ? "quiet" : "" }, row.label),
      row.note && h("span", { class: "pill" }, row.note),
      !row.more && h("span", { class: "id" }, `#${row.id}`),
    );
    element.style.paddingLeft = `${row.level * 14 + 4}px`;
    return element;
  };

  const draw = () =>
    refill(list, [rows, session.selected, session.other], () => {
      const stop = rows.findIndex((it) => it.id === session.selected);
      if (rows.length === 0) return [h("p", { class: "quiet pad" }, "Nothing matches.")];
      return rows.map((row, at) => item(row, at, at === Math.max(stop, 0)));
    });

  on("selected", draw);
  on("changed", () => ((searched = ""), refresh()));
  addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof Element && event.target.matches("input, select");
    if (event.key !== "/" || isTyping || !panel.checkVisibility()) return;
    event.preventDefault();
    search.focus();
  });
  return panel;
}
