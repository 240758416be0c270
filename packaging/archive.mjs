// The archive for those who use no package manager: the binary and the manual.

import { cpSync } from "node:fs";
import { join } from "node:path";
import { PROGRAM } from "./names.mjs";
import { writeLicences } from "./release.mjs";
import { copyProgram, IS_WINDOWS, python, ROOT, run } from "./tools.mjs";

/** @type {import("./main.mjs").Packer} */
export function packArchive(release, stage, out) {
  const name = `pilotfish-${release.version}-${release.platform.target}`;
  const folder = join(stage, name);
  copyProgram(release.binary, join(folder, PROGRAM));
  writeLicences(release, folder);
  for (const part of ["README.md", "docs"]) {
    cpSync(join(ROOT, part), join(folder, part), { recursive: true });
  }
  if (IS_WINDOWS) {
    python("-m", "zipfile", "--create", join(out, `${name}.zip`), folder);
  } else {
    // Without this, macOS adds a `._` file beside each one.
    const env = { ...process.env, COPYFILE_DISABLE: "1" };
    run("tar", ["-czf", join(out, `${name}.tar.gz`), name], { cwd: stage, env });
  }
}
