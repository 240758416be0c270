#!/usr/bin/env node
// The `pilotfish` command of the npm package. It runs the binary in this platform's package.

const { spawn } = require("node:child_process");
const { accessSync, constants } = require("node:fs");
const { signals } = require("node:os").constants;
const { name, version, optionalDependencies } = require("../package.json");

const IS_WINDOWS = process.platform === "win32";
const FROM_SOURCE = "Build Pilotfish from its source, with `cargo install --locked --path .`";

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`pilotfish: ${message}`);
  process.exit(1);
}

function lacksGlibc() {
  return process.platform === "linux" && !process.report.getReport().header.glibcVersionRuntime;
}

function findBinary() {
  const platform = `${process.platform}-${process.arch}`;
  const wanted = `${name}-${platform}`;
  if (!(wanted in optionalDependencies)) {
    const others = Object.keys(optionalDependencies).map((each) => each.slice(name.length + 1));
    fail(`there is no binary for ${platform}, only for ${others.join(", ")}. ${FROM_SOURCE}`);
  }
  let binary;
  try {
    binary = require.resolve(`${wanted}/bin/pilotfish${IS_WINDOWS ? ".exe" : ""}`);
  } catch {
    if (lacksGlibc()) fail(`the binary needs glibc, which this system lacks. ${FROM_SOURCE}`);
    fail(
      `the package ${wanted}, which holds the binary, is not installed. It is an optional ` +
        "dependency, so install again without --omit=optional. If node_modules or " +
        "package-lock.json came from another system, delete both first.",
    );
  }
  const found = require(`${wanted}/package.json`).version;
  if (found !== version)
    fail(`${wanted} is ${found}, but ${name} is ${version}. Install both again.`);
  return binary;
}

/**
 * @param {string} binary
 * @param {NodeJS.ErrnoException} error
 */
function failToStart(binary, error) {
  const cause = lacksGlibc() ? `it needs glibc. ${FROM_SOURCE}` : error.message;
  fail(`${binary} cannot be run: ${cause}`);
}

/**
 * Ends as the binary does, and passes it the signals that ask a program to end.
 * @param {string} binary
 * @param {string[]} words
 */
function runAsChild(binary, words) {
  const passed = IS_WINDOWS ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
  // A Windows console tells the child by itself, and `kill` would end it without warning.
  for (const signal of passed) process.on(signal, () => IS_WINDOWS || child.kill(signal));
  const child = spawn(binary, words, { stdio: "inherit" });
  child.on("error", (error) => failToStart(binary, error));
  child.on("exit", (status, signal) => {
    if (!signal) process.exit(status);
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
    // Node.js survives some signals. This is how a shell reports them.
    process.exit(128 + signals[signal]);
  });
}

const [binary, words] = [findBinary(), process.argv.slice(2)];
try {
  accessSync(binary, constants.X_OK);
} catch (error) {
  failToStart(binary, error);
}
// From Node.js 22.15 the binary can take this process's place, which also frees its memory.
if (process.execve && !IS_WINDOWS) process.execve(binary, [binary, ...words], process.env);
else runAsChild(binary, words);
