// The mouse by itself, and the debugger mode that makes it trusted.

import { OK } from "../call.js";
import { holdDebugger, releaseDebugger } from "../debugger.js";
import { clickSteps, pointerIn, useMouse } from "../devices.js";
import { Failure, StockFailure } from "../errors.js";
import { send } from "../link.js";
import { keepTrying, locate, reach, spotAt } from "../targets.js";
import { sleep } from "../time.js";
import { allWorkspaces } from "../workspaces.js";

/** @typedef {import("../call.js").Call} Call */

const DRAG_STEPS = 8;
const PAUSES = { light: 200, moderate: 500, heavy: 1200 };

/** @type {import("../call.js").Commands} */
export const commands = {
  async browser_debugger_attach({ params, workspace }) {
    const tabId = params.number("tabId");
    await holdDebugger(tabId, workspace);
    const earlier = workspace.debuggerTab;
    workspace.change({ debuggerTab: tabId });
    if (earlier && earlier !== tabId) await releaseDebugger(earlier, workspace);
    return { success: true, tabId };
  },

  async browser_debugger_detach({ workspace }) {
    await leaveDebuggerMode(workspace);
    return OK;
  },

  async browser_debugger_status({ workspace: { debuggerTab } }) {
    return { attached: debuggerTab !== undefined, tabId: debuggerTab ?? null };
  },

  async browser_mouse_move(call) {
    await mouseAt(call, "point", [{ kind: "move" }]);
    return OK;
  },

  browser_mouse_click: (call) =>
    mouseAt(call, "press", clickSteps(buttonOf(call), call.params.flag("double") ? 2 : 1)),
  browser_mouse_down: (call) => buttonAt(call, "press", "down"),
  browser_mouse_up: (call) => buttonAt(call, "point", "up"),

  browser_mouse_drag(call) {
    const { params } = call;
    const has = (/** @type {string} */ selector, /** @type {string} */ end) =>
      params.has(selector) || (params.has(`${end}X`) && params.has(`${end}Y`));
    if (!has("sourceSelector", "start") || !has("targetSelector", "end")) {
      throw new StockFailure(
        "bad_argument",
        "Drag requires sourceSelector or startX and startY, and targetSelector or endX and endY",
      );
    }
    return drag(call);
  },

  async browser_drag_drop(call) {
    for (const name of ["sourceSelector", "targetSelector"]) call.params.word(name);
    await drag(call);
    return OK;
  },

  async browser_humanize({ params }) {
    const duration = PAUSES[params.choice("intensity", ["light", "moderate", "heavy"], "moderate")];
    await sleep(duration);
    return { action: "random_pause", duration_ms: duration };
  },
};

/** @param {import("../workspaces.js").Workspace} workspace */
export async function leaveDebuggerMode(workspace) {
  const tabId = workspace.debuggerTab;
  workspace.change({ debuggerTab: undefined });
  if (tabId) await releaseDebugger(tabId, workspace);
}

chrome.debugger.onDetach.addListener(({ tabId }, reason) => {
  const workspace = allWorkspaces().find(({ debuggerTab }) => debuggerTab === tabId);
  if (!workspace || reason !== "canceled_by_user") return;
  leaveDebuggerMode(workspace);
  if (workspace.session) send({ type: "cdp_ended", tabId, reason: "cancelled" });
});

/** @param {Call} call */
function buttonOf(call) {
  return call.params.choice("button", ["left", "right", "middle"], "left");
}

/**
 * @param {Call} call
 * @param {[selector: string, x: string, y: string]} names
 * @param {"point" | "press"} purpose
 */
async function spotOf(call, [selector, x, y], purpose) {
  const { params } = call;
  await call.hasDebugger();
  if (params.has(selector)) return reach(call, params.word(selector), purpose);
  if (!params.has(x) || !params.has(y)) {
    throw new StockFailure("bad_argument", "Provide either a selector or x/y coordinates");
  }
  const [page, point] = [await call.page(), { x: params.number(x), y: params.number(y) }];
  const { width, height } = (await page.call("pageMeasures")).viewport;
  if (point.x < 0 || point.y < 0 || point.x >= width || point.y >= height) {
    throw new Failure(
      "unreachable",
      `Invalid argument: the point is outside the viewport, which is ${width}x${height}`,
    );
  }
  return spotAt(page, point);
}

/**
 * @param {Call} call
 * @param {"point" | "press"} purpose
 * @param {MouseStep[]} steps
 */
async function mouseAt(call, purpose, steps) {
  const spot = await spotOf(call, ["selector", "x", "y"], purpose);
  return { success: true, ...spot.point, trusted: await useMouse(call, spot, steps) };
}

/**
 * Without a place, the button goes down or up where the pointer is.
 * @param {Call} call
 * @param {"point" | "press"} purpose
 * @param {"down" | "up"} kind
 */
async function buttonAt(call, purpose, kind) {
  const step = { kind, button: buttonOf(call), count: 1 };
  const hasPlace = ["selector", "x", "y"].some((name) => call.params.has(name));
  const point = hasPlace ? undefined : pointerIn(await call.tabId());
  if (!point) return mouseAt(call, purpose, [{ kind: "move" }, step]);
  const spot = await spotAt(await call.page(), point);
  return { success: true, ...point, trusted: await useMouse(call, spot, [step]) };
}

/** @param {Call} call */
async function drag(call) {
  const target = call.params.optionalWord("targetSelector");
  // Nothing is picked up unless there is somewhere to put it.
  if (target) await keepTrying(call, () => locate(call, target));
  const from = await spotOf(call, ["sourceSelector", "startX", "startY"], "press");
  const source = call.notes.target;
  await useMouse(call, from, [{ kind: "move" }, { kind: "down", button: "left", count: 1 }]);
  let to = from;
  try {
    const page = await call.page();
    const moveTo = async (/** @type {Point} */ point) =>
      useMouse(call, await spotAt(page, point), [{ kind: "move" }]);
    // The drag must begin before the page is scrolled to its end.
    await moveTo({ x: from.point.x + 6, y: from.point.y + 6 });
    to = await spotOf(call, ["targetSelector", "endX", "endY"], "point");
    for (let step = 1; step <= DRAG_STEPS; step++) {
      const along = (/** @type {"x" | "y"} */ axis) =>
        from.point[axis] + ((to.point[axis] - from.point[axis]) * step) / DRAG_STEPS;
      await moveTo({ x: along("x"), y: along("y") });
    }
    // A list ignores the pointer while its items make room.
    if (await to.frame.call("untilStill")) await moveTo(to.point);
  } finally {
    await useMouse(call, to, [{ kind: "move" }, { kind: "up", button: "left", count: 1 }]);
  }
  call.notes.target = source;
  return { success: true, ...to.point, trusted: call.notes.trusted };
}
