// The console as an operator uses it. With SCREENSHOTS set to a folder, it also leaves pictures there.

import assert from "node:assert/strict";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { launch, serve } from "./server.js";

/** @typedef {import("playwright-core").Page} Page */

const HOSTILE = '<img src=x onerror="alert(1)"><b>Bo';
const [browser, demo] = await Promise.all([launch(), serve("demo")]);
/** Whatever no page may do: fail, break its content policy, run a name, or fetch from elsewhere. @type {string[]} */
const faults = [];
after(async () => {
  await Promise.all([browser.close(), demo.stop()]);
  assert.deepEqual(faults, []);
});

/** @param {{url: string}} server @param {"light" | "dark"} colorScheme */
async function open({ url }, colorScheme = "light") {
  const page = await browser.newPage({ viewport: { width: 1440, height: 860 }, colorScheme });
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("dialog", (dialog) => faults.push(dialog.message()));
  page.on("request", (it) => it.url().includes(new URL(url).host) || faults.push(it.url()));
  await page.goto(url);
  return page;
}

/** @param {{url: string, token: string}} server @param {"light" | "dark"} [colorScheme] */
async function enter(server, colorScheme) {
  const page = await open(server, colorScheme);
  await page.getByLabel("Admin token").fill(server.token);
  await page.keyboard.press("Enter");
  await page.getByText(/^[\d,]+ on the map$/).waitFor();
  return page;
}

/** Searches for an entity and selects it, by keyboard. @param {Page} page @param {string} id */
async function choose(page, id, key = "Enter") {
  await page.getByRole("application").press("/");
  await page.keyboard.press("Control+a");
  await page.keyboard.type(id);
  await page.getByRole("treeitem").first().getByText(`#${id}`, { exact: true }).waitFor();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press(key);
  if (key === "Enter") await page.getByRole("heading", { name: `#${id}` }).waitFor();
}

/** @param {() => unknown} holds */
async function eventually(holds) {
  for (let tries = 0; !(await holds()); tries++, await sleep(100))
    assert.ok(tries < 600, String(holds));
}

/** @type {(page: Page, name: string) => import("playwright-core").Locator} */
const button = (page, name) => page.getByRole("button", { name, exact: true });

/** @param {Page} page @param {string} name */
async function picture(page, name) {
  if (!process.env.SCREENSHOTS) return;
  await sleep(2500);
  await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
}

test("it needs an admin's login, and a read-only one can change nothing", async () => {
  for (const name of ["Pat", "Rue"]) demo.admin(["register", name], "secret");
  demo.admin(["role", "Rue", "read-only"]);
  const page = await open(demo);
  await picture(page, "login");
  /** @param {string} name */
  const logIn = async (name) => {
    await page.getByLabel("Name").fill(name);
    await page.getByLabel("Password").fill("secret");
    await page.keyboard.press("Enter");
  };
  await logIn("Roo");
  await page.getByText("There is no such account").waitFor();
  await logIn("Pat");
  await page.getByText("The account is a player's").waitFor();
  await logIn("Rue");
  await page.getByText("Rue (read-only)").waitFor();
  await choose(page, demo.admin(["find", "--type", "trader"])[0].id);
  for (const name of ["Pause", "Create…", "Delete…", "Add"])
    assert.ok(await button(page, name).isDisabled());
  assert.equal(demo.admin(["accounts"]).length, 2);

  demo.admin(["kick", "Rue"]);
  await page.getByLabel("Admin token").waitFor();
  await page.close();
});

