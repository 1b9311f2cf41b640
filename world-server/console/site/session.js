// What the panels share: who is logged in, what is selected, and the polling of the server.

import { DENIED, Refusal, UNAUTHENTICATED, UNAVAILABLE, setToken } from "./api.js";
import { button, causeOf, h } from "./dom.js";

export const session = {
  mayChange: false,
  /** @type {Id} */
  root: "",
  /** @type {Id | undefined} */
  selected: undefined,
  /** The second of two that are compared. @type {Id | undefined} */
  other: undefined,
  /** The selected entity, and then its ancestors. @type {Outline[]} */
  lineage: [],
  /** @type {Id[]} */
  sees: [],
  /** @type {Id[]} */
  seenBy: [],
  /** Whether the selected entity sees the other. */
  seesOther: false,
};

/** @typedef {"selected" | "inspected" | "changed" | "theme" | "locate" | "enter" | "errors"} Topic */
const topics = new EventTarget();
/** @type {(topic: Topic) => void} */
export const tell = (topic) => void topics.dispatchEvent(new Event(topic));
/** @type {(topic: Topic, listener: () => void) => void} */
export const on = (topic, listener) => topics.addEventListener(topic, listener);

/** With `asOther`, it is compared with what is selected. @param {Id | undefined} id */
export function select(id, asOther = false) {
  if (asOther && session.selected) session.other = id === session.selected ? undefined : id;
  else
    Object.assign(session, { selected: id, other: undefined, lineage: [], sees: [], seenBy: [] });
  tell("selected");
}

/** @param {{name?: string, type: string}} entity */
export const labelOf = (entity) => entity.name || entity.type;

/** @type {(id: Id, label?: string) => HTMLElement} */
export function link(id, label = `#${id}`) {
  const choose = (/** @type {MouseEvent} */ event) => {
    select(id, event.shiftKey);
    location.hash = "world";
    if (!event.shiftKey) tell("locate");
  };
  return button(label, choose, { class: "link", title: `#${id}`, "data-key": `entity ${id}` });
}

/** For a control that changes the world. */
export const changing = () =>
  session.mayChange ? {} : { disabled: true, title: "This account is read-only" };

export const banner = h("p", { class: "banner", role: "alert", hidden: true });

/**
 * Runs `work` so often while `element` shows, one run at a time. Returns a way to run it sooner.
 * @param {HTMLElement} element @param {number} gapMs @param {() => Promise<unknown>} work
 */
export function poll(element, gapMs, work) {
  let [timer, isRunning, isWanted, hasFailed] = [0, false, false, false];
  const run = async () => {
    clearTimeout(timer);
    isWanted = isRunning;
    if (isRunning) return;
    isRunning = true;
    try {
      if (!document.hidden && element.checkVisibility()) {
        await work();
        if (hasFailed) banner.hidden = true;
        hasFailed = false;
      }
    } catch (error) {
      hasFailed = true;
      complain(error);
    }
    isRunning = false;
    timer = window.setTimeout(run, isWanted ? 0 : hasFailed ? 1000 : gapMs);
  };
  addEventListener("hashchange", () => setTimeout(run));
  setTimeout(run);
  return run;
}

/** @param {unknown} error */
function complain(error) {
  const code = error instanceof Refusal ? error.code : undefined;
  if (code === UNAUTHENTICATED || code === DENIED) return logOut();
  if (code === undefined) console.error(error);
  banner.textContent = causeOf(error) + (code === UNAVAILABLE ? ". Trying again…" : "");
  banner.hidden = false;
}

export function logOut() {
  setToken(null);
  location.reload();
}
