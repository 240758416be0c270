// `extension_info`: which browser and profile this is.

/**
 * The slug and name for each brand. Every browser here also calls itself Chromium, so that is last.
 * @type {[string, string][]}
 */
const BROWSERS = [
  ["edge", "Microsoft Edge"],
  ["brave", "Brave"],
  ["opera", "Opera"],
  ["vivaldi", "Vivaldi"],
  ["chrome", "Google Chrome"],
  ["chromium", "Chromium"],
];

/** @type {Record<string, string>} */
const SYSTEMS = {
  mac: "macOS",
  win: "Windows",
  cros: "ChromeOS",
  android: "Android",
  linux: "Linux",
};

/** @param {import("./pairing.js").Pairing | undefined} pairing */
export async function identity(pairing) {
  /** @type {{brand: string, version: string}[]} */
  const brands = Reflect.get(navigator, "userAgentData")?.brands ?? [];
  const brandOf = (/** @type {string} */ name) => brands.find(({ brand }) => brand === name);
  const [browser, browserName] = BROWSERS.find(([, name]) => brandOf(name)) ?? [
    "browser",
    "Browser",
  ];
  const { os } = await chrome.runtime.getPlatformInfo();
  const profile = await chrome.identity
    .getProfileUserInfo({ accountStatus: "ANY" })
    .catch(() => undefined);
  const manifest = chrome.runtime.getManifest();
  return {
    type: "extension_info",
    version: manifest.version,
    instanceId: await instanceId(),
    browser,
    browserName,
    browserVersion: brandOf(browserName)?.version ?? "",
    os: SYSTEMS[os] ?? os,
    profileEmail: profile?.email ?? "",
    pilotfish: {
      build: manifest.version_name ?? "",
      refreshed: pairing?.refreshed ?? false,
    },
  };
}

async function instanceId() {
  const stored = await chrome.storage.local.get("instanceId");
  const instanceId = stored.instanceId ?? crypto.randomUUID();
  if (!stored.instanceId) await chrome.storage.local.set({ instanceId });
  return instanceId;
}
