// Working through a review in the browser.

import { BINARY, run } from "../../interop/support/recount.js";
import { act, go, settled } from "./stage.js";

/** @typedef {import("playwright-core").Page} Page */

export const SERVER = "https://mcp.tides.example/mcp";

export const standing = (/** @type {Page} */ page) => page.locator(".standing [role=status]").innerText();
export const item = (/** @type {Page} */ page, /** @type {string} */ title) => page.locator(".items li", { has: page.getByRole("heading", { name: title }) });
export const kept = (/** @type {Page} */ page) => page.evaluate(() => JSON.stringify([{ ...localStorage }, { ...sessionStorage }, location.href]));

/** Fills in what every new review needs. @param {Page} page */
export async function introduce(page) {
  await page.getByLabel("Owner").fill("Ann Okafor");
  await page.getByLabel("Your name").fill("Cy Reviewer");
  await page.getByLabel(/^Reach/).selectOption("public");
}

/** @param {Page} page @param {string} server */
export async function startBlank(page, server = SERVER) {
  await go(page, "#/review?start=1");
  await page.getByLabel("Server").fill(server);
  await introduce(page);
  await act(page, "Start the review");
}

/** @param {Page} page @param {string} title @param {string} state @param {string} evidence */
export async function answer(page, title, state, evidence) {
  const row = item(page, title);
  await row.locator("details").evaluate((fold) => fold.setAttribute("open", ""));
  await row.getByRole("combobox").selectOption(state);
  await row.getByLabel("Evidence").fill(evidence);
  await row.getByRole("button", { name: "Record" }).click();
  await settled(page);
}

/** @param {string} file */
export async function statusOf(file) {
  const { status, stdout } = await run(BINARY, ["review", "status", file]);
  return { status, words: stdout };
}
