// Whether a slow page in one session delays the others on the same hub.

import { setTimeout as sleep } from "node:timers/promises";
import { PAUSE_MS } from "../agent.mjs";
import { expectShown, orFail } from "../checks.mjs";
import { PRODUCT_NAME, PRODUCT_PAGE } from "../pages.mjs";
import { Sandbox } from "../sandbox.mjs";
import { rotated, Series } from "../statistics.mjs";
import { ratio, summary, table, verdict } from "../tables.mjs";
import { isPeer } from "../tools/index.mjs";
import { Visitor } from "../visitor.mjs";

/**
 * @typedef {import("../main.mjs").Setup} Setup
 * @typedef {import("../tools/index.mjs").Tool} Tool
 * @typedef {{count: number, idle: Series, slow: Series}} Result
 */

const COUNTS = [1, 4, 16];
const CLICKS_IN_A_TURN = 2;

/** No delay is 1. The rest allows for noise. */
const MOST_SLOWDOWN = 1.25;

const NOTES = `The time of a click with its report, while all the sessions click at once.
One more session is either idle, or opening a page whose server answers only when the others have
finished. In managed mode each session has a browser of its own; in extension mode they share one.`;

/** @param {Setup} setup */
export async function measureSessions(setup) {
  const lines = [];
  for (const tool of setup.tools.filter((each) => !isPeer(each))) {
    const results = COUNTS.map((count) => ({ count, idle: new Series(), slow: new Series() }));
    const figures = results.flatMap(({ idle, slow }) => [idle, slow]);
    await orFail(`sessions, ${tool.name}`, figures, () =>
      Sandbox.use((sandbox) => sample(tool, sandbox, setup, results)),
    );
    lines.push(...results.map((result) => line(tool, result)));
  }
  if (lines.length === 0) return undefined;
  const cases = ["Beside an idle session", "Beside a slow page"];
  const head = ["Sessions", "Mode", ...cases, "Ratio", "At most", "Holds"];
  return `## Sessions at once\n\n${table(head, lines)}\n\n${NOTES}`;
}

/** @param {Tool} tool @param {Sandbox} sandbox @param {Setup} setup @param {Result[]} results */
async function sample(tool, sandbox, setup, results) {
  const server = await tool.prepare(sandbox, setup);
  const neighbour = new Visitor(tool, sandbox, setup, `${tool.name} neighbour`);
  await neighbour.start(server);
  /** @type {Visitor[]} */
  const visitors = [];
  for (const { count, idle, slow } of results) {
    console.error(`sessions: ${tool.name}, ${count}`);
    while (visitors.length < count) {
      const visitor = new Visitor(tool, sandbox, setup, `${tool.name} ${visitors.length + 1}`);
      await visitor.agent.connect(server, sandbox);
      await visitor.openShop(setup.site.product);
      visitors.push(visitor);
    }
    // A page's first click is slower, which would count against whichever case came first.
    await clickTogether(visitors);
    const turns = [
      async () => idle.samples.push(...(await clickTogether(visitors))),
      async () => slow.samples.push(...(await clickBesideSlowPage(visitors, neighbour))),
    ];
    for (let round = 0; round < setup.rounds; round++) {
      for (const turn of rotated(turns, round)) {
        await sandbox.untilQuiet();
        await turn();
      }
    }
  }
}

/** @param {Visitor[]} visitors */
async function clickTogether(visitors) {
  const costs = visitors.map(async (visitor, index) => {
    // Independent agents do not act in step.
    await sleep((PAUSE_MS * index) / visitors.length);
    const own = [];
    while (own.length < CLICKS_IN_A_TURN) own.push(await visitor.addToBasket());
    return own;
  });
  return (await Promise.all(costs)).flat();
}

/** @param {Visitor[]} visitors @param {Visitor} neighbour */
async function clickBesideSlowPage(visitors, neighbour) {
  const gate = neighbour.site.gate("/slow-page");
  const loading = neighbour.steps.navigate(gate.url);
  // Clicks that had to wait for the slow call would get through only once it had given up.
  const endedEarly = loading.then(() => {
    throw new Error("The slow page's call ended before the other sessions' clicks.");
  });
  const costs = await Promise.race([gate.reached.then(() => clickTogether(visitors)), endedEarly]);
  gate.open(`<!doctype html>${PRODUCT_PAGE}`);
  expectShown(await loading, `heading "${PRODUCT_NAME}"`);
  return costs;
}

/** @param {Tool} tool @param {Result} result */
function line(tool, { count, idle, slow }) {
  const slowdown = slow.median("ms") / idle.median("ms");
  const figures = [summary(idle, ["ms"]), summary(slow, ["ms"]), ratio(slowdown)];
  const target = [String(MOST_SLOWDOWN), verdict(slowdown, MOST_SLOWDOWN)];
  return [String(count), tool.name, ...figures, ...target];
}
