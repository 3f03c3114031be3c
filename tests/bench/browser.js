// The site and the verifier in Chromium, behind nginx.

import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { brotliCompressSync } from "node:zlib";
import { launch } from "puppeteer-core";
import { chromiumOptions, launchChromium, settled } from "../browser/support/chromium.js";
import { startNginx } from "../browser/support/nginx.js";
import { signatures } from "./signatures.js";
import { TOOLS, bytes, duration, filesIn, median, sum, times } from "./measure.js";

/**
 * @typedef {import("./measure.js").Row} Row
 * @typedef {import("playwright-core").Page} Page
 */

const FRAME = 1 / 60;
/** Browsers count anything longer as a task that blocks input. */
const LONG_TASK = 0.05;

/** @param {string} home @param {string} out @returns {Promise<Row[]>} */
export async function inChromium(home, out) {
  mkdirSync(path.join(home, "www"));
  symlinkSync(out, path.join(home, "www/index"));
  symlinkSync(path.join(TOOLS, "floors-wasm"), path.join(home, "www/floors"));
  const [nginx, browser] = [await startNginx(home), await launchChromium()];
  try {
    const rows = [];
    for (const step of [firstView, providerPage, search, whatIf, verifying, signatures]) {
      const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
      page.setDefaultTimeout(300_000);
      rows.push(...(await step(page, `${nginx.origin}/index/`, out)));
      await page.close();
    }
    return [...rows, ...(await verifyPage(`${nginx.origin}/index/`))];
  } finally {
    await Promise.all([browser.close(), nginx.stop()]);
  }
}

