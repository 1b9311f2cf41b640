// Who is playing, the accounts, and announcements.

import { NOT_FOUND, Refusal, call } from "./api.js";
import { ask, button, card, field, form, h, menu, notify, refill, table } from "./dom.js";
import { changing, labelOf, link, poll } from "./session.js";

/** @type {[string, string][]} */
const ROLES = [
  ["1", "player"],
  ["2", "read-only"],
  ["3", "admin"],
];
/** @type {[string, string][]} */
const TERMS = [
  ["3600", "An hour"],
  ["86400", "A day"],
  ["604800", "A week"],
  ["", "Until it is lifted"],
];

export function playersPage() {
  const text = h("input", { required: true, "aria-label": "Announcement" });
  const announce = async () => {
    let told = 0;
    for (const it of (await call("ListZones", {})).zones.filter((it) => it.running)) {
      told += Number((await call("Announce", { text: text.value }, it.zone)).players);
    }
    notify(`Told ${told} player${told === 1 ? "" : "s"}.`);
    text.value = "";
  };
  const send = h("button", { class: "primary", ...changing() }, "Announce");
  /** The first name of each page of accounts so far. */
  const pages = [""];
  const search = h("input", {
    type: "search",
    placeholder: "Find by name",
    "aria-label": "Find an account",
    oninput: () => (pages.splice(1), refresh()),
  });
  const [playing, accounts] = [h("div", { class: "scroll short" }), h("div")];
  const page = h(
    "div",
    { class: "page" },
    card("Announce to all players", form(announce, { class: "row" }, text, send)),
    card("Playing now", playing),
    card("Accounts", search, accounts),
  );

  /** @type {(verb: "Kick" | "Ban" | "Mute", name: string) => HTMLElement} */
  const sanction = (verb, name) => {
    const open = () => {
      const [reason, term] = [h("input"), menu(TERMS)];
      const fields = [
        field("Reason, which they see", reason),
        verb !== "Kick" && field("For", term),
      ];
      ask(`${verb} ${name}?`, verb, fields, async () => {
        await call(verb, { name, reason: reason.value, durationS: term.value || undefined });
        refresh();
      });
    };
    return button(`${verb}…`, open, { "data-key": `${verb} ${name}`, ...changing() });
  };
  /** @type {(verb: "Unban" | "Unmute", name: string) => HTMLElement} */
  const lift = (verb, name) =>
    button(verb, () => call(verb, { name }).then(refresh), {
      "data-key": `${verb} ${name}`,
      ...changing(),
    });

  /** @param {Account} account */
  const row = ({ name, role, guest, playing, ban, mute }) => {
    const setRole = () => {
      const chosen = menu(ROLES, {}, String(role));
      ask(`The role of ${name}`, "Set", [field("Role", chosen)], async () => {
        await call("SetRole", { name, role: Number(chosen.value) });
        refresh();
      });
    };
    return [
      h("bdi", {}, name),
      ROLES[role - 1]?.[1],
      h(
        "div",
        { class: "row wrap" },
        playing && h("span", { class: "pill good" }, "playing"),
        guest && h("span", { class: "pill" }, "guest"),
        ban && h("span", { class: "pill bad" }, spell("banned", ban)),
        mute && h("span", { class: "pill warn" }, spell("muted", mute)),
      ),
      h(
        "div",
        { class: "row end" },
        button("Role…", setRole, { "data-key": `role ${name}`, ...changing() }),
        mute ? lift("Unmute", name) : sanction("Mute", name),
        ban ? lift("Unban", name) : sanction("Ban", name),
      ),
    ];
  };

  const refresh = poll(page, 2000, async () => {
    const wanted = search.value.trim().toLowerCase();
    const [{ players }, listed] = await Promise.all([
      call("ListPlayers", {}),
      wanted ? named(wanted) : call("ListAccounts", { page: pages.at(-1) ?? "" }),
    ]);
    refill(
      playing,
      players.map((it) => [it.character.id, labelOf(it.character)]),
      () => {
        const rows = players.map(({ character, account }) => [
          link(character.id, labelOf(character)),
          h("bdi", {}, account),
          h("div", { class: "row end" }, sanction("Kick", account)),
        ]);
        return [table(["Character", "Account", ""], rows, "Nobody is playing.")];
      },
    );
    const next = listed.nextPage;
    refill(accounts, listed, () => [
      table(["Name", "Role", "Standing", ""], listed.accounts.map(row), "No accounts."),
      pages.length > 1 && button("Previous", () => (pages.pop(), refresh())),
      next && button("Next", () => (pages.push(next), refresh())),
    ]);
  });
  return page;
}

/**
 * The account of this name or character, and those whose names start with it.
 * @type {(start: string) => Promise<{accounts: Account[], nextPage?: string}>}
 */
async function named(start) {
  const exact = await call("GetAccount", { name: start }).catch((error) => {
    if (!(error instanceof Refusal && error.code <= NOT_FOUND)) throw error;
  });
  const { accounts } = await call("ListAccounts", { page: start });
  const later = accounts.filter((it) => it.name.toLowerCase().startsWith(start));
  return { accounts: exact ? [exact, ...later] : later };
}

/** @type {(state: string, sanction: Sanction) => string} */
function spell(state, { reason, until }) {
  const end = until ? ` until ${new Date(Number(until) * 1000).toLocaleString()}` : "";
  return state + end + (reason && `: ${reason}`);
}
