// The programs that make the packages, and the files that they are given.

import { spawnSync } from "node:child_process";
import { chmodSync, copyFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const DIST = join(ROOT, "dist");
export const IS_WINDOWS = process.platform === "win32";
/** Where a Python environment has its programs. */
export const SCRIPTS = IS_WINDOWS ? "Scripts" : "bin";

const MCPB = "@anthropic-ai/mcpb@2.1.2";
const PYTHON_TOOLS = { wheel: "0.48.0", twine: "7.0.0", auditwheel: "6.8.2", uv: "0.14.0" };

/**
 * Runs a program to its end, and returns its output. A failure throws, with all that it printed.
 * @param {string} program
 * @param {string[]} words
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 */
export function run(program, words, options = {}) {
  const settings = { cwd: ROOT, encoding: "utf8", maxBuffer: 1 << 28, ...options };
  // On Windows these are batch files, which only a shell can start.
  const { status, error, stdout, stderr } =
    IS_WINDOWS && /^np[mx]$|\.cmd$/.test(program)
      ? spawnSync([program, ...words.map((word) => `"${word}"`)].join(" "), {
          ...settings,
          shell: true,
        })
      : spawnSync(program, words, settings);
  if (status === 0) return String(stdout ?? "");
  const printed = error?.message ?? `${stdout ?? ""}${stderr ?? ""}`;
  throw new Error(`This failed: ${program} ${words.join(" ")}\n${printed}`);
}

/** @param {string[]} words */
export function mcpb(...words) {
  return run("npx", ["--yes", MCPB, ...words]);
}

/** @param {string[]} words */
export function python(...words) {
  return run(spawnSync("python3", ["--version"]).status === 0 ? "python3" : "python", words);
}

/**
 * The path of a tool from PyPI. It is installed under target/ when it is first wanted.
 * @param {keyof typeof PYTHON_TOOLS} name
 */
export function pythonTool(name) {
  const version = PYTHON_TOOLS[name];
  const folder = resolve(
    ROOT,
    process.env.CARGO_TARGET_DIR ?? "target",
    "tools",
    `${name}-${version}`,
  );
  const program = join(folder, SCRIPTS, IS_WINDOWS ? `${name}.exe` : name);
  if (!existsSync(program)) {
    python("-m", "venv", folder);
    run(join(folder, SCRIPTS, "python"), ["-m", "pip", "install", `${name}==${version}`]);
  }
  return program;
}

/**
 * @param {string} path
 * @param {string | object} content an object is written as JSON
 */
export function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(
    path,
    typeof content === "string" ? content : `${JSON.stringify(content, null, 2)}\n`,
  );
}

/**
 * @param {string} from
 * @param {string} to
 */
export function copyProgram(from, to) {
  mkdirSync(dirname(to), { recursive: true });
  copyFileSync(from, to);
  chmodSync(to, 0o755);
}
