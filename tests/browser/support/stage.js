// What each test file needs: nginx, Chromium, and copies of the sample index to serve and to spoil.

import assert from "node:assert/strict";
import { cpSync, existsSync, mkdtempSync, readFileSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after } from "node:test";
import axe from "axe-core";
import { launchChromium, settled } from "./chromium.js";
import { published } from "./forger.js";
import { startNginx } from "./nginx.js";
import { SITE, sampleIndex } from "./sample.js";

/** @typedef {import("playwright-core").Page} Page */

export { settled };

assert.ok(existsSync(path.join(SITE, "index.html")), `${SITE} holds no site; run scripts/build-site`);

export const scratch = mkdtempSync(path.join(tmpdir(), "recount-browser-"));
const source = await sampleIndex();
const nginx = await startNginx(scratch);
const browser = await launchChromium();
after(async () => {
  await Promise.all([browser.close(), nginx.stop()]);
  rmSync(scratch, { recursive: true });
});

let copies = 0;

/**
 * Serves a copy of a publication, with the site beside it.
 * @param {string} from
 */
export function serveCopy(from = source) {
  const place = `some/path/${++copies}`;
  const folder = path.join(scratch, "www", place);
  const site = readdirSync(SITE);
  cpSync(from, folder, { recursive: true, filter: (file) => !site.includes(path.relative(from, file)) });
  site.forEach((name) => symlinkSync(path.join(SITE, name), path.join(folder, name)));
  return { folder, url: `${nginx.origin}/${place}/` };
}

/** Serves a publication that holds its own site, as it is. @param {string} from */
export function serveWhole(from) {
  const place = `whole/${++copies}`;
  cpSync(from, path.join(scratch, "www", place), { recursive: true });
  return { folder: path.join(scratch, "www", place), url: `${nginx.origin}/${place}/` };
}

const served = serveCopy();
export const sample = { ...served, ...published(served.folder) };

/**
 * A new visitor. Their test fails on a script error, a dialog, a breach of the policy or a request
 * to another host.
 * @param {import("node:test").TestContext} test
 * @param {string | undefined} url
 * @param {import("playwright-core").BrowserContextOptions} options
 */
export async function visit(test, url, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  /** @type {string[]} */
  const faults = [];
  /** @type {string[]} */
  const requests = [];
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("dialog", (dialog) => (faults.push(`a dialog: ${dialog.message()}`), dialog.dismiss()));
  page.on("console", (message) => /Content.Security.Policy|panicked/i.test(message.text()) && faults.push(message.text()));
  context.on("request", (request) => requests.push(`${request.method()} ${request.url()}`));
  test.after(async () => {
    await context.close();
    const isOwn = (/** @type {string} */ line) => /^GET (blob:)?http:\/\/127\.0\.0\.1:/.test(line);
    assert.deepEqual([...faults, ...requests.filter((line) => !isOwn(line))], []);
  });
  if (url) await page.goto(url);
  return { page, context, requests };
}

/**
 * Moves within the site, and waits until nothing is loading.
 * @param {Page} page
 * @param {string} fragment
 */
export async function go(page, fragment) {
  await page.locator("#main").waitFor();
  await page.evaluate((hash) => void (location.hash = hash), fragment);
  await settled(page);
}

/** @param {Page} page @param {string} name */
export const press = (page, name) => page.getByRole("button", { name, exact: true }).first().click();

/** The page's headline numbers. @param {Page} page */
export async function figures(page) {
  await settled(page);
  return (await page.locator(".figure .value").allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
}

/** @param {string} name @param {string | Buffer} content */
export function written(name, content) {
  writeFileSync(path.join(scratch, name), content);
  return path.join(scratch, name);
}

/** @param {Page} page @param {string} button */
export const act = (page, button) => press(page, button).then(() => settled(page));

/** @param {Page} page @param {string} label @param {string} file */
export const drop = (page, label, file) => page.getByLabel(label).setInputFiles(file).then(() => settled(page));

/** @param {Page} page @param {string} button */
export async function download(page, button) {
  const [saved] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  const file = path.join(scratch, saved.suggestedFilename());
  await saved.saveAs(file);
  return { file, text: readFileSync(file, "utf8") };
}

/**
 * The verdict of the Verify page on the index that serves it, or on another.
 * @param {Page} page
 * @param {string} [other]
 */
export async function verifyIndex(page, other) {
  await go(page, "#/verify");
  if (other) await page.getByLabel("Address of the index").fill(other);
  await press(page, other ? "Verify that index" : "Verify this index");
  await settled(page);
  return page.locator(`${other ? "#another-index" : "#this-index"} .verdict`).innerText();
}

/**
 * The rules of axe-core that the page breaks, each with its first place.
 * @param {Page} page
 */
export async function violations(page) {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
  /** @type {import("axe-core").AxeResults} */
  const results = await page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })");
  return results.violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)} ${nodes[0].failureSummary}`);
}
