// The login, the bar along the top, and the pages.

import { call, hasToken, setToken, zone } from "./api.js";
import { chartsPage } from "./charts.js";
import { button, causeOf, counted, field, fill, form, h, notices, refill, rounded } from "./dom.js";
import { inspectorPanel } from "./inspector.js";
import { managePage } from "./manage.js";
import { mapPanel } from "./map/panel.js";
import { playersPage } from "./players.js";
import { banner, changing, logOut, poll, session, tell } from "./session.js";
import { errorBadge, tailPanel } from "./tail.js";
import { treePanel } from "./tree.js";
import { zonePicker, zonesPage } from "./zones.js";

const ADMIN = 3;
const THEME = "demesne-theme";
const darkness = matchMedia("(prefers-color-scheme: dark)");
const logo = () => h("img", { src: "console/icon.svg", alt: "", width: "26", height: "26" });

function applyTheme() {
  const theme = localStorage.getItem(THEME) ?? (darkness.matches ? "dark" : "light");
  document.documentElement.dataset.theme = theme;
  tell("theme");
}

function switchTheme() {
  localStorage.setItem(THEME, document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  applyTheme();
}

function showLogin() {
  const name = h("input", { autocomplete: "username", required: true });
  const secret = { type: "password", required: true };
  const password = h("input", { ...secret, autocomplete: "current-password" });
  const token = h("input", { ...secret, autocomplete: "off" });
  const trouble = h("p", { class: "bad", role: "alert" });
  /** @param {() => Promise<string>} obtain */
  const enter = async (obtain) => {
    try {
      setToken(await obtain());
      await showConsole();
    } catch (error) {
      setToken(null);
      fill(trouble, causeOf(error));
    }
  };
  const byPassword = async () => {
    const login = { protocolVersion: 1, name: name.value, password: password.value };
    return (await call("Login", login)).token;
  };
  const byToken = async () => token.value.replace(/[^!-~]/g, "");
  const forms = [
    form(
      () => enter(byToken),
      { class: "stack" },
      field("Admin token", token),
      h("p", { class: "quiet" }, "It is in admin.token, in the server's data folder."),
      h("button", { class: "primary" }, "Use the token"),
    ),
    h("p", { class: "or" }, "or, with an admin's account"),
    form(
      () => enter(byPassword),
      { class: "stack" },
      field("Name", name),
      field("Password", password),
      h("button", {}, "Log in"),
    ),
  ];
  const title = h("h1", { class: "row" }, logo(), "Demesne console");
  fill(document.body, h("main", { class: "login card stack" }, title, ...forms, trouble));
  token.focus();
}

async function showConsole() {
  const [operator, { zones }] = await Promise.all([call("Identify", {}), call("ListZones", {})]);
  const status = await call("Status", {}).catch((error) => {
    // The zone is down or is no more, so another is shown.
    const other = zones.find((it) => it.running && it.zone !== (zone ?? zones[0].zone));
    if (!other) throw error;
    location.search = `?zone=${other.zone}`;
    return call("Status", {}, other.zone);
  });
  Object.assign(session, { mayChange: operator.role === ADMIN, root: status.root });
  document.title = `${status.world} · Demesne console`;

  const panels = [treePanel(), mapPanel(), inspectorPanel(), tailPanel()];
  /** @type {[string, HTMLElement][]} */
  const pages = [
    ["World", h("div", { class: "world" }, ...panels)],
    ["Players", playersPage()],
    ["Charts", chartsPage()],
    ["Manage", managePage()],
  ];
  if (zones.length > 1) pages.push(["Zones", zonesPage()]);
  const links = pages.map(([name]) => h("a", { href: `#${name.toLowerCase()}` }, name));
  const turn = () => {
    const found = links.findIndex((it) => it.hash === location.hash);
    pages.forEach(([, page], at) => {
      page.hidden = at !== Math.max(found, 0);
      links[at].ariaCurrent = page.hidden ? null : "page";
    });
  };
  addEventListener("hashchange", turn);
  turn();

  const header = h(
    "header",
    {},
    h("h1", { class: "row" }, logo(), h("bdi", {}, status.world)),
    zones.length > 1 && zonePicker(zones),
    h("nav", { "aria-label": "Pages" }, ...links),
    errorBadge(),
    clock(),
    h("bdi", { class: "quiet" }, operator.name + (session.mayChange ? "" : " (read-only)")),
    button("◐", switchTheme, { "aria-label": "Light or dark", title: "Light or dark" }),
    button("Log out", logOut),
  );
  fill(document.body, header, banner, h("main", {}, ...pages.map(([, page]) => page)), notices);
}

/** The world's figures, with Pause and Step. */
function clock() {
  const [figures, controls] = [h("dl", { class: "figures" }), h("div", { class: "row" })];
  /** @type {(name: string, value: string, kind?: string) => HTMLElement} */
  const figure = (name, value, kind) =>
    h("div", { class: kind }, h("dt", {}, name), h("dd", {}, value));
  /** @param {WorldStatus} status */
  const show = (status) => {
    const isLate = status.tickMsP99 > 1000 / status.tickRate;
    fill(
      figures,
      status.store?.trouble && figure("store", status.store.trouble, "bad"),
      figure("tick", counted(status.tick)),
      figure("p99", `${rounded(status.tickMsP99, 1)} ms`, isLate ? "bad" : undefined),
      figure("entities", counted(status.entities)),
      figure("clients", counted(status.clients)),
    );
    const { paused } = status;
    const toggle = async () => show(await call(paused ? "Resume" : "Pause", {}));
    const step = async () => (show(await call("Step", { ticks: "1" })), tell("changed"));
    refill(controls, paused, () => [
      h("span", { class: `pill ${paused ? "warn" : "good"}` }, paused ? "Paused" : "Running"),
      button(paused ? "Resume" : "Pause", toggle, { "data-key": "clock", ...changing() }),
      button("Step", step, { disabled: !paused, title: "Run one tick", ...changing() }),
    ]);
  };
  const element = h("div", { class: "clock row" }, figures, controls);
  poll(element, 500, async () => show(await call("Status", {})));
  return element;
}

darkness.addEventListener("change", applyTheme);
applyTheme();
if (hasToken()) await showConsole().catch(showLogin);
else showLogin();
