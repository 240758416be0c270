// What a bare Chromium needs for a row's work, with nothing injected, checked or read on the way.

import { setTimeout as sleep } from "node:timers/promises";
import { PAUSE_MS } from "./agent.mjs";
import { expectShown } from "./checks.mjs";
import { confirmation, FORM_FIELDS, VEC_TITLE } from "./pages.mjs";

/**
 * @typedef {(method: string, params?: object) => Promise<any>} Tab
 * @typedef {(tab: Tab, site: import("./site.mjs").Site) => Promise<{ms: number}>} Floor
 */

const DRAWN = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))";
const LOADED = `new Promise((done) =>
  document.readyState === "complete" ? done() : addEventListener("load", done))`;
const ANSWERED = `new Promise((done) =>
  new MutationObserver(done).observe(result, { childList: true }))`;

/** @type {Floor} */
export async function loadVecPage(tab, site) {
  const url = await site.vec();
  const ms = await timed(async () => expectShown(await load(tab, url), VEC_TITLE));
  return { ms };
}

/** One frame follows the load, each field and the answer. @type {Floor} */
export async function fillAndSendForm(tab, site) {
  let ms = await timed(() => load(tab, site.form));
  for (const { name, value } of FORM_FIELDS) {
    ms += await timed(async () => {
      await evaluate(tab, `document.forms[0].elements.${name}.focus()`);
      await tab("Input.insertText", { text: value });
      await evaluate(tab, DRAWN);
    });
  }
  ms += await timed(async () => {
    const send = `document.forms[0].requestSubmit(); ${ANSWERED}`;
    const shown = await evaluate(tab, `${send}.then(() => ${DRAWN}).then(() => result.innerText)`);
    expectShown(shown, confirmation(FORM_FIELDS.map(({ value }) => value)));
  });
  return { ms };
}

/** After the same pause as a tool's call. @param {() => Promise<unknown>} step */
async function timed(step) {
  await sleep(PAUSE_MS);
  const started = performance.now();
  await step();
  return performance.now() - started;
}

/** Returns the title of the page, once it has loaded and been drawn. @param {Tab} tab @param {string} url */
async function load(tab, url) {
  await tab("Page.navigate", { url });
  return evaluate(tab, `${LOADED}.then(() => ${DRAWN}).then(() => document.title)`);
}

/** @param {Tab} tab @param {string} expression */
async function evaluate(tab, expression) {
  const { result, exceptionDetails } = await tab("Runtime.evaluate", {
    expression,
    awaitPromise: true,
  });
  if (exceptionDetails) throw new Error(result.description);
  return result.value;
}
