// What a person at the transcript page waits for, and what watching costs the agent.

import { setTimeout as sleep } from "node:timers/promises";
import { PAUSE_MS } from "../agent.mjs";
import { orFail } from "../checks.mjs";
import { Sandbox } from "../sandbox.mjs";
import { rotated, Series } from "../statistics.mjs";
import { amount, ratio, summary, table, verdict } from "../tables.mjs";
import { managed } from "../tools/pilotfish.mjs";
import { startUserBrowser } from "../user-browser.mjs";
import { Visitor } from "../visitor.mjs";

/**
 * @typedef {import("../main.mjs").Setup} Setup
 * @typedef {Awaited<ReturnType<typeof startUserBrowser>>} Tab
 */

const MOST_KEY_MS = 150;
const KEYS_IN_A_ROUND = 5;
const CLICKS_IN_A_ROW = 10;
const SESSION = "bench";
/** Each key turns the page from black to white, or back. */
const KEY_PAGE = `<title>Keys</title><body style="background: black"><input autofocus
  oninput="document.body.style.background = this.value.length % 2 ? 'white' : 'black'">`;

/** Resolves with the time from the next key to the frame that paints the other colour. */
const TIME_NEXT_KEY = `globalThis.timed = new Promise((resolve) => {
  const image = document.querySelector(".live img");
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const isWhite = () => (canvas.drawImage(image, -200, -200), canvas.getImageData(0, 0, 1, 1).data[0] > 128);
  const wasWhite = isWhite();
  addEventListener("keydown", (key) => {
    image.onload = () => {
      if (isWhite() !== wasWhite) requestAnimationFrame(() => resolve(performance.now() - key.timeStamp));
    };
  }, { once: true, capture: true });
}), 0`;

const NEVER_DRAW = "HTMLImageElement.prototype.decode = () => new Promise(() => {})";

/**
 * What is done to the transcript page before the agent clicks.
 * @type {Record<string, ((tab: Tab) => Promise<unknown>) | undefined>}
 */
const VIEWERS = {
  "No transcript page": undefined,
  "One in a minimized window": (tab) => setWindow(tab, "minimized"),
  "One that never finishes drawing a picture": (tab) => run(tab, NEVER_DRAW),
  "One that watches": async () => {},
};

/** @param {Setup} setup */
export async function measureWatching(setup) {
  if (!setup.tools.includes(managed)) return undefined;
  console.error("watching");
  const keys = new Series();
  const cases = [
    ...Object.entries(VIEWERS).map(([name, prepare]) => ({ name, prepare, vision: "auto" })),
    { name: "No transcript page, and `--vision off`", prepare: undefined, vision: "off" },
  ].map((each) => ({ ...each, series: new Series() }));
  await orFail("watching", [keys, ...cases.map(({ series }) => series)], () =>
    Sandbox.use(async (sandbox) => {
      const visitor = new Visitor(managed, sandbox, setup);
      const { command, args } = await managed.prepare(sandbox, setup);
      await visitor.start({ command, args: [...args, "--session", SESSION] });
      const cli = (/** @type {string[]} */ ...words) =>
        sandbox.run(command, "--session", SESSION, ...words);
      const [link, tab] = [
        await cli("transcript", "--no-open"),
        await startUserBrowser(sandbox, setup.chromium),
      ];
      for (let round = 0; round < setup.rounds; round++) {
        for (const { prepare, vision, series } of rotated(cases, round)) {
          await cli("--vision", vision, "get-url");
          await visitor.openShop(setup.site.product);
          await view(tab, prepare && link.trim());
          await prepare?.(tab);
          await sandbox.untilQuiet();
          series.samples.push({ ms: await clickInARow(visitor) });
        }
      }
      await visitor.open(setup.site.page(KEY_PAGE), "controls");
      await view(tab, link.trim());
      await timeKeys(tab, setup.rounds * KEYS_IN_A_ROUND, keys);
    }),
  );
  const limit = [amount(MOST_KEY_MS, "ms"), verdict(keys.median("ms"), MOST_KEY_MS)];
  const costOf = (/** @type {Series} */ series) =>
    ratio(series.median("ms") / cases[0].series.median("ms"));
  return [
    "## Watching and taking control",
    table(
      ["Work", "Time", "At most", "Holds"],
      [["From a key press to its picture", summary(keys, ["ms"]), ...limit]],
    ),
    table(
      ["Beside the agent", "A click straight after another", "Ratio"],
      cases.map(({ name, series }) => [name, summary(series, ["ms"]), costOf(series)]),
    ),
  ].join("\n\n");
}

/** The mean time of one. @param {Visitor} visitor */
async function clickInARow(visitor) {
  let total = 0;
  visitor.agent.pauseMs = 0;
  for (let click = 0; click < CLICKS_IN_A_ROW; click++) total += (await visitor.addToBasket()).ms;
  visitor.agent.pauseMs = PAUSE_MS;
  return total / CLICKS_IN_A_ROW;
}

/** @param {Tab} tab @param {number} count @param {Series} series */
async function timeKeys(tab, count, series) {
  await run(tab, `document.querySelector(".live header button:last-child").click()`);
  await until(tab, `document.querySelector(".live-keys:not([hidden])")`);
  await run(tab, `document.querySelector(".live-keys").focus()`);
  for (let key = 0; key < count; key++) {
    await sleep(PAUSE_MS * 2);
    await run(tab, TIME_NEXT_KEY);
    await tab("Input.dispatchKeyEvent", { type: "keyDown", key: "a", text: "a" });
    await tab("Input.dispatchKeyEvent", { type: "keyUp", key: "a" });
    series.samples.push({ ms: await run(tab, "timed") });
  }
}

/** Opens the transcript page anew, or leaves it. @param {Tab} tab @param {string} [link] */
async function view(tab, link) {
  await setWindow(tab, "normal");
  await tab("Page.navigate", { url: "about:blank" });
  if (!link) return;
  await tab("Page.navigate", { url: link });
  await until(tab, `document.querySelector(".live img:not([hidden])")`);
}

/** @param {Tab} tab @param {"normal" | "minimized"} windowState */
async function setWindow(tab, windowState) {
  const { windowId } = await tab("Browser.getWindowForTarget");
  await tab("Browser.setWindowBounds", { windowId, bounds: { windowState } });
  await until(tab, `document.hidden === ${windowState === "minimized"}`);
}

/** @param {Tab} tab @param {string} expression */
async function until(tab, expression) {
  const deadline = Date.now() + 20_000;
  while (!(await run(tab, `Boolean(${expression})`))) {
    if (Date.now() > deadline) throw new Error(`The transcript page never had ${expression}.`);
    await sleep(20);
  }
}

/** @param {Tab} tab @param {string} expression */
async function run(tab, expression) {
  const { result } = await tab("Runtime.evaluate", {
    expression,
    awaitPromise: true,
    returnByValue: true,
  });
  return result.value;
}
