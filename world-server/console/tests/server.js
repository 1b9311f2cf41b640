// The real server and a real Chromium, for the tests.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const target = process.env.CARGO_TARGET_DIR ?? join(import.meta.dirname, "../../../target");
const binary = (/** @type {string} */ name) =>
  join(process.env.DEMESNE_BIN ?? join(target, "debug"), name);

/** Serves a copy of a bundled world. @param {string} from @param {(world: string) => void} [edit] */
export async function serve(from, edit) {
  const folder = mkdtempSync(join(tmpdir(), "demesne-console-"));
  const [world, data] = [join(folder, "world"), join(folder, "data")];
  execFileSync(binary("world-server"), ["new", world, "--from", from], { stdio: "ignore" });
  edit?.(world);
  const args = ["--world", world, "--data", data, "--listen", "127.0.0.1:0", "--json"];
  const env = { ...process.env, DEMESNE_DATABASE: undefined };
  const server = spawn(binary("world-server"), args, { env, stdio: ["ignore", "pipe", "ignore"] });
  const failed = once(server, "exit").then(() => ["the server did not start"]);
  const [ready] = await Promise.race([once(server.stdout, "data"), failed]);
  const adminArgs = (/** @type {string[]} */ args) => ["--data", data, "--json", ...args];
  return {
    world,
    /** @type {string} */
    url: JSON.parse(String(ready)).console,
    token: readFileSync(join(data, "admin.token"), "utf8").trim(),
    /** What `world-admin --json` prints. @type {(args: string[], input?: string) => any} */
    admin: (args, input) =>
      JSON.parse(
        String(execFileSync(binary("world-admin"), adminArgs(args), { input, maxBuffer: 1 << 28 })),
      ),
    /** The same, in the background. @param {string[]} args */
    start: (args) => spawn(binary("world-admin"), adminArgs(args), { stdio: "ignore" }),
    async stop() {
      server.kill();
      await failed;
      rmSync(folder, { recursive: true });
    },
  };
}

/** The one that CHROMIUM names, or else the one on PATH. */
export function launch() {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((it) => join(it, "chromium"));
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath.find(existsSync) });
}
