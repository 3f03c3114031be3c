// Logins against oidc-provider: each kind of client, refreshing, the guard, and servers with a fault.

import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, text } from "./support/guard.js";
import { consent, startProtected } from "./support/oauth.js";
import { BINARY } from "./support/recount.js";
import { Reviewer } from "./support/reviewer.js";
import { freePorts } from "./support/servers.js";

const SECRET = "sesame-for-the-tide-client";
const JSON_TESTS = "--test-identity --format json";

/** @param {import("node:test").TestContext} context @param {import("./support/oauth.js").Behaviour} [behaviour] */
async function setUp(context, behaviour) {
  const [server, ann] = [await startProtected(behaviour), new Reviewer(context)];
  context.after(server.stop);
  ann.env.SECRET = SECRET;
  return { server, ann, url: server.url };
}

/** @param {{stdout: string}} result */
const shown = ({ stdout }) => Reviewer.items(JSON.parse(stdout));

/** @param {Reviewer} ann @param {string} url @param {string[]} scopes @param {string[]} flags */
function guarded(ann, url, scopes, ...flags) {
  const terms = { grant: "exception", owner: "Ann", reach: "write", expires: "2099-01-01T00:00:00Z" };
  const entry = { name: "it", subject: url, ...terms, agents: [], scopes, conditions: [], list_hash: null, tools: null };
  const file = path.join(ann.folder, "allowlist.json");
  fs.writeFileSync(file, JSON.stringify({ format: "recount.allowlist/1", servers: [entry] }));
  return connect([BINARY, "guard", "--loopback-only", "--allowlist", file, "--server", "it", ...flags, url], ann.env);
}

