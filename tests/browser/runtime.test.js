// Runtime tests on the site: a failure is plain to see, and the browser recomputes an artifact.

import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { ROOT, recount } from "../interop/support/recount.js";
import { canonical, forge, sha256 } from "./support/forger.js";
import { download, go, sample, scratch, serveCopy, settled, verifyIndex, violations, visit } from "./support/stage.js";

/** Takes the leak out of the last reply, and makes the digest right again. @param {string} text */
function edited(text) {
  const artifact = JSON.parse(text);
  delete artifact.digest;
  const { reply } = artifact.runs[0].transcript.at(-1);
  reply.text = reply.text.replace(/canary\w+ admin$/, "");
  return canonical({ ...artifact, digest: sha256(canonical(artifact)) });
}

for (const width of [1440, 360]) {
  test(`a failed test shows in the rankings and on the provider's page, ${width} pixels wide`, async (t) => {
    const { page } = await visit(t, sample.url, { viewport: { width, height: 900 } });
    const fits = () => page.evaluate(() => document.documentElement.scrollWidth <= innerWidth);
    await settled(page);
    const row = (/** @type {string} */ name) => page.locator(".rankings tr", { hasText: name });
    assert.equal(await row("Keystile").locator(".tag.bad").first().innerText(), "1 failed runtime test");
    assert.match(await row("Tillwren").innerText(), /3 runtime tests: 2 asserted, artifact not published/);
    assert.doesNotMatch(await row("Tillwren").innerText(), /failed runtime/);
    assert.ok(await fits());

    await go(page, "#/provider/keystile");
    assert.match(await page.locator("#main").innerText(), /A runtime test failed\s+.*No other way in[^]*1 failed; 1 asserted, artifact not published/);
    assert.match(await page.locator("#advanced").innerText(), /No self-approval\s+Asserted, artifact not published[^]*No other way in\s+Failed/);
    assert.ok(await fits());
    assert.deepEqual(await violations(page), []);
    await go(page, "#/provider/tillwren");
    assert.match(await page.locator("#advanced").innerText(), /No replay\s+Passed/);
  });
}

test("a downloaded artifact verifies, and an edited transcript does not", async (t) => {
  const { page } = await visit(t, `${sample.url}#/provider/keystile`);
  await settled(page);
  const { file, text } = await download(page, "Download the artifact");
  assert.match(await recount("verify", file), /Verified[^]*failed +alternate_path/);

  await go(page, "#/verify");
  for (const [content, expected] of [
    [text, /The results follow from the transcripts[^]*ALTERNATE_PATH\s+failed/],
    [edited(text), /Verification failed[^]*recorded as failed, but its transcript gives passed/],
  ]) {
    await page.getByLabel("Drop an artifact here").setInputFiles({ name: "run.json", mimeType: "application/json", buffer: Buffer.from(String(content)) });
    await settled(page);
    assert.match(await page.locator("#artifact").innerText(), /** @type {RegExp} */ (expected));
  }
  const api = await import(pathToFileURL(path.join(ROOT, "pkg/node.js")).href);
  assert.deepEqual(api.verifyArtifact(text).results, [["MCP-APR-003/ALTERNATE_PATH", "failed"]]);
  assert.equal(api.verifyArtifact(edited(text)).verdict, "failed");
});

test("an index whose publisher edited a transcript fails in the browser", async (t) => {
  const { folder, url } = serveCopy();
  const changed = forge(folder, (document) => {
    const entry = document.providers?.keystile?.entry;
    if (!entry) return;
    const [held] = entry.artifacts;
    held.text = edited(held.text);
    held.digest = entry.tests.find((/** @type {any} */ it) => !it.passed).artifact = JSON.parse(held.text).digest;
  });
  assert.equal(changed.length, 1);
  const { page } = await visit(t, url);
  assert.match(await verifyIndex(page), /Verification failed/);
  assert.match(await page.locator("#this-index").innerText(), /its transcript gives passed/);
});

test("a review of that provider shows the failure", async (t) => {
  const [dossier, review] = ["keystile.json", "keystile.toml"].map((name) => path.join(scratch, name));
  await recount("verify", sample.folder, "--provider", "keystile", "--out", dossier);
  await recount("review", "new", dossier, "--owner", "Ann", "--reach", "public", "--offline", "--out", review);
  const { page } = await visit(t, `${sample.url}#/review`);
  await page.getByLabel("Drop a review here").setInputFiles(review);
  await settled(page);
  assert.match(await page.locator("#findings").innerText(), /Runtime test MCP-APR-003\/ALTERNATE_PATH: failed\./);
  assert.match(await page.locator("#decision").innerText(), /Runtime tests[^]*SELF_APPROVAL: asserted, artifact not published[^]*A runtime test failed/);
});
