// What one more session costs: a context in a shared Chromium, against a Chromium of its own.

import { orFail } from "../checks.mjs";
import { listProcesses, proportionalBytes, withDescendants } from "../processes.mjs";
import { Sandbox } from "../sandbox.mjs";
import { rotated, Series } from "../statistics.mjs";
import { ratio, summary, table } from "../tables.mjs";
import { Visitor } from "../visitor.mjs";

/**
 * @typedef {import("../main.mjs").Setup} Setup
 * @typedef {import("../tools/index.mjs").Tool} Tool
 * @typedef {ReturnType<typeof newCase>} Case
 */

const SESSIONS = 8;

const NOTES = `A start runs from spawning \`pilotfish mcp\` to the reply for its first page; the first
also starts the hub. Memory is that of all Chromium processes, with that page open in each session.
It is their proportional set size, so what they share counts once.`;

/** @param {string} name @param {string[]} flags */
function newCase(name, flags) {
  const [first, further, all] = [new Series(), new Series(), new Series()];
  return { name, flags, first, further, all };
}

/** @param {Setup} setup */
export async function measureEphemeral(setup) {
  const tool = setup.tools.find(({ name }) => name === "managed");
  if (!tool) return undefined;
  const cases = [newCase("managed", []), newCase("ephemeral", ["--ephemeral"])];
  for (let round = 0; round < setup.rounds; round++) {
    for (const each of rotated(cases, round)) {
      console.error(`ephemeral: ${each.name}, round ${round + 1}`);
      await orFail(`ephemeral, ${each.name}`, [each.first, each.further, each.all], () =>
        Sandbox.use((sandbox) => sample(tool, sandbox, setup, each)),
      );
    }
  }
  /** @type {[string, "first" | "further" | "all", "ms" | "megabytes"][]} */
  const rows = [
    ["Start of the first session", "first", "ms"],
    ["Start of each further one", "further", "ms"],
    ["Memory of the first session", "first", "megabytes"],
    ["Memory of each further one", "further", "megabytes"],
    [`Memory of ${SESSIONS} sessions`, "all", "megabytes"],
  ];
  const lines = rows.map(([title, key, measure]) => {
    const [own, shared] = cases.map((each) => each[key]);
    const figures = [own, shared].map((series) => summary(series, [measure]));
    return [title, ...figures, ratio(shared.median(measure) / own.median(measure))];
  });
  const head = ["", "A Chromium each", "`--ephemeral`", "Ratio"];
  return `## Ephemeral sessions\n\n${table(head, lines)}\n\n${NOTES}`;
}

/** @param {Tool} tool @param {Sandbox} sandbox @param {Setup} setup @param {Case} results */
async function sample(tool, sandbox, setup, { name, flags, first, further, all }) {
  const plain = await tool.prepare(sandbox, setup);
  const server = { ...plain, args: [...plain.args, ...flags] };
  let before = 0;
  for (let count = 1; count <= SESSIONS; count++) {
    const { ms } = await new Visitor(tool, sandbox, setup, `${name} ${count}`).start(server);
    await sandbox.untilQuiet();
    const now = browserMegabytes(sandbox);
    (count === 1 ? first : further).samples.push({ ms, megabytes: now - before });
    before = now;
  }
  all.samples.push({ megabytes: before });
}

/** @param {Sandbox} sandbox */
function browserMegabytes(sandbox) {
  const flag = ` --user-data-dir=${sandbox.folder}`;
  const browsers = withDescendants(listProcesses(), (each) => each.commandLine.includes(flag));
  const bytes = browsers.reduce((sum, { pid }) => sum + proportionalBytes(pid), 0);
  if (bytes === 0) throw new Error("No browser's memory can be read.");
  return bytes / 1e6;
}
