// The command line.

import { parseArgs } from "node:util";
import { PARTS } from "./parts/index.mjs";
import { findProgram } from "./programs.mjs";
import { ROWS } from "./rows.mjs";
import { TOOLS } from "./tools/index.mjs";

/**
 * @typedef {object} Options
 * @property {number} rounds
 * @property {number} commands
 * @property {number} sessions
 * @property {import("./parts/index.mjs").Part[]} parts
 * @property {import("./rows.mjs").Row[]} rows
 * @property {import("./tools/index.mjs").Tool[]} tools
 * @property {string | undefined} binary
 * @property {string} chromium
 * @property {boolean} verbose
 */

/** A round of every part takes about two minutes on two cores. */
const DEFAULT_ROUNDS = 4;
const DEFAULT_COMMANDS = 10_000;
/** Fewer would end before memory has settled. */
const FEWEST_COMMANDS = 1000;
const DEFAULT_SESSIONS = 1000;
const FEWEST_SESSIONS = 100;

/** @param {{name: string}[]} choices */
const namesOf = (choices) => choices.map(({ name }) => name).join(", ");

const USAGE = `Measures Pilotfish beside its peers and prints Markdown tables. Linux only.

Usage: bench/run [flags]

  --rounds N       How often each thing is measured (${DEFAULT_ROUNDS})
  --parts A,B      ${namesOf(PARTS)}
                   These run only when named: ${namesOf(PARTS.filter((part) => part.isOptional))}
  --commands N     How many commands the soak runs (${DEFAULT_COMMANDS})
  --sessions N     How many sessions the turnover starts and ends (${DEFAULT_SESSIONS})
  --rows A,B       ${namesOf(ROWS)}
                   Without --parts, only the comparison runs. Memory needs all rows, and runs them.
  --tools A,B      ${namesOf(TOOLS)}
                   Peers take part in the comparison only.
  --binary PATH    Measure this Pilotfish, and build none
  --chromium PATH  The browser of every tool (chromium)
  --verbose        Print each call with its time and reply, on stderr

The exit status is 1 if a step failed its check. A missed target is a result, not a failure.

Example: bench/run --rows click --tools managed --rounds 2 --binary target/release/pilotfish`;

/** Ends the process if help is asked for or needed. @param {string[]} args @returns {Options} */
export function readOptions(args) {
  try {
    return parse(args);
  } catch (error) {
    console.error(`${/** @type {Error} */ (error).message}\nSee bench/run --help.`);
    process.exit(2);
  }
}

/** @param {string[]} args @returns {Options} */
function parse(args) {
  const { values } = parseArgs({
    args,
    options: {
      rounds: { type: "string" },
      commands: { type: "string" },
      sessions: { type: "string" },
      parts: { type: "string" },
      rows: { type: "string" },
      tools: { type: "string" },
      binary: { type: "string" },
      chromium: { type: "string" },
      verbose: { type: "boolean", short: "v" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) {
    console.log(USAGE);
    process.exit(0);
  }
  const rounds = Number(values.rounds ?? DEFAULT_ROUNDS);
  if (!Number.isInteger(rounds) || rounds < 1) throw new Error("--rounds takes a count from 1.");
  const commands = Number(values.commands ?? DEFAULT_COMMANDS);
  if (!Number.isInteger(commands) || commands < FEWEST_COMMANDS)
    throw new Error(`--commands takes a count from ${FEWEST_COMMANDS}.`);
  const sessions = Number(values.sessions ?? DEFAULT_SESSIONS);
  if (!Number.isInteger(sessions) || sessions < FEWEST_SESSIONS)
    throw new Error(`--sessions takes a count from ${FEWEST_SESSIONS}.`);
  const named = values.parts ?? (values.rows && "comparison");
  const rows = choose("--rows", ROWS, values.rows);
  return {
    rounds,
    commands,
    sessions,
    parts: choose("--parts", PARTS, named).filter((part) => named || !part.isOptional),
    rows: rows.some((row) => row.needsAllRows) ? ROWS : rows,
    tools: choose("--tools", TOOLS, values.tools),
    binary: values.binary && findProgram(values.binary),
    chromium: findProgram(values.chromium ?? "chromium"),
    verbose: values.verbose ?? false,
  };
}

/**
 * @template {{name: string}} Choice
 * @param {string} flag @param {Choice[]} choices @param {string | undefined} list
 */
function choose(flag, choices, list) {
  if (list === undefined) return choices;
  const names = list.split(",");
  const unknown = names.find((name) => !choices.some((choice) => choice.name === name));
  if (unknown !== undefined) throw new Error(`${flag} has no "${unknown}": ${namesOf(choices)}.`);
  return choices.filter(({ name }) => names.includes(name));
}
