// Each package in dist/, installed and used as docs/install.md says. `scripts/check-install` runs it.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { NPM_NAME, PROGRAM } from "../../packaging/names.mjs";
import {
  DIST,
  IS_WINDOWS,
  mcpb,
  python,
  pythonTool,
  ROOT,
  run,
  SCRIPTS,
} from "../../packaging/tools.mjs";
import { LIMIT, Machine, packaged, serve, unzip } from "./support.mjs";

const IS_LINUX = process.platform === "linux";
const hash = (kind, file) => createHash(kind).update(readFileSync(file));
const tarballs = () => readdirSync(join(DIST, "npm")).map((name) => join(DIST, "npm", name));
/** GNU tar would take the `C:` of a path for a host. */
const tar = (flag, file, ...words) =>
  run("tar", [flag, basename(file), ...words], { cwd: dirname(file) });
const manifestOf = (tarball) => JSON.parse(tar("-xzOf", tarball, "package/package.json"));

function assertHasLicences(folder) {
  assert.match(readFileSync(join(folder, "LICENSE"), "utf8"), /The Pilotfish authors/);
  assert.match(readFileSync(join(folder, "THIRD-PARTY-LICENSES.txt"), "utf8"), /^tokio \d/m);
}

/** Returns the folder that the archive holds. */
function unpackArchive(machine) {
  const archive = packaged(/^pilotfish-\d.*\.(tar\.gz|zip)$/);
  if (IS_WINDOWS) unzip(archive, machine.folder);
  else tar("-xzf", archive, "-C", machine.folder);
  return machine.path(basename(archive).replace(/\.(tar\.gz|zip)$/, ""));
}

/** A registry that has the packages in dist/, and no others. */
async function startRegistry(t) {
  const packages = tarballs().map((file) => ({ file, manifest: manifestOf(file) }));
  const url = await serve(t, (request, response) => {
    const [name, isTarball] = decodeURIComponent(request.url.slice(1)).split("/-/");
    const { file, manifest } = packages.find((each) => each.manifest.name === name) ?? {};
    if (!file) return response.writeHead(404).end("{}");
    if (isTarball) return response.end(readFileSync(file));
    const integrity = `sha512-${hash("sha512", file).digest("base64")}`;
    const dist = { tarball: `${url}/${name}/-/${basename(file)}`, integrity };
    const versions = { [manifest.version]: { ...manifest, dist } };
    response.end(JSON.stringify({ name, "dist-tags": { latest: manifest.version }, versions }));
  });
  return url;
}

test("SHA256SUMS has the sum of every package", () => {
  const lines = readdirSync(DIST, { recursive: true })
    .filter((name) => name !== "SHA256SUMS" && statSync(join(DIST, name)).isFile())
    .map(
      (name) => `${hash("sha256", join(DIST, name)).digest("hex")}  ${name.replaceAll("\\", "/")}`,
    );
  assert.equal(lines.length, 6);
  const listed = readFileSync(join(DIST, "SHA256SUMS"), "utf8").trimEnd().split("\n");
  assert.deepEqual(listed.sort(), lines.sort());
});

test("the machine of these tests has no Rust", async (t) => {
  const machine = new Machine(t);
  for (const name of ["cargo", "rustc"]) {
    await assert.rejects(machine.run(name, "--version"), { code: "ENOENT" });
  }
});

test("the archive has the program, the manual and the licences", LIMIT, async (t) => {
  const machine = new Machine(t);
  const folder = unpackArchive(machine);
  assertHasLicences(folder);
  assert.ok(existsSync(join(folder, "docs/install.md")));
  await machine.checkMcp(t, { command: join(folder, PROGRAM), args: ["mcp"] });
});

test("npm installs the two files with no registry and no script", LIMIT, async (t) => {
  const machine = new Machine(t);
  for (const tarball of tarballs()) assert.equal(manifestOf(tarball).scripts, undefined);
  const prefix = machine.path("global");
  await machine.run("npm", "install", "--global", "--offline", "--prefix", prefix, ...tarballs());
  const command = join(prefix, IS_WINDOWS ? "pilotfish.cmd" : "bin/pilotfish");
  await machine.checkDemo(command);
  await machine.checkMcp(t, { command, args: ["mcp"] });
});

