// From a selector to an element that input can reach, or to the reason why there is none.

import { codeOf, Failure, StockFailure } from "./errors.js";
import { sleep } from "./time.js";

/**
 * @typedef {import("./frames.js").Frame} Frame
 * @typedef {import("./call.js").Call} Call
 * @typedef {{role: string, name: string, place?: string, value?: string, states?: string[], handle?: number[]}} Line
 * @typedef {{frame: Frame, id: number, line: Line, selector: string, visible: boolean}} Target
 *
 * @typedef {object} Spot
 * @property {Point} point in the tab's viewport
 * @property {Frame} frame the innermost frame there
 * @property {Point} inner in that frame's viewport
 */

const MAY_PASS = /^(not_found|hidden|disabled|read_only|moving|covered|unreachable|page_changed)$/;

/** @type {Record<string, [code: string, words: string]>} */
const OBSTACLES = {
  gone: ["not_found", "has left the page"],
  hidden: ["hidden", "is not visible"],
  disabled: ["disabled", "is disabled"],
  readonly: ["read_only", "is read-only"],
  moving: ["moving", "does not hold still"],
  unreachable: ["unreachable", "takes no input where it is"],
};

/** @param {Line} line */
export function label({ role, name, place }) {
  return [role, name && JSON.stringify(name), place && `in ${JSON.stringify(place)}`]
    .filter(Boolean)
    .join(" ");
}

/**
 * The best match over all frames, visible or not.
 * @param {Frame} top
 * @param {string} selector
 * @returns {Promise<Target & {rivals: Line[]} | undefined>}
 */
export async function match(top, selector) {
  const [, document, id] = /^ref=(\d+)\.(\d+)$/.exec(selector) ?? [];
  if (document) return followRef(top, Number(document), Number(id));

  const own = await top.call("matchSelector", selector);
  if (own.invalid !== undefined) {
    const fault = own.invalid.replace(/^it /, "");
    throw new Failure(
      "bad_selector",
      `selector syntax is incorrect: '${selector}' ${fault}. Use CSS, text=Save, label=Email or role=button[name="Save"].`,
    );
  }
  let best = { frame: top, ...own };
  const rankOf = (/** @type {typeof own} */ found) =>
    found.count ? found.fit + (found.visible ? 2 : 0) : 0;
  const others = rankOf(own) === 4 && !own.isChoice ? [] : (await top.withDescendants()).slice(1);
  for (const frame of others) {
    const found = await top.ifAvailable(frame.frameId, frame.call("matchSelector", selector));
    if (!found?.count || rankOf(found) < rankOf(best)) continue;
    if (rankOf(found) > rankOf(best) || (found.isChoice && !best.isChoice))
      best = { frame, ...found };
    else if (found.isChoice) best.candidates.push(...found.candidates);
  }
  const { frame, candidates, visible, isChoice } = best;
  if (candidates.length === 0) return undefined;
  const rivals = visible && isChoice && candidates.length > 1 ? candidates : [];
  return { ...targetFor(frame, candidates[0], selector), visible, rivals };
}

/**
 * @param {Frame} frame
 * @param {Line} line
 * @param {string} selector
 * @returns {Target}
 */
export function targetFor(frame, line, selector) {
  return { frame, id: line.handle?.[2] ?? -1, line, selector, visible: true };
}

/**
 * @param {Frame} top
 * @param {number} document
 * @param {number} id
 */
async function followRef(top, document, id) {
  const frames = top.document === document ? [top] : await top.withDescendants();
  const frame = frames.find((each) => each.document === document);
  if (!frame) throw new Failure("stale_ref", "The ref is from a page that is no longer open");
  const { retired, candidates, visible } = await frame.call("matchRef", id);
  if (!retired)
    return { ...targetFor(frame, candidates[0], label(candidates[0])), visible, rivals: [] };
  const now = retired.removed ? "is no longer on the page" : `is now ${label(candidates[0])}`;
  throw new Failure("stale_ref", `The ref was ${label(retired.was)}, which ${now}`);
}

