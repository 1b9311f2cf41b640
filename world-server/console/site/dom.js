// Elements, dialogs and notices. All text goes in as text nodes, so nothing a player wrote is markup.

/** @typedef {Node | string | false | undefined} Child */
/** @typedef {Record<string, string | boolean | undefined | ((event: any) => unknown)>} Attributes */

/**
 * An element. A function is a listener, as in `onclick`, and its failure is shown.
 * @type {<T extends keyof HTMLElementTagNameMap>(tag: T, attributes?: Attributes, ...children: Child[]) => HTMLElementTagNameMap[T]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name.slice(2), (event) => attempt(() => value(event)));
    } else if (value !== undefined && value !== false) {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
  fill(element, ...children);
  return element;
}

/** @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.filter((it) => it !== undefined && it !== false));
}

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Fills an element again if `data` has changed, and keeps the focus on the part with the same
 * `data-key`, so that live panels can be worked by keyboard.
 * @param {Element} element @param {unknown} data @param {() => Child[]} build
 */
export function refill(element, data, build) {
  const text = JSON.stringify(data) ?? "";
  if (shown.get(element) === text) return;
  shown.set(element, text);
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  const key = focused?.getAttribute("data-key");
  fill(element, ...build());
  const again = key && element.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (again instanceof HTMLElement) again.focus({ preventScroll: true });
}

/** @type {(label: string, onclick: (event: MouseEvent) => unknown, more?: Attributes) => HTMLButtonElement} */
export const button = (label, onclick, more = {}) =>
  h("button", { type: "button", onclick, "data-key": label, ...more }, label);

/** @type {(label: string, control: HTMLElement) => HTMLElement} */
export const field = (label, control) => h("label", { class: "field" }, label, control);

/** @type {(options: [string, string][], more?: Attributes, chosen?: string) => HTMLSelectElement} */
export const menu = (options, more = {}, chosen = undefined) =>
  h(
    "select",
    more,
    ...options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );

/** @type {(headings: string[], rows: Child[][], empty: string) => HTMLElement} */
export function table(headings, rows, empty) {
  if (rows.length === 0) return h("p", { class: "quiet" }, empty);
  const head = h("tr", {}, ...headings.map((it) => h("th", { scope: "col" }, it)));
  const body = rows.map((row) => h("tr", {}, ...row.map((cell) => h("td", {}, cell))));
  return h("table", {}, h("thead", {}, head), h("tbody", {}, ...body));
}

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
export const card = (title, ...children) =>
  h("section", { class: "card", "aria-label": title }, h("h2", {}, title), ...children);

/** A form that stays on the page. @type {(submit: () => unknown, more: Attributes, ...children: Child[]) => HTMLFormElement} */
export function form(submit, more, ...children) {
  const onsubmit = (/** @type {Event} */ event) => (event.preventDefault(), submit());
  return h("form", { ...more, onsubmit }, ...children);
}

/**
 * Asks in a dialog, which stays open with the cause if `act` fails.
 * @param {string} title @param {string} verb @param {Child[]} fields @param {() => Promise<unknown>} act
 */
export function ask(title, verb, fields, act) {
  const trouble = h("p", { class: "bad", role: "alert" });
  const confirm = h("button", { class: "primary" }, verb);
  const submit = async () => {
    if (confirm.ariaBusy) return;
    confirm.ariaBusy = "true";
    await act().then(
      () => dialog.close(),
      (error) => fill(trouble, causeOf(error)),
    );
    confirm.ariaBusy = null;
  };
  const cancel = button("Cancel", () => dialog.close());
  const buttons = h("div", { class: "row end" }, cancel, confirm);
  const contents = form(
    submit,
    { class: "stack" },
    h("h2", {}, title),
    ...fields,
    trouble,
    buttons,
  );
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() }, contents);
  document.body.append(dialog);
  dialog.showModal();
}

export const notices = h("div", { class: "notices", role: "status" });

/** @param {string} text */
export function notify(text, isBad = false) {
  const notice = h("p", { class: isBad ? "bad" : "" }, text);
  notices.append(notice);
  while (notices.children.length > 4) notices.firstChild?.remove();
  setTimeout(() => notice.remove(), isBad ? 9000 : 4000);
}

/** Shows why, if it fails. @param {() => unknown} work */
export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    notify(causeOf(error), true);
  }
}

/** @param {unknown} error */
export function causeOf(error) {
  const cause = error instanceof Error ? error.message : String(error);
  return cause.charAt(0).toUpperCase() + cause.slice(1);
}

/** @type {(count: string | number) => string} */
export const counted = (count) => Number(count).toLocaleString("en");

/** @type {(number: number, places?: number) => string} */
export const rounded = (number, places = 2) => String(Number(number.toFixed(places)));

/** What a CSS colour variable is in the present theme. @param {string} name */
export function themed(name) {
  const probe = document.body.appendChild(h("i"));
  probe.style.color = `var(--${name})`;
  const colour = getComputedStyle(probe).color;
  probe.remove();
  return colour;
}

/** Sizes a canvas to its box, and returns a context that draws in CSS pixels. @param {HTMLCanvasElement} canvas */
export function contextOf(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const [across, down] = [width, height].map((it) => Math.round(it * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) {
    [canvas.width, canvas.height] = [across, down];
  }
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  context.font = "11px system-ui, sans-serif";
  return { context, width, height };
}
