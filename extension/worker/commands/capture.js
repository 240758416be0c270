// Screenshots and PDFs.

import { cdp, untilBannerRests, withDebugger } from "../debugger.js";
import { codeOf, Failure } from "../errors.js";
import { inTab, locate } from "../targets.js";
import { queue, sleep, within } from "../time.js";

/** @typedef {{format: "png" | "jpeg", quality?: number}} Encoding */

/** Chromium cannot draw a surface much taller than this. */
const TALLEST = 16_000;
const TIME_TO_DRAW = 20_000;
/** The browser allows two captures of a visible tab each second. */
const CAPTURE_GAP = 520;

const inTurn = queue();
let lastCaptureAt = 0;

/** @type {import("../call.js").Commands} */
export const commands = {
  async browser_screenshot(call) {
    const { params } = call;
    const format = params.choice("format", ["png", "jpeg"], "png");
    const encoding = {
      format,
      quality: format === "jpeg" ? params.optionalNumber("quality") : undefined,
    };
    const tabId = await call.tabId();
    const byDebugger = () => withDebugger(tabId, () => captureByDebugger(call, encoding));
    if (params.has("selector") || params.flag("fullPage")) return byDebugger();

    const byShowing = () => inTurn(() => captureByShowing(tabId, encoding));
    if ((await chrome.tabs.get(tabId)).active) return byShowing().catch(byDebugger);
    return byDebugger().catch((error) =>
      codeOf(error) === "debugger_refused" ? byShowing() : Promise.reject(error),
    );
  },

  async browser_pdf(call) {
    const tabId = await call.tabId();
    const { data } = await withDebugger(tabId, () => cdp(tabId, "Page.printToPDF"));
    return { data };
  },
};

/**
 * The width and height are in CSS pixels, the unit of the mouse commands.
 * @param {import("../call.js").Call} call
 * @param {Encoding} encoding
 */
async function captureByDebugger(call, encoding) {
  const [tabId, selector] = [await call.tabId(), call.params.optionalWord("selector")];
  await untilBannerRests(tabId);
  const target = selector && (await locate(call, selector));
  const [box] = target
    ? await inTab(target.frame, [await target.frame.call("revealElement", target.id, "nearest")])
    : [];
  const { cssVisualViewport: view, cssContentSize: page } = await cdp(
    tabId,
    "Page.getLayoutMetrics",
  );
  /** @type {Box} */
  let area = { x: view.pageX, y: view.pageY, width: view.clientWidth, height: view.clientHeight };
  if (box) area = { ...box, x: box.x + view.pageX, y: box.y + view.pageY };
  else if (call.params.flag("fullPage")) area = page;
  const [width, height] = [area.width, Math.min(area.height, TALLEST)].map((side) =>
    Math.max(Math.ceil(side), 1),
  );
  // A clip is in the pixels of an unzoomed page.
  const zoom = view.zoom ?? 1;
  const clip = {
    x: area.x * zoom,
    y: area.y * zoom,
    width: width * zoom,
    height: height * zoom,
    scale: 1 / zoom,
  };

  const captureBeyondViewport =
    area.y + height > view.pageY + view.clientHeight + 1 || area.y < view.pageY || area === page;
  const capture = cdp(tabId, "Page.captureScreenshot", {
    ...encoding,
    clip,
    captureBeyondViewport,
  });
  const shot = await within(TIME_TO_DRAW, capture);
  if (!shot) throw new Failure("timeout", "The page is not drawing");
  return { image: `data:image/${encoding.format};base64,${shot.data}`, width, height };
}

/**
 * Only the tab in front can be captured without the debugger. Another is shown for that moment.
 * @param {number} tabId
 * @param {Encoding} encoding
 */
async function captureByShowing(tabId, encoding) {
  await sleep(lastCaptureAt + CAPTURE_GAP - Date.now());
  const { windowId } = await chrome.tabs.get(tabId);
  const inFront = async () => (await chrome.tabs.query({ windowId, active: true }))[0].id ?? tabId;
  const earlier = await inFront();
  try {
    if (earlier !== tabId) await chrome.tabs.update(tabId, { active: true }).then(() => sleep(150));
    const image = await within(2000, chrome.tabs.captureVisibleTab(windowId, encoding));
    // The user may have gone to a tab of their own meanwhile.
    if (!image || (await inFront()) !== tabId)
      throw new Failure("timeout", "The tab is not on the screen");
    const [{ width = 1, height = 1 }, zoom] = [
      await chrome.tabs.get(tabId),
      await chrome.tabs.getZoom(tabId),
    ];
    return { image, width: Math.round(width / zoom), height: Math.round(height / zoom) };
  } finally {
    lastCaptureAt = Date.now();
    if (earlier !== tabId) await chrome.tabs.update(earlier, { active: true });
  }
}
