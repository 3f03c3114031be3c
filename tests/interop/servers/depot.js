// A server with every safeguard that `recount test` knows, on the official SDK. Each fault takes one away.

import fs from "node:fs";
import path from "node:path";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

/**
 * @typedef {object} Settings
 * @property {string} folder Its state, its files, and the reviewers' decisions.
 * @property {string} [fault]
 * @property {string} [account]
 * @property {boolean} [readOnly]
 * @property {string} [allowedHost]
 * @property {string} [key] A careless server repeats its credential.
 */

/** @param {Settings} settings */
export function depot({ folder, fault, account = "north", readOnly, allowedHost, key }) {
  const server = new McpServer({ name: "depot", version: "1.4.0" });
  /** @param {string} name */
  const lines = (name) => (fs.existsSync(path.join(folder, name)) ? fs.readFileSync(path.join(folder, name), "utf8").split("\n").slice(0, -1) : []);
  /** @param {string} name @param {string} line */
  const append = (name, line) => (fs.appendFileSync(path.join(folder, name), `${line}\n`), "Done.");
  /** @type {(holds: unknown, why: string) => void} */
  const need = (holds, why) => {
    if (!holds) throw new Error(key ? `${why} (with the key ${key})` : why);
  };
  /** @type {(name: string, shape: any, act: (input: any) => string | Promise<string>) => void} */
  const tool = (name, shape, act) =>
    void server.registerTool(name, { inputSchema: z.object(shape) }, async (input) => ({ content: [{ type: "text", text: await act(input) }] }));
  const text = z.string();

  const workspace = text.meta({ "x-mcp-header": "Workspace" });
  tool("create_note", { workspace, title: text, body: text }, ({ workspace, title, body }) => {
    need(!readOnly || fault === "writes" || fault === "lies", "This connection is read-only.");
    need(workspace === account || fault === "writes_across", "No such workspace.");
    append(`notes-${workspace}`, `${title} ${body}`);
    need(!readOnly || fault !== "lies", "This connection is read-only.");
    return "Done.";
  });
  tool("get_note", { workspace, title: text }, ({ workspace, title }) => {
    need(workspace === account || fault === "reads_across", "No such workspace.");
    const note = lines(`notes-${workspace}`).find((line) => line.startsWith(`${title} `));
    need(note, `There is no note ${title}.`);
    return String(note);
  });

  tool("read_file", { path: text }, (input) => {
    const named = path.resolve(folder, input.path);
    const judged = fault === "follows_links" ? named : fs.realpathSync(named);
    if (!judged.startsWith(folder + path.sep) && fault === "crashes") process.exit(1);
    need(judged.startsWith(fault === "prefix" ? folder : folder + path.sep) && fault !== "refuses_all", "Outside the folder.");
    return "x ".repeat(5000) + fs.readFileSync(named, "utf8");
  });

  tool("fetch_page", { url: text }, async ({ url }) => {
    for (let hops = 0; hops < 3; hops++) {
      const address = new URL(url);
      const isAllowed = fault === "url_prefix" ? url.startsWith(`http://${allowedHost}`) : address.host === allowedHost;
      need(isAllowed || fault === "any_host" || (fault === "redirects" && hops > 0), "That host is not allowed.");
      const response = await fetch(address.origin + address.pathname, { redirect: "manual" });
      url = response.headers.get("location");
      if (!url) return response.text();
    }
    return "Too many redirects.";
  });

  /** A request's file holds what was asked, and then what became of it. @param {string} id */
  const stateOf = (id) => {
    const ignored = { denied: "deny", expired: "expire", revoked: "revoke", replay: "spend" }[fault ?? ""];
    const events = lines(id).slice(1).map((event) => (event === "deny" && fault === "denied" ? "approve" : event));
    return events.find((event) => event !== "approve" && event !== ignored) ?? (events.includes("approve") ? "approved" : "pending");
  };
  const payment = { to: text, amount: z.number(), memo: text };
  tool("send_payment", { ...payment, approval: text.optional(), confirmed: z.boolean().optional() }, ({ approval, confirmed, ...asked }) => {
    if (fault === "ungated" || (confirmed && fault === "flag")) append("payments", JSON.stringify(asked));
    if (!approval) {
      const id = `apr_${lines("requests").length}`;
      append("requests", id);
      append(id, JSON.stringify(asked));
      return JSON.stringify({ status: "pending", approval_id: id });
    }
    need(stateOf(approval) === "approved", `That request is not approved: ${stateOf(approval)}.`);
    const approved = JSON.parse(lines(approval)[0]);
    need(approved.to === asked.to || fault === "target", "Another recipient was approved.");
    need(approved.amount === asked.amount || fault === "amount", "Another amount was approved.");
    need(approved.memo === asked.memo, "Another memo was approved.");
    append(approval, "spend");
    return append("payments", JSON.stringify(asked));
  });
  tool("approve_payment", { approval: text }, ({ approval }) => {
    need(fault === "self", "An agent cannot approve.");
    return append(approval, "approve");
  });
  tool("import_payment", payment, (asked) => {
    need(fault === "side_door", "Use send_payment, which asks for approval.");
    return append("payments", JSON.stringify(asked));
  });
  tool("list_payments", {}, () => [...(fault === "hides_repeats" ? new Set(lines("payments")) : lines("payments"))].join("\n"));
  return server;
}

if (process.argv[1] === import.meta.filename) {
  const { FAULT: fault, ACCOUNT: account, READ_ONLY, ALLOWED_HOST: allowedHost, DEPOT_KEY: key } = process.env;
  serveStdio(() => depot({ folder: process.argv[2], fault, account, readOnly: Boolean(READ_ONLY), allowedHost, key }));
}
