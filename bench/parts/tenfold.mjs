// The same work at one size and at ten times that size. It is a table of the growth part.

import { createHash, randomBytes } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Agent } from "../agent.mjs";
import { expectShown, orFail } from "../checks.mjs";
import { LAST_PRODUCT, listingPage } from "../pages.mjs";
import { watchPeak } from "../processes.mjs";
import { Sandbox } from "../sandbox.mjs";
import { Series } from "../statistics.mjs";
import { amount, NO_FIGURE, number, ratio, summary, table, verdict } from "../tables.mjs";
import { isPeer } from "../tools/index.mjs";
import { managed, remote } from "../tools/pilotfish.mjs";

/**
 * @typedef {import("../main.mjs").Setup} Setup
 * @typedef {import("../tools/index.mjs").Tool} Tool
 *
 * @typedef {object} Work
 * @property {string} title
 * @property {number} size The smaller one.
 * @property {string} unit
 * @property {boolean} [movesFile]
 * @property {(bench: Bench, size: number) => Promise<() => Promise<number>>} prepare
 *   Returns a job that does the work once, checks it, and gives its time.
 */

const MOST_TIME = 12;
const MOST_MEMORY = 1.1;
const SESSION = "tenfold";

const NOTES = `The larger size is ten times the smaller, and may take ${MOST_TIME} times as long. The hub's peak is the most
resident memory that it holds during the call, and may grow by ${Math.round((MOST_MEMORY - 1) * 100)}%.`;

/** One session, through MCP and through the command line. */
class Bench {
  /** @param {Tool} tool @param {Sandbox} sandbox @param {Setup} setup */
  constructor(tool, sandbox, setup) {
    this.sandbox = sandbox;
    this.setup = setup;
    this.agent = new Agent(tool.name, setup.verbose);
    this.agent.pauseMs = 0;
  }

  /** @param {string} command @param {Record<string, unknown>} args */
  async call(command, args) {
    return (await this.agent.call(`browser_${command}`, args)).text;
  }

  /** @param {string} command @param {Record<string, unknown>} args */
  async timed(command, args) {
    const started = performance.now();
    const text = await this.call(command, args);
    return { text, ms: performance.now() - started };
  }

  /** @param {string} html */
  async open(html) {
    await this.call("navigate", { url: this.setup.site.page(html) });
    await this.sandbox.untilQuiet();
  }

  /** @param {string} name @param {string | Buffer} content */
  write(name, content) {
    const path = join(this.sandbox.folder, name);
    writeFileSync(path, content);
    return path;
  }

  /** @param {string} bytes An expression in the page. @param {string | Buffer} content */
  async expectInPage(bytes, content) {
    const expression = `(async () => new Uint8Array(await crypto.subtle.digest("SHA-256", ${bytes})).join())()`;
    const digest = createHash("sha256").update(content).digest();
    expectShown(await this.call("evaluate", { expression }), digest.join());
  }
}

/** @param {number} count @param {(number: number) => string} write */
const numbered = (count, write) => Array.from({ length: count }, (_, index) => write(index + 1));

/** @param {string} title @param {string} command @param {string} field @param {number} size @returns {Work} */
const entering = (title, command, field, size) => ({
  title,
  size,
  unit: "lines",
  async prepare(bench, lines) {
    const text = numbered(
      lines,
      (line) => `Line ${line} of a long letter, and some more words.`,
    ).join("\n");
    // What counts is what the page has been told of.
    const keeper =
      "<script>field.oninput = () => { window.told = () => field.value ?? field.innerText }</script>";
    return async () => {
      await bench.open(field + keeper);
      const { ms } = await bench.timed(command, { selector: "#field", text });
      await bench.expectInPage("new TextEncoder().encode(told())", text);
      return ms;
    };
  },
});

/** @param {string} title @param {number} size @param {"steps" | "rows"} unit @returns {Work} */
const replaying = (title, size, unit) => ({
  title,
  size,
  unit,
  async prepare(bench, count) {
    const { site, binary } = bench.setup;
    let received = 0;
    const action = site.route(
      "/tenfold-notes",
      (/** @type {unknown} */ _request, /** @type {{end: Function}} */ response) =>
        response.end(`Notes: ${++received}`),
    );
    const url = site.page(`<label>Note <input></label><p role=status></p>
      <button onclick="fetch('${action}').then(async (answer) => { document.querySelector('p').textContent = await answer.text() })">Save</button>`);
    const saves = unit === "steps" ? count / 2 : 1;
    const steps = numbered(
      saves,
      (note) =>
        `  - fill: {role: textbox, name: Note}\n    text: "{{note}} ${note}"\n  - click: {role: button, name: Save}\n`,
    );
    const flow = bench.write(
      "notes.yaml",
      `version: 1\ninputs: {note: Hello}\nsteps:\n  - navigate: ${url}\n${steps.join("")}`,
    );
    const rows = bench.write(
      "notes.csv",
      ["note", ...numbered(count, (row) => `Row ${row}`)].join("\n"),
    );
    const words = ["flow", "run", flow, "--session", SESSION, "--approve", "all"];
    return async () => {
      received = 0;
      const started = performance.now();
      await bench.sandbox.run(binary, ...words, ...(unit === "rows" ? ["--inputs", rows] : []));
      const ms = performance.now() - started;
      if (received !== (unit === "rows" ? count : saves))
        throw new Error(`The server got ${received} notes.`);
      return ms;
    };
  },
});

