// What the index claims of a provider, shown while the code that verifies it is on its way.
// Nothing here is checked, and the element says so.

/** A verification that ends sooner needs no stand-in, nor a second download. */
const PATIENCE_MILLISECONDS = 150;

/** @param {string} path */
const read = async (path) => (await fetch(path, { cache: "no-cache" })).json();
/** @param {string} digest */
const object = (digest) => read(digest.replace(/^[^]*?(([0-9a-f]{2})[0-9a-f]{62})$|[^]*/, "objects/$2/$1.json"));

/** @param {string} id */
async function describe(id) {
  const { ledgers } = await object((await read("index.json")).root);
  const hash = new DataView(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(id)));
  const ledger = await object(ledgers[Math.floor((hash.getUint32(0) / 2 ** 32) * ledgers.length)]);
  const { entry, claims } = (await object(ledger.records[ledger.providers[id].record])).providers[id];
  const unranked = claims.unranked.length > 0 ? `, and unranked (${claims.unranked.join(", ").replaceAll("_", " ")})` : "";
  const sample = entry.sample ? " (a fictional sample)" : "";
  const words = `This index claims ${claims.score} of 100 for ${entry.name}${sample}, with ${claims.confidence} confidence${unranked}.`;
  return words.replace(/[\p{C}\p{Default_Ignorable_Code_Point}]/gu, "\uFFFD").slice(0, 500);
}

/** The last one is kept, as each program that starts draws the element again. */
let last = { id: "", words: Promise.resolve("") };

export class PublishedClaims extends HTMLElement {
  async connectedCallback() {
    const id = this.getAttribute("provider") ?? "";
    if (id !== last.id) await new Promise((resolve) => setTimeout(resolve, PATIENCE_MILLISECONDS));
    if (!this.isConnected) return;
    // The verifier will say what is wrong with the files.
    if (id !== last.id) last = { id, words: describe(id).catch(() => "") };
    const words = await last.words;
    if (!words) return;
    const [title, claim] = [document.createElement("strong"), document.createElement("p")];
    title.textContent = "Not yet verified";
    claim.textContent = words;
    this.replaceChildren(title, claim);
  }
}
