// The files beside the data: pages for search engines, and the site itself. Verification covers both.

import assert from "node:assert/strict";
import { appendFileSync, mkdirSync, readFileSync, readdirSync, rmSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { BINARY, recount, run } from "../interop/support/recount.js";
import { forge, sha256 } from "./support/forger.js";
import { SITE } from "./support/sample.js";
import { figures, sample, scratch, serveCopy, serveWhole, verifyIndex, visit, written } from "./support/stage.js";

const [catalog, store, whole] = ["catalog", "store", "whole"].map((name) => path.join(scratch, name));
mkdirSync(path.join(catalog, "providers"), { recursive: true });
const entry = (/** @type {string} */ id) => `id = "${id}"\nname = '"><b>${id}'\ncohort = "hosted"\nendpoint = "https://mcp.${id}.example/mcp"\nsample = true\n`;
written("catalog/providers/ebbs.toml", entry("ebbs"));
written("catalog/providers/tides.toml", `${entry("tides")}[publisher]\nname = "Tides"\ndomains = ["tides.example"]\nattributed = true\n`);
await run(BINARY, ["collect", "--catalog", catalog, "--store", store, "--offline"]);
await recount("publish", "--store", store, "--out", whole, "--site", SITE, "--url", "https://index.example/mcp/");

/** @param {string} url */
async function commandLine(url) {
  const { status, stdout } = await run(BINARY, ["verify", url, "--loopback-only", "--format", "json"]);
  return { status, ...JSON.parse(stdout) };
}

test("each reviewed provider has a small page that needs no script, and leads into the app", async (t) => {
  const reviewed = sample.rows.filter(({ id }) => sample.records[id].entry.publisher?.attributed);
  assert.deepEqual(readdirSync(path.join(sample.folder, "providers")).sort(), reviewed.map(({ id }) => `${id}.html`).sort());
  const { id, name, score } = reviewed[0];
  const { page, requests } = await visit(t, `${sample.url}directory.html`);
  await page.getByRole("link", { name: `${name} (fictional sample)`, exact: true }).click();
  await page.getByText("your browser has not verified it").waitFor();
  for (const words of [await page.title(), await page.locator("[property='og:description']").getAttribute("content")]) {
    assert.ok(words?.includes(`${name} (fictional sample)`) && words.includes(`${score} of 100`), String(words));
  }
  assert.deepEqual(requests.filter((line) => !/\.(html|css|svg)$/.test(line)), []);
  await page.getByRole("link", { name: "Verify it" }).click();
  await page.locator(".verdict.good").waitFor();
  assert.deepEqual([page.url(), (await figures(page))[0]], [`${sample.url}#/provider/${id}`, `${score} of 100`]);

  await page.goto(`${sample.url}methodology.html`);
  await page.locator("#MCP-MNT-002 a").click();
  await page.locator("#method-MCP-MNT-002:focus").waitFor();
});

test("the sitemap lists the pages, and a name in them stays text", async (t) => {
  const addresses = [...readFileSync(path.join(whole, "sitemap.xml"), "utf8").matchAll(/<loc>(.*?)<\/loc>/g)].map(([, address]) => address);
  assert.deepEqual(addresses, ["", "directory.html", "methodology.html", "providers/tides.html"].map((file) => `https://index.example/mcp/${file}`));
  const { page } = await visit(t, `${serveWhole(whole).url}providers/tides.html`);
  assert.deepEqual([await page.locator("h1").innerText(), await page.locator("b").count()], ['"><b>tides (fictional sample)', 0]);
  assert.equal(await page.locator("[rel=canonical]").getAttribute("href"), addresses[3]);
});

test("an edited file of the site is refused from elsewhere, by the page and by the command", async (t) => {
  const { page } = await visit(t, sample.url);
  const honest = serveWhole(whole);
  assert.match(await verifyIndex(page, honest.url), /Verified in your browser/);
  assert.match(await page.locator("#another-index").innerText(), /Its site\s+Its files are those that the publication lists/);
  assert.equal((await commandLine(honest.url)).status, 0);
  for (const file of ["index.html", "verifier/recount.js", "checking_bg.wasm", "providers/tides.html"]) {
    const { folder, url } = serveWhole(whole);
    appendFileSync(path.join(folder, file), " ");
    const [verdict, { status, failures }] = await Promise.all([verifyIndex(page, url), commandLine(url)]);
    assert.deepEqual([status, failures[0].file], [1, file]);
    assert.ok(verdict.includes("Verification failed") && verdict.includes(file), verdict);
    rmSync(folder, { recursive: true });
  }
});

test("a site that is not listed, or not served, is said to be unchecked", async () => {
  assert.match((await commandLine(sample.url)).notes.join(), /lists no site, so any pages beside it were not checked/);
  const { folder, url } = serveWhole(whole);
  rmSync(path.join(folder, "boot.js"));
  const { notes, scope } = await commandLine(url);
  assert.deepEqual([notes, scope.site], [["boot.js is listed but not served, so it was not checked"], undefined]);
});

test("a page whose score was edited is refused, though its digest is listed", async () => {
  const { folder, url } = serveCopy();
  const file = `providers/${sample.rows[0].id}.html`;
  appendFileSync(path.join(folder, file), "<p>It scores 100.</p>");
  forge(folder, ({ views }) => views && (views[file] = sha256(readFileSync(path.join(folder, file)))));
  assert.match((await commandLine(url)).failures[0].message, /\.html does not follow from the table/);
});
