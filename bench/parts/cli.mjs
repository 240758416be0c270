// What a warm CLI call adds to its command: the same command in the same session, by each front.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Agent as ConnectionPool, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { PAUSE_MS } from "../agent.mjs";
import { expectShown, orFail } from "../checks.mjs";
import { PRODUCT_NAME } from "../pages.mjs";
import { findProgram } from "../programs.mjs";
import { Sandbox } from "../sandbox.mjs";
import { rotated, Series } from "../statistics.mjs";
import { amount, summary, table, verdict } from "../tables.mjs";
import { managed } from "../tools/pilotfish.mjs";
import { Visitor } from "../visitor.mjs";

/**
 * @typedef {import("../main.mjs").Setup} Setup
 * @typedef {{ms: number, shown: string}} TimedCall
 */

const MOST_ADDED_MS = 10;
const CALLS_IN_A_ROUND = 3;
const SESSION = "bench";

/** A shell keeps the time, as forking this large process would take longer than the call. */
const TIMED_COMMAND = `start=$EPOCHREALTIME; "$@" || exit; echo "$start $EPOCHREALTIME"`;

/** @param {Setup} setup */
export async function measureCli(setup) {
  if (!setup.tools.includes(managed)) return undefined;
  console.error("cli");
  const [cli, http] = [new Series(), new Series()];
  await orFail("cli", [cli, http], () =>
    Sandbox.use((sandbox) => sample(sandbox, setup, cli, http)),
  );
  const added = cli.median("ms") - http.median("ms");
  const figures = [summary(cli, ["ms"]), summary(http, ["ms"]), amount(added, "ms")];
  return `## A warm CLI call\n\n${table(
    ["Command", "From a shell", "On an open HTTP connection", "Added", "At most", "Holds"],
    [["`snapshot`", ...figures, amount(MOST_ADDED_MS, "ms"), verdict(added, MOST_ADDED_MS)]],
  )}`;
}

/** @param {Sandbox} sandbox @param {Setup} setup @param {Series} cli @param {Series} http */
async function sample(sandbox, setup, cli, http) {
  const visitor = new Visitor(managed, sandbox, setup);
  const { command, args } = await managed.prepare(sandbox, setup);
  await visitor.start({ command, args: [...args, "--session", SESSION] });
  const fronts = [
    { name: "CLI", series: cli, call: overCli(sandbox, command) },
    { name: "HTTP", series: http, call: overHttp(sandbox) },
  ];
  for (const { call } of fronts) await call();
  await sandbox.untilQuiet();
  for (let turn = 0; turn < setup.rounds * CALLS_IN_A_ROUND; turn++) {
    for (const { name, series, call } of rotated(fronts, turn)) {
      await sleep(PAUSE_MS);
      const { ms, shown } = await call();
      visitor.agent.log(`snapshot by ${name}`, ms, shown);
      expectShown(shown, `heading "${PRODUCT_NAME}"`);
      series.samples.push({ ms });
    }
  }
}

/** @param {Sandbox} sandbox @param {string} binary @returns {() => Promise<TimedCall>} */
function overCli(sandbox, binary) {
  const bash = findProgram("bash");
  const words = [binary, "--session", SESSION, "snapshot"];
  return async () => {
    const output = await sandbox.run(bash, "-c", TIMED_COMMAND, "bash", ...words);
    const times = /([\d.]+) ([\d.]+)\n$/.exec(output);
    if (!times) throw new Error("Timing a command takes bash 5 or later.");
    const ms = (Number(times[2]) - Number(times[1])) * 1000;
    return { ms, shown: output.slice(0, times.index).trimEnd() };
  };
}

/**
 * Not `fetch`, whose own milliseconds would be taken off the CLI's.
 * @param {Sandbox} sandbox @returns {() => Promise<TimedCall>}
 */
function overHttp(sandbox) {
  const hubFile = join(sandbox.env.PILOTFISH_HOME, "hub.json");
  const { port, token } = JSON.parse(readFileSync(hubFile, "utf8"));
  const url = `http://127.0.0.1:${port}/v1/sessions/${SESSION}/commands/snapshot`;
  const options = {
    method: "POST",
    headers: { authorization: `Bearer ${token}` },
    agent: new ConnectionPool({ keepAlive: true }),
  };
  return async () => {
    const started = performance.now();
    const [response] = await once(request(url, options).end("{}"), "response");
    const body = await text(response);
    return { ms: performance.now() - started, shown: JSON.parse(body).text };
  };
}
