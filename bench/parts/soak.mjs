// A long run of many sessions at once: no failure, no cross-talk, and level memory.

import { Agent } from "../agent.mjs";
import { expectShown, orFail, refOf } from "../checks.mjs";
import { LEVELS_HEAD, LEVELS_NOTE, Levels } from "../levels.mjs";
import { Sandbox } from "../sandbox.mjs";
import { Series } from "../statistics.mjs";
import { number, table } from "../tables.mjs";
import { isPeer } from "../tools/index.mjs";

/**
 * @typedef {import("../main.mjs").Setup} Setup
 * @typedef {import("../tools/index.mjs").Tool} Tool
 */

const SESSIONS = 8;
/** As many requests and console lines as a tab keeps. */
const LOG_LENGTH = 1000;

/** As many events of a session as the extension keeps. */
const CACHED_EVENTS = 500;

const NOTES = `Each of ${SESSIONS} sessions loads pages, fills and sends a form, reads, runs scripts, takes
screenshots and opens and closes tabs, without a pause, after filling its logs. Each reply must hold the session's own note
and no other's, and the server must get each note once. The fronts are the ${SESSIONS} MCP processes.
${LEVELS_NOTE}`;

/** @param {Setup} setup */
export async function soak(setup) {
  const lines = [];
  for (const tool of setup.tools.filter((each) => !isPeer(each))) {
    const run = new Run(tool, setup);
    const outcome = new Series();
    await orFail(`soak, ${tool.name}`, [outcome], () => Sandbox.use((box) => run.in(box)));
    const holds = outcome.hasFailed ? "**no**" : "yes";
    const time = `${number(run.seconds)} s`;
    lines.push([tool.name, number(run.commands), time, ...run.levels.describe(), holds]);
  }
  if (lines.length === 0) return undefined;
  const head = ["Mode", "Commands", "Time", ...LEVELS_HEAD, "Holds"];
  return `## Soak\n\n${table(head, lines)}\n\n${NOTES}`;
}

class Run {
  commands = 0;
  seconds = 0;
  /** @type {Map<string, number>} How often the server has got each note that is under way. */
  received = new Map();

  /** @param {Tool} tool @param {Setup} setup */
  constructor(tool, setup) {
    this.tool = tool;
    this.setup = setup;
    this.levels = new Levels(`soak: ${tool.name}`, setup.commands);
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
      const writer = new Writer(this, index, () => this.levels.note(++this.commands, sandbox));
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
    this.levels.expectLevel(this.commands / 2 >= SESSIONS * CACHED_EVENTS);
  }
}

/** One session. Its notes carry its number. */
class Writer {
  #notes = 0;

  /** @param {Run} run @param {number} index @param {() => Promise<void>} onCall */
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
    await this.onCall();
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

    // Loads, tabs and screenshots take most of the browser's time, so only some notes have them.
    const turn = this.#notes % 8;
    const [isInNewTab, isLoaded] = [turn === 0, turn % 4 === 1];
    const view =
      isInNewTab || isLoaded
        ? await text(isInNewTab ? "tab_open" : "navigate", { url: `${url}?${note}` })
        : await text("snapshot");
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

    for (const read of ["snapshot", "read_page", "console"]) expectShown(await text(read), note);
    expectShown(await text("tabs_list"), this.prefix);
    expectShown(await text("find", { text: "Saved" }), note);
    expectShown(await text("execute_js", { code: "document.querySelector('input').value" }), note);
    if (turn === 2 && (await this.call("screenshot")).images.length !== 1)
      throw new Error("No screenshot came.");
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
