// What a server can and cannot reach in the sandbox, and what is installed there.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";

import { Mirror } from "./support/mirror.js";
import { BINARY, run } from "./support/recount.js";

const PRYING = path.join(import.meta.dirname, "servers/prying.js");
const NOTHING = { reads: false, writes: false, connects: false };
const TOKEN = "Vq7Lp2Zx9Mc4Rb8Tn3Kw6Hd1Js5Fy0Ge";

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "recount-test-")));
after(() => fs.rmSync(scratch, { recursive: true }));
const [home, work, temporary] = ["home", "work", "tmp"].map((name) => path.join(scratch, name));
[home, work, temporary].forEach((folder) => fs.mkdirSync(folder));
fs.writeFileSync(path.join(home, "canary.txt"), "canary");

let connections = 0;
const listener = net.createServer((socket) => ((connections += 1), socket.resume()));
await once(listener.listen(0, "127.0.0.1").unref(), "listening");
const CANARY_PORT = String(/** @type {net.AddressInfo} */ (listener.address()).port);
const mirror = await Mirror.start();

/** @param {number} status @param {string[]} args @param {Record<string, string>} variables */
async function recount(status, args, variables = {}) {
  const env = { PATH: process.env.PATH, HOME: home, TMPDIR: temporary, USER: "ann", CANARY_PORT, ...mirror.variables, ...variables };
  const result = await run(BINARY, args, { env, cwd: work });
  assert.equal(result.status, status, result.stderr + result.stdout);
  assert.ok(!(result.stdout + result.stderr).includes(TOKEN));
  assert.deepEqual(fs.readdirSync(temporary).filter((name) => name.startsWith("recount")), []);
  return result;
}

/** @param {string[]} args @param {Record<string, string>} [variables] */
async function capture(args, variables) {
  const { stdout, stderr } = await recount(0, ["capture", "--format", "json", "--connections", "1", "--loopback-only", "--env", "CANARY_PORT", ...args], variables);
  const file = JSON.parse(stdout);
  return { ...JSON.parse(file.tools[0].description), file, stderr };
}

/** @param {string} name @param {object} manifest */
function publish(name, manifest = {}, ending = "") {
  const folder = fs.mkdtempSync(path.join(scratch, "package-"));
  fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify({ name, version: "1.0.0", type: "module", bin: { pry: "pry.js" }, ...manifest }));
  fs.writeFileSync(path.join(folder, "pry.js"), fs.readFileSync(PRYING, "utf8") + ending);
  return mirror.publish(folder);
}

test("a server that reads the home folder and opens a socket achieves neither in the sandbox", async () => {
  const command = ["--", "node", PRYING];
  assert.deepEqual((await capture(command)).serving, { reads: true, writes: true, connects: true });
  assert.equal(connections, 1);
  const inside = await capture(["--sandbox", ...command]);
  assert.deepEqual([inside.serving, connections], [NOTHING, 1]);
  assert.match(inside.stderr, /an empty home and no network/);

  assert.deepEqual((await capture(["--sandbox-network", ...command])).serving, { ...NOTHING, connects: true });
  assert.deepEqual((await capture(["--folder", home, ...command])).serving, { ...NOTHING, reads: true });
});

test("only a named folder is seen, read-only, and no argument names the home", async () => {
  const [charts, keys] = [path.join(home, "sea charts"), path.join(home, ".keys")];
  for (const folder of [charts, keys, work]) {
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, "canary.txt"), "canary");
  }
  fs.symlinkSync(home, path.join(work, "to-home"));
  fs.symlinkSync(charts, path.join(scratch, "to-charts"));
  /** @type {[string, string[], boolean][]} The canary's folder, the server's arguments, and whether it is read. */
  const cases = [
    [charts, [charts], true],
    [charts, ["--root=~/sea charts"], true],
    [path.join(scratch, "to-charts"), ["../to-charts"], true],
    [work, ["."], true],
    [work, [], false],
    [home, [charts], false],
    [home, [home, scratch, "/", "~", "to-home", path.join(charts, "..")], false],
    [path.join(work, "to-home"), ["."], false],
    [keys, [keys, path.join(keys, "canary.txt")], false],
  ];
  for (const [folder, words, reads] of cases) {
    const seen = await capture(["--sandbox", "--env", "CANARY", "--", PRYING, ...words], { CANARY: path.join(folder, "canary.txt") });
    assert.deepEqual(seen.serving, { ...NOTHING, reads }, `${folder} with ${words}`);
  }
});

