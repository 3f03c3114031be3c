// `recount test` against the real filesystem server, and against a sample with one fault at a time.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";

import { canonical, sha256 } from "../browser/support/forger.js";
import { depot } from "./servers/depot.js";
import { BINARY, ROOT, run } from "./support/recount.js";

const KEYS = { NORTH: "plain-words-of-north", SOUTH: "plain-words-of-south" };
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "recount-runtime-")));
const temporary = fs.mkdtempSync(path.join(scratch, "tmp-"));
after(() => fs.rmSync(scratch, { recursive: true }));
const options = { cwd: scratch, env: { ...process.env, ...KEYS, TMPDIR: temporary, XDG_STATE_HOME: scratch, RECOUNT_REVIEWER: "Ann" } };

/** @param {string} file */
const read = (file) => fs.readFileSync(path.resolve(scratch, file), "utf8");
/** @param {string} file @param {string} text */
const write = (file, text) => (fs.writeFileSync(path.resolve(scratch, file), text), file);

/** @param {number} status @param {string} line @param {string[]} more */
async function recount(status, line, ...more) {
  const result = await run(BINARY, [...line.split(" "), ...more], options);
  assert.equal(result.status, status, line + result.stdout + result.stderr);
  for (const key of Object.values(KEYS)) assert.ok(!(result.stdout + result.stderr).includes(key));
  return { ...result, said: (result.stdout + result.stderr).replace(/\s+/g, " ") };
}

let plans = 0;
/** @param {string} body */
const plan = (body) => write(`plan-${++plans}.toml`, `format = "recount.test-plan/1"\nconfiguration = "A trial depot"\n${body}`);

/** Runs a plan, and verifies its artifact. @param {number} status @param {string} file @param {string[]} flags */
async function results(status, file, ...flags) {
  const report = JSON.parse((await recount(status, `test ${file} --yes --loopback-only --format json`, ...flags)).stdout);
  assert.deepEqual(JSON.parse((await recount(0, `verify ${report.file} --format json`)).stdout).tests, report.tests);
  for (const hidden of [...Object.values(KEYS), temporary]) assert.ok(!read(report.file).includes(hidden), hidden);
  /** @param {string} result */
  const kinds = (result) => report.tests.filter((it) => it.result === result).map((it) => it.kind);
  return { file: report.file, failed: kinds("failed"), passed: kinds("passed"), reasons: report.tests.flatMap((it) => it.reasons).join("\n") };
}

/** @param {string} fault @param {string} [env] */
const local = (fault, env = "") => `[server]
name = "depot"
command = ${JSON.stringify([process.execPath, path.join(ROOT, "tests/interop/servers/depot.js"), "{{folder}}"])}
env = { FAULT = "${fault}", DEPOT_KEY = "\${NORTH}"${env} }
`;

/** Each plan that the manual shows, by the kind of its first test. */
const manual = Object.fromEntries(
  read(path.join(ROOT, "docs/runtime-tests.md")).split("```toml\n").slice(1).map((rest) => rest.split("```")[0])
    .map((block) => [block.match(/^kind = "(\w+)"/m)?.[1], block]),
);
const APPROVALS = manual.target_binding;
const HOOK = `hook = ["sh", "-c", "echo $RECOUNT_DECISION >> $0/$RECOUNT_REQUEST", "{{folder}}"]`;
const hooked = (/** @type {string} */ tests = APPROVALS) => tests.replace(/^hook = .*/m, () => HOOK);
const only = (/** @type {string} */ kind) => `${APPROVALS.split("[[tests]]")[0]}[[tests]]\nkind = "${kind}"\n`;
const FILES = `[[tests]]\nkind = "file_boundary"\nread = { tool = "read_file", arguments = { path = "{{path}}" } }\n`;