/**
 * The one element that a selector names, visible or not.
 * @param {Call} call
 * @param {string} selector
 */
export async function locateAny(call, selector) {
  const target = await match(await call.page(), selector);
  if (!target) throw new StockFailure("not_found", `Element not found: ${selector}`);
  if (target.rivals.length > 0) {
    throw new Failure(
      "ambiguous",
      `${selector} fits several elements: ${target.rivals.map(label).join(", ")}`,
    );
  }
  call.notes.target = target.line;
  return target;
}

/**
 * @param {Call} call
 * @param {string} selector
 */
export async function locate(call, selector) {
  const target = await locateAny(call, selector);
  if (!target.visible) throw obstacle("hidden", target);
  return target;
}

/**
 * Tries again while the obstacle is one that may pass, then reports the last.
 * @template T
 * @param {Call} call
 * @param {() => Promise<T>} attempt
 */
export async function keepTrying(call, attempt) {
  const giveUpAt = Date.now() + call.patience;
  for (let pause = 10; ; pause = Math.min(pause * 2, 100)) {
    try {
      return await attempt();
    } catch (error) {
      if (!MAY_PASS.test(codeOf(error)) || Date.now() >= giveUpAt) throw error;
    }
    await sleep(pause);
  }
}

/**
 * Waits for a selector's element, and finds where the pointer reaches it.
 * @param {Call} call
 * @param {string} selector
 * @param {"point" | "press"} purpose
 */
export function reach(call, selector, purpose) {
  return keepTrying(call, async () => aim(await locate(call, selector), purpose));
}

/**
 * Scrolls to the target, and finds where nothing covers it.
 * @param {Target} target
 * @param {"point" | "press" | "edit"} purpose
 * @returns {Promise<Spot>}
 */
export async function aim(target, purpose) {
  const pointOf = (/** @type {Aim} */ aimed) => {
    if ("point" in aimed) return aimed.point;
    if (aimed.obstacle !== "covered") throw obstacle(aimed.obstacle, target);
    const [cover, ...controls] = /** @type {Line[]} */ ([aimed.cover, ...aimed.controls]).map(
      label,
    );
    throw new Failure(
      "covered",
      `${target.selector} is behind ${cover}${controls.length ? ": " : ""}${controls.join(", ")}`,
    );
  };
  const inner = pointOf(await target.frame.call("aimAt", target.id, purpose));
  let point = inner;
  for (let { frame } = target; frame.parent; frame = frame.parent) {
    point = pointOf(await frame.parent.call("aimThroughFrame", String(frame.frameId), point));
  }
  return { point, frame: target.frame, inner };
}

/**
 * @param {Frame} top
 * @param {Point} point
 * @returns {Promise<Spot>}
 */
export async function spotAt(top, point) {
  for (let spot = { point, frame: top, inner: point }; ; ) {
    await spot.frame.children();
    const inside = await spot.frame.call("pointInFrame", spot.inner);
    if (!inside) return spot;
    spot = { point, frame: await spot.frame.child(inside.frameId), inner: inside.point };
  }
}

/**
 * The frame that holds the focused element.
 * @param {Frame} frame
 * @returns {Promise<Frame>}
 */
export async function focusedFrame(frame) {
  await frame.children();
  const inner = await frame.call("focusedFrameId");
  return inner ? focusedFrame(await frame.child(inner)) : frame;
}

/**
 * Boxes of a frame, as they lie in the tab's viewport.
 * @param {Frame} frame
 * @param {Box[]} boxes
 * @returns {Promise<Box[]>}
 */
export async function inTab({ parent, frameId }, boxes) {
  return parent
    ? inTab(parent, await parent.call("boxesThroughFrame", String(frameId), boxes))
    : boxes;
}

/**
 * @param {string} kind
 * @param {Target} target
 */
function obstacle(kind, target) {
  const [code, words] = OBSTACLES[kind];
  return new Failure(code, `${target.selector} ${words}`);
}
