// The Python wheel. The binary is its one script, so no Python runs between a caller and Pilotfish.

import { join } from "node:path";
import { PROGRAM, PYPI_NAME } from "./names.mjs";
import { writeLicences } from "./release.mjs";
import { copyProgram, pythonTool, run, write } from "./tools.mjs";

/** @type {import("./main.mjs").Packer} */
export function packWheel(release, stage, out) {
  const base = join(stage, `${PYPI_NAME.replaceAll("-", "_")}-${release.version}`);
  const platform = release.platform.wheel.replace("GLIBC", String(release.glibc).replace(".", "_"));
  copyProgram(release.binary, join(`${base}.data`, "scripts", PROGRAM));
  writeLicences(release, join(`${base}.dist-info`, "licenses"));
  const metadata = [
    "Metadata-Version: 2.4",
    `Name: ${PYPI_NAME}`,
    `Version: ${release.version}`,
    `Summary: ${release.description}`,
    `Keywords: ${release.keywords}`,
    `License-Expression: ${release.license}`,
    ...Object.keys(release.licences).map((name) => `License-File: ${name}`),
    ...(release.repository ? [`Project-URL: Repository, ${release.repository}`] : []),
    "Description-Content-Type: text/markdown",
  ];
  write(join(`${base}.dist-info`, "METADATA"), `${metadata.join("\n")}\n\n${release.readme}`);
  const wheel = ["Wheel-Version: 1.0", "Generator: pilotfish", "Root-Is-Purelib: false"];
  write(join(`${base}.dist-info`, "WHEEL"), [...wheel, `Tag: py3-none-${platform}\n`].join("\n"));
  run(pythonTool("wheel"), ["pack", "--dest-dir", out, stage]);
}
