// What a page's own work costs under Pilotfish, as a ratio to a Chromium with nothing in it. The
// page times itself, and takes its orders over a socket, so that no tool has to be asked.

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocketServer } from "ws";
import { bundledPage } from "../../tests/support/bundle.mjs";
import { orFail } from "../checks.mjs";
import { PROJECT } from "../programs.mjs";
import { Sandbox } from "../sandbox.mjs";
import { rotated, Series } from "../statistics.mjs";
import { amount, ratio, table, verdict } from "../tables.mjs";
import { extension, managed } from "../tools/pilotfish.mjs";
import { startUserBrowser } from "../user-browser.mjs";
import { Visitor } from "../visitor.mjs";

/**
 * @typedef {import("../main.mjs").Setup} Setup
 * @typedef {{name: string, count: number, title: string}} Workload
 * @typedef {{title: string, open: (url: string) => Promise<unknown>, click: () => Promise<unknown>}} Browser
 */

const ORDERS_ON_A_PAGE = 200;
const LONGEST_WAIT_MS = 60_000;
/** Lets a browser finish what a run left behind before the next browser's run begins. */
const REST_MS = 20;
const PICTURE_MS = 100;

/** Each page, the module that prepares its workloads, and the most that they may cost. */
const PAGES = [
  {
    imports: 'import { prepareLoops as prepare } from "./bench/workloads/loops.js"',
    most: 1.5,
    repeats: 1,
    workloads: [
      { name: "timers", count: 10_000, title: "timers" },
      { name: "cleared", count: 20_000, title: "timers that are cleared" },
      { name: "writingTimers", count: 2000, title: "timers that write to the DOM" },
      { name: "promises", count: 200_000, title: "awaited promises" },
      { name: "writes", count: 20_000, title: "awaited writes to one element" },
      { name: "spreadWrites", count: 5000, title: "awaited writes to 100 elements in turn" },
      { name: "reads", count: 20_000, title: "reads of a stream" },
      { name: "fetches", count: 30, title: "calls of `fetch`, in turn" },
      { name: "xhrs", count: 30, title: "`XMLHttpRequest`s, in turn" },
      { name: "workerFlood", count: 5000, title: "worker messages at once" },
      { name: "workerTurns", count: 500, title: "worker messages, in turn" },
      { name: "socketFlood", count: 1000, title: "socket messages at once" },
    ],
  },
  {
    imports: 'import { prepareApplication as prepare } from "./bench/workloads/application.jsx"',
    most: 1.05,
    repeats: 3,
    workloads: [
      { name: "orders", count: 3, title: `pages of ${ORDERS_ON_A_PAGE} orders in React and MUI` },
    ],
  },
];

const STARTS = { "by itself": false, "by a click": true };

/** @param {Setup} setup */
export async function measureOverhead(setup) {
  const tools = [managed, extension].filter((tool) => setup.tools.includes(tool));
  if (tools.length === 0) return undefined;
  console.error("overhead");
  const server = await startServer(setup.site);
  /** @type {string[][]} */
  const rows = [];
  await orFail("overhead", [], () =>
    withBrowsers(setup, tools, async (browsers) => {
      for (const page of PAGES) rows.push(...(await measurePage(page, browsers, server, setup)));
    }),
  );
  server.close();
  const head = ["Work", "Started", "Bare Chromium", ...tools.map(({ title }) => title)];
  return ["## A page's own work", table([...head, "At most", "Holds"], rows)].join("\n\n");
}

/**
 * @param {(typeof PAGES)[number]} page @param {Browser[]} browsers the bare one first
 * @param {Awaited<ReturnType<typeof startServer>>} server @param {Setup} setup
 */
async function measurePage(page, browsers, server, setup) {
  const url = await server.pageOf(page.imports);
  const tabs = [];
  for (const browser of browsers) {
    const [control] = await Promise.all([server.nextControl(), browser.open(url)]);
    tabs.push({ browser, control });
  }
  const rows = [];
  for (const workload of page.workloads) {
    // The first run compiles the code.
    for (const tab of tabs) await timeRun(tab, workload, false);
    for (const [start, byClick] of Object.entries(STARTS)) {
      const runs = tabs.map((tab) => ({ tab, series: new Series() }));
      for (let round = 0; round < setup.rounds * page.repeats; round++) {
        for (const { tab, series } of rotated(runs, round))
          series.samples.push({ ms: await timeRun(tab, workload, byClick) });
      }
      const [bare, ...others] = runs.map(({ series }) => series.median("ms"));
      const ratios = others.map((ms) => ms / bare);
      const title = `${workload.count.toLocaleString("en-US")} ${workload.title}`;
      const limit = [ratio(page.most), verdict(Math.max(...ratios), page.most)];
      rows.push([title, start, amount(bare, "ms"), ...ratios.map(ratio), ...limit]);
    }
  }
  return rows;
}

