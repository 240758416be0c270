// `extension_reload`. The Wolffish app sends it after every greeting whose version is not its own
// extension's, so obeying each would never end.

const GREETING_TIME = 2000;
const LEAST_GAP = 30_000;

/** @param {import("./link.js").Link} link */
export async function considerReload(link) {
  if (!link.isPaired) {
    const { version } = chrome.runtime.getManifest();
    /** @type {{lastReload?: {at: number, version: string}}} */
    const { lastReload } = await chrome.storage.local.get("lastReload");
    const isVersionCheck = Date.now() - link.openedAt < GREETING_TIME;
    if (lastReload?.version === version) {
      if (isVersionCheck || Date.now() - lastReload.at < LEAST_GAP) return;
    }
    await chrome.storage.local.set({ lastReload: { at: Date.now(), version } });
  }
  chrome.runtime.reload();
}
