// How Pilotfish's time grows with the page, and with what a command is given.

import { expectShown, orFail, refOf } from "../checks.mjs";
import { BASKET_BUTTON, LAST_PRODUCT, LISTING_TITLE, listingPage } from "../pages.mjs";
import { Sandbox } from "../sandbox.mjs";
import { rotated, Series } from "../statistics.mjs";
import { number, ratio, summary, table, verdict } from "../tables.mjs";
import { isPeer } from "../tools/index.mjs";
import { Visitor } from "../visitor.mjs";
import { measureTenfold } from "./tenfold.mjs";

/**
 * @typedef {import("../main.mjs").Setup} Setup
 * @typedef {import("../tools/index.mjs").Tool} Tool
 */

/**
 * @typedef {object} Work
 * @property {string} title
 * @property {number} most How many times as long it may take on a page ten times as large.
 * @property {(visitor: Visitor) => Promise<import("../agent.mjs").Cost>} run
 */

const SIZES = [1000, 10_000, 100_000];

/** So many snapshots of the largest page is what a search of it may take. */
const MOST_SNAPSHOTS = 5;

/** @type {Work} */
const SNAPSHOT = {
  title: "Snapshot",
  most: 10,
  run: ({ agent, steps, tool }) =>
    agent.measure(async () => {
      const view = await steps.snapshot("content");
      expectShown(view, `heading "${LISTING_TITLE}"`);
      refOf(tool, view, "button", BASKET_BUTTON);
    }),
};

/** @param {string} title @param {string} text @param {string} shown @returns {Work} */
const search = (title, text, shown) => ({
  title,
  most: 12,
  run: ({ agent }) =>
    agent.measure(async () =>
      expectShown((await agent.call("browser_find", { text })).text, shown),
    ),
});

const SEARCHES = [
  search("Find the last product", LAST_PRODUCT, `link "${LAST_PRODUCT}"`),
  search("Find one product in forty", "kayaks", 'link "Kayaks model 25"'),
  search("Find a word that is not there", "zeppelin", "no hits"),
  search("Find a button that every product has", "Save", 'button "Save"'),
];

/** @type {Work[]} */
const WORKS = [
  SNAPSHOT,
  ...SEARCHES,
  // It should hardly grow at all.
  { title: "Click with its report", most: 1.5, run: (visitor) => visitor.addToBasket() },
];

const NOTES = "Growth is the larger of the two ratios in time between one size and the next.";

/** @param {Setup} setup */
export async function measureGrowth(setup) {
  const [lines, searchLines] = [[], []].map(() => /** @type {string[][]} */ ([]));
  for (const tool of setup.tools.filter((each) => !isPeer(each))) {
    console.error(`growth: ${tool.name}`);
    const results = new Map(WORKS.map((work) => [work, SIZES.map(() => new Series())]));
    await orFail(`growth, ${tool.name}`, [...results.values()].flat(), () =>
      Sandbox.use((sandbox) => sample(tool, sandbox, setup, results)),
    );
    for (const [work, bySize] of results) lines.push(line(tool, work, bySize));
    const timeOf = (/** @type {Work} */ work) =>
      results.get(work)?.at(-1)?.median("ms") ?? Number.NaN;
    for (const work of SEARCHES) {
      const snapshots = timeOf(work) / timeOf(SNAPSHOT);
      const target = [String(MOST_SNAPSHOTS), verdict(snapshots, MOST_SNAPSHOTS)];
      searchLines.push([work.title, tool.name, ratio(snapshots), ...target]);
    }
  }
  if (lines.length === 0) return undefined;
  const sizes = SIZES.map((size) => `${number(size)} elements`);
  const head = ["Work", "Mode", ...sizes, "Growth", "At most", "Holds"];
  const searchHead = [`On ${sizes.at(-1)}`, "Mode", "In snapshots", "At most", "Holds"];
  const parts = [table(head, lines), NOTES, table(searchHead, searchLines)];
  return ["## Growth", ...parts, await measureTenfold(setup)].join("\n\n");
}

/**
 * @param {Tool} tool @param {Sandbox} sandbox @param {Setup} setup
 * @param {Map<Work, Series[]>} results
 */
async function sample(tool, sandbox, setup, results) {
  const visitor = new Visitor(tool, sandbox, setup);
  await visitor.start(await tool.prepare(sandbox, setup));
  visitor.agent.pauseMs = 100;
  for (const [index, size] of SIZES.entries()) {
    await visitor.openShop(setup.site.page(listingPage(size)));
    await sandbox.untilQuiet();
    for (let round = 0; round < setup.rounds; round++) {
      for (const [work, bySize] of rotated([...results], round)) {
        const series = bySize[index];
        // A call that timed out would take as long again in every round.
        if (series.hasFailed) continue;
        await orFail(
          `growth, ${tool.name}, ${work.title}, ${size} elements`,
          [series],
          async () => {
            series.samples.push(await work.run(visitor));
          },
        );
      }
    }
  }
}

/** @param {Tool} tool @param {Work} work @param {Series[]} bySize */
function line(tool, { title, most }, bySize) {
  const times = bySize.map((series) => series.median("ms"));
  const growth = Math.max(...times.slice(1).map((time, index) => time / times[index]));
  const figures = bySize.map((series) => summary(series, ["ms", "characters"]));
  return [title, tool.name, ...figures, ratio(growth), String(most), verdict(growth, most)];
}
