// An agent's own scripts. They never run in the page runtime's world, which can reach the extension.

import { cdp, withDebugger } from "../debugger.js";
import { Failure } from "../errors.js";
import { within } from "../time.js";

const AS_JSON = fetch("/page/script-result.js").then((file) => file.text());
const TIME_TO_RUN = 30_000;

/** @typedef {{json?: string, thrown?: string}} Ending */

/** @type {import("../call.js").Commands} */
export const commands = {
  async browser_execute_js(call) {
    const code = call.params.word("code");
    const isMain = call.params.choice("world", ["ISOLATED", "MAIN"], "ISOLATED") === "MAIN";
    const tabId = await call.tabId();
    const byDebugger = () =>
      withDebugger(tabId, () => inTime(evaluateByDebugger(tabId, code, isMain)));
    const { json, thrown } =
      (isMain && (await inTime(evaluateInPage(tabId, code)))) || (await byDebugger());
    if (thrown !== undefined)
      throw new Failure("script_error", `The script threw ${JSON.stringify(thrown)}`);
    return { result: JSON.parse(json ?? "null") };
  },
};

/**
 * @template T
 * @param {Promise<T>} running
 */
async function inTime(running) {
  const ended = await within(
    TIME_TO_RUN,
    running.then((value) => ({ value })),
  );
  if (!ended) throw new Failure("timeout", "The script began, and has no result after 30 s");
  return ended.value;
}

/**
 * Needs no debugger, and so shows no banner.
 * @param {number} tabId
 * @param {string} code
 * @returns {Promise<Ending | false>} false if the script was not begun
 */
async function evaluateInPage(tabId, code) {
  const inPage = async (
    /** @type {(...args: string[]) => any} */ func,
    /** @type {string[]} */ ...args
  ) =>
    (
      await chrome.scripting.executeScript({
        target: { tabId },
        func,
        args,
        world: "MAIN",
        injectImmediately: true,
      })
    )[0]?.result;
  // This fails where the page forbids `eval` or scripts, or the script has an `await` at its top level.
  const compiles = async (/** @type {string} */ code) => {
    try {
      return Boolean(Reflect.get(globalThis, "eval")(`(function () {${code}\n})`));
    } catch {
      return false;
    }
  };
  if (!(await inPage(compiles, code).catch(() => false))) return false;

  const run = async (/** @type {string} */ code, /** @type {string} */ asJson) => {
    const evaluate = Reflect.get(globalThis, "eval");
    try {
      return { json: await evaluate(`"use strict"; (${asJson})`).call(evaluate(code)) };
    } catch (error) {
      return { thrown: String(error) };
    }
  };
  const ending = await inPage(run, code, await AS_JSON);
  if (!ending) throw new Failure("page_changed", "The script began, and the page was replaced");
  return ending;
}

/**
 * @param {number} tabId
 * @param {string} expression
 * @param {boolean} isMain
 * @returns {Promise<Ending>}
 */
async function evaluateByDebugger(tabId, expression, isMain) {
  const frameId = (await cdp(tabId, "Page.getFrameTree")).frameTree.frame.id;
  const world = isMain
    ? {}
    : await cdp(tabId, "Page.createIsolatedWorld", { frameId, worldName: "pilotfish-script" });
  let ended = await cdp(tabId, "Runtime.evaluate", {
    expression,
    contextId: world.executionContextId,
    replMode: true,
    userGesture: true,
  });
  const { objectId, unserializableValue, value } = ended.result;
  if (objectId && !ended.exceptionDetails) {
    ended = await cdp(tabId, "Runtime.callFunctionOn", {
      functionDeclaration: await AS_JSON,
      objectId,
      awaitPromise: true,
      returnByValue: true,
    });
  }
  if (ended.exceptionDetails) {
    const { exception, text } = ended.exceptionDetails;
    return {
      thrown: String(exception?.description ?? exception?.value ?? text).split("\n    at ")[0],
    };
  }
  return { json: objectId ? ended.result.value : JSON.stringify(unserializableValue ?? value) };
}
