// Makes every package for this system. `scripts/package` runs it.

import { createHash } from "node:crypto";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packArchive } from "./archive.mjs";
import { packBundle } from "./bundle.mjs";
import { packExtension } from "./extension.mjs";
import { packNpm } from "./npm.mjs";
import { prepareRelease } from "./release.mjs";
import { DIST, write } from "./tools.mjs";
import { packWheel } from "./wheel.mjs";

/**
 * @callback Packer
 * @param {import("./release.mjs").Release} release
 * @param {string} stage an empty folder to work in
 * @param {string} out where the package goes
 * @returns {void}
 */

const work = mkdtempSync(join(tmpdir(), "pilotfish-package-"));
try {
  const release = prepareRelease(process.argv[2]);
  const out = join(work, "out");
  mkdirSync(out);
  for (const pack of [packArchive, packNpm, packWheel, packBundle, packExtension]) {
    pack(release, mkdtempSync(join(work, "stage-")), out);
  }
  const files = readdirSync(out, { recursive: true })
    .map((name) => name.replaceAll("\\", "/"))
    .filter((name) => statSync(join(out, name)).isFile())
    .sort();
  const sumOf = (name) =>
    createHash("sha256")
      .update(readFileSync(join(out, name)))
      .digest("hex");
  write(join(out, "SHA256SUMS"), files.map((name) => `${sumOf(name)}  ${name}\n`).join(""));

  // Only now, so that a failure leaves no half of a release.
  rmSync(DIST, { recursive: true, force: true });
  cpSync(out, DIST, { recursive: true });
  for (const name of [...files, "SHA256SUMS"]) console.log(`dist/${name}`);
  if (release.glibc) console.log(`The binary needs glibc ${release.glibc} or later.`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  rmSync(work, { recursive: true });
}
