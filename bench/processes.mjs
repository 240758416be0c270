// The process table, from Linux's /proc.

import { readdirSync, readFileSync, readlinkSync, writeFileSync } from "node:fs";

/**
 * @typedef {object} Process
 * @property {number} pid
 * @property {number} parent
 * @property {string} program
 * @property {string} folder Its working directory.
 * @property {string} commandLine
 * @property {number} residentBytes
 */

const MS_IN_A_TICK = 10;

/** Every process that is running. One that has ended and awaits its parent is not. */
export function listProcesses() {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((name) => readProcess(Number(name)) ?? []);
}

/** @param {number} pid @returns {Process | undefined} */
function readProcess(pid) {
  const status = orEmpty(() => readFileSync(`/proc/${pid}/status`, "utf8"));
  const resident = /^VmRSS:\s+(\d+) kB/m.exec(status);
  if (!resident) return undefined;
  return {
    pid,
    parent: Number(/^PPid:\s+(\d+)/m.exec(status)?.[1]),
    program: orEmpty(() => readlinkSync(`/proc/${pid}/exe`)).replace(/ \(deleted\)$/, ""),
    folder: orEmpty(() => readlinkSync(`/proc/${pid}/cwd`)),
    commandLine: orEmpty(() => readFileSync(`/proc/${pid}/cmdline`, "utf8")).replaceAll("\0", " "),
    residentBytes: Number(resident[1]) * 1024,
  };
}

/** Its memory, with each shared page divided among those that share it. @param {number} pid */
export function proportionalBytes(pid) {
  try {
    const rollup = readFileSync(`/proc/${pid}/smaps_rollup`, "utf8");
    return Number(/^Pss:\s+(\d+) kB/m.exec(rollup)?.[1] ?? 0) * 1024;
  } catch (error) {
    // A process may end while it is read. One that may not be read would falsify the sum.
    const { code = "" } = /** @type {NodeJS.ErrnoException} */ (error);
    if (["ENOENT", "ESRCH"].includes(code)) return 0;
    throw error;
  }
}

/** The processor time that a process has used so far. @param {number} pid */
export function processorMs(pid) {
  // The name before these fields may itself hold spaces and brackets.
  const fields = orEmpty(() => readFileSync(`/proc/${pid}/stat`, "utf8")).replace(/.*\) /s, "");
  const [userTicks = 0, systemTicks = 0] = fields.split(" ").slice(11, 13).map(Number);
  return (userTicks + systemTicks) * MS_IN_A_TICK;
}

/**
 * Returns a function that gives the most memory that a process has held from now on, in bytes.
 * @param {number} pid
 */
export function watchPeak(pid) {
  writeFileSync(`/proc/${pid}/clear_refs`, "5");
  const status = () => readFileSync(`/proc/${pid}/status`, "utf8");
  return () => Number(/^VmHWM:\s+(\d+) kB/m.exec(status())?.[1]) * 1024;
}

/** A process may end while it is read, or be another user's. @param {() => string} read */
function orEmpty(read) {
  try {
    return read();
  } catch {
    return "";
  }
}

/** @param {Process[]} all @param {(process: Process) => boolean} isRoot */
export function withDescendants(all, isRoot) {
  const found = new Set(all.filter(isRoot));
  // A set's iterator also visits what is added on the way.
  for (const { pid } of found) {
    for (const child of all.filter(({ parent }) => parent === pid)) found.add(child);
  }
  return [...found];
}
