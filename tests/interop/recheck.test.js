// Five reviews of real servers, three in the sandbox and two behind OAuth, re-checked by one command.

import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";

import { Mirror } from "./support/mirror.js";
import { signIn, startProtected } from "./support/oauth.js";
import { BINARY, ROOT, run } from "./support/recount.js";
import { PYTHON } from "./support/servers.js";

const GIT = "mcp-server-git==2026.10.19";
const MEMORY = "@modelcontextprotocol/server-memory";

test("five reviews, local and OAuth, are re-checked by one command after their tokens expired", async (t) => {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "recount-test-"));
  const [project, wheels] = ["project", "wheels"].map((name) => path.join(scratch, name));
  const [mirror, mail, notes] = await Promise.all([Mirror.start(), startProtected({ seconds: 600 }), startProtected({ seconds: 600 })]);
  t.after(() => Promise.all([mail.stop(), notes.stop(), fs.promises.rm(scratch, { recursive: true })]));
  for (const [program, ...args] of [["git", "init", "--quiet", project], [PYTHON, "-m", "pip", "download", "--only-binary", ":all:", "--dest", wheels, GIT]]) {
    const { status, stderr } = await run(program, args);
    assert.equal(status, 0, stderr);
  }
  fs.readdirSync(wheels).forEach((file) => mirror.wheels.set(file, fs.readFileSync(path.join(wheels, file))));
  notes.tools.splice(0, Infinity, "list_notes", "read_graph");

  const PATH = `${path.dirname(fs.realpathSync(PYTHON))}:${path.dirname(process.execPath)}:${process.env.PATH}`;
  const env = { PATH, HOME: scratch, XDG_STATE_HOME: path.join(scratch, "state"), RECOUNT_REVIEWER: "Ann", ...mirror.variables };
  /** @param {number} status @param {string} line */
  const review = async (status, line) => {
    const result = await run(BINARY, ["review", ...line.split(" "), "--connections", "1", ...mirror.flags], { env, cwd: project });
    assert.equal(result.status, status, result.stderr + result.stdout);
    return result;
  };
  const mcpServers = {
    files: { command: "npx", args: ["-y", "@modelcontextprotocol/server-filesystem@2026.8.31", "."] },
    git: { command: "uvx", args: [GIT, "--repository", project] },
    mail: { url: mail.url },
    memory: { command: "npx", args: ["-y", `${MEMORY}@2026.8.31`] },
    notes: { url: notes.url },
  };
  fs.writeFileSync(path.join(project, ".mcp.json"), JSON.stringify({ mcpServers }));
  await Promise.all([signIn(mail.url, env), signIn(notes.url, env)]);
  const known = { files: "read_text_file", git: "git_status", mail: mail.tools[0], memory: "create_entities", notes: "list_notes" };
  await Promise.all(
    Object.entries(known).map(async ([name, tool]) => {
      const { stdout, stderr } = await review(0, `new .mcp.json#${name} --start --owner Ann --reach internal --out reviews/${name}.toml --format json`);
      assert.ok(JSON.parse(stdout).tools.some((/** @type {{name: string}} */ it) => it.name === tool), stderr);
      assert.equal(/with the expected hash.*an empty home and no network/.test(stderr), !["mail", "notes"].includes(name), stderr);
    }),
  );

  const newer = path.join(scratch, "newer");
  fs.cpSync(path.join(ROOT, "tests/node_modules", MEMORY), newer, { recursive: true });
  const manifest = path.join(newer, "package.json");
  fs.writeFileSync(manifest, fs.readFileSync(manifest, "utf8").replace('"2026.8.31"', '"2026.12.1"'));
  await mirror.publish(newer);
  [mail, notes].forEach((server) => server.expireTokens());
  const refreshed = [mail.refreshes, notes.refreshes];

  const { stdout } = await review(0, "recheck reviews --start");
  for (const name of Object.keys(mcpServers)) assert.match(stdout, new RegExp(`^reviews/${name}.toml +no change`, "m"));
  assert.match(stdout, /memory.toml +no change +Shared names: read_graph with notes\n +Newer release: 2026.12.1\n/);
  assert.doesNotMatch(stdout, /Not checked:/);
  assert.deepEqual([mail.refreshes, notes.refreshes], refreshed.map((count) => count + 1));

  // Without the flag no stored command starts, and a change behind a login is still found.
  mail.tools.push("send_mail");
  const rows = (await review(1, "recheck reviews --format json")).stdout.trim().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual(rows.map((row) => row.verdict), ["incomplete", "incomplete", "triggered", "incomplete", "unchanged"]);

  // The same wheel with another last field: the length of a comment, and that comment.
  const [file, bytes] = [...mirror.wheels].find(([name]) => name.startsWith("mcp_server_git")) ?? assert.fail();
  mirror.wheels.set(file, Buffer.concat([bytes.subarray(0, -2), Buffer.from([1, 0, 33])]));
  assert.match((await review(1, "recheck reviews/git.toml --start")).stderr, /not a reviewed one, so it was not started/);
});