test("an entity is created, edited, dragged, nudged and deleted, and its name stays text", async () => {
  const page = await enter(demo);
  await button(page, "Pause").click();
  await button(page, "Resume").waitFor();
  const { tick } = demo.admin(["status"]);
  await button(page, "Step").click();
  await eventually(() => demo.admin(["status"]).tick === tick + 1);

  const map = page.getByRole("application");
  await map.press("n");
  await page.getByLabel("Type").selectOption("table");
  await page.getByLabel("Position").fill("200, 0, 200");
  await page.getByLabel("Properties").fill(JSON.stringify({ name: HOSTILE, legs: { a: 1, b: 2 } }));
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: HOSTILE }).waitFor();
  const [{ id }] = demo.admin(["find", "--text", "onerror"]);
  const now = () => demo.admin(["get", id]);
  await page.getByRole("log").getByText("onerror").waitFor();

  await page.getByLabel("legs", { exact: true }).fill('{"a": 2.0, "n": -9007199254740993}');
  await page.keyboard.press("Enter");
  await eventually(() => now().props.legs.a === 2 && !("b" in now().props.legs));
  await page.getByLabel("New property").fill("mass");
  await page.getByLabel("Its value").fill("heavy");
  await page.keyboard.press("Enter");
  await page.getByText('Property "mass"').first().waitFor();
  assert.match(
    await page.getByLabel("legs", { exact: true }).inputValue(),
    /2\.0, "n": -9007199254740993/,
  );

  // Choosing it puts it in the middle, at 4 pixels to a metre.
  await choose(page, id);
  const { x, y, width, height } = /** @type {DOMRect} */ (await map.boundingBox());
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width / 2 + 80, y + height / 2 - 40, { steps: 4 });
  await page.mouse.up();
  const isAt = (/** @type {number[]} */ [x, z]) =>
    Math.hypot(now().pos[0] - x, now().pos[2] - z) < 0.3;
  await eventually(() => isAt([220, 190]));
  await map.press("Shift+ArrowLeft");
  await eventually(() => isAt([219, 190]));

  await map.press("Delete");
  await button(page, "Delete").click();
  await page.getByText("Nothing is selected").waitFor();
  assert.deepEqual(demo.admin(["find", "--text", "onerror"]), []);
  await button(page, "Resume").click();
  await page.getByRole("link", { name: "Manage" }).click();
  await page.getByRole("cell", { name: "onerror" }).waitFor();
  assert.equal(await page.locator("main img, main b:not(.legend b)").count(), 0);
  await page.close();
});

test("it shows what an entity sees and why, the players, and the charts, in light and dark", async () => {
  const bots = demo.start(["load", "--bots", "6", "--seconds", "300", "--together"]);
  after(() => bots.kill());
  await eventually(() => demo.admin(["players"]).length === 6);
  const [maud, stone] = ["trader", "standing-stone"].map(
    (it) => demo.admin(["find", "--type", it])[0],
  );
  const far = demo.admin(["find", "--type", "shell"]).at(-1);
  const page = await enter(demo, "dark");
  await picture(page, "whole");
  await choose(page, maud.id);
  await page.getByRole("heading", { name: /^Sees [1-9]/ }).waitFor();
  await choose(page, far.id, "Shift+Enter");
  await page.getByRole("heading", { name: "Maud does not see shell" }).waitFor();
  await choose(page, stone.id, "Shift+Enter");
  await page.getByRole("heading", { name: "Maud sees The old stone" }).waitFor();
  await page
    .getByText(/m away; radius \d+/)
    .first()
    .waitFor();
  await page.getByLabel("Search entities").fill("");
  for (const key of ["+", "+"]) await page.getByRole("application").press(key);
  demo.admin(["set", stone.id, '{"blessed": true}']);
  demo.admin(["create", "sheep", "--pos", "-80,0,96"]);
  demo.admin(["use", demo.admin(["create", "character", "--pos", "-95,0,96"]).id, maud.id, "talk"]);
  await page.getByRole("log").getByText("talk", { exact: true }).first().waitFor();
  await picture(page, "dark");
  const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const dark = await paper();
  await button(page, "Light or dark").click();
  assert.notEqual(await paper(), dark);
  await picture(page, "light");

  await page.getByRole("link", { name: "Charts" }).click();
  await page.getByText("playing 6").waitFor();
  await page.getByText(/^movers [\d.]+ ms$/).waitFor();
  await picture(page, "charts");

  await page.getByRole("link", { name: "Players" }).click();
  await page.getByLabel("Announcement").fill("Back soon");
  await page.keyboard.press("Enter");
  await page.getByText("Told 6 players.").waitFor();
  const row = (/** @type {string} */ list, /** @type {string} */ name) =>
    page.getByRole("region", { name: list }).getByRole("row", { name });
  await row("Playing now", "bot-1").getByText("Kick…").click();
  await page.keyboard.press("Enter");
  await row("Playing now", "bot-1").waitFor({ state: "detached" });
  await row("Accounts", "bot-2").getByText("Ban…").click();
  await page.keyboard.type(HOSTILE);
  await page.keyboard.press("Enter");
  await row("Accounts", "bot-2").getByText(HOSTILE).waitFor();
  await row("Accounts", "Pat").getByText("Role…").click();
  await page.getByRole("combobox", { name: "Role" }).selectOption("admin");
  await button(page, "Set").click();
  await eventually(() => demo.admin(["account", "Pat"]).role === "admin");
  await picture(page, "players");
  bots.kill();
  await page.close();
});