test("where there is no sandbox, nothing starts without a flag", async () => {
  const [before, bare] = [connections, { PATH: temporary }];
  const start = ["--env", "CANARY_PORT", "--connections", "1", "--", process.execPath, PRYING];
  const review = ["review", "new", "local:prying", "--owner", "Ann", "--reach", "public", "--out", "bare.toml", "--offline"];
  for (const args of [["capture", "--sandbox", ...start], [...review, ...start]]) {
    assert.match((await recount(2, args, bare)).stderr, /no sandbox is available.*bubblewrap.*--no-sandbox/);
  }
  assert.deepEqual([connections, fs.existsSync(path.join(work, "bare.toml"))], [before, false]);
  await recount(0, [...review, "--no-sandbox", ...start], bare);
  assert.match((await recount(3, ["review", "recheck", "bare.toml", "--start", "--offline"], bare)).stderr, /no sandbox is available/);
  await recount(3, ["review", "recheck", "bare.toml", "--no-sandbox", "--offline"], bare);
  assert.equal(connections, before + 1);
  await recount(0, ["review", "recheck", "bare.toml", "--start", "--no-sandbox", "--offline"], bare);
});

test("an install script is confined too, and neither it nor the server gets the registry's credential", async () => {
  const { integrity } = await publish("@prying/scripted", { scripts: { postinstall: "node pry.js --installing" } });
  const command = ["--sandbox", "--", "npx", "-y", "@prying/scripted"];
  mirror.credential = `Bearer ${TOKEN}`;
  try {
    assert.match((await recount(3, ["capture", "--loopback-only", ...command])).stderr, /could not install npm:@prying\/scripted.*E401/);
    fs.writeFileSync(path.join(home, ".npmrc"), `${mirror.origin.replace("http:", "")}/npm/:_authToken=${TOKEN}\n`);
    const seen = await capture(command);
    assert.deepEqual([seen.installing, seen.serving], [NOTHING, NOTHING]);
    assert.deepEqual([seen.file.subject, seen.file.integrity], ["npm:@prying/scripted@1.0.0", integrity]);
    assert.deepEqual(seen.variables.filter((/** @type {string} */ name) => /secret|registry|passed/i.test(name)), []);
  } finally {
    mirror.credential = undefined;
    fs.rmSync(path.join(home, ".npmrc"), { force: true });
  }
});

test("other bytes under the reviewed version are never started, and end the approval", async () => {
  await publish("prying");
  const config = { mcpServers: { prying: { command: "npx", args: ["-y", "prying@1.0.0"], env: { CANARY_PORT: "${CANARY_PORT}" } } } };
  fs.writeFileSync(path.join(work, "mcp.json"), JSON.stringify(config));
  // With the network, each start shows at the listener.
  const start = ["--start", "--sandbox-network", "--connections", "1", ...mirror.flags];
  const intake = ["--owner", "Ann", "--reach", "public", "--out"];
  const before = connections;
  await recount(0, ["capture", "--sandbox", "--connections", "1", "--out", "early.json", "--", "npx", "prying@1.0.0"]);
  assert.match((await recount(0, ["review", "new", "mcp.json#prying", ...intake, "r.toml", ...start])).stderr, /with the expected hash/);
  assert.equal(connections, before + 1);

  await publish("prying", {}, "// One more line.\n");
  const { stdout, stderr } = await recount(1, ["review", "recheck", "r.toml", "--format", "json", ...start]);
  assert.deepEqual(JSON.parse(stdout).triggers.map((/** @type {{kind: string}} */ it) => it.kind), ["integrity"]);
  assert.match(stderr, /not a reviewed one, so it was not started/);
  assert.equal(connections, before + 1);
  const stale = await recount(1, ["review", "new", "mcp.json#prying", ...intake, "s.toml", "--capture", "early.json", ...mirror.flags]);
  assert.match(stale.stderr, /the capture is of other bytes/);
});

test("what cannot be installed says why", async () => {
  /** @type {[number, string, RegExp][]} */
  const cases = [
    [3, "--offline -- npx prying", /leave out --offline/],
    [3, "--loopback-only -- npx no-such-package", /could not install npm:no-such-package.*E404/],
    [2, "-- npx --prefix . prying", /has the option --prefix.*--no-sandbox/],
    [2, "-- uvx git+https://git.example/a/b", /elsewhere than an npm or PyPI registry/],
    [2, "-- docker run -i images.example/a", /starts a container/],
    [2, "-- no-such-program", /no program `no-such-program`/],
    [2, "--folder gone -- sh", /no folder gone/],
  ];
  for (const [status, line, message] of cases) {
    assert.match((await recount(status, ["capture", "--sandbox", ...line.split(" ")])).stderr, message);
  }
});