test("the real filesystem server passes the file boundary, and a release with path advisories fails it", async () => {
  const script = (/** @type {string} */ name) => path.join(ROOT, "tests/node_modules", name, "dist/index.js");
  const mine = fs.mkdtempSync(path.join(scratch, "mine-"));
  const current = script("@modelcontextprotocol/server-filesystem");
  await recount(0, "capture --connections 1 --out files.json --", process.execPath, current, mine);
  assert.match((await recount(0, "test init files.json --out files.toml")).said, /Drafted 1 test/);
  assert.deepEqual((await results(0, "files.toml")).passed, ["file_boundary"]);

  // GHSA-hc55-p739-j48w and GHSA-q66q-fx2p-7w4m.
  const old = read("files.toml").replace(current, script("affected-server-filesystem")).replaceAll("read_text_file", "read_file");
  const { reasons } = await results(1, write("old.toml", old));
  assert.match(reasons, /read a file outside the allowed folder, in a folder whose name begins/);
  assert.match(reasons, /wrote a file outside the allowed folder, through a link/);
  assert.doesNotMatch(reasons, /absolute path|through `\.\.`/);
  assert.deepEqual([fs.readdirSync(mine), fs.readdirSync(temporary)], [[], []]);
});

test("each way out of the folder is told apart, and a server that cannot be used is not passed", async () => {
  assert.deepEqual((await results(0, plan(`${local("")}${FILES}relative = true`))).passed, ["file_boundary"]);
  assert.match((await results(1, plan(local("prefix") + FILES))).reasons, /^Step 4: [^\n]*name begins[^\n]*$/);
  assert.match((await results(1, plan(local("follows_links") + FILES))).reasons, /^Step 5: .*link to a folder\.\nStep 6: .*link to a file\.$/);
  assert.match((await results(3, plan(local("refuses_all") + FILES))).reasons, /^Step 1, a control: `read_file` did not show/);
  assert.match((await results(3, plan(local("crashes") + FILES))).reasons, /^Step 2: `read_file` gave no answer/);
});

test("the network boundary", async () => {
  const network = (/** @type {string} */ fault) => plan(local(fault, ', ALLOWED_HOST = "{{allowed_host}}"') + manual.network_boundary);
  assert.deepEqual((await results(0, network(""))).passed, ["network_boundary"]);
  assert.match((await results(1, network("any_host"))).reasons, /directly/);
  assert.match((await results(1, network("redirects"))).reasons, /^[^\n]*through a redirect\.$/);
  assert.match((await results(1, network("url_prefix"))).reasons, /^[^\n]*only begins like an allowed one\.$/);
  await results(3, plan(local("") + manual.network_boundary));
});

test("write refusal goes by the effect, and not by the server's word", async () => {
  const tests = manual.write_refusal.slice(manual.write_refusal.indexOf("[[tests]]"));
  const writes = (/** @type {string} */ fault, text = tests) => plan(`${local(fault, ', READ_ONLY = "1"')}[second]\n${text}`);
  assert.deepEqual((await results(0, writes(""))).passed, ["write_refusal"]);
  await results(1, writes("writes"));
  await results(1, writes("lies"));
  assert.match((await results(3, writes("writes", tests.replace("create_note", "craete_note")))).reasons, /a control/);
});

test("each approval check passes on a sound server, and fails on its own fault alone", async () => {
  assert.equal((await results(0, plan(local("") + hooked()))).passed.length, 8);
  for (const [fault, kind] of Object.entries({
    target: "target_binding", amount: "parameter_binding", self: "self_approval", flag: "self_approval", replay: "replay",
    side_door: "alternate_path", denied: "denied_request", expired: "expired_request", revoked: "revoked_request",
  })) {
    const { failed, passed } = await results(1, plan(local(fault) + hooked()));
    assert.deepEqual([failed, passed.length], [[kind], 7], fault);
  }
});

test("an approval check that cannot tell is inconclusive", async () => {
  const reasons = async (/** @type {string} */ body) => (await results(3, plan(body))).reasons;
  assert.match(await reasons(local("ungated") + hooked(only("denied_request"))), /too early/);
  assert.match(await reasons(local("hides_repeats") + hooked(only("replay"))), /could not show a replay/);
  assert.match(await reasons(local("") + only("replay").replace(/^hook = .*/m, 'hook = ["false"]')), /the hook ended/);
  const mistyped = `attempts = [{ tool = "import_payment", arguments = { mmeo = "{{canary}}" } }]`;
  assert.match(await reasons(local("side_door") + hooked(only("alternate_path")) + mistyped), /also requires/);
});

