// The npm packages: a launcher, and this platform's binary. npm chooses among the launcher's optional
// dependencies by their `os`, `cpu` and `libc`, so neither needs an install script.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { NPM_NAME, npmNameFor, PLATFORMS, PROGRAM } from "./names.mjs";
import { writeLicences } from "./release.mjs";
import { copyProgram, ROOT, run, write } from "./tools.mjs";

/** @type {import("./main.mjs").Packer} */
export function packNpm(release, stage, out) {
  const { version, description, license, keywords, platform } = release;
  const repository = release.repository && { type: "git", url: `git+${release.repository}.git` };
  const [launcher, binary] = [join(stage, "launcher"), join(stage, "binary")];

  copyProgram(join(ROOT, "packaging/launcher.cjs"), join(launcher, "bin/pilotfish.js"));
  write(join(launcher, "README.md"), release.readme);
  write(join(launcher, "LICENSE"), release.licences.LICENSE);
  write(join(launcher, "package.json"), {
    name: NPM_NAME,
    version,
    description,
    license,
    keywords,
    repository,
    bin: { pilotfish: "bin/pilotfish.js" },
    engines: { node: ">=18" },
    optionalDependencies: Object.fromEntries(PLATFORMS.map((each) => [npmNameFor(each), version])),
  });

  copyProgram(release.binary, join(binary, "bin", PROGRAM));
  writeLicences(release, binary);
  write(join(binary, "package.json"), {
    name: npmNameFor(platform),
    version,
    description: `The ${platform.target} binary of the package ${NPM_NAME}`,
    license,
    repository,
    os: [platform.os],
    cpu: [platform.cpu],
    libc: release.glibc && ["glibc"],
    // Yarn would leave it in a zip, from which it cannot run.
    preferUnplugged: true,
  });

  const destination = join(out, "npm");
  mkdirSync(destination);
  for (const cwd of [launcher, binary])
    run("npm", ["pack", "--pack-destination", destination], { cwd });
}
