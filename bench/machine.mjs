// What a reader needs in order to repeat a run.

import { execFileSync } from "node:child_process";
import { availableParallelism, cpus, loadavg, machine, release, totalmem, type } from "node:os";
import { manifestOf } from "./programs.mjs";
import { table } from "./tables.mjs";

/** @param {import("./main.mjs").Setup} setup @param {string[]} args */
export function describeMachine({ binary, chromium, rounds, tools }, args) {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  const peers = tools.flatMap((tool) => tool.package ?? []);
  const client = "@modelcontextprotocol/sdk";
  return table(
    ["Run", `\`${["bench/run", ...args].join(" ")}\``],
    [
      ["Rounds", String(rounds)],
      ["Machine", `${availableParallelism()} cores of ${cpus()[0].model}, ${memory}`],
      ["System", `${type()} ${release()} ${machine()}, load ${loadavg()[0].toFixed(1)} at first`],
      ["Browser", `${versionOf(chromium)}, headless`],
      ["Client", `${client} ${manifestOf(client).version} on Node.js ${process.versions.node}`],
      ["Tools", [versionOf(binary), ...peers.map(withVersion)].join(", ")],
    ],
  );
}

/** @param {string} name */
const withVersion = (name) => `${name} ${manifestOf(name).version}`;

/** @param {string} program */
function versionOf(program) {
  return execFileSync(program, ["--version"], { encoding: "utf8", stdio: "pipe" }).trim();
}
