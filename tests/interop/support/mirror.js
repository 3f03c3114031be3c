// Registries on loopback from which npm and pip can really install, and an OSV that knows nothing.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";

import { ROOT } from "./recount.js";

const TESTS = path.join(ROOT, "tests");

/** @param {string} file */
const readJson = (file) => JSON.parse(fs.readFileSync(file, "utf8"));

/** @param {string} folder */
async function pack(folder) {
  const name = path.basename(folder);
  const words = ["-czf", "-", "-C", path.dirname(folder), `--exclude=${name}/node_modules`, name];
  const { stdout } = await promisify(execFile)("tar", words, { encoding: "buffer", maxBuffer: 64 << 20 });
  const integrity = `sha512-${createHash("sha512").update(stdout).digest("base64")}`;
  return { manifest: readJson(path.join(folder, "package.json")), bytes: stdout, integrity };
}

/** OSV's answer to one query or to a batch. @param {http.IncomingMessage} request */
async function noAdvisories(request) {
  const { queries } = /** @type {{queries?: unknown[]}} */ (await json(request));
  return queries ? { results: queries.map(() => ({})) } : {};
}

/** Serves the tests' own installed npm packages, and whatever is published to it. */
export class Mirror {
  /** @type {Map<string, Promise<Awaited<ReturnType<typeof pack>>>[]>} */
  releases = new Map();
  /** @type {Map<string, Buffer>} By file name. */
  wheels = new Map();
  /** @type {string | undefined} The Authorization header that the registries demand. */
  credential;
  origin = "";
  #installed = Object.keys(readJson(path.join(TESTS, "package-lock.json")).packages);

  static async start() {
    const mirror = new Mirror();
    const server = http.createServer(async (request, response) => {
      const isRefused = request.method === "GET" && mirror.credential && request.headers.authorization !== mirror.credential;
      const body = isRefused ? undefined : request.method === "POST" ? await noAdvisories(request) : await mirror.#find(decodeURIComponent(request.url ?? ""));
      const type = typeof body === "string" ? "text/html" : Buffer.isBuffer(body) ? "application/octet-stream" : "application/json";
      response.writeHead(isRefused ? 401 : body ? 200 : 404, { "content-type": type, connection: "close" });
      response.end(type === "application/json" ? JSON.stringify(body ?? { error: "Not found" }) : body);
    });
    await once(server.listen(0, "127.0.0.1").unref(), "listening");
    mirror.origin = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
    return mirror;
  }

  /** What points `recount` at the registries. */
  get variables() {
    return { npm_config_registry: `${this.origin}/npm/`, PIP_INDEX_URL: `${this.origin}/simple/` };
  }

  /** What keeps a review's other sources on this machine. */
  get flags() {
    return ["--loopback-only", "--osv", this.origin, "--mcp-registry", `${this.origin}/none`];
  }

  /**
   * Makes the folder the latest release of its package, in the place of any of the same version.
   * @param {string} folder
   */
  async publish(folder) {
    const release = await pack(folder);
    const others = (await this.#releasesOf(release.manifest.name)).filter((it) => it.manifest.version !== release.manifest.version);
    this.releases.set(release.manifest.name, [...others, release].map((it) => Promise.resolve(it)));
    return release;
  }

  /** @param {string} name */
  #releasesOf(name) {
    if (!this.releases.has(name)) {
      const folders = this.#installed.filter((it) => it.endsWith(`node_modules/${name}`)).map((it) => path.join(TESTS, it));
      this.releases.set(name, folders.filter((it) => fs.existsSync(it)).map(pack));
    }
    return Promise.all(this.releases.get(name) ?? assert.fail());
  }

  /** @param {string} address */
  async #find(address) {
    const [, kind, name, version] = /^\/(\w+)\/(.*?)(?:\/-\/(.*)\.tgz|\/)?$/.exec(address) ?? [];
    if (kind === "wheels") return this.wheels.get(name);
    if (kind === "simple") {
      const own = [...this.wheels].filter(([file]) => file.split("-")[0].toLowerCase().replaceAll("_", "-") === name);
      const links = own.map(([file, bytes]) => `<a href="/wheels/${file}#sha256=${createHash("sha256").update(bytes).digest("hex")}">${file}</a>`);
      return links.join("\n") || undefined;
    }
    const releases = kind === "npm" ? await this.#releasesOf(name) : [];
    if (version || releases.length === 0) return releases.find((it) => it.manifest.version === version)?.bytes;
    const versions = releases.map(({ manifest, integrity }) => {
      const dist = { integrity, tarball: `${this.origin}/npm/${name}/-/${manifest.version}.tgz` };
      // Its links would lead the collector off this machine.
      return [manifest.version, { ...manifest, dist, repository: undefined, homepage: undefined, bugs: undefined }];
    });
    return { name, "dist-tags": { latest: versions.at(-1)?.[0] }, versions: Object.fromEntries(versions) };
  }
}
