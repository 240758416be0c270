// Waiting. A wait that runs out is a success with `timedOut`.

import { codeOf, StockFailure } from "../errors.js";
import { LOAD_TIMEOUT, placeOf, untilLoaded, watchingNavigation } from "../loading.js";
import { watchRequests } from "../requests.js";
import { match } from "../targets.js";
import { poll, sleep } from "../time.js";

/** @typedef {import("../call.js").Call} Call */

/** @type {import("../call.js").Commands} */
export const commands = {
  browser_wait_for: (call) => forElement(call, call.params.optionalNumber("timeout")),
  browser_wait_for_navigation: (call) => forNavigation(call, call.params.optionalNumber("timeout")),
  browser_wait_for_network_idle: (call) => forNetwork(call, call.params.optionalNumber("timeout")),

  async browser_wait(call) {
    const { params } = call;
    const name = ["timeout_ms", "timeout", "ms"].find((each) => params.has(each));
    const duration = name === undefined ? undefined : Math.max(Number(params.text(name)) || 0, 0);
    const type = params.optionalWord("type") ?? (params.has("selector") ? "selector" : "timeout");
    if (type === "selector" && !params.has("selector")) {
      throw new StockFailure("bad_argument", "selector is required for type=selector");
    }
    if (type === "selector") return forElement(call, duration);
    if (type === "navigation") return forNavigation(call, duration);
    if (type === "network_idle") return forNetwork(call, duration);
    if (params.has("tabId")) await call.tabId();
    await sleep(duration ?? 0);
    return { waited: duration ?? 0 };
  },
};

/** @param {Call} call */
async function forElement(call, timeout = 10_000) {
  const selector = call.params.word("selector");
  // Hidden text is never what a wait for text means.
  const mustShow = call.params.flag("visible") || selector.startsWith("text=");
  const began = Date.now();
  const found = await poll(timeout, async () => {
    try {
      const target = await match(await call.page(), selector);
      call.notes.target = target?.line;
      return target !== undefined && (target.visible || !mustShow);
    } catch (error) {
      if (codeOf(error) === "page_changed") return false;
      throw error;
    }
  });
  return { found, elapsed: Date.now() - began, timedOut: !found };
}

/** @param {Call} call */
async function forNavigation(call, timeout = LOAD_TIMEOUT) {
  const tabId = await call.tabId();
  const moved = await watchingNavigation(tabId, async (progress) => {
    // The click before this command may have begun it.
    const { status, pendingUrl } = await chrome.tabs.get(tabId);
    if (status === "loading")
      Object.assign(progress, {
        hasBegun: true,
        hasCommitted: progress.hasCommitted || !pendingUrl,
      });
    else if (call.hadNavigated) return true;
    return untilLoaded(progress, timeout);
  });
  return { ...(await placeOf(tabId)), timedOut: !moved };
}

/** @param {Call} call */
async function forNetwork(call, timeout = LOAD_TIMEOUT) {
  const traffic = watchRequests(await call.tabId());
  const [began, idleTime] = [Date.now(), call.params.number("idleTime", 500)];
  const isIdle = () =>
    traffic.inFlight.size === 0 && Date.now() - Math.max(traffic.lastChangeAt, began) >= idleTime;
  return { success: true, timedOut: !(await poll(timeout, isIdle, 10)) };
}
