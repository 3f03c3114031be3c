// Running the real binary.

import { execFile } from "node:child_process";
import path from "node:path";

export const ROOT = path.resolve(import.meta.dirname, "../../..");
export const BINARY = path.resolve(ROOT, process.env.RECOUNT_BIN ?? "target/debug/recount");

/**
 * Resolves whatever the exit status.
 * @param {string} program
 * @param {string[]} args
 * @param {{env?: NodeJS.ProcessEnv, cwd?: string}} options
 * @returns {Promise<{status: number, stdout: string, stderr: string}>}
 */
export function run(program, args, options = {}) {
  return new Promise((resolve, reject) => {
    execFile(program, args, { maxBuffer: 64 << 20, timeout: 120_000, ...options }, (error, stdout, stderr) => {
      const status = error ? error.code : 0;
      if (typeof status === "number") resolve({ status, stdout, stderr });
      else reject(error);
    });
  });
}

/**
 * The output of a command that must succeed.
 * @param {string[]} args
 */
export async function recount(...args) {
  const { status, stdout, stderr } = await run(BINARY, args);
  if (status !== 0) throw new Error(`recount ${args.join(" ")} exited ${status}\n${stderr}${stdout}`);
  return stdout;
}
