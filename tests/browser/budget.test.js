// What each page downloads, compressed with Brotli as a static host would.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { brotliCompressSync } from "node:zlib";
import { go, press, sample, settled, visit } from "./support/stage.js";

/** @param {import("node:test").TestContext} t @param {string} fragment @param {string} shown */
async function downloaded(t, fragment, shown) {
  const { page, requests } = await visit(t, sample.url + fragment);
  await page.locator(shown).waitFor();
  await settled(page);
  const files = [...new Set(requests.map((line) => line.replace(`GET ${sample.url}`, "").replace(/[?#].*/, "") || "index.html"))];
  const size = files.reduce((sum, file) => sum + brotliCompressSync(readFileSync(path.join(sample.folder, file))).length, 0);
  t.diagnostic(`${size} bytes`);
  return size;
}

test("the rankings download under 450 KB, data included", async (t) => {
  assert.ok((await downloaded(t, "", ".rankings")) < 450_000);
});

test("a verified provider's page downloads under 1 MB, data included", async (t) => {
  assert.ok((await downloaded(t, "#/provider/crierly", ".verdict.good")) < 1_000_000);
});

test("the published claims show while the code loads, marked as not yet verified", async (t) => {
  const { id, name, score } = sample.rows.filter((row) => row.cohort === "hosted")[3];
  for (const from of [`#/provider/${id}`, "#/"]) {
    const { page, context } = await visit(t, undefined);
    const { promise: allowed, resolve: allow } = Promise.withResolvers();
    await context.route("**/checking_bg.wasm*", (route) => allowed.then(() => route.continue()));
    await page.goto(sample.url + from, { waitUntil: "commit" });
    if (from === "#/") await page.getByRole("link", { name, exact: true }).click();
    await page.getByText("Not yet verified").waitFor();
    assert.ok((await page.locator("published-claims").innerText()).includes(`claims ${score} of 100 for ${name}`));
    assert.doesNotMatch(await page.locator("body").innerText(), /Verified in your browser/);
    allow(null);
    await page.locator(".verdict.good").waitFor();
    assert.equal(await page.locator("published-claims").count(), 0);
  }
});

test("the workbench loads when a page needs it, can be tried again, and replaces the first program", async (t) => {
  const { page, context, requests } = await visit(t, sample.url);
  const loads = () => requests.filter((line) => line.includes("workbench.js")).length;
  await page.setViewportSize({ width: 1280, height: 400 });
  await go(page, `#/provider/${sample.rows[0].id}`);
  assert.equal(loads(), 0);
  await context.route("**/workbench.js*", (route) => route.abort(), { times: 1 });
  await go(page, "#/audit");
  assert.match(await page.locator("main [role=alert]").innerText(), /could not be loaded/);
  await press(page, "Try again");
  await page.locator("main textarea").waitFor();
  assert.deepEqual(await page.evaluate(() => [scrollY, document.activeElement?.id]), [0, "main"]);
  for (const fragment of ["#/", "#/review", "#/changes"]) await go(page, fragment);
  assert.deepEqual([loads(), await page.locator("main").count(), await page.locator(".masthead").count()], [2, 1, 1]);
});
