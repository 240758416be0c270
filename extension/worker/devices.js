// The mouse and the keyboard: trusted through the debugger, or else as events made in the page.

import { cdp } from "./debugger.js";
import { guardClickIn } from "./focus.js";
import { unlessLeft } from "./frames.js";
import { focusedFrame } from "./targets.js";
import { within } from "./time.js";

/**
 * @typedef {import("./targets.js").Spot} Spot
 * @typedef {import("./call.js").Call} Call
 */

const BUTTON_BITS = { left: 1, right: 2, middle: 4 };
const MODIFIER_BITS = { alt: 1, ctrl: 2, meta: 4, shift: 8 };
/** Input that opens a dialog is not acknowledged until someone answers it. */
const TIME_TO_ACKNOWLEDGE = 3000;

/** @type {Map<number, {button?: MouseButton, drag?: object}>} What the trusted mouse holds in each tab. */
const grips = new Map();

chrome.debugger.onEvent.addListener(({ tabId }, method, params) => {
  const grip = method === "Input.dragIntercepted" && grips.get(tabId ?? -1);
  if (grip) grip.drag = Reflect.get(Object(params), "data");
});
chrome.debugger.onDetach.addListener(({ tabId }) => grips.delete(tabId ?? -1));

/**
 * @param {Call} call
 * @param {Spot} spot
 * @param {MouseStep[]} steps
 * @returns {Promise<boolean>} whether the input was trusted
 */
export async function useMouse(call, spot, steps) {
  const trusted = await call.hasDebugger();
  call.notes.trusted = trusted;
  const sent = trusted
    ? trustedMouse(spot, steps)
    : spot.frame.call("synthesizeMouse", spot.inner, steps);
  const opens = await acknowledged(call, sent);
  if (opens) call.notes.opened = await call.workspace.open(opens, false);
  // Only the hub has refs, which must keep up with what the click did to its target.
  const hasClicked = call.isFromHub && !call.notes.blocked && steps.at(-1)?.kind === "up";
  if (hasClicked) await within(TIME_TO_ACKNOWLEDGE, unlessLeft(spot.frame.call("endSoloAction")));
  return trusted;
}

/**
 * @param {MouseButton} button
 * @returns {MouseStep[]}
 */
export function clickSteps(button = "left", count = 1) {
  const earlier =
    count > 1 ? clickSteps(button, count - 1) : [{ kind: /** @type {const} */ ("move") }];
  return [...earlier, { kind: "down", button, count }, { kind: "up", button, count }];
}

/**
 * @param {Spot} spot
 * @param {MouseStep[]} steps
 * @returns {Promise<undefined>}
 */
async function trustedMouse({ point, frame }, steps) {
  const { tabId } = frame;
  const grip = grips.get(tabId) ?? {};
  grips.set(tabId, grip);
  const drag = (/** @type {string} */ type) =>
    cdp(tabId, "Input.dispatchDragEvent", { type, ...point, data: grip.drag });
  // The browser routes input to a frame by where it last drew it, which lags a scroll.
  if (frame.parent) await frame.call("untilDrawn");
  else if (steps.some(({ kind }) => kind === "down")) await frame.call("untilPainted");
  for (const { kind, button = grip.button, count = 0 } of steps) {
    if (kind === "down") {
      guardClickIn(tabId);
      // Otherwise the system would take a native drag over, and wait for a real mouse.
      await cdp(tabId, "Input.setInterceptDrags", { enabled: true });
    }
    if (kind !== "move") grip.button = kind === "down" ? button : undefined;
    if (grip.drag && kind !== "down") {
      for (const type of ["dragEnter", "dragOver", ...(kind === "up" ? ["drop"] : [])])
        await drag(type);
    } else {
      const type = { move: "mouseMoved", down: "mousePressed", up: "mouseReleased" }[kind];
      const buttons = grip.button ? BUTTON_BITS[grip.button] : 0;
      await cdp(tabId, "Input.dispatchMouseEvent", {
        type,
        ...point,
        button: button ?? "none",
        buttons,
        clickCount: count,
      });
    }
    if (kind === "up") {
      grip.drag = undefined;
      await cdp(tabId, "Input.setInterceptDrags", { enabled: false });
    }
  }
}

/**
 * Presses a key in whatever has the focus.
 * @param {Call} call
 * @param {Keystroke} stroke
 * @param {import("./frames.js").Frame} [frame] the frame with the focus, if that is known
 */
export async function pressKey(call, stroke, frame) {
  call.notes.trusted = await call.hasDebugger();
  const sent = call.notes.trusted
    ? trustedKey(await call.tabId(), stroke)
    : (frame ?? (await focusedFrame(await call.page()))).call("synthesizeKey", stroke);
  await acknowledged(call, sent);
}

/**
 * @template T
 * @param {Call} call
 * @param {Promise<T>} sent
 */
async function acknowledged(call, sent) {
  const answer = await within(
    TIME_TO_ACKNOWLEDGE,
    unlessLeft(sent).then((value) => ({ value })),
  );
  call.notes.blocked = !answer;
  return answer?.value;
}

/**
 * @param {number} tabId
 * @param {Keystroke} stroke
 */
async function trustedKey(tabId, { key, code, keyCode, text, modifiers }) {
  const held = modifiers.reduce((bits, modifier) => bits | MODIFIER_BITS[modifier], 0);
  const event = { key, code, windowsVirtualKeyCode: keyCode, modifiers: held };
  // On macOS the system, not the page, turns this shortcut into an edit.
  const commands = held === MODIFIER_BITS.meta && code === "KeyA" ? ["selectAll"] : [];
  await cdp(tabId, "Input.dispatchKeyEvent", {
    ...event,
    type: text ? "keyDown" : "rawKeyDown",
    text,
    commands,
  });
  await cdp(tabId, "Input.dispatchKeyEvent", { ...event, type: "keyUp" });
}
