// Checking one signature of provenance. The generated fleet has none, since nobody can sign for it.

import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { ROOT, recount } from "../interop/support/recount.js";
import { duration, median } from "./measure.js";

const ATTESTATIONS = path.resolve(ROOT, "../shared/data/sigstore/pypi-pypi_attestations-0.0.19.provenance.json");
const SUBJECT = { package: "pypi-attestations", digest: "sha256:9bb1add04b1b4e182be6b0b80931593f7a291eb49d69b4fd728a5d4cbcdc4bd3" };

/** @param {import("playwright-core").Page} page @param {string} url @returns {Promise<import("./measure.js").Row[]>} */
export async function signatures(page, url) {
  if (!existsSync(ATTESTATIONS)) return [{ measure: "A signature of provenance", found: "not measured: Sigstore's test files are absent" }];
  const root = JSON.stringify(JSON.parse(await recount("edition", "show", "--format", "json")).trust_root);
  await page.goto(`${url}#/contribute`);
  const [first, ...later] = await page.evaluate(async ([root, reply, subject]) => {
    const module = await import(new URL("verifier/provenance.js", location.href).href);
    await module.default();
    const [verifier, attestations] = [new module.Verifier(root), module.attestationsIn(reply)];
    return Array.from({ length: 22 }, () => {
      const started = performance.now();
      const { result } = JSON.parse(verifier.verifyRelease(attestations, subject, "2026-12-01"));
      if (result !== "verified") throw new Error(`the result is ${result}`);
      return (performance.now() - started) / 1000;
    });
  }, [root, readFileSync(ATTESTATIONS, "utf8"), JSON.stringify(SUBJECT)]);
  return [{ measure: "A signature of provenance, in Chromium", found: `first ${duration(first)}, then ${duration(median(later))}` }];
}
