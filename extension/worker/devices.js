// The mouse and the keyboard: trusted through the debugger, or else as events made in the page.

import { cdp, emulateFocus } from "./debugger.js";
import { guardClickIn } from "./focus.js";
import { Unscriptable } from "./frames.js";
import { focusedFrame } from "./targets.js";

/**
 * @typedef {import("./targets.js").Spot} Spot
 * @typedef {import("./call.js").Call} Call
 * @typedef {import("./frames.js").Frame} Frame
 */

const BUTTON_BITS = { left: 1, right: 2, middle: 4 };
const MODIFIER_BITS = { alt: 1, ctrl: 2, meta: 4, shift: 8 };

/** @type {Map<number, {button?: MouseButton, drag?: object}>} What the trusted mouse holds in each tab. */
const grips = new Map();

/** @type {Map<number, Point>} Where the pointer last went in each tab. */
const pointers = new Map();
chrome.tabs.onRemoved.addListener((tabId) => pointers.delete(tabId));

/** @param {number} tabId */
export function pointerIn(tabId) {
  return pointers.get(tabId);
}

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
  const { frame } = spot;
  pointers.set(frame.tabId, spot.point);
  const presses = steps.some(({ kind }) => kind === "down");
  // A drag that a dialog cut short still lets go of its button, once the dialog is answered.
  const letsGo = call.input.isBlocked && !presses && steps.at(-1)?.kind === "up";
  if (!letsGo) await call.input.prepare(frame);
  if (trusted && !letsGo) {
    // The browser routes input to a frame by where it last drew it, which lags a scroll.
    if (frame.parent) await frame.call("untilDrawn");
    else if (presses) await frame.call("untilPainted");
  }
  const opens = await call.untilAcknowledged(
    call.input.send(frame.tabId, () =>
      trusted ? trustedMouse(spot, steps) : frame.call("synthesizeMouse", spot.inner, steps),
    ),
  );
  if (opens) call.notes.opened = await call.workspace.open(opens, false);
  // Only the hub has refs, which must keep up with what the click did to its target.
  const hasClicked = call.isFromHub && !call.notes.blocked && steps.at(-1)?.kind === "up";
  if (hasClicked)
    await call.untilAcknowledged(call.input.confirm(() => frame.call("endSoloAction")));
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
  await emulateFocus(tabId);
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
 * @param {KeyStep[]} steps
 * @param {Frame} [known] the frame with the focus, if that is known
 */
export async function pressKey(call, steps, known) {
  const [tabId, trusted] = [await call.tabId(), await call.hasDebugger()];
  call.notes.trusted = trusted;
  const frame =
    known ??
    (await call
      .page()
      .then(focusedFrame)
      .catch((error) => {
        // The debugger also reaches a page that takes no scripts.
        if (!trusted || !(error instanceof Unscriptable)) throw error;
        return undefined;
      }));
  await call.input.prepare(frame);
  await call.untilAcknowledged(
    call.input.send(tabId, () =>
      frame && !trusted ? frame.call("synthesizeKeys", steps) : trustedKeys(tabId, steps),
    ),
  );
}

/**
 * @param {number} tabId
 * @param {KeyStep[]} steps
 */
async function trustedKeys(tabId, steps) {
  await emulateFocus(tabId);
  for (const { kind, key, code, keyCode, text, modifiers } of steps) {
    const held = modifiers.reduce((bits, modifier) => bits | MODIFIER_BITS[modifier], 0);
    // On macOS the system, not the page, turns this shortcut into an edit.
    const selectsAll = kind === "down" && held === MODIFIER_BITS.meta && code === "KeyA";
    await cdp(tabId, "Input.dispatchKeyEvent", {
      type: kind === "up" ? "keyUp" : text ? "keyDown" : "rawKeyDown",
      key,
      code,
      windowsVirtualKeyCode: keyCode,
      modifiers: held,
      text,
      commands: selectsAll ? ["selectAll"] : [],
    });
  }
}
