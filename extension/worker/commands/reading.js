// Looking at a page.

import { placeOf } from "../loading.js";
import { inTab, locate, locateAny, match, spotAt } from "../targets.js";

/**
 * @typedef {import("../call.js").Call} Call
 * @typedef {import("../frames.js").Frame} Frame
 */

/** @type {import("../call.js").Commands} */
export const commands = {
  async browser_read_page(call) {
    const format = call.params.choice("format", ["text", "markdown", "html"], "text");
    const { frame, id } = await scopeOf(call);
    await frame.children();
    const { content, frames } = await frame.call("readPage", id, format);
    call.notes.frames = frames;
    return { content, ...(await placeOf(frame.tabId)) };
  },

  async browser_query_selector(call) {
    const { params } = call;
    const [selector, names] = [params.word("selector"), params.optionalTexts("attributes")];
    const page = await call.page();
    const first = await match(page, selector);
    if (!first) return { elements: [] };
    if (/^(ref|text)\s*=/.test(selector)) {
      return {
        elements: await collect(call, [first.frame], 1, (frame) =>
          frame.call("queryElements", first.id, names, 1),
        ),
      };
    }
    const frames = await page.withDescendants();
    return {
      elements: await collect(call, frames, params.number("limit", 20), (frame, left) =>
        frame.call("queryElements", selector, names, left),
      ),
    };
  },

  async browser_get_interactive_elements(call) {
    const { frame: root, id } = await scopeOf(call);
    const frames = id === null ? await root.withDescendants() : [root];
    const elements = await collect(call, frames, call.params.number("limit", 50), (frame, left) =>
      frame.call("interactiveElements", id, left),
    );
    const centre = (/** @type {Box} */ { x, y, width, height }) => ({
      x: Math.round(x + width / 2),
      y: Math.round(y + height / 2),
    });
    return { elements: elements.map((element) => ({ ...element, center: centre(element.rect) })) };
  },

  async browser_element_from_point(call) {
    const point = { x: call.params.number("x"), y: call.params.number("y") };
    const { frame, inner } = await spotAt(await call.page(), point);
    const [element] = await collect(call, [frame], 1, () => frame.call("elementsAtPoint", inner));
    return { found: element !== undefined, ...element };
  },

  async browser_get_attribute(call) {
    const names = call.params.list("attributes").map(String);
    const { frame, id } = await locateAny(call, call.params.word("selector"));
    return { attributes: await frame.call("attributesOf", id, names) };
  },

  async browser_get_value(call) {
    const { frame, id } = await locateAny(call, call.params.word("selector"));
    return frame.call("valueOfField", id);
  },

  browser_get_url: async (call) => placeOf(await call.tabId()),
  browser_get_page_info: async (call) => (await call.page()).call("pageInfo"),
};

/**
 * The element of the command's selector, or the whole of a page. An `iframe` stands for its page.
 * @param {Call} call
 * @returns {Promise<{frame: Frame, id: number | null}>}
 */
export async function scopeOf(call) {
  const selector = call.params.optionalWord("selector");
  if (!selector) return { frame: await call.page(), id: null };
  const { frame, id } = await locate(call, selector);
  await frame.children();
  const inner = await frame.call("frameIdOf", id);
  return inner ? { frame: await frame.child(inner), id: null } : { frame, id };
}

/**
 * Elements of several frames, with their boxes in the tab's viewport.
 * @template {ElementFacts} Facts
 * @param {Call} call
 * @param {Frame[]} frames
 * @param {number} limit
 * @param {(frame: Frame, left: number) => Promise<Facts[]>} list
 */
async function collect(call, frames, limit, list) {
  /** @type {Facts[]} */
  const all = [];
  for (const frame of frames) {
    if (all.length >= limit) break;
    const found = await list(frame, limit - all.length);
    const rects = await inTab(
      frame,
      found.map(({ rect }) => rect),
    );
    all.push(...found.map((element, at) => ({ ...element, rect: rects[at] })));
  }
  // Only the hub can make a ref of a handle.
  return all.map((element) => (call.isFromHub ? element : { ...element, handle: undefined }));
}
