// Whether Pilotfish's own memory stays level over a long run.

import { Series } from "./statistics.mjs";
import { amount, NO_FIGURE } from "./tables.mjs";

/** @typedef {import("./sandbox.mjs").Sandbox} Sandbox */

const SAMPLES = 40;
const MOST_GROWTH = 1.1;
/** For a figure so small that a tenth of it is noise. */
const LEAST_MEGABYTES = 0.25;

export const LEVELS_HEAD = ["The hub", "With the fronts", "The extension's worker", "Its storage"];

const STORAGE = 3;

export const LEVELS_NOTE = `Memory is the median over the second quarter of the run, and over the last. Processes
count with their resident memory, and browsers are left out. The worker counts with its heap after a
collection, and its storage with the length of its JSON. The storage first fills up to its bounds, so
its first figure is of the third quarter. A figure is level if it grows by at most
${Math.round((MOST_GROWTH - 1) * 100)}% or ${LEAST_MEGABYTES} MB.`;

/** Runs in the extension's worker. */
const STORED_LENGTH = `(async () => {
  const result = (request) => new Promise((done) => { request.onsuccess = () => done(request.result) });
  const stored = [await chrome.storage.local.get(), await chrome.storage.session.get()];
  for (const { name } of await indexedDB.databases()) {
    const database = await result(indexedDB.open(name));
    for (const store of database.objectStoreNames)
      stored.push(await result(database.transaction(store).objectStore(store).getAll()));
    database.close();
  }
  return JSON.stringify(stored).length;
})()`;

export class Levels {
  #figures = LEVELS_HEAD.map(() => ({ early: new Series(), late: new Series() }));
  /** The user's browser takes one call at a time. */
  #lastSample = Promise.resolve();
  #workerSession = "";
  #label;
  #length;

  /** @param {string} label @param {number} length How many steps the run has. */
  constructor(label, length) {
    this.#label = label;
    this.#length = length;
  }

  /** Takes a sample if one is due. @param {number} step @param {Sandbox} sandbox */
  async note(step, sandbox) {
    if (step % Math.floor(this.#length / SAMPLES) !== 0) return;
    const quarter = Math.min(Math.floor((step / this.#length) * 4), 3);
    if (quarter === 0) return;
    this.#lastSample = this.#lastSample.then(async () => {
      const all = sandbox.toolProcesses().reduce((sum, each) => sum + each.residentBytes, 0);
      const bytes = [sandbox.hubProcess().residentBytes, all, ...(await this.#ofWorker(sandbox))];
      for (const [index, each] of bytes.entries()) {
        const { early, late } = this.#figures[index];
        const earlyQuarter = index === STORAGE ? 2 : 1;
        if (quarter === earlyQuarter) early.samples.push({ megabytes: each / 1e6 });
        if (quarter === 3) late.samples.push({ megabytes: each / 1e6 });
      }
      console.error(
        `${this.#label}, ${step}: ${bytes.map((each) => (each / 1e6).toFixed(2)).join(", ")} MB`,
      );
    });
    await this.#lastSample;
  }

  /** @param {Sandbox} sandbox @returns {Promise<number[]>} */
  async #ofWorker({ callUserBrowser: call }) {
    if (!call) return [];
    if (!this.#workerSession) {
      const { targetInfos } = await call("Target.getTargets", {
        filter: [{ type: "service_worker" }],
      });
      const { targetId } = targetInfos.find((/** @type {{url: string}} */ { url }) =>
        url.endsWith("/worker/main.js"),
      );
      this.#workerSession = (
        await call("Target.attachToTarget", { targetId, flatten: true })
      ).sessionId;
    }
    await call("HeapProfiler.collectGarbage", {}, this.#workerSession);
    const { usedSize } = await call("Runtime.getHeapUsage", {}, this.#workerSession);
    const request = { expression: STORED_LENGTH, awaitPromise: true };
    return [usedSize, (await call("Runtime.evaluate", request, this.#workerSession)).result.value];
  }

  get #medians() {
    return this.#figures.map(({ early, late }) =>
      [early, late].map((each) => each.median("megabytes")),
    );
  }

  /** A cell for each of `LEVELS_HEAD`. */
  describe() {
    return this.#medians.map((medians) => {
      const figures = medians.map((median) => amount(median, "megabytes"));
      return figures.includes(NO_FIGURE) ? NO_FIGURE : figures.join(" → ");
    });
  }

  /** @param {boolean} hasFilledStorage Whether half of the run brings the storage to its bounds. */
  expectLevel(hasFilledStorage) {
    const measured = this.#medians.slice(
      0,
      this.#workerSession ? STORAGE + Number(hasFilledStorage) : 2,
    );
    for (const [index, [early, late]] of measured.entries()) {
      if (!(late <= Math.max(early * MOST_GROWTH, early + LEAST_MEGABYTES)))
        throw new Error(`Not level: ${LEVELS_HEAD[index]}, ${this.describe()[index]}.`);
    }
  }
}
