// The facts that every package is made from: the binary, its version and the licences.

import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { licencesOfDependencies } from "./licences.mjs";
import { PROGRAM, thisPlatform } from "./names.mjs";
import { ROOT, run, write } from "./tools.mjs";

/**
 * @typedef {object} Release
 * @property {string} binary
 * @property {import("./names.mjs").Platform} platform
 * @property {string} [glibc] on Linux, the oldest that the binary runs with
 * @property {string} version
 * @property {string} description
 * @property {string} license
 * @property {string[]} keywords
 * @property {string} [repository]
 * @property {string} readme
 * @property {Record<string, string>} licences the text of each file, by its name
 */

/**
 * @param {string} [given] a ready binary for this system
 * @returns {Release}
 */
export function prepareRelease(given) {
  const platform = thisPlatform();
  const filter = ["--format-version=1", `--filter-platform=${platform.target}`];
  const metadata = JSON.parse(run("cargo", ["metadata", "--locked", ...filter]));
  const crate = metadata.packages.find(({ id }) => id === metadata.resolve.root);
  if (!given) run("cargo", ["build", "--locked", "--release"], { stdio: "inherit" });
  const binary = resolve(given ?? join(metadata.target_directory, "release", PROGRAM));
  const { version, description, license, keywords, repository } = crate;
  const told = run(binary, ["--version"]).trim();
  if (told !== `pilotfish ${version}`) {
    throw new Error(`${binary} says "${told}", but Cargo.toml has version ${version}.`);
  }
  return {
    binary,
    platform,
    glibc: platform.os === "linux" ? oldestGlibc(binary) : undefined,
    version,
    description,
    license,
    keywords,
    repository: repository ?? undefined,
    readme: readFileSync(join(ROOT, "packaging/package-readme.md"), "utf8"),
    licences: {
      LICENSE: readFileSync(join(ROOT, "LICENSE"), "utf8"),
      "THIRD-PARTY-LICENSES.txt": licencesOfDependencies(metadata),
    },
  };
}

/**
 * @param {Release} release
 * @param {string} folder
 */
export function writeLicences({ licences }, folder) {
  for (const [name, text] of Object.entries(licences)) write(join(folder, name), text);
}

/**
 * A binary names the versions of the symbols that it needs, so its build machine sets this.
 * @param {string} binary
 */
function oldestGlibc(binary) {
  const needed = [...readFileSync(binary, "latin1").matchAll(/\0GLIBC_2\.(\d+)/g)];
  if (needed.length === 0) throw new Error(`${binary} is not linked with glibc.`);
  // Rust itself supports none before 2.17.
  return `2.${Math.max(17, ...needed.map(([, minor]) => Number(minor)))}`;
}
