// The official client authorization scenarios. By default each runs once, under the newest revision
// that has it. With RECOUNT_COMPARE=1, those that are in both revisions run under both.

import assert from "node:assert/strict";
import { globSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { describe, test } from "node:test";
import { node } from "./support/guard.js";
import { run } from "./support/recount.js";

const IN_BOTH = `metadata-default metadata-var1 metadata-var2 metadata-var3 basic-cimd pre-registration
  scope-from-www-authenticate scope-from-scopes-supported scope-omitted-when-undefined scope-step-up scope-retry-limit
  token-endpoint-auth-basic token-endpoint-auth-post token-endpoint-auth-none`;
const SCENARIOS = {
  "2025-03-26": "2025-03-26-oauth-metadata-backcompat 2025-03-26-oauth-endpoint-fallback",
  "2025-11-25": process.env.RECOUNT_COMPARE ? IN_BOTH : "scope-step-up",
  "2026-07-28": `${IN_BOTH} resource-mismatch offline-access-scope offline-access-not-supported authorization-server-migration
    iss-supported iss-not-advertised iss-supported-missing iss-wrong-issuer iss-unexpected iss-normalized metadata-issuer-mismatch`,
  extension: "client-credentials-basic client-credentials-jwt",
};
/** A client passes these by stopping, so it must be seen to stop for the right reason. */
const REFUSALS = {
  "resource-mismatch": /which is not this server/,
  "iss-supported-missing": /lacks the `iss`/,
  "iss-wrong-issuer": /answer is from/,
  "iss-unexpected": /answer is from/,
  "iss-normalized": /answer is from/,
  "metadata-issuer-mismatch": /names another issuer/,
  "scope-retry-limit": /did not list its tools/,
};

describe("conformance", { concurrency: 2 }, () => {
  for (const [revision, names] of Object.entries(SCENARIOS)) {
    for (const name of names.split(/\s+/)) {
      test(`auth/${name}, ${revision}`, async (context) => {
        const folder = mkdtempSync(path.join(tmpdir(), "recount-conformance-"));
        context.after(() => rmSync(folder, { recursive: true }));
        const command = node("../clients/signing-in.js").map((word) => `"${word}"`).join(" ");
        const [program, suite] = node("@modelcontextprotocol/conformance/dist/index.js");
        const version = revision === "extension" ? [] : ["--spec-version", revision];
        const args = ["client", "--command", command, "--scenario", `auth/${name}`, ...version, "-o", folder];
        const preload = ["--import", new URL("servers/loopback.js", import.meta.url).href];
        const { status, stdout, stderr } = await run(program, [...preload, suite, ...args]);
        const saved = (/** @type {string} */ file) => readFileSync(path.join(folder, globSync(`**/${file}`, { cwd: folder })[0]), "utf8");
        assert.equal(status, 0, stdout + stderr);
        /** @type {{status: string}[]} */
        const checks = JSON.parse(saved("checks.json"));
        assert.deepEqual(checks.filter((check) => ["FAILURE", "WARNING"].includes(check.status)), []);
        assert.ok(checks.some((check) => check.status === "SUCCESS"));
        assert.match(saved("stderr.txt"), REFUSALS[/** @type {keyof REFUSALS} */ (name)] ?? /"text":"test"/);
      });
    }
  }
});