/**
 * @param {{browser: Browser, control: import("ws").WebSocket}} tab
 * @param {Workload} workload @param {boolean} waitsForClick
 */
async function timeRun({ browser, control }, { name, count }, waitsForClick) {
  const answer = async () => {
    const [text] = await once(control, "message", { signal: AbortSignal.timeout(LONGEST_WAIT_MS) });
    return JSON.parse(text);
  };
  await sleep(REST_MS);
  control.send(JSON.stringify({ name, count, waitsForClick }));
  if (waitsForClick) await answer();
  const [{ ms, done }] = await Promise.all([answer(), waitsForClick && browser.click()]);
  if (done !== count) throw new Error(`${browser.title} did ${done} of ${count} ${name}.`);
  return ms;
}

/**
 * Runs a job while a bare browser and one for each tool are open.
 * @param {Setup} setup @param {import("../tools/index.mjs").Tool[]} tools
 * @param {(browsers: Browser[]) => Promise<void>} job @param {Browser[]} started
 * @returns {Promise<void>}
 */
function withBrowsers(setup, tools, job, started = []) {
  if (started.length > tools.length) return job(started);
  return Sandbox.use(async (sandbox) => {
    const tool = tools[started.length - 1];
    const browser = await (tool ? startTool(tool, sandbox, setup) : startBare(sandbox, setup));
    await sandbox.untilQuiet();
    await withBrowsers(setup, tools, job, [...started, browser]);
  });
}

/** No DevTools domain is enabled in it. @param {Sandbox} sandbox @param {Setup} setup */
async function startBare(sandbox, setup) {
  const tab = await startUserBrowser(sandbox, setup.chromium);
  return {
    title: "The bare Chromium",
    open: (/** @type {string} */ url) => tab("Page.navigate", { url }),
    async click() {
      const press = { x: 30, y: 20, button: "left", clickCount: 1 };
      for (const type of ["mousePressed", "mouseReleased"])
        await tab("Input.dispatchMouseEvent", { type, ...press });
    },
  };
}

/** @param {import("../tools/index.mjs").Tool} tool @param {Sandbox} sandbox @param {Setup} setup */
async function startTool(tool, sandbox, setup) {
  const visitor = new Visitor(tool, sandbox, setup);
  await visitor.start(await tool.prepare(sandbox, setup));
  visitor.agent.pauseMs = 0;
  return {
    title: tool.title,
    open: (/** @type {string} */ url) => visitor.open(url, "controls"),
    async click() {
      await visitor.steps.clickAndSee("#run");
      // The journal takes its picture after the reply.
      await sleep(PICTURE_MS);
    },
  };
}

/** @param {import("../site.mjs").Site} site */
async function startServer(site) {
  site.route("/echo", "echo");
  site.route("/orders", answerOrders);
  const sockets = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(sockets, "listening");
  sockets.on("connection", (socket, { url }) => {
    // A browser is ended without a word.
    socket.on("error", () => {});
    if (url === "/control") sockets.emit("control", socket);
    else socket.on("message", (data) => socket.send(String(data)));
  });
  const origin = `ws://127.0.0.1:${/** @type {{port: number}} */ (sockets.address()).port}`;
  return {
    pageOf: (/** @type {string} */ imports) =>
      bundledPage(
        site,
        `<title>Work</title><button id=run style="width: 80px; height: 30px">Run</button><div id=stage></div>`,
        `${imports}; import { takeOrders } from "./bench/workloads/timing.js";
        (async () => takeOrders("${origin}/control", await prepare("${origin}/echo")))()`,
        PROJECT,
      ),
    nextControl: async () =>
      (await once(sockets, "control", { signal: AbortSignal.timeout(LONGEST_WAIT_MS) }))[0],
    close() {
      for (const socket of sockets.clients) socket.terminate();
      sockets.close();
    },
  };
}

/**
 * From one page to the next, a quarter of the orders are new, and the others have new figures.
 * @param {unknown} _request @param {import("node:http").ServerResponse} response
 * @param {{url: URL}} asked
 */
function answerOrders(_request, response, { url }) {
  const page = Number(url.searchParams.get("page"));
  const orders = Array.from({ length: ORDERS_ON_A_PAGE }, (_, at) => {
    const id = (page * ORDERS_ON_A_PAGE) / 4 + at;
    return {
      id,
      customer: `Customer ${id % 37}`,
      total: id + page / 7,
      isPaid: (id + page) % 5 > 1,
    };
  });
  response.end(JSON.stringify(orders));
}
