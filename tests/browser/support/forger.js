// A dishonest publisher, who edits a publication and then recomputes every digest. It shares no
// code with Recount, and knows only that files are canonical JSON named by their SHA-256.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";

/**
 * RFC 8785.
 * @param {any} value
 * @returns {string}
 */
export function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const members = Object.keys(value).filter((key) => value[key] !== undefined).sort().map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`);
  return `{${members.join(",")}}`;
}

/** @param {string | Uint8Array} bytes */
export const sha256 = (bytes) => `sha256:${createHash("sha256").update(bytes).digest("hex")}`;

/** @param {string} digest */
export const objectPath = (digest) => `objects/${digest.slice(7, 9)}/${digest.slice(7)}.json`;

/** @param {string} folder @param {string} file */
const read = (folder, file) => JSON.parse(readFileSync(path.join(folder, file), "utf8"));

/** @param {string} folder @param {unknown} document */
export function store(folder, document) {
  const text = canonical(document);
  const file = path.join(folder, objectPath(sha256(text)));
  mkdirSync(path.dirname(file), { recursive: true });
  if (!existsSync(file)) writeFileSync(file, text);
  return sha256(text);
}

/**
 * Gives every document of the current publication to `edit`, and stores whatever that changes.
 * @param {string} folder
 * @param {(document: any) => void} edit
 * @returns {string[]} The new paths of the files that were edited themselves.
 */
export function forge(folder, edit) {
  /** @type {string[]} */
  const edited = [];
  /** @param {any} value @returns {any} */
  const follow = (value) => {
    if (typeof value === "string" && /^sha256:[0-9a-f]{64}$/.test(value)) {
      return existsSync(path.join(folder, objectPath(value))) ? rewrite(value) : value;
    }
    for (const key of value && typeof value === "object" ? Object.keys(value) : []) {
      if (key !== "previous") value[key] = follow(value[key]);
    }
    return value;
  };
  /** @param {string} digest */
  const rewrite = (digest) => {
    const document = follow(read(folder, objectPath(digest)));
    const before = canonical(document);
    edit(document);
    const stored = store(folder, document);
    if (canonical(document) !== before) edited.push(objectPath(stored));
    return stored;
  };
  // The forger has no key, so the index goes on unsigned.
  writeFileSync(path.join(folder, "index.json"), canonical({ ...follow(read(folder, "index.json")), log: undefined }));
  return edited;
}

/**
 * What the current publication says, read without Recount.
 * @param {string} folder
 */
export function published(folder) {
  /** @param {string} digest */
  const object = (digest) => read(folder, objectPath(digest));
  const digest = read(folder, "index.json").root;
  const root = object(digest);
  /** @type {any[]} */
  const rows = Object.values(root.tables).flatMap((table) => table.pages).flatMap((page) => object(page.digest).rows);
  /** @type {string[]} */
  const packs = root.ledgers.flatMap((/** @type {string} */ ledger) => object(ledger).records);
  /** @type {Record<string, any>} */
  const records = Object.assign({}, ...packs.map((pack) => object(pack).providers));
  /** @param {string} id */
  const packOf = (id) => objectPath(packs.find((pack) => id in object(pack).providers) ?? "");
  return { digest, root, rows, records, packOf, object, method: object(root.edition).method };
}
