// Many short sessions on one hub, as clients that come and go leave them: level memory.

import { Agent } from "../agent.mjs";
import { expectShown, orFail } from "../checks.mjs";
import { LEVELS_HEAD, LEVELS_NOTE, Levels } from "../levels.mjs";
import { PRODUCT_NAME } from "../pages.mjs";
import { Sandbox } from "../sandbox.mjs";
import { Series } from "../statistics.mjs";
import { number, table } from "../tables.mjs";
import { isPeer } from "../tools/index.mjs";

/**
 * @typedef {import("../main.mjs").Setup} Setup
 * @typedef {import("../tools/index.mjs").Tool} Tool
 */

const AT_ONCE = 3;
/** Starting a Chromium takes several times as long as all else that a session does here. */
const OWN_BROWSER_EVERY = 25;
/** As many sessions as the extension keeps. */
const CACHED_SESSIONS = 50;

const NOTES = `Each session is a new \`pilotfish mcp\` without a name, which loads a page and ends, ${AT_ONCE} at a time.
In the user's browser it closes its tab first. In managed mode every ${OWN_BROWSER_EVERY}th starts a Chromium of its
own, and the others are ephemeral and share one. ${LEVELS_NOTE}`;

/** @param {Setup} setup */
export async function measureTurnover(setup) {
  const lines = [];
  for (const tool of setup.tools.filter((each) => !isPeer(each))) {
    const [levels, outcome] = [new Levels(`turnover: ${tool.name}`, setup.sessions), new Series()];
    const started = performance.now();
    await orFail(`turnover, ${tool.name}`, [outcome], () =>
      Sandbox.use((sandbox) => run(tool, sandbox, setup, levels)),
    );
    const time = `${number((performance.now() - started) / 1000)} s`;
    const holds = outcome.hasFailed ? "**no**" : "yes";
    lines.push([tool.name, number(setup.sessions), time, ...levels.describe(), holds]);
  }
  if (lines.length === 0) return undefined;
  const head = ["Mode", "Sessions", "Time", ...LEVELS_HEAD, "Holds"];
  return `## Sessions that come and go\n\n${table(head, lines)}\n\n${NOTES}`;
}

/** @param {Tool} tool @param {Sandbox} sandbox @param {Setup} setup @param {Levels} levels */
async function run(tool, sandbox, setup, levels) {
  const server = await tool.prepare(sandbox, setup);
  const start = async (/** @type {boolean} */ hasOwnBrowser) => {
    const agent = new Agent(tool.name, setup.verbose);
    agent.pauseMs = 0;
    const flags = tool.usesRunningBrowser || hasOwnBrowser ? [] : ["--ephemeral"];
    await agent.connect({ ...server, args: [...server.args, ...flags] }, sandbox);
    const { text } = await agent.call("browser_navigate", { url: setup.site.product });
    expectShown(text, PRODUCT_NAME);
    return agent;
  };
  const visit = async (/** @type {number} */ count) => {
    const agent = await start(count % OWN_BROWSER_EVERY === 0);
    if (tool.usesRunningBrowser) await agent.call("browser_close");
    await agent.close();
  };
  // It keeps the shared Chromium running.
  await start(false);
  const hub = sandbox.hubProcess().pid;
  for (let done = 0; done < setup.sessions; ) {
    const counts = Array.from({ length: Math.min(AT_ONCE, setup.sessions - done) }, () => ++done);
    await Promise.all(counts.map(visit));
    for (const count of counts) await levels.note(count, sandbox);
  }
  if (sandbox.hubProcess().pid !== hub) throw new Error("The hub was started again.");
  levels.expectLevel(setup.sessions / 2 >= CACHED_SESSIONS);
}
