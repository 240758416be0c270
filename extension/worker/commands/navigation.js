// Loading pages.

import { OK } from "../call.js";
import { noteIfDownload } from "../downloads.js";
import { messageOf } from "../errors.js";
import { hasLeft, PageGone } from "../frames.js";
import { load, placeOf } from "../loading.js";
import { invalid } from "../params.js";
import { watchRequests } from "../requests.js";

/** @type {import("../call.js").Commands} */
export const commands = {
  async browser_navigate(call) {
    const { params, workspace } = call;
    const url = addressIn(params.word("url"));
    const untilParsed = params.choice("waitUntil", ["load", "domcontentloaded"], "load") !== "load";
    const tabId = await (params.flag("newTab")
      ? workspace.open("about:blank", true)
      : call.tabId());
    watchRequests(tabId);
    await load(tabId, () => chrome.tabs.update(tabId, { url }), { untilParsed }).catch(
      async (error) => {
        call.notes.stayed =
          messageOf(error).endsWith("ERR_ABORTED") &&
          (await noteIfDownload(new URL(url).href, { session: workspace.session, tabId }, 1000));
        if (!call.notes.stayed) throw error;
      },
    );
    return { ...(await placeOf(tabId)), tabId };
  },

  browser_back: (call) => traverse(call, -1),
  browser_forward: (call) => traverse(call, 1),

  async browser_reload(call) {
    const tabId = await call.tabId();
    await load(tabId, () => chrome.tabs.reload(tabId, { bypassCache: call.params.flag("hard") }));
    return OK;
  },
};

/**
 * The browser would read an address without a scheme as one of our own files.
 * @param {string} url
 */
export function addressIn(url) {
  const isOurs = URL.parse(url, location.href)?.href.startsWith(location.origin) ?? true;
  return isOurs ? invalid("url", "a whole address, such as https://example.com/") : url;
}

/**
 * @param {import("../call.js").Call} call
 * @param {-1 | 1} step
 */
async function traverse(call, step) {
  const tabId = await call.tabId();
  const byButton = () =>
    (step < 0 ? chrome.tabs.goBack(tabId) : chrome.tabs.goForward(tabId)).catch((error) => {
      if (!/^Cannot find a \w+ page in history/.test(messageOf(error))) throw error;
    });
  // The browser's own buttons skip the pages that no person has touched, so they come second.
  const start = async () => {
    const page = await call.page().catch(() => undefined);
    if (!page) return byButton();
    await page.call("goThroughHistory", step).catch((error) => {
      if (error instanceof PageGone || !hasLeft(error)) throw error;
    });
  };
  call.notes.stayed = !(await load(tabId, start, { timeToBegin: 700 }));
  return OK;
}
