// Plain nginx on loopback: static files under a sub-path, no rewrites, and a strict policy.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { accessSync, constants, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const POLICY =
  "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self' data:; " +
  "connect-src 'self' https: http://127.0.0.1:*; worker-src 'self'; base-uri 'none'; form-action 'none'";

/** @param {string[]} names Alternatives, in order of preference. */
export function findProgram(...names) {
  const folders = [...(process.env.PATH ?? "").split(path.delimiter), "/usr/sbin"];
  for (const candidate of names.flatMap((name) => folders.map((folder) => path.join(folder, name)))) {
    try {
      accessSync(candidate, constants.X_OK);
      return candidate;
    } catch {
      // Not in this folder.
    }
  }
  throw new Error(`${names[0]} is not on PATH; the browser tests need it`);
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await once(server.close(), "close");
  return port;
}

/**
 * Serves `folder`/www.
 * @param {string} folder
 */
export async function startNginx(folder) {
  const port = await freePort();
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
  const configuration = `
    ${process.getuid?.() === 0 ? "user root;" : ""}
    daemon off; master_process off; pid nginx.pid; error_log stderr crit;
    events {}
    http {
      access_log off;
      ${temporary.map((name) => `${name}_temp_path temporary;`).join(" ")}
      types {
        text/html html; text/css css; text/javascript js; application/wasm wasm;
        application/json json; image/svg+xml svg; text/csv csv; application/xml xml;
      }
      server {
        listen 127.0.0.1:${port};
        root www;
        add_header Content-Security-Policy "${POLICY}" always;
        add_header X-Content-Type-Options nosniff always;
        add_header Access-Control-Allow-Origin * always;
      }
    }`;
  writeFileSync(path.join(folder, "nginx.conf"), configuration);
  const child = spawn(findProgram("nginx"), ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], { stdio: "inherit" });
  const closed = once(child, "close");
  process.once("exit", () => child.kill());
  const origin = `http://127.0.0.1:${port}`;
  for (let tries = 0; !(await fetch(origin, { method: "HEAD" }).catch(() => undefined)); tries++) {
    if (tries === 200 || child.exitCode !== null) throw new Error("nginx did not start");
    await sleep(50);
  }
  return { origin, stop: async () => void (child.kill(), await closed) };
}
