// Clicks, keys and scrolling.

import { OK } from "../call.js";
import { clickSteps, pressKey, useMouse } from "../devices.js";
import { keySteps } from "../keys.js";
import { keepTrying, locate, reach } from "../targets.js";

const USUAL_SCROLL = 300;
const DIRECTIONS = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] };

/** @type {import("../call.js").Commands} */
export const commands = {
  async browser_click(call) {
    await call.hasDebugger();
    await useMouse(call, await reach(call, call.params.word("selector"), "press"), clickSteps());
    return { success: true, elementFound: true };
  },

  async browser_hover(call) {
    await call.hasDebugger();
    await useMouse(call, await reach(call, call.params.word("selector"), "point"), [
      { kind: "move" },
    ]);
    return OK;
  },

  async browser_focus(call) {
    const { frame, id } = await keepTrying(call, () => locate(call, call.params.word("selector")));
    call.notes.focusLeft = await call.input.call(frame, "focusElement", id);
    return OK;
  },

  async browser_keypress(call) {
    const { params } = call;
    await pressKey(
      call,
      await keySteps(params.text("key"), params.optionalTexts("modifiers") ?? []),
    );
    return OK;
  },

  async browser_scroll(call) {
    const { params } = call;
    const selector = params.optionalWord("selector");
    const target = selector ? await keepTrying(call, () => locate(call, selector)) : undefined;
    if (target && !params.has("direction")) {
      await target.frame.call("revealElement", target.id, "center");
      return OK;
    }
    const amount = params.number("amount", USUAL_SCROLL);
    const [x, y] = DIRECTIONS[params.choice("direction", ["up", "down", "left", "right"])].map(
      (sign) => sign * amount,
    );
    const frame = target?.frame ?? (await call.page());
    call.notes.scrolled = await frame.call("scrollByOffset", target?.id ?? null, { x, y });
    return OK;
  },
};
