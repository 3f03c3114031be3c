// Missing files, dropped connections and a root that changes mid-visit.

import assert from "node:assert/strict";
import { renameSync, rmSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { forge, objectPath } from "./support/forger.js";
import { go, press, sample, serveCopy, settled, verifyIndex, visit } from "./support/stage.js";

/** @param {import("playwright-core").Page} page */
const words = async (page) => (await settled(page), page.locator("body").innerText());
/** @param {import("playwright-core").Route} route */
const drop = (route) => route.abort("connectionreset");
const { id } = sample.rows[0];

test("something meaningful shows before the WASM, and if it never comes", async (t) => {
  const { page, context } = await visit(t, undefined);
  await context.route("**/*.wasm", drop);
  await page.goto(sample.url);
  await page.getByText("could not be loaded").waitFor();
  assert.match(await page.locator("main").innerText(), /anyone can recompute[^]*not a certificate[^]*rankings\.csv/);
  await context.unrouteAll();
  await press(page, "Try again");
  await page.locator(".rankings").waitFor();
});

for (const file of ["index.json", objectPath(sample.root.tables.hosted.pages[0].digest)]) {
  test(`a missing ${file.slice(0, 10)} file is named, and can be tried again`, async (t) => {
    const { folder, url } = serveCopy();
    renameSync(path.join(folder, file), path.join(folder, "aside"));
    const { page } = await visit(t, url);
    assert.ok((await words(page)).includes(`${file} is missing`));
    renameSync(path.join(folder, "aside"), path.join(folder, file));
    await press(page, "Try again");
    await page.locator(".rankings").waitFor();
  });
}

test("a dropped connection is no verdict, and can be tried again", async (t) => {
  const { page, context } = await visit(t, sample.url);
  await context.route("**/checking_bg.wasm*", drop);
  await go(page, `#/provider/${id}`);
  assert.match(await words(page), /code could not be loaded/);
  await context.unrouteAll();

  await context.route(`**/${sample.packOf(id)}`, drop);
  await press(page, "Try again");
  assert.ok((await words(page)).includes(`${sample.packOf(id)} could not be read`));
  assert.doesNotMatch(await words(page), /Verification failed/);
  assert.match(await verifyIndex(page), /Could not check/);
  await go(page, `#/provider/${id}`);
  await context.unrouteAll();
  await press(page, "Try again");
  await page.locator(".verdict.good").waitFor();
});

test("when the root changes mid-visit, the visit stays on its own until asked", async (t) => {
  const { folder, url } = serveCopy();
  const { page } = await visit(t, url);
  await settled(page);
  forge(folder, (document) => document.about && (document.about.title = "The next one"));
  await go(page, `#/provider/${id}`);
  await page.getByText("A newer publication is out").waitFor();
  assert.equal(await page.locator("#verification .digest").last().textContent(), sample.digest);

  // The old root is then cleared away.
  rmSync(path.join(folder, objectPath(sample.digest)));
  await go(page, `#/provider/${sample.rows[1].id}`);
  assert.match(await words(page), /This publication has been replaced/);
  assert.doesNotMatch(await words(page), /Verification failed/);
  await press(page, "Load the new publication");
  await page.locator(".verdict.good").waitFor();
  assert.match(await words(page), /The next one/);
});
