// Measures how long a session takes to open: node tests/tools/long-session.mjs [EVENTS]

import { statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { linesOf, writeJournal } from "../support/journals.mjs";
import { Home } from "../support/rig.mjs";
import { Screen } from "../support/screen.mjs";
import { closedPort, startSite } from "../support/site.mjs";
import { install, UserBrowser } from "../support/user-browser.mjs";

const [EVENTS, RUNS] = [Number(process.argv[2] ?? 10_000), 5];
const REPLY = `clicked @e9 button "Save"\n${'+ text "A line that the page added"\n'.repeat(20)}`;

const home = new Home({ PILOTFISH_PORT: String(await closedPort()) });
const site = await startSite();
const browser = await new UserBrowser(await install(home)).start();
await home.cli("--browser", "extension", "navigate", site.page("Hello"));
const ending = { browser: home.journal("default")[1].browser, url: site.origin, reply: REPLY };
await home.cli("stop");
const events = Array.from({ length: EVENTS }, (_, at) =>
  linesOf(`Clicked #n${at}`, Date.now(), ending),
);
const journal = join(writeJournal(home, "default", events.flat()), "events.jsonl");
console.log(`${EVENTS} events, ${(statSync(journal).size / 1e6).toFixed(1)} MB`);

/** `prepare` is not timed. */
async function measure(name, prepare, open) {
  const times = [];
  for (let run = 0; run < RUNS; run++) {
    const prepared = await prepare();
    const began = performance.now();
    const screen = await open(prepared);
    await screen.shows(".card .title", `#n${EVENTS - 1}`);
    times.push(Math.round(performance.now() - began));
    await screen.close();
  }
  times.sort((a, b) => a - b);
  console.log(`${name}: median ${times[RUNS >> 1]} ms (${times[0]} to ${times.at(-1)})`);
}

const link = async () => (await home.json("transcript", "--no-open")).data.url;
const blankPage = () => Screen.openPage(browser, "data:,");
const visit = async (page, url) => (await page.cdp("Page.navigate", { url })) && page;

await measure(
  "transcript, starting the hub",
  async () => (await home.cli("stop")) && blankPage(),
  async (page) => visit(page, await link()),
);
await measure("transcript, hub running", blankPage, async (page) => visit(page, await link()));
await measure(
  "side panel, from the toolbar button",
  () => {},
  async () => {
    const panel = await Screen.openPanel(browser);
    await panel.press("default");
    return panel;
  },
);
const saved = join(home.path, "saved.html");
await home.cli("transcript", "--out", saved);
await measure("saved file", blankPage, (page) => visit(page, pathToFileURL(saved).href));

site.close();
await browser.remove();
await home.remove();
