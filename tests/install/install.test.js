// What users install, used outside the checkout. It is built from the last commit, in the dev profile.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { ROOT } from "../interop/support/recount.js";
import { startModern } from "../interop/support/servers.js";

const home = mkdtempSync(path.join(tmpdir(), "recount-install-"));
const inHome = (/** @type {string[]} */ ...parts) => path.join(home, ...parts);
const env = { ...process.env, RECOUNT_SITE: undefined };

/** @param {string} program @param {string[]} args */
const output = (program, args, more = {}) =>
  execFileSync(program, args, { cwd: home, env: { ...env, ...more }, encoding: "utf8", stdio: "pipe" });

/** @param {string} root @param {string} site */
function cargoInstall(root, site) {
  const source = ["--git", pathToFileURL(ROOT).href, "--rev", output("git", ["-C", ROOT, "rev-parse", "HEAD"]).trim()];
  output("cargo", ["install", "--quiet", "--locked", "--debug", ...source, "--root", root, "recount"], { RECOUNT_EMBED_SITE: site });
  return path.join(root, "bin/recount");
}

/**
 * Runs a command that ends by serving, until the test ends.
 * @param {import("node:test").TestContext} t @param {string} program @param {string[]} args
 */
async function serving(t, program, args) {
  const child = spawn(program, args, { cwd: home, env });
  let notes = "";
  child.stderr.on("data", (text) => (notes += text));
  const closed = once(child, "close");
  t.after(() => (child.kill(), closed));
  for await (const line of createInterface(child.stdout)) {
    const url = /^Serving at (http\S+)$/.exec(line)?.[1];
    if (url) return { url, notes };
  }
  throw new Error(`${program} served nothing\n${notes}`);
}

let fromGit = "";
let archive = "";
let tarball = "";
before(() => {
  fromGit = cargoInstall(inHome("from-git"), "");
  const withSite = cargoInstall(inHome("with-site"), path.join(ROOT, "dist"));
  [archive, tarball] = output(path.join(ROOT, "scripts/package"), [withSite, inHome("packages")]).trim().split("\n");
  rmSync(inHome("with-site"), { recursive: true });
});
after(() => rmSync(home, { recursive: true }));

test("the archive runs the demo with the whole site", async (t) => {
  output("tar", ["-xzf", archive]);
  const recount = inHome(path.basename(archive, ".tar.gz"), "recount");
  const { url } = await serving(t, recount, ["demo", "--port", "0"]);
  for (const file of ["index.html", "boot.js", "worker.js", "checking_bg.wasm", "workbench_bg.wasm", "verifier/recount_bg.wasm", "verifier/provenance_bg.wasm"]) {
    const served = Buffer.from(await (await fetch(new URL(file, url))).arrayBuffer());
    assert.ok(served.equals(readFileSync(path.join(ROOT, "dist", file))), file);
  }
  assert.match(output(recount, ["verify", url, "--loopback-only"]), /^Verified/);
});

test("a binary from git runs a live index, which the npm tarball verifies", async (t) => {
  const server = await startModern();
  t.after(() => server.stop());
  mkdirSync(inHome("catalog/providers"), { recursive: true });
  writeFileSync(inHome("catalog/providers/tides.toml"), `id = "tides"\nname = "Tides"\ncohort = "hosted"\nendpoint = "${server.url}"\n`);

  // What `./dev start --live` runs.
  const { url, notes } = await serving(t, path.join(ROOT, "scripts/run-index"), [fromGit, "--loopback-only"]);
  assert.match(notes, /built without the site.*--site/);
  assert.ok(!existsSync(inHome(".recount/public/index.html")));
  const verified = JSON.parse(output(fromGit, ["verify", ".recount/public", "--format", "json"]));
  assert.deepEqual([verified.verdict, verified.scope.providers, verified.log.status], ["verified", 1, "unsigned"]);

  writeFileSync(inHome("package.json"), '{"private": true, "type": "module"}');
  output("npm", ["install", "--offline", "--no-audit", tarball]);
  const { name } = JSON.parse(readFileSync(path.join(ROOT, "pkg/package.json"), "utf8"));
  writeFileSync(inHome("verify.ts"), `
    import { verifyIndex, verifyProvider, type Verdict } from "${name}";
    const verdict: Verdict = (await verifyIndex("${url}")).verdict;
    const found = await verifyProvider("${url}", "tides");
    console.log(verdict, found?.dossier?.collection.receipts.endpoint?.observed.url);
  `);
  output(path.join(ROOT, "tests/node_modules/.bin/tsc"), ["--strict", "--module", "nodenext", "--target", "esnext", "verify.ts"]);
  assert.equal(output(process.execPath, ["verify.js"]), `verified ${server.url}\n`);
});
