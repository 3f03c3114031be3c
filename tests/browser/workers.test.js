// An index of several ledgers, which the Verify page shares among workers.

import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { BINARY, recount, run } from "../interop/support/recount.js";
import { forge, published } from "./support/forger.js";
import { scratch, serveCopy, verifyIndex, visit, written } from "./support/stage.js";

const PROVIDERS = 600;
const [catalog, store, out] = ["catalog", "store", "out"].map((name) => path.join(scratch, name));
mkdirSync(path.join(catalog, "providers"), { recursive: true });
for (let n = 0; n < PROVIDERS; n++) {
  written(`catalog/providers/p${n}.toml`, `id = "p${n}"\nname = "P ${n}"\ncohort = "hosted"\nendpoint = "https://p${n}.example/mcp"\nsample = true\n`);
}
await run(BINARY, ["collect", "--catalog", catalog, "--store", store, "--offline"]);
await recount("publish", "--store", store, "--out", out);
const { root, object } = published(out);
const all = new RegExp(`Verified in your browser[^]* ${PROVIDERS} providers`);

test("a forgery is found in any worker's share", async (t) => {
  const { page, requests } = await visit(t, serveCopy(out).url);
  assert.match(await verifyIndex(page), all);
  const workers = Math.min(await page.evaluate(() => navigator.hardwareConcurrency), 2);
  assert.deepEqual([root.ledgers.length, requests.filter((line) => line.includes("recount_bg.wasm")).length], [2, workers]);
  for (const ledger of root.ledgers) {
    const [{ folder, url }, [id]] = [serveCopy(out), Object.keys(object(ledger).providers)];
    forge(folder, ({ providers }) => providers?.[id]?.claims && (providers[id].claims.score = 100));
    assert.match(await verifyIndex(page, url), new RegExp(`Verification failed[^]*Provider\\s+${id}\\s`));
  }
});

test("the first worker takes over the share of one that cannot start", async (t) => {
  const { page, context } = await visit(t, serveCopy(out).url);
  let loads = 0;
  await context.route("**/recount_bg.wasm*", (route) => (loads++ ? route.abort() : route.continue()));
  assert.match(await verifyIndex(page), all);
});
