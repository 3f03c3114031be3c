// What the first view downloads, compressed with Brotli as a static host would.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { brotliCompressSync } from "node:zlib";
import { go, press, sample, settled, visit } from "./support/stage.js";

test("the first view is at most 450 KB of code and styles, and under 100 KB of data", async (t) => {
  const { page, requests } = await visit(t, sample.url);
  await settled(page);
  const files = [...new Set(requests.map((line) => line.replace(`GET ${sample.url}`, "") || "index.html"))];
  /** @param {string} file */
  const bytes = (file) => readFileSync(path.join(sample.folder, file));
  assert.equal(files.filter((file) => file.endsWith(".wasm")).length, 1, "the verifier loads only when it is needed");
  /** @param {boolean} data */
  const size = (data) => files.filter((file) => file.endsWith(".json") === data).reduce((sum, file) => sum + brotliCompressSync(bytes(file)).length, 0);
  const [code, data] = [size(false), size(true)];
  t.diagnostic(`code and styles: ${code} bytes; data: ${data} bytes`);
  assert.ok(code <= 450_000 && data < 100_000);
});

test("the workbench loads when a page needs it, can be tried again, and replaces the first program", async (t) => {
  const { page, context, requests } = await visit(t, sample.url);
  const loads = () => requests.filter((line) => line.includes("workbench.js")).length;
  await go(page, `#/provider/${sample.rows[0].id}`);
  assert.equal(loads(), 0);
  await context.route("**/workbench.js*", (route) => route.abort(), { times: 1 });
  await go(page, "#/audit");
  assert.match(await page.locator("main [role=alert]").innerText(), /could not be loaded/);
  await press(page, "Try again");
  await page.locator("main textarea").waitFor();
  for (const fragment of ["#/", "#/review", "#/changes"]) await go(page, fragment);
  assert.deepEqual([loads(), await page.locator("main").count(), await page.locator(".masthead").count()], [2, 1, 1]);
});
