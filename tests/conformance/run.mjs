// Runs every server scenario of the official suite, and judges those that apply.
//
// The suite's own list of expected failures would count a scenario that passes only because its
// tool is missing, and would let one pass that checked nothing.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startHub } from "./hub.mjs";
import { NOT_APPLICABLE } from "./not-applicable.mjs";

/** The suite's version, and the protocol's. Only the alpha knows 2026-07-28. */
const RUNS = [
  ["0.1.16", "2025-11-25"],
  ["0.2.0-alpha.12", "2025-11-25"],
  ["0.2.0-alpha.12", "2026-07-28"],
];
const excused = new Set(Object.values(NOT_APPLICABLE).flat());

/** Each scenario's name and checks. */
async function runSuite(url, version, revision, folder) {
  mkdirSync(folder);
  const suite = ["--yes", `@modelcontextprotocol/conformance@${version}`, "server"];
  const options = ["--url", url, "--suite", "all", "--spec-version", revision, "-o", folder];
  // Its exit status counts the scenarios that do not apply.
  await once(
    spawn("npx", [...suite, ...options], { stdio: ["ignore", "ignore", "inherit"] }),
    "close",
  );
  return readdirSync(folder).map((name) => [
    /^server-(.*)-\d{4}-\d\d-\d\dT/.exec(name)[1],
    JSON.parse(readFileSync(join(folder, name, "checks.json"), "utf8")),
  ]);
}

/** Prints the verdict. A warning is a SHOULD that is not met, and fails too. */
function judge([scenario, checks]) {
  const counted = checks.filter(({ id }) => !excused.has(`${scenario}:${id}`));
  const faults = counted.filter(({ status }) => ["FAILURE", "WARNING"].includes(status));
  const successes = counted.filter(({ status }) => status === "SUCCESS").length;
  const passes = faults.length === 0 && successes > 0;
  console.log(
    `  ${passes ? "pass" : "FAIL"}  ${scenario} (${successes} of ${successes + faults.length} checks)`,
  );
  for (const { id, errorMessage, description } of faults)
    console.log(`        ${id}: ${errorMessage ?? description}`);
  return passes;
}

const home = mkdtempSync(join(tmpdir(), "pilotfish-conformance-"));
const hub = await startHub(home);
try {
  for (const [version, revision] of RUNS) {
    console.log(`Suite ${version}, revision ${revision}`);
    const all = await runSuite(hub.url, version, revision, join(home, `${version}-${revision}`));
    const applicable = all.filter(([scenario]) => !excused.has(scenario));
    const passed = applicable.filter(judge).length;
    console.log(
      `  ${passed} of ${applicable.length} pass; ${all.length - applicable.length} do not apply`,
    );
    if (passed === 0 || passed < applicable.length) process.exitCode = 1;
  }
} finally {
  await hub.stop();
}
if (process.exitCode) console.log(`The suite's results and the hub's log are in ${home}`);
else rmSync(home, { recursive: true });
