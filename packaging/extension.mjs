// The extension's zip for the Chrome Web Store and Edge Add-ons.

import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { python, ROOT, run, write } from "./tools.mjs";

/** Only the hub uses these, from its own copy. A store refuses the second manifest in the first. */
const HUBS_FOLDERS = ["managed", "transcript"];
const LONGEST_TEXTS = { name: 75, description: 132 };

/** @type {import("./main.mjs").Packer} */
export function packExtension({ binary, version }, stage, out) {
  const folder = writeStoreExtension(binary, stage);
  const faults = storeFaults(folder, version);
  if (faults.length > 0)
    throw new Error(`A store would refuse the extension:\n${faults.join("\n")}`);
  const parts = readdirSync(folder).map((name) => join(folder, name));
  python("-m", "zipfile", "--create", join(out, `pilotfish-extension-${version}.zip`), ...parts);
}

/**
 * The binary writes it, so that it is the very build that the hub expects. Returns its folder.
 * @param {string} binary
 * @param {string} stage
 */
export function writeStoreExtension(binary, stage) {
  const folder = join(stage, "extension");
  const env = { ...process.env, PILOTFISH_HOME: join(stage, "home") };
  run(binary, ["extension", "install", "--unpaired", "--to", folder], { env });
  for (const name of HUBS_FOLDERS) rmSync(join(folder, name), { recursive: true });
  copyFileSync(join(ROOT, "LICENSE"), join(folder, "LICENSE"));

  const edition = join(folder, "worker/edition.js");
  const [off, on] = ["false", "true"].map((value) => `const IS_PACKED_FOR_STORE = ${value};`);
  const source = readFileSync(edition, "utf8");
  if (!source.includes(off)) throw new Error(`worker/edition.js lacks the line: ${off}`);
  write(edition, source.replace(off, on));
  return folder;
}

/**
 * The rules that a store applies to an upload.
 * @param {string} folder
 * @param {string} version
 */
export function storeFaults(folder, version) {
  const read = (/** @type {string} */ path) => JSON.parse(readFileSync(join(folder, path), "utf8"));
  const manifest = read("manifest.json");
  const faults = [];
  if (manifest.version !== version)
    faults.push(`Its version is ${manifest.version}, not ${version}.`);
  if (!/^\d+(\.\d+){0,3}$/.test(manifest.version)) faults.push("Its version is not only numbers.");
  for (const key of ["key", "update_url"]) {
    if (key in manifest) faults.push(`The manifest has "${key}", which the store sets.`);
  }
  for (const size of new Set(["128", ...Object.keys(manifest.icons)])) {
    const path = join(folder, manifest.icons[size] ?? "none");
    const png = existsSync(path) && readFileSync(path);
    const sides = png ? [png.readUInt32BE(16), png.readUInt32BE(20)] : [];
    if (String(sides) !== `${size},${size}`)
      faults.push(`It has no icon of ${size} by ${size} pixels.`);
  }
  for (const language of readdirSync(join(folder, "_locales"))) {
    const messages = read(`_locales/${language}/messages.json`);
    for (const [field, longest] of Object.entries(LONGEST_TEXTS)) {
      const text = manifest[field].replace(/__MSG_(\w+)__/g, (_, key) => messages[key].message);
      if (text.length > longest)
        faults.push(`Its ${field} in "${language}" is over ${longest} characters.`);
    }
  }
  for (const path of readdirSync(folder, { recursive: true })) {
    const name = basename(path);
    const isUnwanted = /^(manifest\.json|pairing\.json|_.*|\..*|.*\.pem)$/.test(name);
    if (isUnwanted && !["manifest.json", "_locales"].includes(path))
      faults.push(`It holds ${path}.`);
  }
  return faults;
}
