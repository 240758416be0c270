// A flow's replay, against the Playwright test that is exported from it.

import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expectShown, orFail } from "../checks.mjs";
import { FORM_BUTTON, FORM_FIELDS, VIEWPORT } from "../pages.mjs";
import { PACKAGES, scriptOf } from "../programs.mjs";
import { Sandbox } from "../sandbox.mjs";
import { rotated, Series } from "../statistics.mjs";
import { ratio, summary, table, verdict } from "../tables.mjs";
import { managed } from "../tools/pilotfish.mjs";

/**
 * @typedef {import("../main.mjs").Setup} Setup
 * @typedef {{whole: Series, steps: Series}} Figures
 */

const RUNS_IN_A_ROUND = 2;

/** @param {Setup} setup */
export async function measureFlows(setup) {
  if (!setup.tools.includes(managed)) return undefined;
  console.error("flows");
  const [own, peer] = [0, 1].map(() => ({ whole: new Series(), steps: new Series() }));
  await orFail("flows", [own, peer].flatMap(Object.values), () =>
    Sandbox.use((sandbox) => sample(sandbox, setup, own, peer)),
  );
  /** @type {[string, keyof Figures][]} */
  const rows = [
    ["The whole command, with nothing running before", "whole"],
    ["In a new tab of a browser that is running", "steps"],
  ];
  const lines = rows.map(([title, key]) => {
    const share = own[key].median("ms") / peer[key].median("ms");
    const times = [own, peer].map((each) => summary(each[key], ["ms"]));
    return [title, ...times, ratio(share), verdict(share, 1)];
  });
  const head = ["The form as a flow", "Replay", "Its Playwright test", "Ratio", "No longer"];
  return `## A flow's replay\n\n${table(head, lines)}`;
}

/** @param {Sandbox} sandbox @param {Setup} setup @param {Figures} own @param {Figures} peer */
async function sample(sandbox, setup, own, peer) {
  const { command } = await managed.prepare(sandbox, setup);
  const pilotfish = (/** @type {string[]} */ ...words) => sandbox.run(command, ...words);
  await pilotfish("navigate", setup.site.form);
  for (const { label, value } of FORM_FIELDS) await pilotfish("fill", `label=${label}`, value);
  await pilotfish("click", `text=${FORM_BUTTON}`);
  await pilotfish("flow", "save", "form.yaml");
  await pilotfish("flow", "export", "form.yaml", "--playwright");
  await pilotfish("stop");
  const use = { viewport: VIEWPORT, launchOptions: { executablePath: setup.chromium } };
  const config = `export default ${JSON.stringify({ use })}`;
  writeFileSync(join(sandbox.folder, "playwright.config.js"), config);
  symlinkSync(PACKAGES, join(sandbox.folder, "node_modules"));

  const replay = async () => {
    const run = async () => expectShown(await pilotfish("flow", "run", "form.yaml"), "all 7 steps");
    await timed(own.whole, run);
    await sandbox.untilQuiet();
    await timed(own.steps, () => pilotfish("tab-open").then(run));
    await pilotfish("close");
    await pilotfish("stop");
  };
  const test = async () => {
    const words = [scriptOf("@playwright/test", "playwright"), "test"];
    const run = () => sandbox.run(process.execPath, ...words, "--reporter=json");
    const [result] = JSON.parse(await timed(peer.whole, run)).suites[0].specs[0].tests[0].results;
    expectShown(result.status, "passed");
    peer.steps.samples.push({ ms: result.duration });
  };
  for (let turn = 0; turn < setup.rounds * RUNS_IN_A_ROUND; turn++) {
    for (const job of rotated([replay, test], turn)) {
      await sandbox.untilQuiet();
      await job();
    }
  }
}

/**
 * @template Result
 * @param {Series} series @param {() => Promise<Result>} job
 */
async function timed(series, job) {
  const started = performance.now();
  const result = await job();
  series.samples.push({ ms: performance.now() - started });
  return result;
}
