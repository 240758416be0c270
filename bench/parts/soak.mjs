// A long run of many sessions at once: no failure, no cross-talk, and level memory.

import { Agent } from "../agent.mjs";
import { expectShown, orFail, refOf } from "../checks.mjs";
import { Sandbox } from "../sandbox.mjs";
import { Series } from "../statistics.mjs";
import { amount, NO_FIGURE, number, table } from "../tables.mjs";
import { isPeer } from "../tools/index.mjs";

/**
 * @typedef {import("../main.mjs").Setup} Setup
 * @typedef {import("../tools/index.mjs").Tool} Tool
 */

const SESSIONS = 8;
const SAMPLES = 100;
/** As many requests and console lines as a tab keeps. */
const LOG_LENGTH = 1000;
/** The refs and the journal's index grow by a few hundred bytes a command, up to their bounds. */
const MOST_GROWTH = 1.1;

const NOTES = `Each of ${SESSIONS} sessions loads pages, fills and sends a form, reads, runs scripts, takes
screenshots and opens and closes tabs, without a pause, after filling its logs. Each reply must hold the session's own note
and no other's, and the server must get each note once. Memory is that of the hub and the MCP fronts,
browsers left out: the median over the second quarter of the run, and over the last. It is level if
it grows by at most ${Math.round((MOST_GROWTH - 1) * 100)}%, in the hub and in all.`;

/** @param {Setup} setup */
export async function soak(setup) {
  const lines = [];
  for (const tool of setup.tools.filter((each) => !isPeer(each))) {
    const run = new Run(tool, setup);
    const outcome = new Series();
    await orFail(`soak, ${tool.name}`, [outcome], () => Sandbox.use((box) => run.in(box)));
    const figures = [run.hub, run.all].map((memory) => memory.describe());
    const time = `${number(run.seconds)} s`;
    lines.push([
      tool.name,
      number(run.commands),
      time,
      ...figures,
      outcome.hasFailed ? "**no**" : "yes",
    ]);
  }
  if (lines.length === 0) return undefined;
  const head = ["Mode", "Commands", "Time", "The hub's memory", "With the fronts", "Holds"];
  return `## Soak\n\n${table(head, lines)}\n\n${NOTES}`;
}

class Memory {
  #early = new Series();
  #late = new Series();
  latest = Number.NaN;

  /** @param {number} progress From 0 to 1. @param {{residentBytes: number}[]} processes */
  note(progress, processes) {
    const megabytes = processes.reduce((sum, each) => sum + each.residentBytes, 0) / 1e6;
    this.latest = megabytes;
    if (progress >= 0.25 && progress < 0.5) this.#early.samples.push({ megabytes });
    if (progress >= 0.75) this.#late.samples.push({ megabytes });
  }

  get #medians() {
    return [this.#early, this.#late].map((series) => series.median("megabytes"));
  }

  describe() {
    const figures = this.#medians.map((median) => amount(median, "megabytes"));
    return figures.includes(NO_FIGURE) ? NO_FIGURE : figures.join(" → ");
  }

  /** @param {string} whose */
  expectLevel(whose) {
    const [early, late] = this.#medians;
    if (!(early > 0 && late <= early * MOST_GROWTH))
      throw new Error(`The memory of ${whose} is not level: ${this.describe()}.`);
  }
}

class Run {
  commands = 0;
  seconds = 0;
  hub = new Memory();
  all = new Memory();
  /** @type {Map<string, number>} How often the server has got each note that is under way. */
  received = new Map();

  /** @param {Tool} tool @param {Setup} setup */
  constructor(tool, setup) {
    this.tool = tool;
    this.setup = setup;
    const action = setup.site.route("/soak-notes", this.#receive.bind(this));
    this.filler = setup.site.route("/soak-filler", "");
    this.url = setup.site.page(notePage(action));
  }

  /** @param {unknown} _request @param {{end: Function}} response @param {{body: string}} posted */
  #receive(_request, response, { body }) {
    this.received.set(body, (this.received.get(body) ?? 0) + 1);
    response.end(`Saved ${body}`);
  }

