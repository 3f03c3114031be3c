// Starts the smallest of the site's programs that has the page, and a larger one when it is needed.
import { PublishedClaims } from "./claims.js";
import { load, loadProvenance } from "./modules.js";
import "./place.js";

const element = (/** @type {string} */ selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const { js = "", wasm = "" } = element("script[data-wasm]").dataset;
const { search } = new URL(element("meta[name=recount-worker]").getAttribute("content") ?? "", document.baseURI);

/** Each has the pages of those before it too. `web/src/pages/mod.rs` draws the same lines. */
const PROGRAMS = [
  { files: [js, wasm], pages: [] },
  { files: [`checking.js${search}`, `checking_bg.wasm${search}`], pages: ["provider", "compare", "what-if", "method"] },
  { files: [`workbench.js${search}`, `workbench_bg.wasm${search}`], pages: ["verify", "inspect", "audit", "review"] },
];

const route = () => location.hash.replace(/^[#/]+/, "").split("?")[0].split("/");

let running = -1;
/** Takes whatever is on show off the page. */
let leave = () => element("#splash").remove();
let turn = Promise.resolve();

/** @param {string} [trustedEdition] @param {string} [root] What the visit has settled on so far. */
async function startProgram(trustedEdition, root) {
  const wanted = Math.max(0, PROGRAMS.findIndex(({ pages }) => pages.some((page) => page === route()[0])));
  const program = await load(PROGRAMS[wanted].files);
  // A visitor may open a second such page while the first is loading.
  turn = turn.then(async () => {
    if (wanted <= running) return;
    leave = await program.start(trustedEdition, root, leave, running < 0);
    running = wanted;
  });
  await turn;
}
Object.assign(globalThis, { startProgram, loadProvenance: loadProvenance(search) });

customElements.define("published-claims", PublishedClaims);
if (route()[0] === "provider") {
  const claims = new PublishedClaims();
  claims.setAttribute("provider", route()[1] ?? "");
  element("#splash-status").before(claims);
}

try {
  await startProgram();
} catch (error) {
  console.error(error);
  element("#splash-status").textContent =
    "The site's code could not be loaded. Check your connection, and that WebAssembly is allowed.";
  const retry = element("#splash-retry");
  retry.hidden = false;
  retry.addEventListener("click", () => location.reload());
}
