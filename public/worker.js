// Runs the verifier off the main thread. A message is [id, request, file], and each reply is {id}
// with `progress`, `result` or `error`; crates/messages defines what they hold. A reply without an
// ID says that the worker is broken.
import { load, loadProvenance } from "./modules.js";

/** Each worker holds the rules and some packs, and beyond this many the network is the limit. */
const MOST_WORKERS = 4;

// The query changes with the verifier, which keeps its two files from being cached apart.
const { search } = location;
const loading = load([`verifier/recount.js${search}`, `verifier/recount_bg.wasm${search}`]);
// The first call is told if that fails.
loading.catch(() => {});
Object.assign(globalThis, { loadProvenance: loadProvenance(search) });

/** What the verifier may ask for during one call. @param {number} id */
function hostOf(id) {
  /** @type {Map<unknown, number>} How many providers each worker has done. */
  const done = new Map();
  /** @param {unknown} worker @param {string} text */
  const report = (worker, text) => {
    const progress = JSON.parse(text);
    done.set(worker, progress.done);
    postMessage({ id, progress: JSON.stringify({ ...progress, done: [...done.values()].reduce((a, b) => a + b) }) });
  };
  return {
    cores: Math.min(navigator.hardwareConcurrency, MOST_WORKERS),
    onProgress: (/** @type {string} */ progress) => report(globalThis, progress),
    /** Gives nothing if the new worker fails. It ends with this one. @param {string} request */
    async delegate(request) {
      const worker = new Worker(location.href, { type: "module" });
      const result = await new Promise((resolve) => {
        worker.onmessage = ({ data }) => (data.progress ? report(worker, data.progress) : resolve(data.result));
        worker.onerror = (event) => resolve(event.preventDefault());
        worker.postMessage([0, request, null]);
      });
      worker.terminate();
      if (!result) done.delete(worker);
      return result;
    },
  };
}

onmessage = async ({ data: [id, request, file] }) => {
  let verifier;
  try {
    verifier = await loading;
  } catch {
    return postMessage({});
  }
  try {
    postMessage({ id, result: await verifier.answerSite(request, file, hostOf(id)) });
  } catch (error) {
    postMessage({ id, error: error instanceof Error ? error.message : String(error) });
  }
};

// A trap inside an asynchronous call rejects nothing that the page is waiting for.
onunhandledrejection = () => postMessage({});
