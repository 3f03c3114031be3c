// A reviewer with a folder and logins of their own, whose commands leave this process free to serve.

import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { login } from "./oauth.js";
import { BINARY, run } from "./recount.js";

export class Reviewer {
  folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "recount-login-")));
  /** @type {Record<string, string>} */
  env = { PATH: process.env.PATH ?? "", XDG_STATE_HOME: path.join(this.folder, "state"), RECOUNT_REVIEWER: "Ann" };
  /** All that the commands have printed. */
  printed = "";

  /** @param {import("node:test").TestContext} context */
  constructor(context) {
    context.after(() => fs.rmSync(this.folder, { recursive: true }));
  }

  /** @template {{status: number, stdout: string, stderr: string}} T @param {number} expected @param {T} result */
  #expect(expected, result) {
    this.printed += result.stdout + result.stderr;
    assert.equal(result.status, expected, result.stderr + result.stdout);
    return result;
  }

  /** @param {number} status @param {string} line */
  async run(status, line) {
    const network = /^(capture|logout|review (new|recheck|refresh))/.test(line) ? ["--loopback-only"] : [];
    return this.#expect(status, await run(BINARY, [...line.split(" "), ...network], { env: this.env, cwd: this.folder }));
  }

  /** @param {number} status @param {string} line */
  async json(status, line) {
    return JSON.parse((await this.run(status, `${line} --format json`)).stdout);
  }

  /** @param {number} status @param {string} line @param {(address: string) => Promise<unknown>} [visit] */
  async login(status, line, visit) {
    return this.#expect(status, await login(line.split(" "), this.env, visit));
  }

  /**
   * Starts it.toml, and gives its items.
   * @param {string} url
   */
  async review(url, flags = "") {
    return Reviewer.items(await this.json(0, `review new ${url} --owner Ann --reach public --name it --out it.toml --force ${flags}`.trim()));
  }

  /**
   * Each item as "state: evidence", by its ID.
   * @param {{items: {id?: string, item?: string, state: string, evidence: string}[]}} status
   * @returns {Record<string, string>}
   */
  static items({ items }) {
    return Object.fromEntries(items.map(({ id, item, state, evidence }) => [id ?? item, `${state}: ${evidence}`]));
  }

  get logins() {
    const folder = path.join(this.env.XDG_STATE_HOME, "recount/logins");
    return fs.globSync("*.json", { cwd: folder }).map((name) => path.join(folder, name));
  }

  /** Nothing that was printed or saved, outside the logins, has one of these. @param {string[]} secrets */
  assertKept(secrets) {
    const files = fs.globSync("**/*.{json,jsonl,toml}", { cwd: this.folder }).filter((name) => !name.includes("logins"));
    const all = this.printed + files.map((name) => fs.readFileSync(path.join(this.folder, name), "utf8")).join("");
    assert.ok(secrets.length > 0);
    assert.deepEqual(secrets.filter((secret) => all.includes(secret)), []);
  }
}
