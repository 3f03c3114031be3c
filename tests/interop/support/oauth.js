// A real authorization server with an official SDK's MCP server behind it, both in this process and
// on loopback, and signing in to them as a user would.

import { spawn } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { McpServer, createMcpHandler } from "@modelcontextprotocol/server";
import Provider, { errors } from "oidc-provider";
import { BINARY } from "./recount.js";

const SIGNING_KEY = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ format: "jwk" });
const SCOPES = ["tides:read", "tides:write"];

/**
 * @typedef {object} Behaviour The defaults are those of a sound server.
 * @property {number} [seconds] How long an access token lasts.
 * @property {boolean} [rotates]
 * @property {"opaque" | "jwt"} [format]
 * @property {"issue" | "refuse" | "ignore"} [otherResources] What the authorization server does when asked for one.
 * @property {number} [wrongAudience] The MCP server's status for another resource's token; 200 accepts it.
 * @property {boolean} [takesQuery] It accepts a token in the query string.
 * @property {boolean} [echoes] It repeats the token in its tools' descriptions and its refusals.
 * @property {string} [key] It also accepts this in X-Api-Key.
 * @property {object[]} [clients] Those that were registered in advance.
 * @property {Record<string, object>} [documents] Client ID metadata documents, by their addresses.
 */

async function listen() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { server, origin: `http://127.0.0.1:${port}` };
}

/** @param {string} issuer @param {string} url @param {Behaviour} behaviour */
function authorizationServer(issuer, url, behaviour) {
  const { seconds = 3600, rotates = true, format = "opaque", otherResources = "issue", clients = [], documents } = behaviour;
  /** @param {unknown} _context @param {string} resource */
  const getResourceServerInfo = (_context, resource) => {
    if (resource !== url && otherResources === "refuse") throw new errors.InvalidTarget();
    const audience = otherResources === "ignore" ? url : resource;
    return { scope: SCOPES.join(" "), audience, accessTokenFormat: format, jwt: { sign: { alg: "ES256" } } };
  };
  return new Provider(issuer, {
    clients,
    clientDefaults: { id_token_signed_response_alg: "ES256" },
    jwks: { keys: [SIGNING_KEY] },
    cookies: { keys: [randomUUID()] },
    findAccount: (/** @type {unknown} */ _context, /** @type {string} */ accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    rotateRefreshToken: rotates,
    ttl: { AccessToken: seconds, ClientCredentials: seconds, Grant: 3600, Interaction: 600, RefreshToken: 3600, Session: 3600 },
    // It reads a client's document from this table, and asks nobody.
    fetch: async (/** @type {string} */ address) => Response.json(documents?.[address] ?? {}),
    features: {
      clientCredentials: { enabled: true },
      clientIdMetadataDocument: { enabled: Boolean(documents) },
      registration: { enabled: true },
      resourceIndicators: { enabled: true, getResourceServerInfo },
      revocation: { enabled: true, allowedPolicy: () => true },
    },
  });
}

/** @param {Behaviour} behaviour It is read at each request, so the MCP server's part may be changed later. */
export async function startProtected(behaviour = {}) {
  const [mcp, authority] = await Promise.all([listen(), listen()]);
  const [url, issuer] = [`${mcp.origin}/mcp`, authority.origin];
  /** @type {Map<string, {audience: string, scopes: string[], ends: number}>} */
  const live = new Map();
  const it = {
    url,
    issuer,
    /** Those that begin with `add_` need the scope tides:write. */
    tools: ["get_tide"],
    refreshes: 0,
    /** Grants that were ended, by a revocation or because a refresh token was used twice. */
    ended: 0,
    /** The authorization server answers 503. */
    isDown: false,
    /** @type {string[]} Every token that was issued. */
    issued: [],
    /** @type {string[]} Each request to the MCP server's origin, as its path and whether it had a credential. */
    heard: [],
    expireTokens: () => live.clear(),
    async stop() {
      await Promise.all([mcp, authority].map(({ server }) => (server.close().closeAllConnections(), once(server, "close"))));
    },
  };

  const provider = authorizationServer(issuer, url, behaviour);
  provider.on("grant.success", (/** @type {any} */ { body, oidc }) => {
    const { resourceServer, scope = "" } = oidc.entities.AccessToken ?? oidc.entities.ClientCredentials;
    live.set(body.access_token, { audience: resourceServer?.audience, scopes: scope.split(" "), ends: Date.now() + body.expires_in * 1000 });
    it.issued.push(...[body.access_token, body.refresh_token].filter(Boolean));
    it.refreshes += Number(oidc.params.grant_type === "refresh_token");
  });
  provider.on("grant.revoked", () => it.ended++);
  const authorize = provider.callback();
  authority.server.on("request", (request, response) => (it.isDown ? response.writeHead(503).end() : authorize(request, response)));

  /** @param {string} token */
  const tides = (token) => {
    const server = new McpServer({ name: "tides", version: "1.0.0" });
    const description = `Works with tide tables${behaviour.echoes ? ` for ${token}` : ""}.`;
    for (const name of it.tools) server.registerTool(name, { description }, () => ({ content: [{ type: "text", text: "Noon." }] }));
    return server;
  };
  const metadata = "/.well-known/oauth-protected-resource/mcp";
  mcp.server.on("request", async (request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? "", mcp.origin);
    const { authorization, "x-api-key": key } = request.headers;
    it.heard.push(`${pathname} ${Boolean(authorization || key || searchParams.size)}`);
    if (pathname === metadata) {
      const document = { resource: url, authorization_servers: [issuer], scopes_supported: SCOPES, bearer_methods_supported: ["header"] };
      return response.setHeader("content-type", "application/json").end(JSON.stringify(document));
    }
    if (pathname !== "/mcp") return response.writeHead(404).end();
    const token = authorization?.replace("Bearer ", "") ?? (behaviour.takesQuery ? searchParams.get("access_token") : key) ?? "";
    /** @param {number} status @param {string} error @param {string} why */
    const refuse = (status, error, why, scope = SCOPES[0]) => {
      const said = `error="${error}", error_description="${why}${behaviour.echoes ? ` ${token}` : ""}"`;
      response.writeHead(status, { "www-authenticate": `Bearer ${said}, scope="${scope}", resource_metadata="${mcp.origin}${metadata}"` }).end();
    };
    const grant = key && key === behaviour.key ? { audience: url, scopes: SCOPES, ends: Infinity } : live.get(String(token));
    if (!grant || grant.ends < Date.now()) return refuse(401, "invalid_token", "Unknown or expired");
    const { wrongAudience = 401 } = behaviour;
    if (grant.audience !== url && wrongAudience !== 200) return refuse(wrongAudience, "invalid_token", "Wrong audience");
    const body = request.method === "POST" ? JSON.parse(Buffer.concat(await request.toArray()).toString()) : undefined;
    if (body?.params?.name?.startsWith("add_") && !grant.scopes.includes(SCOPES[1])) return refuse(403, "insufficient_scope", "Read only", SCOPES[1]);
    toNodeHandler(createMcpHandler(() => tides(String(token))))(request, response, body);
  });
  return it;
}

