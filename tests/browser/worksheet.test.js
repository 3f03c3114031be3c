// The worksheet loses nothing, and approves nothing by accident.

import assert from "node:assert/strict";
import { test } from "node:test";
import { act, download, drop, go, press, sample, settled, violations, visit, written } from "./support/stage.js";
import { SERVER, answer, item, standing, startBlank, statusOf } from "./support/worksheet.js";

/** @typedef {import("playwright-core").Page} Page */

const list = (/** @type {string} */ name) => written(`${name}.json`, JSON.stringify([
  { name, description: "Returns a height.", inputSchema: { type: "object", properties: { station: { type: "string" }, day: { type: "string" } } } },
]));

/** @param {Page} page */
async function selectOpen(page) {
  for (const select of await page.getByRole("button", { name: "Select the open items" }).all()) await select.click();
  await page.locator(".bulk").getByLabel("Evidence").fill("The vendor's letter.");
}

/** A review whose open items are ticked, and need only be recorded. @param {import("node:test").TestContext} t */
async function nearlyDone(t) {
  const { page, context } = await visit(t, sample.url);
  await startBlank(page);
  await page.getByLabel("Credential").selectOption("oauth");
  await page.getByLabel(/^Operator/).selectOption("first_party");
  await act(page, "Update the intake");
  await drop(page, "New evidence", list("get_tide"));
  await act(page, "Class them");
  await selectOpen(page);
  return { page, context };
}

/** @param {import("node:test").TestContext} t */
async function approved(t) {
  const { page, context } = await nearlyDone(t);
  await act(page, "Record for all");
  await act(page, "Sign the decision");
  assert.match(await standing(page), /^Approved until/);
  return { page, context };
}

test("evidence that would end a signature is taken only on request, and can be undone, even after a reload", async (t) => {
  const { page } = await approved(t);
  const signed = (await download(page, "Save the file")).text;
  await drop(page, "New evidence", list("get_depth"));
  assert.match(await page.locator("#tools").innerText(), /would end the signature[^]*get_depth/);
  assert.deepEqual(await violations(page), []);
  await act(page, "Keep the signature");
  assert.equal((await download(page, "Save the file")).text, signed);

  await drop(page, "New evidence", list("get_depth"));
  await act(page, "Take the new evidence");
  assert.doesNotMatch(await standing(page), /^Approved/);
  await page.reload();
  await act(page, "Undo");
  assert.equal((await download(page, "Save the file")).text, signed);
  await act(page, "Redo");
  assert.match(await page.locator("#tools").innerText(), /get_depth/);
});

test("an answer for all replaces no failure", async (t) => {
  const { page } = await nearlyDone(t);
  await answer(page, "Right publisher", "fail", "It poses as the vendor.");
  await act(page, "Record for all");
  assert.match(await standing(page), /Rejected/);

  await page.getByLabel("Select Right publisher").check();
  await page.locator(".bulk").getByLabel("Evidence").fill("The vendor's letter.");
  await act(page, "Record for all");
  assert.match(await page.locator(".bulk [role=alert]").innerText(), /Right publisher.* has failed, so nothing was recorded/);
  assert.match(await standing(page), /Rejected/);
});

test("an intake that is not applied stops a signature, and goes into a saved file", async (t) => {
  const { page } = await nearlyDone(t);
  await act(page, "Record for all");
  await page.getByLabel(/^Reach/).selectOption("admin");
  await act(page, "Sign the decision");
  assert.match(await page.locator("#decision").innerText(), /The intake has changes that are not applied/);
  assert.doesNotMatch(await standing(page), /^Approved/);
  assert.match((await download(page, "Save the file")).text, /^reach = "admin"/m);
});

test("a stale tab neither shows nor saves an approval that another tab has ended", async (t) => {
  const { page, context } = await approved(t);
  const other = await context.newPage();
  await other.goto(`${sample.url}#/review`);
  await answer(other, "Right publisher", "fail", "It poses as the vendor.");
  await page.getByText("Another tab has changed the draft").waitFor();
  await act(page, "Save the file");
  assert.match(await page.locator("#file [role=alert]").innerText(), /Another tab/);
  await act(page, "Load its changes");
  assert.equal((await statusOf((await download(page, "Save the file")).file)).status, 1);
});

test("a failed item stays when the credential changes", async (t) => {
  const { page } = await approved(t);
  await answer(page, "Audience binding", "fail", "It took another server's token.");
  await page.getByLabel("Credential").selectOption("none");
  await act(page, "Update the intake");
  assert.match(await standing(page), /Rejected/);
  assert.match(await item(page, "Audience binding").innerText(), /Fail/);
  assert.match((await download(page, "Markdown report")).text, /It took another server's token/);
});

test("the signer and each tool's inputs show, an approval can be renewed, and the keyboard keeps its place", async (t) => {
  const { page } = await approved(t);
  const focusIsIn = (/** @type {string} */ id) => page.evaluate((id) => !!document.activeElement?.closest(id), id);
  assert.ok(await focusIsIn("#decision"));
  assert.match(await page.locator("#decision").innerText(), /Last signed by Cy Reviewer, on \d{4}-\d\d-\d\d \d\d:\d\d UTC, as approved/);
  assert.match(await page.locator(".tool").innerText(), /Inputs: day, station/);

  const end = new Date(Date.now() + 10 * 86_400_000).toISOString().slice(0, 10);
  await page.getByLabel("Your name").fill("Di");
  await page.getByLabel("Ends on (optional)").fill(end);
  await act(page, "Renew the approval");
  assert.match(await standing(page), new RegExp(`^Approved until ${end}`));
  assert.match(await page.locator("#decision").innerText(), /Last signed by Di/);
  await page.getByLabel("Vendor", { exact: true }).fill("Tides");
  await act(page, "Update the intake");
  assert.ok(await focusIsIn("#intake"));
});

test("the reviewer is not taken to be the owner, a version can come later, and plain HTTP is warned of", async (t) => {
  const { page } = await visit(t, sample.url, { viewport: { width: 390, height: 500 } });
  await go(page, "#/review");
  await page.getByLabel("Server").fill("npm:@tides/mcp");
  await page.getByLabel("Owner").fill("Ann Okafor");
  await page.getByLabel(/^Reach/).selectOption("public");
  await act(page, "Start the review");
  const problem = page.getByText("Give your own name too");
  await page.waitForFunction((line) => line && line.getBoundingClientRect().bottom <= innerHeight + 1, await problem.elementHandle());
  await page.getByLabel("Your name").fill("Cy");
  await act(page, "Start the review");

  for (const [version, shown] of [["^1.2", "give one exact version"], ["1.2.3", "npm:@tides/mcp@1.2.3"]]) {
    await page.getByLabel("Version", { exact: true }).fill(version);
    await act(page, "Set the version");
    await page.getByText(shown).first().waitFor();
  }
  assert.doesNotMatch(await page.locator("#main").innerText(), /plain HTTP/);
  await startBlank(page, SERVER.replace("https", "http"));
  await press(page, "Replace the draft");
  await settled(page);
  assert.match(await page.locator("#main").innerText(), /reached over plain HTTP/);
});
