// Real MCP servers from the official SDKs, each in its own process and on loopback only.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { homedir, tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

/**
 * @typedef {object} Heard
 * @property {string} verb
 * @property {Record<string, string>} headers
 * @property {string} body
 *
 * @typedef {object} RealServer
 * @property {string} url The MCP endpoint.
 * @property {() => Heard[]} heard The requests received since this was last called.
 * @property {() => Promise<void>} stop
 */

export const PYTHON = process.env.RECOUNT_PYTHON ?? path.join(homedir(), ".cache/recount/python/bin/python");
const START_TIME = 120_000;

/** @param {string} name */
const source = (name) => new URL(`../servers/${name}`, import.meta.url);
const NODE = [process.execPath, "--import", source("observed.js").href];

/**
 * @param {string[]} command
 * @param {string} endpoint
 * @param {{env?: object, ports?: number}} options `ports` is how many it listens on.
 * @returns {Promise<RealServer>}
 */
async function start([program, ...args], endpoint, { env = {}, ports = 1 } = {}) {
  const folder = mkdtempSync(path.join(tmpdir(), "recount-server-"));
  const log = path.join(folder, "requests.jsonl");
  const child = spawn(program, args, { env: { ...process.env, ...env, REQUEST_LOG: log } });
  let errors = "";
  child.stderr.on("data", (text) => (errors += text));
  const closed = once(child, "close").catch((error) => (errors += error));
  const kill = () => child.kill("SIGKILL");
  process.once("exit", kill);
  const stop = async () => {
    process.off("exit", kill);
    kill();
    await closed;
    rmSync(folder, { recursive: true, force: true });
  };

  const impatience = setTimeout(kill, START_TIME);
  const listening = new Promise((resolve) => {
    createInterface(child.stdout).on("line", (line) => /^listening \d+$/.test(line) && --ports === 0 && resolve(line.split(" ")[1]));
  });
  const port = await Promise.race([listening, closed.then(() => undefined)]);
  clearTimeout(impatience);
  if (!port) {
    await stop();
    throw new Error(`${program} ${args.join(" ")} did not start:\n${errors}`);
  }

  let told = 0;
  const heard = () => {
    const lines = existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(told, -1) : [];
    told += lines.length;
    return lines.map((line) => JSON.parse(line));
  };
  return { url: `http://127.0.0.1:${port}${endpoint}`, heard, stop };
}

/**
 * The reference server, on the 1.x TypeScript SDK.
 * @param {"streamableHttp" | "sse"} transport
 */
export function startEverything(transport) {
  const script = fileURLToPath(import.meta.resolve("@modelcontextprotocol/server-everything/dist/index.js"));
  return start([...NODE, script, transport], transport === "sse" ? "/sse" : "/mcp");
}

/**
 * The 1.x TypeScript SDK's example with its demonstration authorization server.
 * @param {string[]} flags
 */
export async function startOauthExample(...flags) {
  const [MCP_PORT, MCP_AUTH_PORT] = await freePorts(2);
  const script = fileURLToPath(import.meta.resolve("@modelcontextprotocol/sdk/examples/server/simpleStreamableHttp.js"));
  const env = { MCP_PORT, MCP_AUTH_PORT, KEEP_PORTS: "1" };
  const server = await start([...NODE, script, "--oauth", ...flags], "/mcp", { env, ports: 2 });
  return { ...server, url: `http://localhost:${MCP_PORT}/mcp` };
}

/** @param {number} length */
export async function freePorts(length) {
  const servers = Array.from({ length }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => /** @type {import("node:net").AddressInfo} */ (server.address()).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

export function startModern() {
  return start([...NODE, fileURLToPath(source("modern.js"))], "/mcp");
}

/** @param {{oauth: boolean}} options */
export function startPython({ oauth }) {
  return start([PYTHON, fileURLToPath(source("ledger.py")), ...(oauth ? ["--oauth"] : [])], "/mcp");
}

/**
 * Every server, by a provider ID for it. If one cannot start, none is left running.
 * @returns {Promise<{servers: Record<string, RealServer>, stop: () => Promise<void>}>}
 */
export async function startAll() {
  const starting = {
    everything: startEverything("streamableHttp"),
    "everything-sse": startEverything("sse"),
    modern: startModern(),
    python: startPython({ oauth: false }),
    "python-oauth": startPython({ oauth: true }),
  };
  const results = await Promise.allSettled(Object.values(starting));
  const started = results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
  const stop = async () => void (await Promise.all(started.map((server) => server.stop())));
  const failure = results.find((result) => result.status === "rejected");
  if (failure) {
    await stop();
    throw failure.reason;
  }
  return { servers: Object.fromEntries(Object.keys(starting).map((id, index) => [id, started[index]])), stop };
}
