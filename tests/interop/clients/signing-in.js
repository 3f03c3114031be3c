// A user for the conformance suite's authorization scenarios, who signs in, uses the server, and
// signs in again when Recount says to. All of the protocol is Recount's.

import { spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { BINARY, run } from "../support/recount.js";

const url = process.argv[2];
const { MCP_CONFORMANCE_SCENARIO: scenario, MCP_CONFORMANCE_PROTOCOL_VERSION: revision } = process.env;
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "recount-login-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));
const BROWSER = `${process.execPath} ${path.join(import.meta.dirname, "browser.js")}`;
const env = { XDG_STATE_HOME: folder, BROWSER, SECRET: context.client_secret, KEY: context.private_key_pem };

/** @param {string[]} args */
async function recount(...args) {
  const result = await run(BINARY, [...args, "--loopback-only"], { env });
  console.error(result.stderr + result.stdout);
  return result;
}

/** Calls the tool through the guard, and gives its answer. */
async function call() {
  const terms = { grant: "exception", owner: "Ann", reach: "write", expires: "2099-01-01T00:00:00Z" };
  const entry = { name: "it", subject: url, ...terms, agents: [], scopes: [], conditions: [], list_hash: null, tools: null };
  const allowlist = path.join(folder, "allowlist.json");
  fs.writeFileSync(allowlist, JSON.stringify({ format: "recount.allowlist/1", servers: [entry] }));
  const guard = spawn(BINARY, ["guard", "--loopback-only", "--allowlist", allowlist, "--server", "it", url], { env });
  const send = (/** @type {object} */ message) => guard.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const [clientInfo, own] = [{ name: "test", version: "1.0.0" }, "io.modelcontextprotocol/"];
  const _meta = { [`${own}protocolVersion`]: revision, [`${own}clientCapabilities`]: {}, [`${own}clientInfo`]: clientInfo };
  const use = (/** @type {object} */ more) => send({ id: 2, method: "tools/call", params: { name: "test-tool", arguments: {}, ...more } });
  if (revision === "2026-07-28") use({ _meta });
  else send({ id: 1, method: "initialize", params: { protocolVersion: revision, capabilities: {}, clientInfo } });
  for await (const line of createInterface(guard.stdout)) {
    if (JSON.parse(line).id === 2) return guard.stdin.end(), console.error(line), line;
    send({ method: "notifications/initialized" });
    use({});
  }
  return "";
}

const flags = [
  context.client_id && ["--client-id", context.client_id],
  context.client_secret && ["--client-secret-env", "SECRET"],
  context.private_key_pem && ["--client-key-env", "KEY"],
  scenario?.includes("client-credentials") && ["--client-credentials"],
  scenario === "auth/basic-cimd" && ["--client-metadata", "https://conformance-test.local/client-metadata.json"],
].flatMap((it) => it || []);

let { status, stderr } = await recount("login", url, ...flags);
if (stderr.includes("sign in again")) ({ status } = await recount("login", url));
if (status === 0) {
  let answer = await call();
  const advised = /`recount (login [^`]+)`/.exec(answer);
  if (advised) answer = (await recount(...advised[1].split(" ")), await call());
  status = answer.includes('"text":"test"') ? 0 : 1;
}
process.exitCode = status;
