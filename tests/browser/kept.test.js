// What the first release stored and returned, in today's verifier and on today's site.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { ROOT } from "../interop/support/recount.js";
import { callEach, kept } from "./support/calls.js";
import { go, serveCopy, serveWhole, settled, verifyIndex, visit } from "./support/stage.js";

const FIRST = "e4315cf";
/** Members that hold sentences for people, which may be reworded. */
const PROSE = new Set(["message", "why", "text", "title", "headline", "passes", "limit"]);

/**
 * Members may be added. None may go, and none but prose may change.
 * @param {any} then @param {any} now @param {string} place
 */
function assertKeeps(then, now, place) {
  if (then === null || typeof then !== "object") return assert.equal(now, then, place);
  if (Array.isArray(then)) assert.equal(now?.length, then.length, place);
  for (const [key, value] of Object.entries(then)) {
    if (key === "notes") assert.ok(Array.isArray(now?.notes), `${place}.notes`);
    else if (PROSE.has(key) && typeof value === "string") assert.equal(typeof now?.[key], "string", `${place}.${key}`);
    else assertKeeps(value, now?.[key], `${place}.${key}`);
  }
}

test("each function of the package returns what it did in the first release", async () => {
  const then = JSON.parse(readFileSync(kept(FIRST, "wasm.json"), "utf8"));
  assert.deepEqual([then.verifyIndex.verdict, then.verifyIndex.log.status], ["verified", "verified"]);
  assertKeeps(then, await callEach(path.join(ROOT, "pkg"), FIRST), "wasm");
});

test("the first release's index and dossiers verify on the site, to the same scores", async (t) => {
  const { page } = await visit(t, serveCopy(kept(FIRST, "files/public")).url);
  // The copy that is visited has today's site in place of its own.
  assert.match(await verifyIndex(page, serveWhole(kept(FIRST, "files/public")).url), /Verified in your browser[^]* 12 providers/);
  for (const name of ["hosted.json", "package.json"]) {
    await page.getByLabel("Drop a dossier here").setInputFiles(kept(FIRST, "files", name));
    await settled(page);
    const { collection, assessment } = JSON.parse(readFileSync(kept(FIRST, "files", name), "utf8"));
    const shown = await page.locator("section", { has: page.getByLabel("Drop a dossier here") }).innerText();
    assert.match(shown, new RegExp(`Verified in your browser[^]*${collection.entry.name}[^]*\\b${assessment.score}\\b`));
  }
  const rows = readFileSync(kept(FIRST, "files/public/rankings.csv"), "utf8").trim().split("\r\n").slice(1);
  for (const fields of rows.map((row) => row.split(","))) {
    const [id, score] = [fields[2], fields.at(-11)];
    await go(page, `#/provider/${id}`);
    assert.equal(await page.locator(".verdict.good").count(), 1, id);
    assert.match(await page.locator("#main").innerText(), new RegExp(`\\b${score}\\s*(of|/) 100`), id);
  }
});