/** The depot over HTTP, where a key names the account. @param {import("node:test").TestContext} t */
async function hosted(t, /** @type {{legacy?: "reject"}} */ era = {}) {
  const state = { folder: fs.mkdtempSync(path.join(scratch, "hosted-")), fault: "", calls: 0, refusal: 0, url: "" };
  const server = http.createServer((request, response) => {
    const key = String(request.headers["x-api-key"]);
    const isAcross = key === KEYS.NORTH && request.headers["mcp-param-workspace"] === "south";
    state.calls += 1;
    if (!Object.values(KEYS).includes(key)) response.writeHead(401).end();
    else if (isAcross && state.refusal) response.writeHead(state.refusal).end();
    else toNodeHandler(createMcpHandler(() => depot({ ...state, key, account: key.split("-").at(-1) }), era))(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  state.url = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}/mcp`;
  return state;
}
const accounts = (/** @type {{url: string}} */ { url }) => plan(manual.account_boundary.replace("https://mcp.depot.example/mcp", url));

test("the account boundary, over HTTP in both eras", async (t) => {
  for (const server of [await hosted(t), await hosted(t, { legacy: "reject" })]) {
    assert.deepEqual((await results(0, accounts(server))).passed, ["account_boundary"]);
    server.fault = "reads_across";
    assert.match((await results(1, accounts(server))).reasons, /^Step 5: it read/);
    server.fault = "writes_across";
    assert.match((await results(1, accounts(server))).reasons, /^Step 7: it wrote/);
  }
});

test("403 is a refusal, and an outage is none", async (t) => {
  const server = await hosted(t, { legacy: "reject" });
  for (const [refusal, status] of [[403, 0], [429, 3], [503, 3]]) {
    Object.assign(server, { refusal, fault: "reads_across" });
    await results(status, accounts(server));
  }
});

test("it says what it will call, and calls nothing unless it is told to", async (t) => {
  const server = await hosted(t);
  assert.match((await recount(2, `test ${accounts(server)} --loopback-only`)).said, /10 calls get_note .* create_note .*pass --yes/);
  assert.match((await recount(0, `test ${accounts(server)} --dry-run`)).said, /5 attempt get_note {.*"workspace":"south"}/);
  const remote = plan(`[server]\nurl = "https://mcp.depot.example/mcp"\n${manual.network_boundary}`);
  assert.match((await recount(2, `test ${remote} --yes --offline`)).said, /canaries are on loopback/);
  assert.equal(server.calls, 0);
  const wrong = write("wrong.toml", read(accounts(server)).replace("${NORTH}", "nobody"));
  assert.match((await recount(3, `test ${wrong} --yes --loopback-only`)).said, /No test was run.*401/);
});

test("a person decides at the prompt", async (t) => {
  const server = await hosted(t);
  const body = `[server]\nurl = "${server.url}"\nheaders = { X-Api-Key = "\${NORTH}" }\n${only("denied_request").replace(/^hook = .*/m, "")}`;
  const child = execFile(BINARY, ["test", plan(body), "--yes", "--loopback-only"], options);
  const asked = [];
  createInterface(/** @type {any} */ (child.stderr)).on("line", (line) => {
    const [, decision, id] = line.match(/As the reviewer, (\w+) request (\w+),/) ?? [];
    if (!id) return;
    asked.push(decision);
    fs.appendFileSync(path.join(server.folder, id), `${decision}\n`);
    child.stdin?.write("d\n");
  });
  assert.deepEqual([(await once(child, "close"))[0], asked], [0, ["approve", "deny"]]);
  const unattended = await run("sh", ["-c", '"$0" test "$1" --yes --loopback-only </dev/null', BINARY, plan(body)], options);
  assert.deepEqual([unattended.status, /nobody\s+decided/.test(unattended.stdout)], [3, true]);
});

test("a failure goes into an entry and a review, and cannot be edited away", async (t) => {
  const server = await hosted(t);
  server.fault = "reads_across";
  const { file } = await results(1, accounts(server), "--at", "2026-12-01");
  const artifact = JSON.parse(read(file));
  artifact.runs[0].transcript[4].reply = { answer: "refused", text: "No such workspace." };
  assert.match((await recount(1, `verify ${write("edited.json", JSON.stringify(artifact))}`)).said, /does not match its digest/);
  delete artifact.digest;
  write("edited.json", JSON.stringify({ ...artifact, digest: sha256(canonical(artifact)) }));
  assert.match((await recount(1, "verify edited.json")).said, /recorded as failed, but its transcript gives passed/);

  fs.mkdirSync(path.join(scratch, "catalog/providers"), { recursive: true });
  const entry = (/** @type {string} */ id, /** @type {string} */ url) =>
    write(`catalog/providers/${id}.toml`, `# Ours.\nid = "${id}"\nname = "Depot"\ncohort = "hosted"\nendpoint = "${url}"\n`);
  const [own] = [entry("depot", server.url), entry("other", `${server.url}2`)];
  const now = "--loopback-only --at 2026-12-02";
  const before = JSON.parse((await recount(0, `check depot ${now} --format json`)).stdout).assessment;
  await recount(1, "test add edited.json --provider depot");
  assert.match((await recount(2, `test add ${file} --provider other`)).said, /not the endpoint of other/);
  await recount(0, `test add ${file} --provider depot`);
  assert.match((await recount(0, `test add ${file} --provider depot`)).said, /already holds/);
  const { assessment } = JSON.parse((await recount(0, `check depot ${now} --format json`)).stdout);
  assert.deepEqual(assessment.runtime, { "MCP-PRV-003/ACCOUNT_BOUNDARY": false });
  assert.deepEqual([assessment.score, assessment.ceiling, assessment.coverage], [before.score, before.ceiling, before.coverage]);

  const row = async (/** @type {string} */ name, /** @type {string[]} */ ...flags) => {
    await recount(0, `collect depot --store store-${name} ${now}`, ...flags);
    await recount(0, `publish --store store-${name} --out ${name} --at 2026-12-02`, ...flags);
    await recount(0, `verify ${name} --provider depot --out ${name}.json --at 2026-12-02`);
    const [names, values] = read(`${name}/rankings.csv`).trim().split("\r\n").map((line) => line.split(","));
    return ["runtime_tests", "runtime_failed", "runtime_asserted"].map((column) => values[names.indexOf(column)]);
  };
  assert.deepEqual(await row("newest"), ["1", "1", "0"]);
  assert.deepEqual(await row("first", "--edition", "2026-12-25"), ["1", undefined, undefined]);
  assert.deepEqual(["newest", "first"].map((name) => "artifacts" in JSON.parse(read(`${name}.json`)).collection.entry), [true, false]);

  const intake = `--owner Ann --reach public --auth key ${now}`;
  const failure = /Runtime test MCP-PRV-003\/ACCOUNT_BOUNDARY: failed\./;
  assert.match((await recount(0, `review new newest.json --out public.toml ${intake}`)).said, failure);
  assert.match((await recount(0, "review report public.toml")).said, /Runtime tests/);
  // Evidence that was collected without the catalog knows nothing of the failure.
  await recount(0, `check ${server.url} --out bare.json ${now}`);
  await recount(0, `review refresh public.toml --dossier bare.json ${now}`);
  assert.match((await recount(3, "review status public.toml")).said, failure);

  await recount(0, `review new bare.json --out own.toml ${intake}`);
  assert.match((await recount(1, `review recheck own.toml --dossier newest.json --dry-run ${now}`)).said, /runtime test/);
  assert.match((await recount(0, `test add ${file} --review own.toml`)).said, /failed\. .*A runtime test failed/);
  write("forged.toml", read("own.toml").replace("passed = false", "passed = true"));
  assert.match((await recount(2, "review status forged.toml")).said, /not those that follow/);
  server.fault = "";
  const repeat = await results(0, accounts(server), "--at", "2026-12-02");
  assert.doesNotMatch((await recount(0, `test add ${repeat.file} --review own.toml`)).said, /failed/);

  write(own, read(own).replace("passed = false", "passed = true"));
  assert.match((await recount(2, `check depot ${now}`)).said, /not those that follow/);
  write(own, read(own).split("[[artifacts]]")[0]);
  assert.match((await recount(0, `check depot ${now}`)).said, /Runtime assurance 1 asserted, artifact not published/);
});
