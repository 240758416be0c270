import { measureCli } from "./cli.mjs";
import { compare } from "./comparison.mjs";
import { measureEphemeral } from "./ephemeral.mjs";
import { measureFlows } from "./flows.mjs";
import { measureGrowth } from "./growth.mjs";
import { measureOverhead } from "./overhead.mjs";
import { measureSessions } from "./sessions.mjs";
import { soak } from "./soak.mjs";
import { measureTurnover } from "./turnover.mjs";
import { measureWatching } from "./watching.mjs";

/**
 * @typedef {object} Part
 * @property {string} name
 * @property {boolean} [isOptional] It runs only when --parts names it.
 * @property {(setup: import("../main.mjs").Setup) => Promise<string | undefined>} run
 *   Returns Markdown, or nothing if none of the chosen tools takes part.
 */

/** @type {Part[]} */
export const PARTS = [
  { name: "comparison", run: compare },
  { name: "cli", run: measureCli },
  { name: "ephemeral", run: measureEphemeral },
  { name: "flows", run: measureFlows },
  { name: "growth", run: measureGrowth },
  { name: "overhead", run: measureOverhead },
  { name: "sessions", run: measureSessions },
  { name: "watching", run: measureWatching },
  { name: "soak", run: soak, isOptional: true },
  { name: "turnover", run: measureTurnover, isOptional: true },
];