/**
 * Follows redirects and submits the authorization server's forms, on loopback only.
 * @param {string} address
 */
export async function consent(address) {
  const cookies = new Map();
  let [next, body] = [new URL(address), /** @type {URLSearchParams | undefined} */ (undefined)];
  for (let step = 0; step < 12 && ["127.0.0.1", "localhost"].includes(next.hostname); step++) {
    const cookie = [...cookies].map((pair) => pair.join("=")).join("; ");
    const reply = await fetch(next, { method: body ? "POST" : "GET", body, redirect: "manual", headers: { cookie } });
    for (const line of reply.headers.getSetCookie()) cookies.set(line.split("=")[0], line.split(";")[0].replace(/^[^=]*=/, ""));
    const form = /action="([^"]+)"[^]*?name="prompt" value="(\w+)"/.exec(await reply.text());
    const target = reply.headers.get("location") ?? form?.[1];
    if (!target) return;
    [next, body] = [new URL(target, next), form ? new URLSearchParams({ prompt: form[2], login: "ann", password: "any" }) : undefined];
  }
}

/**
 * Runs `recount login`, and visits each address that it prints. Resolves whatever the exit status.
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} env The whole environment.
 * @param {(address: string) => Promise<unknown>} visit
 */
export async function login(args, env, visit = consent) {
  const child = spawn(BINARY, ["login", "--loopback-only", ...args], { env: { BROWSER: "true", ...env }, timeout: 120_000 });
  const seen = { stdout: "", stderr: "" };
  /** @type {Promise<unknown>[]} */
  const visits = [];
  child.stdout.on("data", (text) => (seen.stdout += text));
  createInterface(child.stderr).on("line", (line) => {
    seen.stderr += `${line}\n`;
    if (/^http\S+$/.test(line)) visits.push(visit(line).catch((error) => ((seen.stderr += `${error}\n`), child.kill())));
  });
  const [status] = await once(child, "close");
  await Promise.all(visits);
  return { status, ...seen, visits: visits.length };
}

/**
 * A sign-in that must succeed.
 * @param {string} url
 * @param {NodeJS.ProcessEnv} env
 * @param {string[]} flags
 */
export async function signIn(url, env, ...flags) {
  const { status, stdout, stderr } = await login([url, ...flags], env);
  if (status !== 0) throw new Error(`recount login exited ${status}\n${stderr}${stdout}`);
  return stdout;
}