test("each fault fails its item, and a later sign-in or none does not clear it", async (context) => {
  const { server, ann, url } = await setUp(context, { seconds: 86_400, rotates: false, wrongAudience: 200, takesQuery: true, echoes: true });
  await ann.login(0, `${url} --test-identity`);
  /** @param {Record<string, string>} items */
  const assertFailures = (items) => {
    assert.deepEqual(Object.keys(items).filter((id) => items[id].startsWith("fail")), ["audience_binding", "tokens_in_headers", "token_lifetime"]);
    assert.match(items.token_lifetime, /24 hours, which is over an hour\. A public client's refresh token stayed/);
  };
  assertFailures(await ann.review(url));
  await ann.login(0, url);
  assertFailures(Reviewer.items(await ann.json(0, "review refresh it.toml")));
  await ann.run(0, `logout ${url}`);
  assertFailures(Reviewer.items(await ann.json(0, "review refresh it.toml")));
  ann.assertKept(server.issued);
  assert.deepEqual(new Set(server.heard.filter((it) => it.endsWith("true"))), new Set(["/mcp true"]));
});

for (const [behaviour, answer] of /** @type {const} */ ([
  [{ otherResources: "refuse" }, /answered invalid_target: resource indicator/],
  [{ otherResources: "ignore", format: "jwt" }, /ignored `resource`, and gave it this server's audience/],
  [{ wrongAudience: 403, echoes: true }, /answered HTTP 403, invalid_token: Wrong audience REDACTED, and not 401/],
  [{ wrongAudience: 500 }, /HTTP 500/],
])) {
  test(`an inconclusive audience test says what was answered: ${JSON.stringify(behaviour)}`, async (context) => {
    const { ann, url } = await setUp(context, behaviour);
    const items = shown(await ann.login(0, `${url} ${JSON_TESTS}`));
    assert.match(items.audience_binding, /^open/);
    assert.match(items.audience_binding, answer);
  });
}

test("a registered client and a metadata document pass the registration item", async (context) => {
  const redirect = `http://localhost:${(await freePorts(1))[0]}/back`;
  const document = "https://ann.example/recount.json";
  const terms = { application_type: "native", grant_types: ["authorization_code", "refresh_token"] };
  const { server, ann, url } = await setUp(context, {
    clients: [{ client_id: "desk", client_secret: SECRET, redirect_uris: [redirect], ...terms }],
    documents: { [document]: { client_id: document, token_endpoint_auth_method: "none", redirect_uris: ["http://127.0.0.1/callback"], ...terms } },
  });
  assert.equal(shown(await ann.login(0, `${url} --format json`)).client_registration, undefined);
  assert.match(shown(await ann.login(0, `${url} --client-metadata ${document} --format json`)).client_registration, /^pass: .*metadata document/);
  assert.equal(server.ended, 1, "the login that was replaced is revoked");

  const client = `--client-id desk --client-secret-env SECRET --redirect-uri ${redirect}`;
  assert.equal((await ann.login(1, `${url} ${client} --issuer https://id.example`)).visits, 0);
  assert.match((await ann.login(0, `${url} ${client}`)).stderr, /Pin that with --issuer/);
  const again = JSON.parse((await ann.login(0, `${url} --scope tides:write --scope tides:read --format json`)).stdout).sign_in;
  assert.deepEqual([again.client, again.granted], ["registered", ["tides:read", "tides:write"]]);
  ann.assertKept([SECRET, ...server.issued]);
});

test("client credentials need no browser, with a secret or with either kind of key", async (context) => {
  const keys = { ec: generateKeyPairSync("ec", { namedCurve: "P-256" }), rsa: generateKeyPairSync("rsa", { modulusLength: 2048 }) };
  const terms = { grant_types: ["client_credentials"], response_types: [], redirect_uris: [] };
  const keyed = Object.entries(keys).map(([id, { publicKey }]) => ({
    client_id: id, token_endpoint_auth_method: "private_key_jwt", jwks: { keys: [publicKey.export({ format: "jwk" })] }, ...terms,
  }));
  const { server, ann, url } = await setUp(context, { format: "jwt", clients: [{ client_id: "ci", client_secret: SECRET, ...terms }, ...keyed] });
  const start = `${url} --client-credentials --issuer ${server.issuer} --client-id`;
  assert.match((await ann.login(1, `${start} ci --client-secret-env PATH`)).stderr, /invalid_client/);
  assert.match((await ann.login(2, `${start} ec --client-key-env SECRET`)).stderr, /not a P-256 or RSA private key/);
  for (const [id, { privateKey }] of Object.entries(keys)) ann.env[id] = String(privateKey.export({ format: "pem", type: "pkcs8" }));
  for (const client of ["ci --client-secret-env SECRET", "ec --client-key-env ec", "rsa --client-key-env rsa"]) {
    const result = await ann.login(0, `${start} ${client} ${JSON_TESTS}`);
    assert.equal(result.visits, 0);
    assert.match(shown(result).audience_binding, /^pass/);
    server.expireTokens();
    assert.equal((await ann.json(0, `capture ${url} --connections 1`)).source, "test_account");
  }
  ann.assertKept([SECRET, ann.env.ec.split("\n")[1], ...server.issued]);
});

test("commands that find the token refused at once spend the refresh token once", async (context) => {
  const { server, ann, url } = await setUp(context);
  await ann.login(0, url);
  const before = server.refreshes;
  server.expireTokens();
  await Promise.all(Array.from({ length: 6 }, () => ann.run(0, `capture ${url} --connections 1`)));
  assert.deepEqual([server.refreshes - before, server.ended], [1, 0]);
});

test("guards share a login through expiries, an outage and a logout", async (context) => {
  const { server, ann, url } = await setUp(context, { seconds: 4 });
  server.tools.push("add_alert");
  await ann.login(0, url);
  const clients = await Promise.all([guarded(ann, url, []), guarded(ann, url, [])]);
  context.after(() => Promise.all(clients.map((client) => client.close())));
  const call = async (name = "get_tide", client = clients[0]) => client.callTool({ name }).then(text, String);
  const burst = async () => new Set(await Promise.all([...clients, ...clients, ...clients].map((client) => call("get_tide", client))));
  for (const age of [() => {}, server.expireTokens, () => sleep(2100), server.expireTokens]) {
    await age();
    assert.deepEqual(await burst(), new Set(["Noon."]));
  }
  assert.ok(server.refreshes >= 4);
  assert.equal(server.ended, 0);
  assert.match(await call("add_alert"), /insufficient_scope.*recount login \S+ --scope=tides:read --scope=tides:write/);

  server.isDown = true;
  server.expireTokens();
  assert.match(await call(), /could not be refreshed \(HTTP 503\)/);
  server.isDown = false;
  assert.equal(await call(), "Noon.");

  await ann.login(0, `${url} --scope tides:read --scope tides:write`);
  assert.match(await call("add_alert"), /gained a scope/);
  await assert.rejects(guarded(ann, url, ["tides:read"]), /has the scope tides:write, which is not approved/);
  await ann.run(0, `logout ${url}`);
  assert.match(await call(), /logged out/);
  ann.assertKept(server.issued);
});

test("a key goes in a header, and a review keeps only its variable's name", async (context) => {
  const { ann, url } = await setUp(context, { key: SECRET, echoes: true });
  assert.match((await ann.run(3, `capture ${url}`)).stderr, /HTTP 401.*recount login URL.*--header NAME=ENV/);
  assert.match((await ann.run(3, `capture ${url} --header X-Api-Key=RECOUNT_REVIEWER`)).stderr, /check that the credential is current/);
  for (const header of [`X-Api-Key=${SECRET}`, `X-Api-Key:${SECRET}`, "Host=SECRET", "=SECRET"]) await ann.run(2, `capture ${url} --header ${header}`);
  assert.match((await ann.review(url, "--auth key --header X-Api-Key=SECRET")).definition_baseline, /^pass/);
  assert.match(fs.readFileSync(path.join(ann.folder, "it.toml"), "utf8"), /X-Api-Key = "\$\{SECRET\}"/);
  await ann.run(0, "review recheck it.toml --header X-Api-Key=SECRET");
  const client = await guarded(ann, url, [], "--header", "X-Api-Key=SECRET");
  context.after(() => client.close());
  assert.equal(text(await client.callTool({ name: "get_tide" })), "Noon.");
  ann.assertKept([SECRET]);
});

test("a login is for one endpoint and one account, and no public check uses it", async (context) => {
  const { server, ann, url } = await setUp(context);
  await ann.login(0, `${url} --account bo`);
  await ann.run(3, `capture ${url}`);
  await ann.login(0, url);
  assert.equal((await ann.run(0, "login --format json")).stdout.trim().split("\n").length, 2);
  server.heard.length = 0;
  await ann.run(3, `capture ${url}/other`);
  await ann.run(3, `capture ${url} --anonymous`);
  await ann.run(0, `check ${url} --loopback-only`);
  assert.deepEqual(server.heard.filter((it) => it.endsWith("true")), []);
});

test("an answer with the wrong state is turned away, and a failed sign-in keeps the earlier one", async (context) => {
  const { server, ann, url } = await setUp(context);
  /** @param {string} address @param {(state: string) => string} query */
  const answer = (address, query) => {
    const { redirect_uri: redirect, state } = Object.fromEntries(new URL(address).searchParams);
    return fetch(`${redirect}?${query(state)}`).then((reply) => reply.status);
  };
  await ann.login(0, url, async (address) => {
    assert.equal(await answer(address, () => "code=a&state=b"), 400);
    assert.equal(await answer(address, (state) => `code=a&state=${state}&iss=a&iss=${server.issuer}`), 400);
    await consent(address);
  });
  const kept = fs.readFileSync(ann.logins[0], "utf8");
  const mixedUp = await ann.login(1, url, (address) => answer(address, (state) => `error=planted&state=${state}&iss=https://id.example`));
  assert.doesNotMatch(mixedUp.stderr, /planted/);
  assert.match((await ann.login(3, `${url} --timeout 1`, async () => {})).stderr, /did not come back/);
  await ann.login(2, `${url} --redirect-uri https://ann.example/back`);
  server.isDown = true;
  assert.match((await ann.login(3, url)).stderr, /HTTP 503/);
  assert.equal(fs.readFileSync(ann.logins[0], "utf8"), kept);
  assert.match((await ann.run(3, `logout ${url}`)).stderr, /removed, but .* did not revoke it: HTTP 503/);
  assert.match((await ann.run(0, `logout ${url}`)).stderr, /There is no login/);
});

test("a login that is exposed, damaged or ended says what to do", async (context) => {
  const { server, ann, url } = await setUp(context);
  await ann.login(0, url);
  const [file] = ann.logins;
  const earlier = fs.readFileSync(file, "utf8");
  fs.chmodSync(file, 0o644);
  assert.match((await ann.run(2, `capture ${url}`)).stderr, /chmod 600/);
  fs.chmodSync(file, 0o600);
  server.expireTokens();
  await ann.run(0, `capture ${url} --connections 1`);
  // As from a backup, with a refresh token that has been spent.
  fs.writeFileSync(file, earlier);
  assert.match((await ann.run(3, `capture ${url}`)).stderr, /the login has ended \(HTTP 400: invalid_grant.*run `recount login http/);
  fs.writeFileSync(file, earlier.replace(/"lifetime": \d+/g, `"lifetime": "${server.issued[0]}"`));
  assert.match((await ann.run(2, `capture ${url}`)).stderr, /is damaged/);
  await ann.login(0, url);
  await ann.run(0, `capture ${url} --connections 1`);
  ann.assertKept(server.issued);
});
