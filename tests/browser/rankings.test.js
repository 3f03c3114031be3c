import assert from "node:assert/strict";
import { test } from "node:test";
import { forge, objectPath, store } from "./support/forger.js";
import { download, go, press, sample, serveCopy, settled, visit } from "./support/stage.js";

/** @param {import("playwright-core").Page} page */
async function shown(page) {
  await settled(page);
  return page.locator(".rankings tbody tr").evaluateAll((rows) =>
    rows.map((row) => ({
      id: row.querySelector("a")?.hash.replace("#/provider/", ""),
      rank: Number(row.querySelector(".rank strong")?.textContent?.replace(",", "")) || null,
      score: Number(row.querySelector(".score strong")?.textContent),
    })),
  );
}

/** @param {any[]} rows */
const brief = (rows) => rows.map(({ id, rank, score }) => ({ id, rank, score }));
/** @param {string} name */
const cohort = (name) => sample.rows.filter((row) => row.cohort === name);

test("the first view explains a score, lists the cohort and leaves the verifier alone", async (t) => {
  const { page, requests } = await visit(t, sample.url);
  assert.deepEqual(await shown(page), brief(cohort("hosted")));
  const words = await page.locator("body").innerText();
  for (const expected of [/Sample data\./, /does not certify/, /Unranked/, /Too little is known/]) assert.match(words, expected);
  assert.doesNotMatch(words, /is stale/);
  const moved = cohort("hosted").filter((row) => row.rank && (row.previous_rank || row.newly_ranked));
  assert.ok(moved.length > 0);
  assert.deepEqual(
    await page.locator(".moved").evaluateAll((marks) => marks.map((mark) => mark.ariaLabel ?? mark.textContent)),
    moved.map(({ rank, previous_rank: was }) => (was ? `${rank < was ? "up" : "down"} ${Math.abs(rank - was)}` : "new")),
  );
  const columns = await page.locator(".hero svg rect + text").allTextContents();
  assert.equal(columns.reduce((sum, count) => sum + Number(count), 0), sample.root.tables.hosted.ranked);
  assert.deepEqual(requests.filter((line) => /verifier\/|worker/.test(line)), []);
});

test("filters keep the cohort's ranks, and Back, Forward and Reload keep the filters", async (t) => {
  const { page } = await visit(t, sample.url);
  await page.getByRole("link", { name: /^Packages/ }).click();
  assert.deepEqual(await shown(page), brief(cohort("package")));

  const { category, confidence, name } = cohort("package").findLast((row) => row.rank && row.category);
  const inCategory = cohort("package").filter((row) => row.category === category);
  await page.getByLabel("Category").selectOption(category);
  assert.deepEqual(await shown(page), brief(inCategory));
  await page.getByRole("combobox", { name: "Confidence" }).selectOption(confidence === "high" ? "low" : "high");
  assert.notDeepEqual(await shown(page), brief(inCategory));
  await page.goBack();
  await page.goBack();
  assert.deepEqual(await shown(page), brief(cohort("package")));
  await page.goForward();
  await page.reload();
  assert.deepEqual(await shown(page), brief(inCategory));
  assert.equal(await page.getByLabel("Category").inputValue(), category);

  await page.getByRole("searchbox").fill(name.toUpperCase());
  assert.deepEqual(await shown(page), brief(inCategory.filter((row) => row.name === name)));
  await page.getByRole("searchbox").fill("no such thing");
  await page.getByRole("link", { name: "Clear the filters" }).click();
  await page.getByLabel("Sort by").selectOption("lowest");
  assert.deepEqual(await shown(page), brief(cohort("package").toSorted((a, b) => a.score - b.score)));
});

test("one search covers every cohort, and ignores accents on both sides", async (t) => {
  const { folder, url } = serveCopy();
  forge(folder, ({ rows = [] }) => rows.forEach((/** @type {any} */ row) => row.id === cohort("bridge")[0].id && (row.name = "Crème Brûlée")));
  const { page } = await visit(t, url);
  for (const [typed, id] of [["vaultsparrow", "vaultsparrow"], ["VÄULTSPÁRROW", "vaultsparrow"], ["creme brulee", cohort("bridge")[0].id]]) {
    await page.getByRole("searchbox").fill(typed);
    assert.deepEqual(await shown(page), brief(sample.rows.filter((row) => row.id === id)), typed);
  }
  assert.match(await page.locator(".who").innerText(), new RegExp(sample.method.cohorts.bridge.name));
});

