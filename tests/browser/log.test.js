// The signed log, as the command line and the browser see it when one address serves state after state.

import assert from "node:assert/strict";
import { createHash, createPublicKey, verify } from "node:crypto";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { BINARY, recount, run } from "../interop/support/recount.js";
import { canonical } from "./support/forger.js";
import { download, go, press, scratch, serveCopy, settled, verifyIndex, violations, visit } from "./support/stage.js";

/** @typedef {import("playwright-core").Page} Page */

const place = (/** @type {string} */ name) => path.join(scratch, name);
const began = Math.floor(Date.now() / 1000) - 3600;
const minute = (/** @type {number} */ n) => new Date((began + 60 * n) * 1000).toISOString().replace(".000", "");
const indexOf = (/** @type {string} */ state) => JSON.parse(readFileSync(path.join(place(state), "index.json"), "utf8"));

mkdirSync(place("catalog/providers"), { recursive: true });
writeFileSync(
  place("catalog/providers/tides.toml"),
  'id = "tides"\nname = "Tides"\ncohort = "hosted"\nendpoint = "https://mcp.tides.example/mcp"\nsample = true\n',
);
await run(BINARY, ["collect", "--catalog", place("catalog"), "--store", place("store"), "--offline", "--at", minute(0)]);

const keygen = async (/** @type {string} */ file) => (await recount("log", "keygen", "--name", "tides.example", "--out", place(file))).trim();
const [key, otherKey] = [await keygen("own.key"), await keygen("other.key")];

/** @param {string} state @param {string | null} after @param {number} at @param {string | null} keyFile */
async function publish(state, after, at, keyFile = "own.key") {
  if (after) cpSync(place(after), place(state), { recursive: true });
  const signing = keyFile ? ["--key", place(keyFile)] : [];
  await recount("publish", "--store", place("store"), "--out", place(state), "--at", minute(at), ...signing);
}
await publish("first", null, 1);
await publish("second", "first", 2);
await publish("third", "second", 3);
// The same key and a longer log, but another second entry.
await publish("fork", "first", 4);
await publish("rewritten", "fork", 5);
await publish("stranger", null, 6, "other.key");
await publish("unsigned", null, 7, null);

/**
 * One address, with a reader of each kind who remember what they saw there.
 * @param {import("node:test").TestContext} t
 * @param {string} state
 */
async function readers(t, state) {
  const { folder, url } = serveCopy(place(state));
  const { page } = await visit(t, url);
  const seen = place(`seen-${path.basename(folder)}.json`);
  return {
    page,
    folder,
    url,
    seen,
    /** @param {string} next */
    async serve(next) {
      rmSync(path.join(folder, "log"), { recursive: true, force: true });
      cpSync(place(next), folder, { recursive: true });
      await go(page, "#/");
      await page.reload();
    },
    /** @param {string[]} more */
    async commandLine(...more) {
      const { status, stdout } = await run(BINARY, ["verify", folder, "--seen", seen, "--format", "json", ...more]);
      return [status, JSON.parse(stdout).log.status];
    },
  };
}

/** The whole index and the provider are both refused, and neither page says "verified". */
async function assertRefused(/** @type {Page} */ page, /** @type {RegExp} */ reason) {
  assert.match(await verifyIndex(page), reason);
  assert.doesNotMatch(await page.locator("#main").innerText(), /Verified in your browser/);
  await go(page, "#/provider/tides");
  assert.match(await page.locator(".verdict.bad[role=alert]").innerText(), reason);
  assert.doesNotMatch(await page.locator("#main").innerText(), /Verified in your browser/);
}

/** @param {Page} page @param {string} typed */
async function pin(page, typed) {
  await page.locator("details", { hasText: "Pin a key" }).evaluate((fold) => fold.setAttribute("open", ""));
  await page.getByLabel("Verifier key").fill(typed);
  await press(page, "Pin the key");
}

test("the checkpoint's signature and tree hash hold under node:crypto", () => {
  const sha256 = (/** @type {Uint8Array[]} */ ...parts) => createHash("sha256").update(Buffer.concat(parts)).digest();
  const [a, b, c] = ["first", "second", "third"].map((state) => sha256(Buffer.of(0), Buffer.from(`${indexOf(state).root}\n`)));
  const treeHash = sha256(Buffer.of(1), sha256(Buffer.of(1), a, b), c);
  const [body, signatures] = indexOf("third").log.checkpoint.split("\n\n");
  const [origin, size, hash, ...extension] = body.split("\n");
  assert.deepEqual([origin, size, hash], ["tides.example", "3", treeHash.toString("base64")]);
  assert.match(extension.join(), /^histories 2 sha256:[0-9a-f]{64}$/);

  const [, name, id, encoded] = key.match(/^([^+]+)\+([^+]+)\+(.+)$/) ?? [];
  const typed = Buffer.from(encoded, "base64");
  const [dash, signer, signed] = signatures.trim().split(" ");
  const signature = Buffer.from(signed, "base64");
  assert.deepEqual([dash, signer, typed[0]], ["—", name, 1]);
  assert.equal(sha256(Buffer.from(`${name}\n`), typed).toString("hex", 0, 4), id);
  assert.equal(signature.toString("hex", 0, 4), id);
  const publicKey = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x: typed.toString("base64url", 1) } });
  assert.ok(verify(null, Buffer.from(`${body}\n`), publicKey, signature.subarray(4)));
  assert.ok(!verify(null, Buffer.from(`${body.replace("\n3\n", "\n4\n")}\n`), publicKey, signature.subarray(4)));
});

