// The page's local and session storage.

/**
 * @template T
 * @param {"local" | "session"} area
 * @param {(storage: Storage) => T} use
 */
function withStorage(area, use) {
  try {
    return use(area === "session" ? sessionStorage : localStorage);
  } catch (error) {
    // A blank or sandboxed page has none, and any can be full.
    throw new Refusal("browser_error", `the page's ${area} storage cannot be used: ${error}`);
  }
}

/**
 * @param {"local" | "session"} area
 * @param {string[] | null} keys
 */
function readStorage(area, keys) {
  return withStorage(area, (storage) => {
    const all = () =>
      Array.from({ length: storage.length }, (_, at) => storage.key(at) ?? "").sort();
    const entries = (keys ?? all()).map((key) => [key, storage.getItem(key)]);
    return Object.fromEntries(entries.filter(([, value]) => value !== null));
  });
}

/**
 * @param {"local" | "session"} area
 * @param {Record<string, unknown>} data
 */
function writeStorage(area, data) {
  withStorage(area, (storage) => {
    for (const [key, value] of Object.entries(data)) {
      storage.setItem(key, typeof value === "string" ? value : JSON.stringify(value));
    }
  });
}
