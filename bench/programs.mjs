// Where the programs under test are.

import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const PROJECT = fileURLToPath(new URL("..", import.meta.url));
export const PACKAGES = join(PROJECT, "bench/node_modules");

/** Builds the release binary and returns its path. */
export function buildPilotfish() {
  execFileSync("cargo", ["build", "--release", "--locked"], { cwd: PROJECT, stdio: "inherit" });
  return resolve(PROJECT, process.env.CARGO_TARGET_DIR ?? "target", "release/pilotfish");
}

/** @param {string} name A path, or a name on the PATH. */
export function findProgram(name) {
  const found = spawnSync("bash", ["-c", 'type -P "$0"', name], { encoding: "utf8" }).stdout.trim();
  if (!found) throw new Error(`${name} is not a program.`);
  return resolve(found);
}

/** @param {string} name @returns {{version: string, bin: Record<string, string>}} */
export function manifestOf(name) {
  return JSON.parse(readFileSync(join(PACKAGES, name, "package.json"), "utf8"));
}

/**
 * The script behind a package's command. Starting it directly spares a peer the time of `npx`.
 * @param {string} name @param {string} command
 */
export function scriptOf(name, command) {
  return join(PACKAGES, name, manifestOf(name).bin[command]);
}
