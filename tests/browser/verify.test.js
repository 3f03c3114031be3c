// Honest publications verify, and altered ones fail, in the browser and on the command line alike.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { BINARY, run } from "../interop/support/recount.js";
import { forge, objectPath, published } from "./support/forger.js";
import { go, press, sample, serveCopy, settled, verifyIndex, visit } from "./support/stage.js";

/** @param {string} folder */
async function commandLine(folder) {
  const { status, stdout } = await run(BINARY, ["verify", folder, "--format", "json"]);
  /** @type {{file: string, step: string}[]} */
  const failures = JSON.parse(stdout).failures;
  return { status, failures };
}

const isUnread = (/** @type {any} */ page) => page.observed.outcome.failed;
const victim = sample.rows.find((row) => row.cohort === "hosted" && row.rank > 3).id;
const unread = sample.rows.find((row) => sample.records[row.id].receipts.docs?.some(isUnread)).id;

test("the sample index verifies, with receipts of every source", async (t) => {
  const sources = new Set(Object.values(sample.records).flatMap(({ receipts }) => Object.keys(receipts).filter((key) => receipts[key]?.length !== 0 && receipts[key])));
  assert.deepEqual([...sources].sort(), [
    "advisories", "discovery", "docs", "endpoint", "inside", "linked", "publisher_page", "readme", "registry_listing", "release", "security_contact",
  ]);
  const { page } = await visit(t, sample.url);
  assert.match(await verifyIndex(page), new RegExp(`Verified in your browser[^]* ${sample.rows.length} providers`));
  assert.equal(await page.locator(".steps").getByText("Passed").count(), 5);
});

test("the forger's digests are right: an edit that changes no result still verifies", async (t) => {
  const { folder, url } = serveCopy();
  assert.deepEqual(forge(folder, () => {}), []);
  assert.equal(published(folder).digest, sample.digest);
  forge(folder, (document) => document.about && (document.about.contact = "https://tides.example/"));
  assert.notEqual(published(folder).digest, sample.digest);
  assert.equal((await commandLine(folder)).status, 0);
  const { page } = await visit(t, sample.url);
  assert.match(await verifyIndex(page, `${url}index.json`), /Verified in your browser/);
});

test("changing one byte fails, naming the file", async (t) => {
  const ledger = sample.object(sample.root.ledgers[0]);
  const files = {
    index: "index.json",
    root: objectPath(sample.digest),
    edition: objectPath(sample.root.edition),
    ledger: objectPath(sample.root.ledgers[0]),
    records: sample.packOf(victim),
    definitions: objectPath(ledger.definitions[0]),
    rankings: objectPath(sample.root.tables.hosted.pages[0].digest),
    csv: "rankings.csv",
  };
  for (const [kind, file] of Object.entries(files)) {
    await t.test(`of the ${kind} file`, async (t) => {
      const { folder, url } = serveCopy();
      const bytes = readFileSync(path.join(folder, file));
      // The middle of the index is its signed checkpoint, which has tests of its own.
      bytes[kind === "index" ? bytes.length - 10 : bytes.length >> 1] ^= 1;
      writeFileSync(path.join(folder, file), bytes);
      const { page } = await visit(t, url);
      const [verdict, { status, failures }] = await Promise.all([verifyIndex(page), commandLine(folder)]);
      assert.deepEqual([status, failures[0].file], [1, file]);
      assert.ok(verdict.includes("Verification failed") && verdict.includes(file), verdict);
    });
  }
});

/** @param {string} id @param {(record: any) => void} edit */
const inRecord = (id, edit) => (/** @type {any} */ document) => document.providers?.[id]?.claims && edit(document.providers[id]);

/** @type {Record<string, {id: string, step: string, edit: (document: any) => void}>} */
const FORGERIES = {
  "a score": { id: victim, step: "assessment", edit: inRecord(victim, ({ claims }) => (claims.score += 1)) },
  "the total of the latest point of history": { id: victim, step: "assessment", edit: inRecord(victim, ({ history }) => (history.at(-1).total.earned += 1000)) },
  "a state": {
    id: victim,
    step: "evidence",
    edit: inRecord(victim, ({ claims }) => (claims.checks["MCP-APR-001/HUMAN_REVIEW"] = ["verified", 8000])),
  },
  "a rank": {
    id: victim,
    step: "rank",
    edit: ({ rows = [] }) => rows.filter((/** @type {any} */ row) => row.id === victim).forEach((/** @type {any} */ row) => (row.rank = 1)),
  },
  "a subject": {
    id: victim,
    step: "evidence",
    edit: inRecord(victim, ({ entry, claims }) => (claims.subject.url = entry.endpoint += "/other")),
  },
  "a weight": {
    id: victim,
    step: "edition",
    edit: ({ method }) => method && ((method.controls[0].checks[0].points += 4), (method.controls[0].checks[1].points -= 4)),
  },
  "the receipts, to drop a failed one": {
    id: unread,
    step: "evidence",
    edit: inRecord(unread, ({ receipts }) => receipts.docs.splice(receipts.docs.findIndex(isUnread), 1)),
  },
};

for (const [what, { id, step, edit }] of Object.entries(FORGERIES)) {
  test(`changing ${what}, and recomputing every digest, fails`, async (t) => {
    const { folder, url } = serveCopy();
    const [file, ...others] = forge(folder, edit);
    assert.equal(others.length, step === "edition" ? 1 : 0, "only the weights stand twice: also in the edition's excerpt");
    const { page } = await visit(t, `${url}#/provider/${id}`);
    const [own, { status, failures }] = await Promise.all([page.locator(".verdict[role=alert]").innerText(), commandLine(folder)]);
    assert.deepEqual([status, failures[0].file, failures[0].step], [1, file, step]);
    for (const verdict of [own, await verifyIndex(page)]) {
      assert.match(verdict, step === "edition" ? /Not verified: unknown edition/ : /Verification failed/);
      assert.ok(verdict.includes(file), verdict);
    }
  });
}

test("an operator's own edition is labelled, and is used only when the visitor says so", async (t) => {
  const { folder, url } = serveCopy();
  forge(folder, ({ method }) => method && (method.title = "Our own method"));
  const { page } = await visit(t, `${url}#/provider/${victim}`);
  assert.match(await page.locator(".verdict").innerText(), /Not verified: unknown edition/);
  assert.equal(await page.locator(".figure").count(), 0);
  await press(page, "Verify under the edition that this index supplies");
  await page.getByText("Verified under the operator's own edition").waitFor();
  assert.match(await verifyIndex(page), /Verified under the operator's own edition/);
  await go(page, "#/method");
  assert.match(await page.locator("main").innerText(), /The operator's own edition, not a released one/);
  await go(page, `#/what-if?from=${victim}`);
  assert.match(await page.locator(".masthead").innerText(), /Not a released edition/);
});

test("verifying shows progress, and can be cancelled and started again", async (t) => {
  const { page, context } = await visit(t, `${sample.url}#/verify`);
  const stalled = `**/${objectPath(sample.root.ledgers[0])}`;
  await context.route(stalled, () => {});
  await press(page, "Verify this index");
  await page.getByText(`Recomputed 0 of ${sample.rows.length} providers`).waitFor();
  const [worker] = page.workers();
  await Promise.all([worker.waitForEvent("close"), press(page, "Cancel")]);
  await settled(page);
  assert.match(await page.locator("#this-index").innerText(), /Cancelled/);
  await context.unroute(stalled);
  assert.match(await verifyIndex(page), /Verified in your browser/);
});
