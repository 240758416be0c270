// Every tool does the same work, from a fresh start in each round and with no other tool running.

import { PAUSE_MS } from "../agent.mjs";
import { orFail } from "../checks.mjs";
import { Sandbox } from "../sandbox.mjs";
import { rotated, Series } from "../statistics.mjs";
import { amount, NO_FIGURE, number, ratio, summary, table, verdict } from "../tables.mjs";
import { isPeer } from "../tools/index.mjs";
import { extension, managed } from "../tools/pilotfish.mjs";
import { startUserBrowser } from "../user-browser.mjs";
import { Visitor } from "../visitor.mjs";

/**
 * @typedef {import("../main.mjs").Setup} Setup
 * @typedef {import("../rows.mjs").Row} Row
 * @typedef {import("../rows.mjs").Target} Target
 * @typedef {import("../tools/index.mjs").Tool} Tool
 * @typedef {Pick<Tool, "name" | "title">} Column
 * @typedef {(row: Row, column: Column) => Series} Results
 */

/** @type {Column} */
const BARE = { name: "bare", title: "Bare Chromium" };

const MEASURE_NAMES = { ms: "time", characters: "characters", calls: "calls", megabytes: "memory" };

const NOTES = `Medians, with quartiles in brackets.
Each call but a tool's first follows a pause of ${PAUSE_MS} ms that is not counted.
The form's request ends within that pause, so only a tool that waits for the answer pays for it.
A bare Chromium is driven over its pipe, and waits for one frame after each step.
Characters are those of the replies' text, and for the tool list those of its names, descriptions
and input schemas as JSON. Memory is the sum of the resident set sizes (RSS) of a tool's own
processes, without the browser's: for Pilotfish, \`pilotfish mcp\` and its hub.`;

/** @param {Setup} setup */
export async function compare(setup) {
  const results = emptyResults();
  for (let round = 0; round < setup.rounds; round++) {
    for (const tool of rotated(setup.tools, round)) {
      console.error(`comparison, round ${round + 1} of ${setup.rounds}: ${tool.name}`);
      const column = setup.rows.map((row) => results(row, tool));
      await orFail(tool.name, column, () =>
        Sandbox.use((sandbox) => runRows(tool, sandbox, setup, results)),
      );
    }
    const rows = setup.rows.filter((row) => row.floor);
    const floors = rows.map((row) => results(row, BARE));
    if (rows.length > 0)
      await orFail(BARE.name, floors, () =>
        Sandbox.use((sandbox) => runFloors(rows, sandbox, setup, results)),
      );
  }
  const sections = ["## Comparison", figures(setup, results), NOTES, targets(setup, results)];
  return sections.filter(Boolean).join("\n\n");
}

/** @returns {Results} */
function emptyResults() {
  /** @type {Record<string, Series>} */
  const series = {};
  return (row, tool) => {
    const key = `${row.name} ${tool.name}`;
    series[key] ??= new Series();
    return series[key];
  };
}

/** @param {Tool} tool @param {Sandbox} sandbox @param {Setup} setup @param {Results} results */
async function runRows(tool, sandbox, setup, results) {
  const visitor = new Visitor(tool, sandbox, setup);
  const start = await visitor.start(await tool.prepare(sandbox, setup));
  await tool.afterStart?.(sandbox);
  await sandbox.untilQuiet();
  for (const row of setup.rows) {
    const series = results(row, tool);
    visitor.agent.note(`--- ${row.title}`);
    await orFail(`${tool.name}, ${row.name}`, [series], async () => {
      series.samples.push(...(await row.run(visitor, start)));
    });
  }
}

/** @param {Row[]} rows @param {Sandbox} sandbox @param {Setup} setup @param {Results} results */
async function runFloors(rows, sandbox, { chromium, site }, results) {
  const tab = await startUserBrowser(sandbox, chromium);
  await tab("Page.navigate", { url: site.product });
  await sandbox.untilQuiet();
  for (const row of rows) {
    if (row.floor) results(row, BARE).samples.push(await row.floor(tab, site));
  }
}

/** @param {Setup} setup @param {Results} results */
function figures({ rows, tools }, results) {
  return table(
    ["Work", ...tools.map(({ title }) => title), BARE.title],
    rows.map((row) => [
      row.title,
      ...tools.map((tool) => summary(results(row, tool), row.measures)),
      summary(results(row, BARE), ["ms"]),
    ]),
  );
}

/**
 * The targets are managed mode's, but for those that compare the modes.
 * @param {Setup} setup @param {Results} results
 */
function targets({ rows, tools }, results) {
  const peers = tools.filter(isPeer);
  const lines = rows.flatMap((row) =>
    row.targets.flatMap((target) => {
      const rivals = { "best peer": peers, managed: [managed], bare: [BARE], amount: [] }[
        target.of
      ];
      const subject = target.of === "managed" ? extension : managed;
      const hasRivals =
        target.of === "amount" ||
        rivals.some((rival) => rival === BARE || tools.some((tool) => tool === rival));
      return tools.includes(subject) && hasRivals
        ? [judge(row, target, subject, rivals, results)]
        : [];
    }),
  );
  if (lines.length === 0) return "";
  return table(["Work", "Measure", "Pilotfish", "Against", "Ratio", "At most", "Holds"], lines);
}

/**
 * @param {Row} row @param {Target} target @param {Tool} subject @param {Column[]} rivals
 * @param {Results} results
 */
function judge(row, { measure, most, of }, subject, rivals, results) {
  const ours = results(row, subject).median(measure);
  const what = MEASURE_NAMES[measure] + (subject === extension ? ", extension" : "");
  const start = [row.title, what, amount(ours, measure)];
  if (of === "amount") return [...start, NO_FIGURE, NO_FIGURE, number(most), verdict(ours, most)];

  const medians = rivals.map((rival) => results(row, rival).median(measure));
  // NaN if a rival failed, since that one might have been the best.
  const best = Math.min(...medians);
  const rival = rivals[medians.indexOf(best)];
  const against = rival ? `${amount(best, measure)} (${rival.title})` : NO_FIGURE;
  return [...start, against, ratio(ours / best), String(most), verdict(ours / best, most)];
}
