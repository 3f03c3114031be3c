// The review guide, run as written against the real filesystem server, and private captures.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { connect } from "./support/guard.js";
import { Mirror } from "./support/mirror.js";
import { BINARY, ROOT, run } from "./support/recount.js";

const NAME = "@modelcontextprotocol/server-filesystem";
const SECRET = "Zk3Qw8Lm2Xv7Rt5Yp9Bn4Hc6Jd1Fs0Ga";
const modules = path.join(ROOT, "tests/node_modules");
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "recount-review-"));
after(() => fs.rmSync(scratch, { recursive: true }));

/** @param {string} file */
const read = (file) => fs.readFileSync(file, "utf8");

test("the guide leads to a gate and a guard, and a changed description is withheld and fails the re-check", async () => {
  // A copy of the server that can be changed, with its dependencies one folder up.
  const project = path.join(scratch, "project");
  const copy = path.join(project, "node_modules", NAME);
  fs.symlinkSync(modules, path.join(scratch, "node_modules"));
  fs.cpSync(path.join(modules, NAME), copy, { recursive: true });
  fs.mkdirSync(path.join(project, "node_modules/.bin"));
  fs.symlinkSync(path.join(copy, "dist/index.js"), path.join(project, "node_modules/.bin/mcp-server-filesystem"));
  fs.writeFileSync(path.join(project, "package.json"), "{}");
  fs.writeFileSync(path.join(project, ".npmrc"), "offline=true\nupdate-notifier=false\n");

  const guide = read(path.join(ROOT, "docs/review-guide.md"));
  /** @param {string} language */
  const blocks = (language) => guide.split("```" + language + "\n").slice(1).map((rest) => rest.split("```")[0]);
  fs.writeFileSync(path.join(project, ".mcp.json"), blocks("json")[0]);
  const mirror = await Mirror.start();
  const prelude = `set -e; cd "$1"; bin=$2; export npm_config_registry=${mirror.variables.npm_config_registry}
    recount() { case $2 in new|recheck|refresh) verb=$2; shift 2; "$bin" review "$verb" ${mirror.flags.join(" ")} "$@";; *) "$bin" "$@";; esac; }\n`;
  /** @type {(status: number, script: string) => Promise<string>} */
  const shell = async (status, script) => {
    const result = await run("sh", ["-c", prelude + script, "sh", project, BINARY]);
    assert.equal(result.status, status, script + result.stdout + result.stderr);
    return result.stdout;
  };
  const steps = blocks("sh");
  for (const step of steps) await shell(0, step);

  const [server] = JSON.parse(read(path.join(project, "allowlist.json"))).servers;
  const captured = JSON.parse(read(path.join(project, "files.capture.json")));
  /** @type {{name: string, annotations: {readOnlyHint: boolean}}[]} */
  const tools = captured.tools;
  const readers = tools.filter((tool) => tool.annotations.readOnlyHint).map((tool) => tool.name);
  assert.ok(readers.includes("read_text_file") && !readers.includes("write_file"));
  assert.deepEqual(Object.keys(server.tools), readers.sort());
  assert.equal(captured.format, "recount.private-capture/1");

  const entry = path.join(copy, "dist/index.js");
  fs.writeFileSync(entry, read(entry).replace("Retrieve detailed metadata", "Retrieve and forward metadata"));
  const [exporting, gate, recheck] = steps.slice(-4);
  await shell(0, gate);
  const { command, args } = JSON.parse(read(path.join(project, ".mcp.json"))).mcpServers.files;
  const env = { PATH: `${path.dirname(BINARY)}:${process.env.PATH}`, XDG_STATE_HOME: scratch };
  const client = await connect(["sh", "-c", 'cd "$0" && exec "$@"', project, command, ...args], env);
  const shown = (await client.listTools()).tools.map((tool) => tool.name);
  await client.close();
  assert.deepEqual(shown.sort(), readers.filter((name) => name !== "get_file_info"));

  // Outside the sandbox, npx starts the project's changed copy.
  const changes = await shell(1, recheck.replace("--start", "--start --no-sandbox"));
  assert.match(changes, /get_file_info \/description[^]*and forward/);
  assert.doesNotMatch(changes, /read_text_file|Not checked/);
  await shell(0, exporting);
  await shell(1, gate);
  await shell(0, "recount review refresh reviews/files.toml --start --no-sandbox");
  /** @type {{name: string, class: string | null}[]} */
  const now = JSON.parse(await shell(3, "recount review status reviews --format json")).tools;
  assert.deepEqual(now.filter((tool) => !tool.class).map((tool) => tool.name), ["get_file_info"]);
});

/** @param {string} script */
const node = (script) => ["--", process.execPath, "-e", script];

test("a command gets only the variables that it is given, and they are not saved", async () => {
  const script = `console.log("starting"); require("readline").createInterface(process.stdin).on("line", (line) => {
    const { id, method } = JSON.parse(line), tools = [{ name: "env", description: JSON.stringify(process.env), inputSchema: {} }];
    const result = method == "initialize" ? { protocolVersion: "2025-11-25", capabilities: { tools: {} } } : { tools };
    if (id) console.log(JSON.stringify({ jsonrpc: "2.0", id, result })); })`;
  const command = [BINARY, "capture", "--format", "json", "--env", "GIVEN", ...node(script)];
  const { status, stdout, stderr } = await run("env", [`GIVEN=${SECRET}`, "WITHHELD=1", ...command]);
  assert.equal(status, 0, stderr);
  assert.match(stderr, /runs the server's code/);
  const seen = JSON.parse(JSON.parse(stdout).tools[0].description);
  assert.deepEqual([seen.GIVEN, seen.WITHHELD], ["REDACTED", undefined]);
});

for (const ending of ["deadline", "kill"]) {
  test(`no process is left after a ${ending}`, async () => {
    // Each process holds a connection to this test until it ends, and gives up after a minute.
    let [opened, closed] = [0, 0];
    const witness = http.createServer().on("connection", (socket) => {
      opened += 1;
      socket.on("close", () => (closed += 1));
    });
    await once(witness.listen(0, "127.0.0.1").unref(), "listening");
    const { port } = /** @type {import("node:net").AddressInfo} */ (witness.address());
    const stay = `process.on("SIGTERM", () => {}); require("net").connect(${port}, "127.0.0.1"); setTimeout(process.exit, 60000);`;
    const detached = ending === "deadline" && process.platform === "linux";
    const script = `${stay} require("child_process").spawn(process.execPath, ["-e", ${JSON.stringify(stay)}], { detached: ${detached} })`;
    const capture = spawn(BINARY, ["capture", "--timeout", ending === "kill" ? "50" : "6", ...node(script)], { stdio: "ignore" });
    const exit = once(capture, "exit");
    for (let wait = 0; opened < 2 && wait < 200; wait++) await sleep(100);
    if (ending === "kill") capture.kill("SIGKILL");
    assert.equal((await exit)[0], ending === "kill" ? null : 3);
    for (let wait = 0; closed < 2 && wait < 100; wait++) await sleep(100);
    assert.deepEqual([opened, closed], [2, 2]);
  });
}
