// What the packages are called, and the systems that they are made for.

/** The launcher's name. A scope, as in `@owner/pilotfish`, goes to the platforms' packages too. */
export const NPM_NAME = "pilotfish";
export const PYPI_NAME = "pilotfish";

/**
 * @typedef {object} Platform
 * @property {string} os as Node.js and npm call it
 * @property {string} cpu
 * @property {string} target as Rust calls it
 * @property {string} wheel the wheel's platform tag. GLIBC stands for the oldest one that will do
 */

/** @type {Platform[]} */
export const PLATFORMS = [
  { os: "linux", cpu: "x64", target: "x86_64-unknown-linux-gnu", wheel: "manylinux_GLIBC_x86_64" },
  {
    os: "linux",
    cpu: "arm64",
    target: "aarch64-unknown-linux-gnu",
    wheel: "manylinux_GLIBC_aarch64",
  },
  { os: "darwin", cpu: "x64", target: "x86_64-apple-darwin", wheel: "macosx_11_0_x86_64" },
  { os: "darwin", cpu: "arm64", target: "aarch64-apple-darwin", wheel: "macosx_11_0_arm64" },
  { os: "win32", cpu: "x64", target: "x86_64-pc-windows-msvc", wheel: "win_amd64" },
];

export const PROGRAM = process.platform === "win32" ? "pilotfish.exe" : "pilotfish";

/** @param {Platform} platform */
export function npmNameFor({ os, cpu }) {
  return `${NPM_NAME}-${os}-${cpu}`;
}

export function thisPlatform() {
  const found = PLATFORMS.find(({ os, cpu }) => os === process.platform && cpu === process.arch);
  if (!found) throw new Error(`No packages are made for ${process.platform}-${process.arch}.`);
  return found;
}