test(
  "npx takes this platform's package from a registry, and the entry from `setup` outlives its cache",
  LIMIT,
  async (t) => {
    const machine = new Machine(t);
    machine.env.npm_config_registry = await startRegistry(t);
    const file = machine.path("mcp.json");
    await machine.run("npx", "--yes", NPM_NAME, "setup", "cursor", "--to", file);
    rmSync(machine.env.npm_config_cache, { recursive: true });
    await machine.checkMcp(t, JSON.parse(readFileSync(file, "utf8")).mcpServers.pilotfish);
  },
);

test("without its optional dependency, the launcher says what is missing", LIMIT, async (t) => {
  const machine = new Machine(t);
  machine.env.npm_config_registry = await startRegistry(t);
  await machine.run("npm", "install", "--prefix", machine.folder, "--omit=optional", NPM_NAME);
  const launcher = machine.path("node_modules", NPM_NAME, "bin/pilotfish.js");
  await assert.rejects(machine.run(process.execPath, launcher, "--version"), {
    code: 1,
    stdout: "",
    stderr: /is not installed.* without --omit=optional/,
  });
});

test("pip installs the wheel, whose metadata PyPI would take", LIMIT, async (t) => {
  const [machine, wheel] = [new Machine(t), packaged(/\.whl$/)];
  run(pythonTool("twine"), ["check", "--strict", wheel]);
  python("-m", "venv", machine.path("venv"));
  const programs = machine.path("venv", SCRIPTS);
  await machine.run(join(programs, "python"), "-m", "pip", "install", "--no-index", wheel);
  await machine.checkDemo(join(programs, PROGRAM));
  await machine.checkMcp(t, { command: join(programs, PROGRAM), args: ["mcp"] });
});

test("uv runs the wheel, and the entry from `setup` outlives its cache", LIMIT, async (t) => {
  const machine = new Machine(t);
  const interpreter = python("-c", "import sys; print(sys.executable)").trim();
  const uvx = ["tool", "run", "--offline", "--python", interpreter, "--from", packaged(/\.whl$/)];
  const file = machine.path("mcp.json");
  await machine.run(pythonTool("uv"), ...uvx, "pilotfish", "setup", "cursor", "--to", file);
  rmSync(machine.env.UV_CACHE_DIR, { recursive: true });
  await machine.checkMcp(t, JSON.parse(readFileSync(file, "utf8")).mcpServers.pilotfish);
});

test(
  "the bundle starts as its manifest says, though unpacking lost the files' modes",
  LIMIT,
  async (t) => {
    const machine = new Machine(t);
    const folder = unzip(packaged(/\.mcpb$/), machine.path("Claude Extensions"));
    mcpb("validate", join(folder, "manifest.json"));
    assertHasLicences(folder);
    const { server, user_config } = JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8"));
    const values = { __dirname: folder, "user_config.browser": user_config.browser.default };
    const entry = JSON.parse(JSON.stringify(server.mcp_config), (_, value) =>
      typeof value === "string" ? value.replace(/\$\{(.*?)\}/g, (_, name) => values[name]) : value,
    );
    await machine.checkMcp(t, entry);
  },
);

// Only Linux has these tags, and a Chromium that loads an extension by a flag.
if (IS_LINUX) {
  test("the wheel's tag asks for a glibc that is new enough", LIMIT, () => {
    const wheel = packaged(/\.whl$/);
    const glibcIn = (text) => Number(text.match(/manylinux_2_(\d+)/)[1]);
    const shown = run(pythonTool("auditwheel"), ["show", wheel]).replace(/\s+/g, " ");
    const needed = shown.match(/consistent with the following platform tag: "(.*?)"/)[1];
    assert.ok(glibcIn(basename(wheel)) >= glibcIn(needed), shown);
  });

  test("the zip's extension pairs with the archive's program", LIMIT, (t) => {
    const machine = new Machine(t);
    const env = {
      ...machine.env,
      TEST_BINARY: join(unpackArchive(machine), PROGRAM),
      TEST_STORE_EXTENSION: unzip(packaged(/-extension-.*\.zip$/), machine.path("extension")),
    };
    const words = ["--test", "--test-reporter=tap", join(ROOT, "tests/store-pairing.test.mjs")];
    assert.match(run(process.execPath, words, { env }), /^ok \d+ - one press pairs it/m);
  });
}
