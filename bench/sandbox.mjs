// A temporary home for one run of one tool. Removing it ends all that was started in it.

import { execFile } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { listProcesses, processorMs, withDescendants } from "./processes.mjs";
import { PACKAGES } from "./programs.mjs";

/** Quiet is a fifth of a core or less. */
const QUIET = { windowMs: 150, mostBusyMs: 30, longestWaitMs: 2000 };

/** @type {Set<Sandbox>} */
const inUse = new Set();

process.on("exit", () => {
  for (const sandbox of inUse) sandbox.remove();
});

export class Sandbox {
  folder = realpathSync(mkdtempSync(join(tmpdir(), "pilotfish-bench-")));

  /**
   * Little is inherited, so that no setting or proxy of the user's reaches a tool.
   * @type {Record<string, string>}
   */
  env = {
    PATH: process.env.PATH ?? "",
    HOME: this.folder,
    TMPDIR: this.folder,
    // From Node.js 22 on, a peer keeps its compiled code between starts, as it would in use.
    NODE_COMPILE_CACHE: join(PACKAGES, ".cache/compiled"),
  };

  /** @type {((method: string, params?: object, sessionId?: string) => Promise<any>) | undefined} */
  callUserBrowser;

  /** @type {Set<string>} */
  #programs = new Set();

  /**
   * @template Result
   * @param {(sandbox: Sandbox) => Promise<Result>} job
   */
  static async use(job) {
    const sandbox = new Sandbox();
    inUse.add(sandbox);
    try {
      return await job(sandbox);
    } finally {
      sandbox.remove();
    }
  }

  /** The spawn options that make a run of this program ours. @param {string} program */
  admit(program) {
    this.#programs.add(realpathSync(program));
    return { cwd: this.folder, env: this.env };
  }

  /**
   * Runs a program to its end and returns its output.
   * @param {string} program @param {string[]} args
   */
  async run(program, ...args) {
    return (await promisify(execFile)(program, args, this.admit(program))).stdout;
  }

  /** The tool's processes without its browser's. */
  toolProcesses() {
    const all = this.#processes();
    const browsers = withDescendants(all, (each) => this.#isBrowser(each));
    return all.filter((each) => !browsers.includes(each));
  }

  /** Pilotfish's hub. */
  hubProcess() {
    const hub = this.toolProcesses().find(({ commandLine }) => commandLine.includes(" serve "));
    if (!hub) throw new Error("No hub is running.");
    return hub;
  }

  /** A browser stays busy for a while after it starts, which is not the cost of the next step. */
  async untilQuiet() {
    const pids = this.#processes().map(({ pid }) => pid);
    const busyMs = () => pids.reduce((sum, pid) => sum + processorMs(pid), 0);
    for (let waited = 0; waited < QUIET.longestWaitMs; waited += QUIET.windowMs) {
      const before = busyMs();
      await sleep(QUIET.windowMs);
      if (busyMs() - before <= QUIET.mostBusyMs) return;
    }
  }

  /** Synchronous, since an exit handler cannot wait. Nothing here is worth a graceful end. */
  remove() {
    for (let left = this.#processes(); left.length > 0; left = this.#processes()) {
      for (const { pid } of left) kill(pid);
    }
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 10 });
    inUse.delete(this);
  }

  /** A daemon outlives its parent, so it is known by its program and its working directory. */
  #processes() {
    return withDescendants(
      listProcesses(),
      (each) =>
        this.#isBrowser(each) ||
        (this.#programs.has(each.program) && each.folder.startsWith(this.folder)),
    );
  }

  /** The second flag is that of Chromium's crash handler. @param {{commandLine: string}} process */
  #isBrowser({ commandLine }) {
    return ["--user-data-dir", "--database"].some((flag) =>
      commandLine.includes(` ${flag}=${this.folder}`),
    );
  }
}

/** @param {number} pid */
function kill(pid) {
  try {
    process.kill(pid, "SIGKILL");
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code !== "ESRCH") throw error;
  }
}