test("an honest continuation is accepted, and both readers remember the same checkpoint", async (t) => {
  const { page, seen, serve, commandLine } = await readers(t, "first");
  assert.deepEqual(await commandLine(), [0, "verified"]);
  await go(page, "#/provider/tides");
  assert.match(await page.locator("#log").innerText(), /No earlier checkpoint was seen[^]*no outside witnesses/);
  await serve("third");
  assert.deepEqual(await commandLine("--key", key), [0, "verified"]);
  assert.match(await verifyIndex(page), /Verified in your browser[^]*signed log holds/);
  assert.match(await page.locator("#this-index").innerText(), /Entry 3 [^]*continues the checkpoint seen before, at entry 1/);
  await page.getByText("Pin a key, or forget").click();
  assert.equal(canonical(JSON.parse((await download(page, "Download the checkpoint")).text)), readFileSync(seen, "utf8").trim());
});

for (const [state, status, reason] of /** @type {const} */ ([
  ["rewritten", "rewritten", /Refused: the past was rewritten/],
  ["first", "rollback", /Refused: the index was rolled back/],
  ["stranger", "wrong_key", /Refused: wrong key/],
  ["unsigned", "wrong_key", /Refused: wrong key[^]*not signed, and should be/],
])) {
  test(`after the second publication, the ${state} one is refused until that is forgotten`, async (t) => {
    const { page, serve, commandLine } = await readers(t, "second");
    assert.deepEqual(await commandLine(), [0, "verified"]);
    assert.match(await verifyIndex(page), /Verified in your browser/);
    await serve(state);
    assert.deepEqual(await commandLine(), [1, status]);
    await assertRefused(page, reason);

    assert.equal((await commandLine("--forget"))[0], 0);
    await page.getByText("Pin a key, or forget").click();
    await press(page, "Forget what was seen");
    await press(page, "Keep it");
    assert.equal(await page.locator(".verdict.good").count(), 0);
    await press(page, "Forget what was seen");
    await press(page, "Forget it for good");
    await page.locator(".verdict.good").waitFor();
  });
}

test("a pinned key is held against a first visit, and lasts through a reload", async (t) => {
  const { page, commandLine } = await readers(t, "second");
  assert.deepEqual(await commandLine("--key", otherKey), [1, "wrong_key"]);
  await go(page, "#/verify");
  await pin(page, readFileSync(place("own.key"), "utf8").trim());
  await page.getByText("A verifier key is NAME+ID+KEY").waitFor();
  assert.deepEqual(await page.evaluate(() => Object.keys(localStorage)), []);
  await pin(page, otherKey);
  await page.getByText(otherKey).waitFor();
  await page.reload();
  await assertRefused(page, /Refused: wrong key[^]*pinned key/);
  await pin(page, key);
  await page.locator(".verdict.good").waitFor();
  await settled(page);
  assert.match(await page.locator("#log").innerText(), /signed by the pinned key/);
  assert.deepEqual(await violations(page), []);
});

test("a changed checkpoint is refused, and the whole index's check reads every file of the log", async (t) => {
  const { page, folder, serve, commandLine } = await readers(t, "third");
  writeFileSync(path.join(folder, "log/checkpoint"), indexOf("stranger").log.checkpoint);
  assert.deepEqual(await commandLine(), [1, "not_included"]);
  assert.match(await verifyIndex(page), /Refused: not in the signed log[^]*log\/checkpoint/);

  await serve("third");
  const index = indexOf("third");
  index.log.checkpoint = index.log.checkpoint.replace("\n3\n", "\n4\n");
  writeFileSync(path.join(folder, "index.json"), canonical(index));
  assert.deepEqual(await commandLine(), [1, "bad_signature"]);
  await assertRefused(page, /Refused: bad signature/);
  assert.deepEqual(await violations(page), []);
});

test("an unsigned index says so, and each address has its own memory", async (t) => {
  const { page, commandLine } = await readers(t, "unsigned");
  assert.match(await verifyIndex(page, serveCopy(place("second")).url), /signed log holds/);
  assert.deepEqual(await commandLine(), [0, "unsigned"]);
  await go(page, "#/provider/tides");
  assert.match(await page.locator(".verdict.good").innerText(), /This index is not signed/);
});

test("without storage the log is still checked, and the page says that a reload forgets", async (t) => {
  const { page, context } = await visit(t, undefined);
  await context.addInitScript(() => {
    Object.defineProperty(window, "localStorage", { get: () => { throw new DOMException("denied", "SecurityError"); } });
  });
  const { folder, url } = serveCopy(place("second"));
  await page.goto(url);
  assert.match(await verifyIndex(page), /signed log holds/);
  await page.getByText("Pin a key, or forget").click();
  await page.getByText("a reload forgets the key and the checkpoint").waitFor();
  cpSync(place("first"), folder, { recursive: true });
  assert.match(await verifyIndex(page), /Refused: the index was rolled back/);
});
