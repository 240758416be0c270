// A hub with the stand-in for the stock extension, or with the real one from `TEST_STOCK_EXTENSION`.

import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { Home, until } from "./rig.mjs";
import { startSite } from "./site.mjs";
import { UserBrowser } from "./user-browser.mjs";

export const REAL_EXTENSION = process.env.TEST_STOCK_EXTENSION;

export async function useStockExtension() {
  const site = await startSite();
  const home = new Home({ PILOTFISH_BROWSER: "extension", PILOTFISH_VISION: "off" });
  home.configure("extension: {allow_unpaired: true}");
  await home.cli("commands");
  const browser = await (REAL_EXTENSION ? startReal(home) : startStandIn(home.hub().port));
  await until(async () => (await home.json("browsers")).success);
  after(async () => {
    site.close();
    await home.remove();
    await browser.remove();
  });
  return { site, home, browser };
}

async function startStandIn(port) {
  const browser = await new UserBrowser(resolve("tests/support/stock-stand-in")).start();
  await until(() => browser.within("/stand-in.js", () => "dial" in globalThis));
  await browser.within("/stand-in.js", (given) => dial(given), port);
  return browser;
}

/** A copy dials the test's own port: a developer's hub or app may be on the usual one. */
async function startReal(home) {
  const folder = join(home.path, "stock");
  cpSync(REAL_EXTENSION, folder, { recursive: true });
  const worker = join(folder, "background.js");
  writeFileSync(worker, readFileSync(worker, "utf8").replaceAll("23151", home.hub().port));
  const browser = await new UserBrowser(folder).start();
  // Once installed it may dial twice, and then drops its link when the spare socket times out.
  await pause(18_000);
  return browser;
}
