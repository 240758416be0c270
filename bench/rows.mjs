// The rows of the comparison, in the order in which they run: the work, its check and its targets.

import { expectShown, expectViewportJpeg, refOf } from "./checks.mjs";
import { fillAndSendForm, loadVecPage } from "./floors.mjs";
import { confirmation, FORM_BUTTON, FORM_FIELDS } from "./pages.mjs";
import { proportionalBytes } from "./processes.mjs";

/**
 * @typedef {import("./statistics.mjs").Measure} Measure
 * @typedef {import("./statistics.mjs").Sample} Sample
 * @typedef {import("./visitor.mjs").Visitor} Visitor
 */

/**
 * The most that Pilotfish may take: a ratio to the best peer or to a bare Chromium, an amount, or
 * in extension mode a ratio to managed mode.
 * @typedef {{measure: Measure, most: number, of: "best peer" | "bare" | "amount" | "managed"}} Target
 */

/**
 * @typedef {object} Row
 * @property {string} name
 * @property {string} title
 * @property {Measure[]} measures
 * @property {Target[]} targets
 * @property {boolean} [needsAllRows]
 * @property {import("./floors.mjs").Floor} [floor]
 * @property {(visitor: Visitor, start: Sample) => Promise<Sample[]>} run
 */

/** Short steps are noisy and cheap, so each round has several. */
const SHORT_STEP_REPEATS = 3;

const SNAPSHOT_BUDGET = 8000;
const VEC_SUMMARY = "A contiguous growable array type";

/** @type {Row[]} */
export const ROWS = [
  {
    name: "start",
    title: "Start to the first page",
    measures: ["ms"],
    targets: [{ measure: "ms", most: 1.1, of: "best peer" }],
    // A browser that is already running would make it an unfair race.
    run: async ({ tool }, start) => (tool.usesRunningBrowser ? [] : [start]),
  },
  {
    name: "click",
    title: "Click, and see the text that it changed",
    measures: ["ms", "characters", "calls"],
    targets: [
      { measure: "ms", most: 0.4, of: "best peer" },
      { measure: "characters", most: 0.6, of: "best peer" },
      { measure: "ms", most: 2, of: "managed" },
    ],
    async run(visitor) {
      await visitor.openShop(visitor.site.product);
      return repeat(() => visitor.addToBasket());
    },
  },
  {
    name: "screenshot",
    title: "Viewport screenshot, JPEG",
    measures: ["ms"],
    targets: [{ measure: "ms", most: 1.2, of: "best peer" }],
    async run(visitor) {
      const { agent, site, steps } = visitor;
      if (visitor.url !== site.product) await visitor.open(site.product, "controls");
      return repeat(() =>
        agent.measure(async () => expectViewportJpeg((await steps.screenshot()).images)),
      );
    },
  },
  {
    name: "form",
    title: "Open a form, set five fields, submit, see the result",
    measures: ["ms", "characters", "calls"],
    targets: [
      { measure: "ms", most: 0.7, of: "best peer" },
      { measure: "characters", most: 0.4, of: "best peer" },
      { measure: "calls", most: 7, of: "amount" },
      { measure: "ms", most: 1.3, of: "managed" },
    ],
    floor: fillAndSendForm,
    run: (visitor) => repeat(() => visitor.agent.measure(() => sendForm(visitor))),
  },
  {
    name: "form-at-once",
    title: "The same form in the fewest calls",
    measures: ["ms", "characters", "calls"],
    targets: [
      { measure: "ms", most: 0.6, of: "best peer" },
      { measure: "calls", most: 2, of: "amount" },
    ],
    run: (visitor) =>
      visitor.withBatchTools((batcher) =>
        repeat(() => batcher.agent.measure(() => sendFormAtOnce(batcher))),
      ),
  },
  {
    name: "open",
    title: "Open the `Vec` page and see it",
    measures: ["ms", "characters", "calls"],
    targets: [{ measure: "ms", most: 1.2, of: "bare" }],
    floor: loadVecPage,
    async run(visitor) {
      const url = await visitor.site.vec();
      const open = async () => expectVecPage(visitor, await visitor.open(url, "content"));
      return [await visitor.agent.measure(open)];
    },
  },
  {
    name: "snapshot",
    title: "Snapshot of the `Vec` page",
    measures: ["ms", "characters"],
    targets: [
      { measure: "ms", most: 0.1, of: "best peer" },
      { measure: "characters", most: SNAPSHOT_BUDGET, of: "amount" },
    ],
    async run(visitor) {
      const url = await visitor.site.vec();
      if (visitor.url !== url) await visitor.open(url, "content");
      const look = async () => expectVecPage(visitor, await visitor.steps.snapshot("content"));
      return [await visitor.agent.measure(look)];
    },
  },
  {
    name: "tool-list",
    title: "Default tool list",
    measures: ["characters"],
    targets: [{ measure: "characters", most: 0.55, of: "best peer" }],
    async run({ agent }) {
      const list = JSON.stringify(await agent.listTools());
      expectShown(list, "click", "snapshot", "screenshot");
      return [{ characters: list.length }];
    },
  },
  {
    name: "memory",
    title: "Own memory after all that",
    measures: ["megabytes"],
    targets: [{ measure: "megabytes", most: 0.2, of: "best peer" }],
    needsAllRows: true,
    async run({ agent, sandbox }) {
      const processes = sandbox.toolProcesses();
      if (processes.length === 0) throw new Error("The tool has no process.");
      for (const { commandLine, residentBytes } of processes) {
        agent.note(`${(residentBytes / 1e6).toFixed(1)} MB: ${commandLine}`);
      }
      return [{ megabytes: processes.reduce((sum, each) => sum + each.residentBytes, 0) / 1e6 }];
    },
  },
  {
    name: "shared-memory",
    title: "The same, with shared pages counted once",
    measures: ["megabytes"],
    targets: [],
    needsAllRows: true,
    async run({ sandbox }) {
      const sizes = sandbox.toolProcesses().map(({ pid }) => proportionalBytes(pid));
      return [{ megabytes: sizes.reduce((sum, size) => sum + size, 0) / 1e6 }];
    },
  },
];

/** @param {() => Promise<Sample>} step */
async function repeat(step) {
  const samples = [];
  while (samples.length < SHORT_STEP_REPEATS) samples.push(await step());
  return samples;
}

/** @param {Visitor} visitor */
async function sendForm(visitor) {
  const { site, steps, tool } = visitor;
  const view = await visitor.open(site.form, "controls");
  for (const { label, value } of FORM_FIELDS) {
    await steps.fill(refOf(tool, view, "textbox", label), value);
  }
  const shown = await steps.clickAndSee(refOf(tool, view, "button", FORM_BUTTON));
  expectShown(shown, confirmation(FORM_FIELDS.map(({ value }) => value)));
}

/** @param {Visitor} visitor */
async function sendFormAtOnce(visitor) {
  const { site, steps, tool } = visitor;
  const view = await (steps.openAndSee?.(site.form) ?? visitor.open(site.form, "controls"));
  const fields = FORM_FIELDS.map((field) => ({
    ...field,
    ref: refOf(tool, view, "textbox", field.label),
  }));
  const shown = await steps.sendFormAndSee(fields, refOf(tool, view, "button", FORM_BUTTON));
  expectShown(shown, confirmation(FORM_FIELDS.map(({ value }) => value)));
}

/** Its prose, and a control to act on. @param {Visitor} visitor @param {string} view */
function expectVecPage({ tool }, view) {
  expectShown(view, VEC_SUMMARY);
  refOf(tool, view, "link", "Source");
}