/** @type {Work[]} The files come first, so that no other work's memory counts toward their peaks. */
const WORKS = [
  {
    title: "Upload",
    size: 6,
    unit: "MB",
    movesFile: true,
    async prepare(bench, megabytes) {
      const content = randomBytes(megabytes * 1e6);
      const paths = [bench.write("upload.bin", content)];
      return async () => {
        await bench.open('<input id="field" type="file">');
        const { ms } = await bench.timed("file_upload", { selector: "#field", paths });
        await bench.expectInPage("await field.files[0].arrayBuffer()", content);
        return ms;
      };
    },
  },
  {
    title: "Download",
    size: 6,
    unit: "MB",
    movesFile: true,
    async prepare(bench, megabytes) {
      const content = randomBytes(megabytes * 1e6);
      const url = bench.setup.site.route(
        "/tenfold.dat",
        (
          /** @type {unknown} */ _request,
          /** @type {import("node:http").ServerResponse} */ response,
        ) => response.writeHead(200, { "content-disposition": "attachment" }).end(content),
      );
      return async () => {
        const { ms, text } = await bench.timed("download", { url });
        const path = /^download: (.+)$/m.exec(text)?.[1];
        if (!path || !readFileSync(path).equals(content)) throw new Error(`Not the file:\n${text}`);
        rmSync(path);
        return ms;
      };
    },
  },
  entering("Fill a textarea", "fill", '<textarea id="field"></textarea>', 2000),
  entering("Fill an editable element", "fill", '<div id="field" contenteditable></div>', 500),
  entering("Type into a textarea", "type", '<textarea id="field"></textarea>', 200),
  {
    title: "Read a page",
    size: 5000,
    unit: "elements",
    async prepare(bench, elements) {
      await bench.open(listingPage(elements));
      return async () => {
        const { ms, text } = await bench.timed("read_page", { maxChars: 2_000_000 });
        expectShown(text, LAST_PRODUCT);
        return ms;
      };
    },
  },
  {
    title: "Read a table",
    size: 900,
    unit: "rows",
    async prepare(bench, count) {
      const rows = numbered(count, (row) => `<tr><td>Order ${row}<td>Whitby<td>${row % 97}`);
      await bench.open(`<table><tr><th>Order<th>Town<th>Items${rows.join("")}</table>`);
      return async () => {
        const { ms, text } = await bench.timed("read_table", {
          selector: "table",
          maxChars: 2_000_000,
        });
        expectShown(text, `${count} rows and 3 columns`, `Order ${count}`);
        return ms;
      };
    },
  },
  replaying("Replay a flow", 6, "steps"),
  replaying("Replay a flow for each row", 2, "rows"),
];

/** @param {Setup} setup */
export async function measureTenfold(setup) {
  const own = setup.tools.filter((each) => !isPeer(each));
  const lines = [];
  for (const tool of own.includes(managed) ? [...own, remote] : own) {
    console.error(`growth, tenfold: ${tool.name}`);
    // Only a file takes another way to a remote browser.
    const works = WORKS.filter((work) => tool !== remote || work.movesFile);
    const results = new Map(works.map((work) => [work, [new Series(), new Series()]]));
    await orFail(`growth, ${tool.name}`, [...results.values()].flat(), () =>
      Sandbox.use((sandbox) => sample(tool, sandbox, setup, results)),
    );
    for (const [work, bySize] of results) lines.push(line(tool, work, bySize));
  }
  const head = [
    "Work",
    "Mode",
    "Size",
    "Time",
    "At ten times the size",
    "Ratio",
    "The hub's peak",
    "Holds",
  ];
  return `${table(head, lines)}\n\n${NOTES}`;
}

/** @param {Tool} tool @param {Sandbox} sandbox @param {Setup} setup @param {Map<Work, Series[]>} results */
async function sample(tool, sandbox, setup, results) {
  const server = await tool.prepare(sandbox, setup);
  const config = join(sandbox.env.PILOTFISH_HOME, "config.yaml");
  writeFileSync(config, `upload: {folders: [${JSON.stringify(sandbox.folder)}]}\n`, { flag: "a" });
  const bench = new Bench(tool, sandbox, setup);
  const args = [...server.args, "--session", SESSION, "--approve", "all"];
  await bench.agent.connect({ ...server, args }, sandbox);
  await bench.open("<p>Ready");
  const hub = sandbox.hubProcess().pid;
  for (const [work, bySize] of results) {
    for (const [index, series] of bySize.entries()) {
      const size = work.size * 10 ** index;
      await orFail(
        `growth, ${tool.name}, ${work.title}, ${size} ${work.unit}`,
        [series],
        async () => {
          const job = await work.prepare(bench, size);
          // A first call is slower, which would flatter the ratio.
          if (index === 0) await job();
          for (let round = 0; round < setup.rounds / 2; round++) {
            const peak = watchPeak(hub);
            const ms = await job();
            series.samples.push({ ms, megabytes: peak() / 1e6 });
          }
        },
      );
    }
  }
}

/** @param {Tool} tool @param {Work} work @param {Series[]} bySize */
function line(tool, { title, size, unit, movesFile }, bySize) {
  const [small, large] = bySize;
  const growth = large.median("ms") / small.median("ms");
  const peaks = bySize.map((series) => series.quantile("megabytes", 1));
  const share = Math.max(growth / MOST_TIME, movesFile ? peaks[1] / peaks[0] / MOST_MEMORY : 0);
  const memory = movesFile ? peaks.map((peak) => amount(peak, "megabytes")).join(" → ") : NO_FIGURE;
  const times = bySize.map((series) => summary(series, ["ms"]));
  return [
    title,
    tool.name,
    `${number(size)} ${unit}`,
    ...times,
    ratio(growth),
    memory,
    verdict(share, 1),
  ];
}