test("it reloads, applies and backs up, and shows a script's error with its line", async () => {
  const page = await enter(demo);
  await page.getByRole("link", { name: "Manage" }).click();
  const script = "return { hooks = { created = function(self)\nself:explode() end } }";
  writeFileSync(join(demo.world, "scripts/bomb.luau"), script);
  writeFileSync(join(demo.world, "types/bomb.toml"), "[bomb]\nscript = 'bomb'");
  await button(page, "Reload").click();
  await page.getByText('added the type "bomb"', { exact: false }).first().waitFor();
  const buffer = Buffer.from("group = 'g'\nentities = [{ key = 'one', type = 'bomb' }]");
  await page
    .getByLabel("A file of entities")
    .setInputFiles({ name: "g.toml", mimeType: "text/plain", buffer });
  await button(page, "Apply").click();
  await page.getByText("added one").first().waitFor();

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Download a backup").click(),
  ]);
  assert.ok(readFileSync(await download.path()).includes("Maud"));
  await picture(page, "manage");
  await button(page, "1 script error").click();
  await page.getByRole("log").getByText("scripts/bomb.luau:2: an entity has no field").waitFor();
  await page.close();
});

test("the map holds 100,000 entities, and follows one", async (context) => {
  const scatter =
    "[[scatter]]\ntype = 'thing'\ncount = 100000\narea = { centre = [0, 0], radius = 1000 }\n";
  const crowd = await serve("blank", (world) => appendFileSync(join(world, "world.toml"), scatter));
  context.after(crowd.stop);
  const { id } = crowd.admin([
    "create",
    "character",
    "--props",
    '{"name": "Scout", "propel": [1, 0, 0]}',
  ]);
  const page = await enter(crowd, "dark");
  await page.getByText("100,001 on the map").waitFor();
  const map = page.getByRole("application");
  const frameMs = await map.evaluate(async (canvas) => {
    const start = performance.now();
    for (let frame = 0; frame < 60; frame++) {
      canvas.dispatchEvent(
        new KeyboardEvent("keydown", { key: frame % 2 ? "ArrowLeft" : "ArrowRight" }),
      );
      await new Promise(requestAnimationFrame);
    }
    return (performance.now() - start) / 60;
  });
  context.diagnostic(`panning over all of them takes ${frameMs.toFixed(1)} ms a frame`);
  await picture(page, "crowd");

  await choose(page, id);
  await map.press("f");
  await eventually(async () => {
    const start = crowd.admin(["get", id]).pos[0];
    await sleep(1500);
    await map.hover();
    return Number((await page.getByText(/^x -?\d/).textContent())?.split(" ")[1]) > start;
  });
  await page.close();
});

test("a world with zones lists them, and each can be shown", async (context) => {
  const realms = await serve("realms");
  context.after(() => realms.stop());
  const page = await enter(realms);
  await page.getByRole("link", { name: "Zones" }).click();
  await page.getByRole("row", { name: /dungeon Running/ }).waitFor();
  await picture(page, "zones");
  await page.getByRole("link", { name: "World" }).click();
  await page.getByLabel("Zone", { exact: true }).selectOption("blocks");
  await page.getByText("3 on the map").waitFor();
  await page.close();
});
