// What a visitor expects of any site: clicks land, keys work, and nothing is dropped in silence.

import assert from "node:assert/strict";
import { test } from "node:test";
import { go, sample, settled, visit } from "./support/stage.js";

const ids = (/** @type {import("playwright-core").Page} */ page) => new URLSearchParams(page.url().split("?")[1]).get("ids");

test("the second half of a double click presses nothing new", async (t) => {
  const { page } = await visit(t, `${sample.url}#/compare?ids=crierly,keystile`);
  await page.getByLabel("Add a provider").fill("tillwren");
  await page.locator(".suggestions button").first().dblclick({ position: { x: 20, y: 10 }, delay: 60 });
  await settled(page);
  assert.equal(ids(page), "crierly,keystile,tillwren");

  await go(page, "#/verify");
  await page.getByRole("button", { name: "Verify this index" }).dblclick({ position: { x: 10, y: 10 }, delay: 20 });
  assert.match(await page.locator("#this-index .verdict").innerText(), /Verified in your browser/);
});

test("the picker works by keyboard", async (t) => {
  const { page } = await visit(t, `${sample.url}#/compare`);
  const type = async (/** @type {string} */ words, /** @type {string[]} */ ...keys) => {
    await page.getByLabel("Add a provider").pressSequentially(words);
    await settled(page);
    for (const key of keys) await page.keyboard.press(key);
    await settled(page);
  };
  await type("crierly", "Enter");
  // Every sample has such an address, so the suggestions are the first rows.
  await type("example", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp", "Enter");
  await type("till", "ArrowDown", "Escape");
  assert.deepEqual([ids(page), await page.locator(".suggestions").count()], [`crierly,${sample.rows.filter((row) => row.cohort === "hosted")[1].id}`, 0]);
  assert.equal(await page.locator(".picker input:focus").count(), 1);
});

test("Back returns to the same place on the page", async (t) => {
  const { page } = await visit(t, sample.url);
  const link = page.locator(".who a").last();
  await link.scrollIntoViewIfNeeded();
  const place = await page.evaluate(() => scrollY);
  await link.click();
  await page.locator(".verdict").waitFor();
  assert.deepEqual([place > 500, await page.evaluate(() => scrollY)], [true, 0]);
  await page.goBack();
  await link.waitFor();
  await page.waitForFunction((place) => Math.abs(scrollY - place) < 2, place);
});

test("what an address has that a page cannot use is named", async (t) => {
  const { page } = await visit(t, sample.url);
  for (const [fragment, left] of Object.entries({
    "#/?cohort=pakage&sort=name": "cohort=pakage",
    "#/?confidence=total&colour=red": "confidence=total, colour=red",
    "#/what-if?days=999&set=MCP-MNT-001:failed,MCP-NO-1:verified": "days=999, set=MCP-NO-1:verified",
    "#/compare?ids=crierly,NOT AN ID": "ids=NOT AN ID",
    "#/changes?cause=weather": "cause=weather",
    "#/method?section=nowhere": "section=nowhere",
  })) {
    await go(page, fragment);
    assert.ok((await page.locator("main").innerText()).includes(`This page has no use for ${left}.`), fragment);
  }
  await go(page, "#/?cohort=package&sort=name");
  assert.doesNotMatch(await page.locator("main").innerText(), /no use for/);
});

for (const width of [1440, 360]) {
  test(`no line of a history's chart runs through a label, ${width} pixels wide`, async (t) => {
    const { page } = await visit(t, sample.url, { viewport: { width, height: 900 } });
    for (const { id } of sample.rows.filter((row) => sample.records[row.id].history.length > 2)) {
      await go(page, `#/provider/${id}`);
      const crossed = await page.locator("#history svg.chart").evaluate((chart) => {
        const boxes = (/** @type {string} */ selector) => [...chart.querySelectorAll(selector)].map((it) => it.getBoundingClientRect());
        const meet = (/** @type {DOMRect} */ a, /** @type {DOMRect} */ b) => a.left < b.right && b.left < a.right && a.top + 3 < b.bottom && b.top < a.bottom - 3;
        return boxes("text").filter((label) => boxes("line.step").some((line) => meet(label, line))).length;
      });
      assert.equal(crossed, 0, id);
    }
  });
}
