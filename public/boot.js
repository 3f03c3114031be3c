// Starts the app, whose files have their digests in their names.
const element = (/** @type {string} */ selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const { js = "", wasm = "" } = element("script[data-wasm]").dataset;

// The app asks for the workbench when a page needs it. A browser remembers a failed import by its
// address, so each new try takes another.
const { search } = new URL(element("meta[name=recount-worker]").getAttribute("content") ?? "", document.baseURI);
let tries = 0;
let hasTakenOver = false;
async function loadWorkbench() {
  const workbench = await import(new URL(`workbench.js${search}#${tries++}`, document.baseURI).href);
  await workbench.default({ module_or_path: new URL(`workbench_bg.wasm${search}`, document.baseURI) });
  // A visitor may open a second such page while the first is loading.
  return (/** @type {unknown[]} */ ...state) => {
    if (!hasTakenOver) workbench.takeOver(...state);
    hasTakenOver = true;
  };
}
Object.assign(globalThis, { loadWorkbench });

try {
  const app = await import(new URL(js, document.baseURI).href);
  await app.default({ module_or_path: new URL(wasm, document.baseURI) });
} catch (error) {
  console.error(error);
  element("#splash-status").textContent =
    "The site's code could not be loaded. Check your connection, and that WebAssembly is allowed.";
  const retry = element("#splash-retry");
  retry.hidden = false;
  retry.addEventListener("click", () => location.reload());
}