  /** @param {Sandbox} sandbox */
  async in(sandbox) {
    const server = await this.tool.prepare(sandbox, this.setup);
    // Scripts are asked about in the user's browser, and nobody is there to answer.
    const approving = { ...server, args: [...server.args, "--approve", "all"] };
    const writers = [];
    for (let index = 1; index <= SESSIONS; index++) {
      const writer = new Writer(this, index, () => this.#count(sandbox));
      await writer.agent.connect(approving, sandbox);
      await writer.call("navigate", { url: this.url });
      await writer.fillLogs();
      writers.push(writer);
    }
    const started = performance.now();
    await Promise.all(
      writers.map(async (writer) => {
        while (this.commands < this.setup.commands) await writer.writeNote();
      }),
    );
    this.seconds = (performance.now() - started) / 1000;
    if (this.received.size > 0) throw new Error(`Sent again: ${[...this.received.keys()]}`);
    this.hub.expectLevel("the hub");
    this.all.expectLevel("the hub and the fronts");
  }

  /** @param {Sandbox} sandbox */
  #count(sandbox) {
    if (++this.commands % Math.floor(this.setup.commands / SAMPLES) !== 0) return;
    const [progress, all] = [this.commands / this.setup.commands, sandbox.toolProcesses()];
    this.all.note(progress, all);
    this.hub.note(
      progress,
      all.filter(({ commandLine }) => commandLine.includes(" serve ")),
    );
    if (this.commands % (Math.floor(this.setup.commands / SAMPLES) * 10) === 0)
      console.error(
        `soak: ${this.tool.name}, ${this.commands}, hub ${amount(this.hub.latest, "megabytes")}`,
      );
  }
}

/** One session. Its notes carry its number. */
class Writer {
  #notes = 0;

  /** @param {Run} run @param {number} index @param {() => void} onCall */
  constructor(run, index, onCall) {
    this.run = run;
    this.prefix = `note-${index}-`;
    this.onCall = onCall;
    this.agent = new Agent(`${run.tool.name} ${index}`, run.setup.verbose);
    this.agent.pauseMs = 0;
  }

  /** @param {string} command @param {Record<string, unknown>} [args] */
  async call(command, args) {
    const reply = await this.agent.call(`browser_${command}`, args);
    this.onCall();
    const foreign = reply.text.match(/note-\d+-/g)?.find((prefix) => prefix !== this.prefix);
    if (foreign) throw new Error(`Cross-talk: ${this.prefix} was shown ${foreign}:\n${reply.text}`);
    if (/^(hub|browser|extension): /m.test(reply.text))
      throw new Error(`Something was started again:\n${reply.text}`);
    return reply;
  }

  /** A log that is still filling up to its bound would pass for a leak. */
  async fillLogs() {
    const code = `for (let line = 0; line < ${LOG_LENGTH}; line += 50) {
      await Promise.all(Array.from({ length: 50 }, async () => {
        console.log((await fetch("${this.run.filler}", { method: "POST", body: "filler" })).status);
      }));
    }`;
    await this.call("execute_js", { code });
  }

  async writeNote() {
    const { tool, url, received } = this.run;
    const note = `${this.prefix}${++this.#notes}.`;
    /** @type {(command: string, args?: Record<string, unknown>) => Promise<string>} */
    const text = async (command, args) => (await this.call(command, args)).text;

    const isInNewTab = this.#notes % 4 === 0;
    const view = await text(isInNewTab ? "tab_open" : "navigate", { url: `${url}?${note}` });
    expectShown(
      await text("fill", { selector: refOf(tool, view, "textbox", "Note"), text: note }),
      note,
    );
    expectShown(
      await text("click", { selector: refOf(tool, view, "button", "Save") }),
      `Saved ${note}`,
    );
    if (received.get(note) !== 1)
      throw new Error(`The server got ${note} ${received.get(note) ?? 0} times.`);
    received.delete(note);

    for (const read of ["snapshot", "read_page", "console", "tabs_list"])
      expectShown(await text(read), note);
    expectShown(await text("find", { text: "Saved" }), note);
    expectShown(await text("execute_js", { code: "document.querySelector('input').value" }), note);
    if ((await this.call("screenshot")).images.length !== 1) throw new Error("No screenshot came.");
    if (isInNewTab)
      await this.call("tab_close", { tabId: Number(/opened tab (\d+)/.exec(view)?.[1]) });
  }
}

/** @param {string} action */
function notePage(action) {
  return `<title>Notes</title><h1>Notes</h1>
    <label>Note <input></label><button>Save</button><p role=status></p>
    <script>
      document.querySelector("button").onclick = async () => {
        const body = document.querySelector("input").value;
        const answer = await fetch("${action}", { method: "POST", body });
        console.log(body);
        document.querySelector("p").textContent = await answer.text();
      };
    </script>`;
}
