// A verdict says no more than was checked, and a refusal is not forgotten.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { BINARY, run } from "../interop/support/recount.js";
import { forge, objectPath, published } from "./support/forger.js";
import { download, drop, go, press, sample, serveCopy, settled, verifyIndex, visit, written } from "./support/stage.js";

const { id } = sample.rows[5];

test("the sample index is signed", async (t) => {
  const { page } = await visit(t, sample.url);
  assert.match(await verifyIndex(page), /Its signed log holds/);
});

test("a wrong address or a wrong file could not be checked, and has not failed", async (t) => {
  const { page } = await visit(t, sample.url);
  const [mistyped, notes] = [`${sample.url}mistyped/`, written("notes.txt", "Buy milk.\n")];
  assert.match(await verifyIndex(page, mistyped), /^Could not check/);
  for (const [label, section] of [["Drop a dossier here", "#dossier"], ["Drop an artifact here", "#artifact"]]) {
    for (const file of [notes, written("other.json", '{"tools": []}')]) {
      await drop(page, label, file);
      assert.match(await page.locator(section).innerText(), /Could not check/);
    }
  }
  assert.doesNotMatch(await page.locator("body").innerText(), /Verification failed|Do not rely/);
  const statusOf = async (/** @type {string} */ target) => (await run(BINARY, ["verify", target, "--loopback-only"])).status;
  assert.deepEqual([await statusOf(mistyped), await statusOf(notes)], [3, 2]);
});

test("a verdict goes when its address changes", async (t) => {
  const { page } = await visit(t, sample.url);
  assert.match(await verifyIndex(page, serveCopy().url), /Verified in your browser/);
  await page.getByLabel("Address of the index").pressSequentially("x");
  await settled(page);
  assert.equal(await page.locator("#another-index .verdict").count(), 0);
});

for (const fragment of [`#/provider/${id}`, "#/verify"]) {
  test(`after a refusal at ${fragment}, the rankings warn, until another publication is out`, async (t) => {
    const { folder, url } = serveCopy();
    const setScore = (/** @type {number} */ score) => forge(folder, ({ providers }) => providers?.[id]?.claims && (providers[id].claims.score = score));
    setScore(100);
    const { page } = await visit(t, url + fragment);
    if (fragment === "#/verify") await press(page, "Verify this index");
    await page.locator(".verdict.bad").waitFor();
    await go(page, "#/");
    await page.reload();
    await settled(page);
    assert.match(await page.locator(".masthead").innerText(), /This browser has refused this publication\. Do not rely on its scores/);
    assert.equal(await page.locator("tr", { hasText: "Refused by this browser" }).locator(".who a").getAttribute("href"), `#/provider/${id}`);
    setScore(sample.rows[5].score);
    await page.reload();
    await settled(page);
    assert.doesNotMatch(await page.locator("body").innerText(), /efused (this|by)/);
  });
}

test("a dossier under another operator's edition verifies once it is given that edition", async (t) => {
  const { folder, url } = serveCopy();
  forge(folder, ({ method }) => method && (method.title = "Their own method"));
  const { page } = await visit(t, `${url}#/provider/${id}`);
  await press(page, "Verify under the edition that this index supplies");
  const { file } = await download(page, "Download the dossier");

  await page.goto(`${sample.url}#/verify`);
  await drop(page, "Drop a dossier here", file);
  assert.match(await page.locator("#dossier .verdict").innerText(), /Not verified: unknown edition/);
  await drop(page, "If you trust that operator's edition", written("edition.json", readFileSync(path.join(folder, objectPath(published(folder).root.edition)))));
  await page.getByText("Verified under the operator's own edition").waitFor();
});
