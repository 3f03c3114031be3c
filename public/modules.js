// Loads WebAssembly modules, for the page and for its workers.

/** @type {Map<string, Promise<any>>} */
const loaded = new Map();
let failures = 0;

/**
 * A browser remembers a failed import by its address, so each new try takes another.
 * @param {string[]} files The module's script and its code, each from the site's folder.
 */
export function load(files) {
  const [script, code] = files.map((file) => new URL(file, import.meta.url).href);
  const start = async () => {
    try {
      const response = fetch(code);
      const [module] = await Promise.all([import(`${script}#${failures}`), response]);
      await module.default({ module_or_path: response });
      return module;
    } catch (error) {
      failures += 1;
      loaded.delete(script);
      throw error;
    }
  };
  const loading = loaded.get(script) ?? start();
  loaded.set(script, loading);
  return loading;
}

/**
 * What the verifier calls when there is a signature to check, and only then.
 * @param {string} search The query that names this build.
 */
export const loadProvenance = (search) => async (/** @type {string} */ trustRoot) => {
  const { Verifier } = await load([`verifier/provenance.js${search}`, `verifier/provenance_bg.wasm${search}`]);
  const verifier = new Verifier(trustRoot);
  return verifier.verifyRelease.bind(verifier);
};
