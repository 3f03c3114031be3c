// Signing in through Chromium, to oidc-provider and to the official SDK's example.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, test } from "node:test";
import { startProtected } from "../interop/support/oauth.js";
import { Reviewer } from "../interop/support/reviewer.js";
import { startOauthExample } from "../interop/support/servers.js";
import { launchChromium } from "./support/chromium.js";

/** @type {import("playwright-core").Browser} */
let browser;
before(async () => (browser = await launchChromium()));
after(() => browser.close());

/** One person's browser, who presses `button` when asked to consent. */
async function person(button = "Continue") {
  const context = await browser.newContext();
  // The authorization server's pages name a font on the web.
  await context.route(({ hostname }) => !["127.0.0.1", "localhost"].includes(hostname), (route) => route.abort());
  return async (/** @type {string} */ address) => {
    const page = await context.newPage();
    await page.goto(address);
    if (await page.locator("[name=login]").count()) {
      await page.fill("[name=login]", "ann");
      await page.fill("[name=password]", "any");
      await page.getByRole("button", { name: "Sign-in" }).click();
    }
    const [end, choice] = [page.getByText("Recount has the answer"), page.getByText(button)];
    await end.or(page.getByText("Continue")).waitFor();
    if (await choice.count()) await choice.click();
    await end.waitFor();
  };
}

test("oidc-provider: a sign-in settles the identity items, and outlives its access token", async (context) => {
  const [server, ann] = [await startProtected({ seconds: 600 }), new Reviewer(context)];
  context.after(server.stop);
  const declined = await ann.login(1, server.url, await person("Cancel"));
  assert.match(declined.stderr, /access_denied/);
  assert.deepEqual(ann.logins, []);

  assert.equal((await ann.login(0, `${server.url} --test-identity`, await person())).visits, 2);
  assert.equal(fs.statSync(ann.logins[0]).mode & 0o777, 0o600);
  const items = await ann.review(server.url, "--scope tides:read");
  assert.match(items.audience_binding, /^pass: .*HTTP 401, invalid_token: Wrong audience/);
  assert.match(items.tokens_in_headers, /^pass: A valid token in the query string/);
  assert.match(items.pkce_and_issuer, /^pass: A sign-in used S256/);
  assert.match(items.token_lifetime, /^pass: .* 10 minutes\. The refresh token changed/);
  assert.match(items.scopes, /^pass: .*granted: tides:read\./);

  const refreshes = server.refreshes;
  server.expireTokens();
  assert.equal((await ann.json(0, "review recheck it.toml")).verdict, "unchanged");
  assert.deepEqual([server.refreshes, server.ended], [refreshes + 1, 0]);

  await ann.run(0, `logout ${server.url}`);
  assert.deepEqual([ann.logins, server.ended], [[], 1]);
  assert.deepEqual((await ann.json(3, "review recheck it.toml")).not_checked, ["tools"]);
  ann.assertKept(server.issued);
});

test("the SDK's example: it takes another resource's token, and its strict form issues none", async (context) => {
  const [lax, strict] = await Promise.all([startOauthExample(), startOauthExample("--oauth-strict")]);
  context.after(() => Promise.all([lax.stop(), strict.stop()]));
  const [ann, visit] = [new Reviewer(context), await person()];

  await ann.login(0, `${lax.url} --test-identity`, visit);
  const items = await ann.review(lax.url);
  assert.match(items.audience_binding, /^fail: .* was accepted by this server/);
  assert.match(items.tokens_in_headers, /^pass/);
  assert.match(items.token_lifetime, /^pass: .* 60 minutes\. No refresh token is issued/);
  assert.match(items.pkce_and_issuer, /^fail: .* had no `iss`/);
  assert.equal((await ann.json(1, "review status it.toml")).outcome, "rejected");

  await ann.login(0, `${strict.url} --test-identity`, visit);
  assert.match((await ann.review(strict.url)).audience_binding, /^open: No token .*HTTP 500: server_error/);
  const { tools } = await ann.json(0, `capture ${strict.url}`);
  assert.ok(tools.some((/** @type {{name: string}} */ tool) => tool.name === "greet"));
  ann.assertKept(ann.logins.map((file) => JSON.parse(fs.readFileSync(file, "utf8")).tokens.access));
});
