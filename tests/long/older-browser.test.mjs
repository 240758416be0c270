// Before version 134 a browser does not announce a navigation. Loads must be held all the same.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { useVersion } from "../support/older-browser.mjs";
import { Home } from "../support/rig.mjs";
import { startSite } from "../support/site.mjs";

test("a slow redirect to a payment page is held in a browser before 134", async (t) => {
  const site = await startSite();
  t.after(() => site.close());
  const home = Home.for(t, { PILOTFISH_APPROVE: "none", PILOTFISH_VISION: "off" });
  useVersion(home, 133);
  const folder = join(home.path, "sessions/kim");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "session.json"), JSON.stringify({ version: 1, hasLogin: true }));

  const location = site.route("/payment", "<h1>Card details</h1>");
  const redirect = (_request, response) =>
    setTimeout(() => response.writeHead(302, { location }).end(), 1500);
  site.route("/on", redirect);
  const url = site.page(`<a href=/on>Buy</a> <button onclick="location = '/on'">Buy</button>`);
  const agent = await home.mcp("--session", "kim");
  for (const selector of ["a", "button"]) {
    await agent.do("navigate", { url });
    await agent.fails("denied", "click", { selector });
  }
  site.route(new URL(url).pathname, redirect);
  await agent.fails("denied", "reload");
  assert.equal(site.requests.filter(({ path }) => path === "/payment").length, 0);
});
