import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

/** Gives a home a managed browser that has only the protocol of this major version. */
export function useVersion(home, version) {
  const program = join(home.path, "older-browser");
  const words = [process.execPath, resolve("tests/support/older-chromium.mjs"), version];
  const line = words.map((word) => `'${word}'`).join(" ");
  writeFileSync(program, `#!/bin/sh\nexec ${line} "$@"\n`, { mode: 0o755 });
  home.configure(`browser: {executable_path: "${program}"}`);
}
