// Tables go to stdout and progress to stderr, so that the output can be pasted into a document.

import { constants } from "node:os";
import { describeMachine } from "./machine.mjs";
import { readOptions } from "./options.mjs";
import { buildPilotfish } from "./programs.mjs";
import { serveSite } from "./site.mjs";

/**
 * What every part of the benchmark is given.
 * @typedef {Omit<import("./options.mjs").Options, "binary"> & {
 *   binary: string,
 *   site: import("./site.mjs").Site,
 * }} Setup
 */

// A signal's default action would skip the exit handlers, which remove the sandboxes.
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  process.on(signal, () => process.exit(128 + constants.signals[signal]));
}

const args = process.argv.slice(2);
const options = readOptions(args);
const binary = options.binary ?? buildPilotfish();
const started = performance.now();
/** @type {Setup} */
const setup = { ...options, binary, site: await serveSite() };

console.log(describeMachine(setup, args));
for (const part of setup.parts) {
  const report = await part.run(setup);
  if (report) console.log(`\n${report}`);
}
console.error(`Measured in ${Math.round((performance.now() - started) / 1000)} s.`);
await setup.site.close();