test("the downloads hold the rows that match", async (t) => {
  const { page } = await visit(t, `${sample.url}#/?show=unranked`);
  const unranked = cohort("hosted").filter((row) => row.rank === null);
  const inPoints = (/** @type {any} */ row) => ({ ...row, observed_points: row.observed / 1000, stated_points: row.stated / 1000, asserted_points: (row.asserted ?? 0) / 1000 });
  const { rows, row_schema: address } = JSON.parse((await download(page, "Download JSON")).text);
  assert.deepEqual(rows, unranked.map(inPoints));
  const [schema, pointer] = address.split("#/$defs/");
  assert.ok((await (await fetch(schema)).json()).$defs[pointer].properties.asserted);
  const lines = (await download(page, "Download CSV")).text.trimEnd().split("\r\n");
  assert.deepEqual(lines.slice(1).map((line) => line.split(",")[2]), unranked.map((row) => row.id));
});

test("an old publication is called stale, by the visitor's clock", async (t) => {
  const { page } = await visit(t, undefined);
  await page.clock.setFixedTime(Date.parse(sample.root.published_at) + 9 * 86_400_000);
  await page.goto(sample.url);
  await page.getByText(/is stale\. It is 9 days old by your clock\. Every rank here has since expired/).waitFor();
});

test("the keyboard alone gets from the top of the page to a check's evidence", async (t) => {
  const { page } = await visit(t, sample.url);
  const { name } = cohort("hosted")[1];
  /** @param {string} selector */
  const tabTo = async (selector) => {
    for (let presses = 0; !(await page.locator(`${selector}:focus`).count()); presses++) {
      assert.ok(presses < 40, `Tab never reaches ${selector}`);
      await page.keyboard.press("Tab");
    }
  };
  await settled(page);
  await tabTo(".skip");
  await page.keyboard.press("Enter");
  assert.equal(await page.locator("main:focus").count(), 1);
  await tabTo("[type=search]");
  await page.keyboard.type(name);
  await settled(page);
  await tabTo(".who a");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { level: 1, name }).waitFor();
  assert.equal(await page.locator("main:focus").count(), 1);
  await tabTo(".control summary");
  await page.keyboard.press("Enter");
  assert.ok(await page.locator(".check").first().isVisible());
});

test("with 25,000 rows, one page is loaded at first and a window of them is drawn", async (t) => {
  const { folder, url } = serveCopy();
  const rows = Array.from({ length: 25_000 }, (_, n) => ({
    ...sample.rows[0], id: `p${n}`, name: `Provider ${n}x`, score: 100 - Math.floor(n / 250), rank: n - (n % 250) + 1,
  }));
  const pages = Array.from({ length: 100 }, (_, n) => ({
    digest: store(folder, { format: "recount.rankings/1", rows: rows.slice(n * 250, n * 250 + 250) }),
    first: { id: `p${n * 250}`, ranked: true, score: 100 - n },
  }));
  const table = { ranked: 25_000, unranked: 0, distribution: [0, ...Array(100).fill(250)], pages };
  forge(folder, (document) => document.tables && (document.tables.hosted = table));

  const { page, requests } = await visit(t, url);
  const loaded = () => pages.filter(({ digest }) => requests.includes(`GET ${url}${objectPath(digest)}`)).length;
  assert.deepEqual([await shown(page), loaded()], [brief(rows.slice(0, 25)), 1]);
  await go(page, "#/?page=800");
  await press(page, "Next");
  assert.deepEqual([await shown(page), loaded()], [brief(rows.slice(20_000, 20_025)), 3]);
  await page.getByRole("searchbox").fill("24999x");
  assert.deepEqual([await shown(page), loaded()], [brief(rows.slice(-1)), 100]);
});
