// The verifier's npm package, in Node.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { ROOT, recount, run } from "../interop/support/recount.js";
import { canonical, published, sha256 } from "./support/forger.js";
import { sampleIndex } from "./support/sample.js";

// A project that has installed the package.
const project = mkdtempSync(path.join(tmpdir(), "recount-package-"));
after(() => rmSync(project, { recursive: true }));
const { name } = JSON.parse(readFileSync(path.join(ROOT, "pkg/package.json"), "utf8"));
mkdirSync(path.join(project, "node_modules"));
symlinkSync(path.join(ROOT, "pkg"), path.join(project, "node_modules", name));
writeFileSync(path.join(project, "use.mjs"), `export * from "${name}";`);
const api = await import(pathToFileURL(path.join(project, "use.mjs")).href);

/** @param {number} seed */
function scenarios(seed) {
  /** @param {number} below */
  const random = (below) => Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * below);
  /** @template T @param {T[]} choices */
  const pick = (choices) => choices[random(choices.length)];
  const [HOUR, DAY, now] = [3600, 86_400, Date.UTC(2026, 11, 1) / 1000];
  // Mostly fresh, and otherwise within a second of one of the clocks, or in the future.
  const time = () => {
    const age = random(4) ? random(HOUR) : pick([0, 2 * HOUR, 7 * DAY, 30 * DAY, 180 * DAY]) + random(3) - 1;
    return new Date((now - age) * 1000).toISOString().replace(".000", "");
  };
  const { method } = JSON.parse(api.editionFile(api.releasedEditions()[0].id));
  /** @type {any[]} */
  const catalog = method.controls.flatMap((/** @type {any} */ control) => control.checks);
  const check = (/** @type {string} */ id) => ({
    state: pick(["verified", "verified", "verified", "verified", "documented", "failed", "unknown", "not_applicable"]),
    observed_at: pick([undefined, undefined, time()]),
    captured_at: pick([undefined, undefined, undefined, undefined, undefined, null, time()]),
    reason: pick([undefined, "reviewed"]),
    remediation_hours: id === "MCP-MNT-002" ? pick([undefined, 0, 24, 24.5, 168, 169, 720, 721]) : undefined,
  });
  return Array.from({ length: 10_000 }, () => {
    const [cohort, density] = [pick(["hosted", "package", "bridge"]), random(13)];
    const listed = catalog.filter(({ cohorts }) => cohorts.includes(cohort) && random(12) < density);
    return JSON.stringify({
      format: "recount.scenario/1", cohort, at: "2026-12-01T00:00:00Z", assessed_at: time(),
      blocked_by: random(10) ? [] : ["affected_release"],
      checks: Object.fromEntries(listed.map(({ id }) => [id, check(id)])),
    });
  });
}

test("10,000 seeded scenarios give the same bytes natively and in WASM", async () => {
  const all = scenarios(20261225);
  const [scores, confidences] = [new Set(), new Set()];
  for (let start = 0; start < all.length; start += 2500) {
    const [batch, file] = [all.slice(start, start + 2500), path.join(project, "scenarios.jsonl")];
    writeFileSync(file, batch.join("\n"));
    const pending = recount("score", file, "--format", "json");
    const assessments = batch.map((scenario) => api.score(scenario));
    const native = (await pending).trimEnd().split("\n");
    assert.equal(native.length, batch.length);
    assessments.forEach((assessment, index) => {
      assert.equal(canonical(assessment), native[index], batch[index]);
      scores.add(assessment.score);
      confidences.add(assessment.confidence);
    });
  }
  assert.ok(scores.size > 70 && confidences.size === 3, "the scenarios are too alike to show much");
});

test("a folder verifies through a reader, and a dossier through its file", async () => {
  const folder = await sampleIndex();
  const { rows } = published(folder);
  const read = (/** @type {string} */ file) => (existsSync(path.join(folder, file)) ? readFileSync(path.join(folder, file)) : null);
  /** @type {unknown[]} */
  const progress = [];
  assert.equal((await api.verifyIndex(read, { onProgress: (/** @type {unknown} */ p) => progress.push(p) })).verdict, "verified");
  assert.deepEqual(progress.at(-1), { done: rows.length, total: rows.length });

  const { dossier, rank } = await api.verifyProvider(read, rows[0].id);
  assert.deepEqual([dossier.assessment.score, rank], [rows[0].score, 1]);
  assert.equal(api.verifyDossier("dossier.json", api.dossierFile(dossier)).verification.verdict, "verified");
  assert.equal(await api.verifyProvider(read, "nobody"), null);
  assert.equal((await api.verifyIndex((/** @type {string} */ file) => (file === "index.json" ? read(file) : null))).verdict, "failed");
  assert.equal((await api.verifyIndex(() => null)).verdict, "unavailable");
  assert.equal((await api.verifyIndex(() => Promise.reject(new Error("no disk")))).verdict, "unavailable");
});

test("hashing is canonical, and wrong input throws a clear error", async () => {
  assert.equal(api.canonicalize('{"b": 1.0, "a": [1e21]}'), '{"a":[1e+21],"b":1}');
  assert.equal(api.digest({ b: 1, a: 2 }), sha256('{"a":2,"b":1}'));
  assert.equal(api.digest(Buffer.from('\uFEFF{"a":2}', "utf16le")), sha256('{"a":2}'));
  assert.throws(() => api.digest('{"a":1,"a":2}'), /duplicate|twice/i);
  assert.throws(() => api.score({ format: "recount.scenario/9" }), /newer|upgrade/i);
  assert.throws(() => api.inspectTools(7), /string or a Uint8Array/);
  assert.throws(() => api.diffTools("[]", '{"tools": [], "nextCursor": "2"}'), /complete/);
  await assert.rejects(api.verifyIndex("file:///index"), /http or https/);
});

test("the TypeScript types accept right use and refuse wrong use", async () => {
  const file = path.join(project, "typed.mts");
  writeFileSync(file, `
    import { inspectTools, score, verifyIndex, verifyProvider, type Confidence } from "${name}";
    const found = await verifyProvider("https://index.example/", "tides");
    const confidence: Confidence | undefined = found?.dossier?.assessment.confidence;
    const earned: number = score({ format: "recount.scenario/1", cohort: "hosted", at: "2026-12-01" }).checks["X"].earned;
    await verifyIndex(() => null, { onProgress: ({ done, total }) => done / total });
    // @ts-expect-error
    score({ format: "recount.scenario/1", cohort: "hosed", at: "2026-12-01" });
    // @ts-expect-error
    found?.verification.verdict === "fine";
    // @ts-expect-error
    inspectTools("[]").tools[0].colour;
  `);
  const tsc = path.join(ROOT, "tests/node_modules/.bin/tsc");
  const { status, stdout } = await run(tsc, ["--ignoreConfig", "--noEmit", "--strict", "--module", "nodenext", "--target", "esnext", file]);
  assert.equal(status, 0, stdout);
});
