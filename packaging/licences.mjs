// The licences of the crates in the binary. Most of them ask that their notice goes with each copy.

import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** These ask for no more than a notice. Any other needs a maintainer's decision. */
const PERMISSIVE = new Set([
  "0BSD",
  "Apache-2.0",
  "BSD-2-Clause",
  "BSD-3-Clause",
  "BSL-1.0",
  "CC0-1.0",
  "ISC",
  "MIT",
  "Unicode-3.0",
  "Unicode-DFS-2016",
  "Unlicense",
  "Zlib",
]);
const RULE = "=".repeat(80);

/** @param {any} metadata what `cargo metadata` prints */
export function licencesOfDependencies(metadata) {
  /** @type {Map<string, string[]>} Many crates have the same text. */
  const cratesByText = new Map();
  for (const crate of dependenciesIn(metadata)) {
    const title = `${crate.name} ${crate.version} (${crate.license})`;
    if (!isPermissive(crate.license ?? "")) {
      throw new Error(`${title} has a licence that packaging/licences.mjs does not allow.`);
    }
    for (const text of noticesOf(crate)) {
      cratesByText.set(text, [...(cratesByText.get(text) ?? []), title]);
    }
  }
  return [
    "Pilotfish is built from Rust's standard library (MIT OR Apache-2.0) and the crates below.\n",
    ...[...cratesByText].map(([text, crates]) => [RULE, ...crates, RULE, "", text, ""].join("\n")),
  ].join("\n");
}

/**
 * Those that are only for building or testing are left out.
 * @param {any} metadata
 */
function dependenciesIn({ packages, resolve: { nodes, root } }) {
  const reached = new Set([root]);
  for (const id of reached) {
    for (const { pkg, dep_kinds } of nodes.find((node) => node.id === id).deps) {
      if (dep_kinds.some(({ kind }) => kind === null)) reached.add(pkg);
    }
  }
  return packages.filter(({ id }) => id !== root && reached.has(id));
}

/**
 * Whether an SPDX expression can be met by permissive licences alone.
 * @param {string} expression
 * @returns {boolean}
 */
export function isPermissive(expression) {
  const group = /\(([^()]*)\)/;
  if (group.test(expression)) {
    return isPermissive(
      expression.replace(group, (_, inner) => (isPermissive(inner) ? "MIT" : "?")),
    );
  }
  return expression
    .split(/ OR |\//)
    .some((choice) => choice.split(" AND ").every((name) => PERMISSIVE.has(name.trim())));
}

/** @param {any} crate */
function noticesOf({ manifest_path, authors, repository }) {
  const folder = dirname(manifest_path);
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|copyright|notice)/i.test(entry.name))
    .map(({ name }) => readFileSync(join(folder, name), "utf8").replaceAll("\r", "").trim());
  const source = [...authors, repository].filter(Boolean).join("\n");
  return texts.length > 0
    ? new Set(texts)
    : [`The crate has no licence file. It is from:\n${source}`];
}