/** The bytes, with Brotli, that showing `fragment` takes. @param {Page} page @param {string} url @param {string} out */
async function downloaded(page, url, out, fragment = "") {
  const files = new Set();
  page.on("request", (request) => files.add(request.url().replace(url, "").replace(/[?#].*/, "") || "index.html"));
  await page.goto(url + fragment);
  await settled(page);
  return sum([...files].map((file) => brotliCompressSync(readFileSync(path.join(out, file))).length));
}

/** @param {Page} page @param {string} url @param {string} out @returns {Promise<Row[]>} */
async function firstView(page, url, out) {
  const size = await downloaded(page, url, out);
  return [{ measure: "The rankings with Brotli, code included", found: bytes(size), target: "450 KB", met: size < 450e3 }];
}

/** @param {Page} page @param {string} url @param {string} out @returns {Promise<Row[]>} */
async function providerPage(page, url, out) {
  const [size, taken] = [await downloaded(page, url, out, "#/provider/synthetic-00001"), []];
  for (let number = 0; number < 9; number++) {
    // A new context has no cache, and no compiled code to reuse.
    const fresh = await /** @type {import("playwright-core").Browser} */ (page.context().browser()).newPage();
    await fresh.goto(`${url}#/provider/synthetic-0000${number}`, { waitUntil: "commit" });
    const shown = await fresh.waitForFunction(() => document.querySelector(".verdict.good") && performance.now());
    taken.push(Number(await shown.jsonValue()) / 1000);
    await fresh.close();
  }
  return [
    { measure: "A verified provider's page with Brotli, code included", found: bytes(size), target: "1 MB", met: size < 1e6 },
    { measure: "From opening that page to its verdict, on loopback", found: spread(taken) },
  ];
}

/**
 * Gives a field each value in turn. Each time runs from the event until `shown` has changed and
 * the page is laid out again, in seconds.
 * @param {import("playwright-core").Locator} field @param {string} event @param {string} shown @param {string[]} values
 */
function reactions(field, event, shown, values) {
  const react = async (/** @type {HTMLInputElement} */ element, /** @type {[string, string, string[]]} */ [event, shown, values]) => {
    const taken = [];
    for (const value of values) {
      await new Promise((resolve) => setTimeout(resolve, 100));
      const read = () => document.querySelector(shown)?.textContent;
      const [before, started] = [read(), performance.now()];
      element.value = value;
      element.dispatchEvent(new Event(event, { bubbles: true }));
      while (read() === before) {
        if (performance.now() - started > 5000) throw new Error(`"${value}" changed nothing`);
        await /** @type {any} */ (globalThis).scheduler.postTask(() => {}, { priority: "user-blocking" });
      }
      document.body.getBoundingClientRect();
      taken.push((performance.now() - started) / 1000);
    }
    return taken;
  };
  return field.evaluate(react, /** @type {[string, string, string[]]} */ ([event, shown, values]));
}

/** @param {number[]} taken */
const spread = (taken) => `median ${duration(median(taken))}, slowest ${duration(Math.max(...taken))}`;

/** @param {Page} page @param {string} url @returns {Promise<Row[]>} */
async function search(page, url) {
  await page.goto(`${url}#/?q=00`);
  await settled(page);
  const queries = ["s", "12", "synthetic", "synthetic 1", "nothing", "example mcp", "7", "0004", "thetic 9"];
  const taken = await reactions(page.getByRole("searchbox"), "input", ".loaded", queries);
  return [{ measure: "A search of the largest cohort, once loaded", found: spread(taken), target: "50 ms", met: Math.max(...taken) <= 0.05 }];
}

/** @param {Page} page @param {string} url @returns {Promise<Row[]>} */
async function whatIf(page, url) {
  await page.goto(`${url}#/what-if?from=synthetic-00001`);
  await settled(page);
  const states = Array(5).fill(["verified", "failed"]).flat();
  const taken = await reactions(page.locator(".suppositions select").first(), "change", ".outcome", states);
  return [{ measure: "A what-if change", found: spread(taken), target: "one frame: 16.7 ms", met: Math.max(...taken) <= FRAME }];
}

/**
 * Playwright reports every request to this process, which would take a third of the time. Puppeteer
 * can leave that out.
 * @param {string} url @returns {Promise<Row[]>}
 */
async function verifyPage(url) {
  const browser = await launch({ ...chromiumOptions(), networkEnabled: false, args: [...chromiumOptions().args, "--no-sandbox"] });
  try {
    return await responsiveness(await browser.newPage(), url);
  } finally {
    await browser.close();
  }
}

/** @param {import("puppeteer-core").Page} page @param {string} url @returns {Promise<Row[]>} */
async function responsiveness(page, url) {
  await page.goto(`${url}#/verify`);
  await page.waitForSelector("#this-index button");
  const { seconds, stall, verdict } = await page.evaluate(async () => {
    const started = await new Promise(requestAnimationFrame);
    /** @type {HTMLElement} */ (document.querySelector("#this-index button")).click();
    for (let [last, stall] = [started, 0]; last - started < 300_000; ) {
      const now = await new Promise(requestAnimationFrame);
      [last, stall] = [now, Math.max(stall, now - last)];
      const verdict = document.querySelector("#this-index .verdict")?.textContent;
      if (verdict) return { seconds: (now - started) / 1000, stall: stall / 1000, verdict };
    }
    throw new Error("no verdict came");
  });
  if (!verdict.includes("Verified")) throw new Error(verdict);
  return [
    { measure: "The Verify page, downloading from loopback included", found: duration(seconds), target: "10 s", met: seconds < 10 },
    { measure: "Its longest time between frames", found: duration(stall), target: "50 ms", met: stall <= LONG_TASK + 0.001 },
  ];
}

/** @param {Page} page @param {string} url @param {string} out @returns {Promise<Row[]>} */
async function verifying(page, url, out) {
  await page.goto(`${url}#/contribute`);
  const paths = filesIn(out).map((file) => path.relative(out, file));
  const found = await page.evaluate(async ({ url, paths }) => {
    const [verifier, floors] = await Promise.all(["verifier/recount.js", "../floors/floors.js"].map((file) => import(new URL(file, url).href)));
    await Promise.all([verifier.default(), floors.default()]);
    const files = new Map();
    for (const file of paths) files.set(file, new Uint8Array(await (await fetch(url + file)).arrayBuffer()));
    const read = (/** @type {string} */ file) => files.get(file) ?? null;
    const time = async (/** @type {() => any} */ work) => {
      const started = performance.now();
      const verdict = await work();
      if (verdict !== "verified") throw new Error(`the verdict is ${verdict}`);
      return (performance.now() - started) / 1000;
    };
    const [providers, floor, whole] = /** @type {number[][]} */ ([[], [], []]);
    for (let number = 0; number < 21; number++) {
      const id = `synthetic-${String(number).padStart(5, "0")}`;
      providers.push(await time(async () => (await verifier.verifyProvider(read, id)).verification.verdict));
    }
    const objects = paths.filter((file) => file.startsWith("objects/")).map(read);
    for (let round = 0; round < 3; round++) {
      floor.push(await time(() => objects.every(floors.hash_and_parse) && "verified"));
      whole.push(await time(async () => (await verifier.verifyIndex(read)).verdict));
    }
    return { providers, floor, whole };
  }, { url, paths });
  const [floor, whole, [first, ...later]] = [median(found.floor), median(found.whole), found.providers];
  return [
    { measure: "The floor in WASM, on one thread", found: duration(floor) },
    { measure: "`verifyIndex`, once downloaded", found: `${duration(whole)}: ${times(whole / floor)}`, target: "3×", met: whole <= 3 * floor },
    { measure: "`verifyProvider`, once downloaded", found: spread(later), target: "50 ms", met: Math.max(...later) <= 0.05 },
    { measure: "The first one of a visit, which also prepares the rules", found: duration(first), target: "50 ms", met: first <= 0.05 },
  ];
}
