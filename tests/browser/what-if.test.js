import assert from "node:assert/strict";
import { test } from "node:test";
import { recount } from "../interop/support/recount.js";
import { act, download, figures, go, press, sample, visit } from "./support/stage.js";

const hosted = sample.rows.filter((row) => row.cohort === "hosted" && row.rank);
const [best, middling] = [hosted[0], hosted[Math.floor(hosted.length / 2)]];
const signalmoth = sample.rows.find((row) => row.id === "signalmoth");
const dateOn = (/** @type {number} */ day) => new Date(Date.parse(sample.root.published_at) + day * 86_400_000).toISOString().slice(0, 10);

test("what if, from blank, follows the method's worked examples", async (t) => {
  const { page } = await visit(t, `${sample.url}#/what-if`);
  assert.deepEqual(await figures(page), ["0", "Unranked", "Low", "100"]);
  const checks = sample.method.controls.filter((/** @type {any} */ c) => !c.advanced && c.budget !== "approval")
    .flatMap((/** @type {any} */ c) => c.checks).filter((/** @type {any} */ c) => c.cohorts.includes("hosted"));
  await go(page, `#/what-if?set=${checks.map((/** @type {any} */ c) => `${c.id}:verified`).join(",")}`);
  const rank = (/** @type {number} */ score) => String(1 + hosted.filter((row) => row.score > score).length);
  assert.deepEqual(await figures(page), ["70", rank(70), "Medium", "100"]);

  const release = page.getByRole("combobox", { name: checks.find((/** @type {any} */ c) => c.id === "MCP-MNT-003").title });
  await release.selectOption("not_applicable");
  assert.deepEqual(await figures(page), ["69", rank(69), "Medium", "100"]);
  await page.reload();
  assert.equal((await figures(page))[0], "69");
  assert.equal(await release.inputValue(), "not_applicable");
  const { file } = await download(page, "Export the scenario");
  assert.equal(JSON.parse(await recount("score", file, "--format", "json")).score, 69);
  await page.goBack();

  // The advisory check's 4 points lapse first, then the rank, the receipts and everything.
  for (const [days, expected] of Object.entries({
    1: ["66", rank(66), "Medium"], 8: ["66", "Unranked", "Medium"], 31: ["66", "Unranked", "Low"], 181: ["0", "Unranked", "Low"],
  })) {
    await page.getByRole("slider").fill(days);
    assert.deepEqual((await figures(page)).slice(0, 3), expected, `after ${days} days`);
  }
});

test("what if, from a provider, finds the changes that reach first place", async (t) => {
  const { page } = await visit(t, `${sample.url}#/provider/${middling.id}`);
  await page.getByRole("link", { name: "What if…" }).click();
  assert.deepEqual((await figures(page)).slice(0, 2), [String(middling.score), String(middling.rank)]);
  await page.getByRole("combobox", { name: "Goal" }).selectOption("rank");
  await page.getByRole("spinbutton", { name: "Target" }).fill("1");
  await press(page, "Apply these changes");
  const [score, rank] = await figures(page);
  assert.ok(Number(score) >= best.score && rank === "1");
  assert.match(await page.locator(".outcome").innerText(), new RegExp(`Hypothetical[^]*Published: ${middling.score}`));
  await press(page, "Undo every change");
  assert.equal((await figures(page))[0], String(middling.score));
});

test("a change shows its date, and leaves earlier dates alone", async (t) => {
  const { page } = await visit(t, `${sample.url}#/what-if?from=signalmoth`);
  const scoreOn = async (/** @type {number} */ day) => (await page.getByRole("slider").fill(String(day)), Number((await figures(page))[0]));
  const before = [await scoreOn(0), await scoreOn(4), await scoreOn(5)];
  assert.deepEqual([before[0], signalmoth.score], [69, 69]);
  const permissions = sample.method.controls.filter((/** @type {any} */ it) => it.budget === "privilege" && !it.advanced);
  for (const { title } of permissions.flatMap((/** @type {any} */ it) => it.checks)) {
    await page.getByRole("combobox", { name: title }).selectOption("verified");
  }
  assert.deepEqual([await scoreOn(0), await scoreOn(5)], [69, before[2]], "their documentation had earned both in full");
  await page.getByRole("combobox", { name: "A person reviews" }).selectOption("verified");
  assert.equal(await scoreOn(5), before[2] + 8);
  assert.deepEqual([await scoreOn(4), await scoreOn(0)], [before[1], 69]);
  assert.deepEqual(await page.locator(".dated time").allInnerTexts(), Array(3).fill(dateOn(5)));
  assert.match(await page.locator(".dated").innerText(), /Not yet, on the date shown/);
});

test("a link copied after a long drag opens on the same day, though the browser throttles the history", async (t) => {
  const { page, context } = await visit(t, `${sample.url}#/what-if?from=signalmoth`, { permissions: ["clipboard-read", "clipboard-write"] });
  await page.getByRole("slider").evaluate(async (/** @type {HTMLInputElement} */ slider) => {
    // Chromium allows 200 writes in ten seconds.
    for (let day = 365; day >= 3; day--) {
      slider.value = String(day);
      slider.dispatchEvent(new Event("input", { bubbles: true }));
      await new Promise((resolve) => setTimeout(resolve));
    }
  });
  const shown = await figures(page);
  await press(page, "Copy the link");
  const link = await page.evaluate(() => navigator.clipboard.readText());
  assert.equal(link, `${sample.url}#/what-if?from=signalmoth&days=3`);
  await page.waitForURL(link);
  const other = await context.newPage();
  await other.goto(link);
  assert.deepEqual(await figures(other), shown);

  const written = await other.evaluate(() => (Array.from({ length: 400 }, (_, n) => history.replaceState(null, "", `#${n}`)), location.hash));
  assert.notEqual(written, "#399", "the throttle is on");
});

test("a rank that has lapsed comes back with a new collection", async (t) => {
  const { page } = await visit(t, `${sample.url}#/what-if?from=signalmoth&days=20&goal=rank&target=${signalmoth.rank}`);
  assert.equal((await figures(page))[1], "Unranked");
  assert.match(await page.locator(".plan").innerText(), /It takes 1 change at the least:\s+Be collected again/);
  await act(page, "Apply these changes");
  assert.deepEqual((await figures(page)).slice(0, 2), ["69", String(signalmoth.rank)]);
  for (const day of ["19", "28"]) {
    await page.getByRole("slider").fill(day);
    assert.equal((await figures(page))[1], "Unranked", day);
  }
  await act(page, "Collect again on this date");
  assert.equal((await figures(page))[1], String(signalmoth.rank));
});
