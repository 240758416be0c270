// The npm launcher, around a script that stands in for the binary, and the rule for licences.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { isPermissive } from "../packaging/licences.mjs";
import { copyProgram, write } from "../packaging/tools.mjs";

const PACKAGE = `pilotfish-${process.platform}-${process.arch}`;

function install(t, script, { offered = PACKAGE, version = "1.0.0", mode = 0o755 } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "pilotfish-launcher-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const path = (inside) => join(folder, "node_modules", inside);
  const optionalDependencies = { [offered]: "1.0.0" };
  write(path("pilotfish/package.json"), {
    name: "pilotfish",
    version: "1.0.0",
    optionalDependencies,
  });
  copyProgram("packaging/launcher.cjs", path("pilotfish/bin/pilotfish.js"));
  if (script) {
    write(path(`${PACKAGE}/package.json`), { version });
    write(path(`${PACKAGE}/bin/pilotfish`), `#!/bin/sh\n${script}\n`);
    chmodSync(path(`${PACKAGE}/bin/pilotfish`), mode);
  }
  return path("pilotfish/bin/pilotfish.js");
}

const run = (words, input) => spawnSync(process.execPath, words, { input, encoding: "utf8" });

test("the launcher passes arguments, the three streams and the exit status", (t) => {
  const launcher = install(t, `printf '[%s]' "$@"; cat >&2; exit 3`);
  const { status, stdout, stderr } = run([launcher, "--version", "a b", "", "$é'\""], "in\0put");
  assert.deepEqual([status, stdout, stderr], [3, "[--version][a b][][$é'\"]", "in\0put"]);
});

test("a signal reaches the binary, and the launcher ends as the binary does", async (t) => {
  for (const name of ["INT", "TERM", "HUP"]) {
    const script = `trap 'exit 7' ${name}; echo ready; while :; do sleep 0.02; done`;
    const child = spawn(process.execPath, [install(t, script)]);
    await once(child.stdout, "data");
    child.kill(`SIG${name}`);
    assert.deepEqual(await once(child, "exit"), [7, null]);
  }
  for (const name of ["TERM", "KILL"]) {
    assert.equal(run([install(t, `kill -${name} $$`)]).signal, `SIG${name}`);
  }
});

test("the launcher explains why there is no binary to run", (t) => {
  for (const [launcher, why] of [
    [
      install(t, "", { offered: "pilotfish-aix-ppc64" }),
      /no binary for .*only for aix-ppc64.*cargo/,
    ],
    [install(t, ""), new RegExp(`${PACKAGE}, .* is not installed.*--omit=optional`)],
    [install(t, "true", { version: "0.9.0" }), /is 0\.9\.0, but pilotfish is 1\.0\.0/],
    [install(t, "true", { mode: 0o644 }), /cannot be run: EACCES/],
  ]) {
    const { status, stdout, stderr } = run([launcher]);
    assert.deepEqual([status, stdout], [1, ""]);
    assert.match(stderr, why);
  }
});

test("a crate is packaged only if permissive licences are enough for it", () => {
  for (const allowed of ["MIT/Apache-2.0", "GPL-2.0 OR MIT", "(MIT OR GPL-2.0) AND Zlib"]) {
    assert.ok(isPermissive(allowed), allowed);
  }
  for (const refused of ["", "MPL-2.0", "MIT AND GPL-3.0", "(MIT OR ISC) AND GPL-3.0"]) {
    assert.ok(!isPermissive(refused), refused);
  }
});
