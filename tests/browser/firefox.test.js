// The main journeys in Firefox. Playwright drives only its own build of it, so this uses Puppeteer.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import axe from "axe-core";
import { launch } from "puppeteer-core";
import { forge } from "./support/forger.js";
import { findProgram } from "./support/nginx.js";
import { sample, serveCopy, written } from "./support/stage.js";

const browser = await launch({
  browser: "firefox",
  executablePath: process.env.RECOUNT_FIREFOX ?? findProgram("firefox-esr", "firefox"),
  // Offline, Firefox reaches nothing but loopback.
  args: ["--offline"],
});
after(() => browser.close());

/** @param {import("node:test").TestContext} t @param {string} url */
async function visit(t, url) {
  const context = await browser.createBrowserContext();
  const page = await context.newPage();
  /** @type {unknown[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error));
  t.after(async () => (await context.close(), assert.deepEqual(faults, [])));
  page.setDefaultTimeout(90_000);
  await page.setViewport({ width: 1280, height: 900 });
  await page.goto(url);
  const field = (/** @type {string} */ label) => `::-p-xpath(//label[starts-with(normalize-space(), "${label}")]//*[self::input or self::select or self::textarea])`;
  const element = async (/** @type {string} */ label) => /** @type {any} */ (await page.waitForSelector(field(label)));
  return {
    page,
    /** Waits until these words stand in that part of the page. @param {RegExp} words */
    async sees(words, selector = "body") {
      const shows = (/** @type {string} */ selector, /** @type {string} */ source) =>
        !document.querySelector("[aria-busy=true]") && new RegExp(source).test(/** @type {HTMLElement} */ (document.querySelector(selector))?.innerText ?? "");
      await page.waitForFunction(shows, { polling: 50 }, selector, words.source).catch(async () => assert.match(await page.$eval("body", (it) => it.innerText), words));
    },
    async press(/** @type {string} */ name) {
      const control = await page.waitForSelector(`::-p-xpath(//*[self::button or self::a][normalize-space() = "${name}"])`);
      await control?.evaluate((it) => it.scrollIntoView({ block: "center" }));
      await control?.click();
    },
    type: async (/** @type {string} */ label, /** @type {string} */ text) => (await element(label)).type(text),
    choose: async (/** @type {string} */ label, /** @type {string} */ value) => (await element(label)).select(value),
    drop: async (/** @type {string} */ label, /** @type {string} */ file) => (await element(label)).uploadFile(file),
    async isAccessible() {
      await page.evaluate(`${axe.source};0`);
      assert.equal(await page.evaluate("axe.run({ preload: false }).then((it) => it.violations.map(({ id }) => id).join())"), "");
    },
  };
}

test("search, verify a provider, ask what if, compare, and go back", async (t) => {
  const { page, sees, press, type, isAccessible } = await visit(t, sample.url);
  const { name, score } = sample.rows.find((row) => row.id === "vaultsparrow");
  await type("Search", "vaultsparrów");
  await sees(/^1 provider/, ".table-head");
  await isAccessible();
  await press(name);
  await sees(new RegExp(`Verified in your browser[^]*signed log holds[^]*${score}\\s+of 100`));
  await press("ceiling");
  await sees(/every check that is unknown/, ":popover-open");
  await page.keyboard.press("Escape");
  await isAccessible();
  await press("What if…");
  await sees(new RegExp(`Published: ${score}`), ".outcome");
  await page.focus("[type=range]");
  await page.keyboard.press("End");
  await sees(/Score\s+0\s/, ".outcome");
  await press("Collect again on this date");
  await sees(/Score\s+[1-9]/, ".outcome");

  await press("Compare");
  for (const id of ["crierly", "keystile"]) {
    await type("Add a provider", id);
    await sees(new RegExp(id.slice(1)), ".suggestions");
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
  }
  await sees(/Crierly[^]*Keystile[^]*Findings/, ".comparison");
  await page.evaluate(() => history.back());
  await sees(/Add another provider to compare with Crierly/);
});

test("an honest index verifies, and a forged one is refused", async (t) => {
  const forged = serveCopy();
  forge(forged.folder, ({ providers }) => providers?.crierly?.claims && (providers.crierly.claims.score = 100));
  const { sees, press, type, isAccessible } = await visit(t, `${sample.url}#/verify`);
  await press("Verify this index");
  await sees(new RegExp(`Verified in your browser[^]* ${sample.rows.length} providers`), "#this-index");
  await type("Address of the index", forged.url);
  await press("Verify that index");
  await sees(/Verification failed[^]*crierly/, "#another-index");
  await isAccessible();
});

test("inspect a page, audit a config, and review a server", async (t) => {
  const { page, sees, press, type, choose, drop, isAccessible } = await visit(t, `${sample.url}#/inspect`);
  await type("Page", "Pending approval requests expire after 30 minutes.");
  await press("Inspect the page");
  await sees(/This page earns 6 of/);
  await press("Audit");
  await drop("Or drop the file", written("mcp.json", '{"mcpServers": {"tides": {"url": "http://mcp.tides.example/mcp"}}}'));
  await sees(/Traffic is not encrypted/);

  await press("Review");
  await type("Server", "https://mcp.tides.example/mcp");
  await type("Owner", "Ann");
  await type("Your name", "Cy");
  await choose("Reach", "public");
  await press("Start the review");
  await sees(/Awaiting evidence/);
  await choose("Credential", "oauth");
  await choose("Operator", "first_party");
  await press("Update the intake");
  await drop("New evidence", written("tools.json", '[{"name": "get_tide", "description": "Returns a height.", "inputSchema": {"type": "object"}}]'));
  await press("Class them");
  await sees(/Pass/, "#permissions");
  await page.$$eval("::-p-text(Select the open items)", (all) => all.forEach((it) => /** @type {HTMLElement} */ (it).click()));
  await page.locator(".bulk input").fill("The vendor's letter.");
  await press("Record for all");
  await sees(/Ready for sign-off/);
  await press("Sign the decision");
  await sees(/^Approved until/, ".standing");
  await isAccessible();
  await page.reload();
  await press("Undo");
  await sees(/^Ready for sign-off/, ".standing");
});
