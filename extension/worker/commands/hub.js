// Our additions to the protocol, which only the hub uses.

import { OK } from "../call.js";
import { takeDismissal } from "../dialogs.js";
import { StockFailure } from "../errors.js";
import { holdHosts } from "../hosts.js";
import { isLinkOpen } from "../link.js";
import { placeOf, reloadIfDiscarded } from "../loading.js";
import { endRelay, startRelay } from "../relay.js";
import { inTab } from "../targets.js";
import { leaveDebuggerMode } from "./mouse.js";
import { scopeOf } from "./reading.js";

/** Characters of a snapshot, past which the rest of a page is left out. */
const LONGEST_SNAPSHOT = 2_000_000;

/** @type {import("../call.js").Commands} */
export const commands = {
  async pilotfish_attach({ isPaired, params, workspace }) {
    if (!isPaired) throw new StockFailure("unknown_command", "Unknown command: pilotfish_attach");
    const tabId = params.number("tabId");
    const { discarded } = await chrome.tabs.get(tabId);
    const reloaded = await reloadIfDiscarded(tabId);
    // A link that has closed meanwhile would never ask to detach.
    if (isLinkOpen()) await startRelay(tabId, workspace);
    return { reloaded, crashed: reloaded && !discarded, dismissed: await takeDismissal(tabId) };
  },

  async pilotfish_detach({ params }) {
    await endRelay(params.number("tabId"), params.flag("dismiss"));
    return OK;
  },

  async pilotfish_hosts({ params, workspace }) {
    await holdHosts(workspace, params.list("rules"), params.list("borrowed"));
    return OK;
  },

  async pilotfish_leave({ params, workspace }) {
    await holdHosts(workspace, workspace.hostRules, []);
    await leaveDebuggerMode(workspace);
    if (params.flag("forGood")) await workspace.dissolve();
    return OK;
  },

  pilotfish_measures: async (call) => (await call.page()).call("pageMeasures"),

  async pilotfish_controls(call) {
    const frames = await (await call.page()).withDescendants();
    const inFrames = frames.map(async (frame) => {
      const controls = await frame.call("shownControls", call.params.flag("inView"));
      const rects = await inTab(
        frame,
        controls.map(({ rect }) => rect),
      );
      return controls.map((control, at) => ({ ...control, rect: rects[at] }));
    });
    return (await Promise.all(inFrames)).flat();
  },

  async pilotfish_snapshot(call) {
    const { frame, id } = await scopeOf(call);
    return {
      ...(await placeOf(frame.tabId)),
      ...(await snapshotOf(frame, id, call.params.number("length"))),
    };
  },

  async pilotfish_find(call) {
    const [text, limit] = [call.params.word("text"), call.params.number("limit")];
    const frames = await (await call.page()).withDescendants();
    return {
      frames: await Promise.all(frames.map((frame) => frame.call("searchPage", text, limit))),
    };
  },
};

/**
 * Every line, with each frame's after its `iframe` line.
 * @param {import("../frames.js").Frame} frame
 * @param {number | null} scope
 * @param {number} length the size of the first reply, which decides where a long page starts
 * @returns {Promise<{lines: {depth: number, frame?: string}[], outline?: object[], behindModal?: boolean}>}
 */
async function snapshotOf(frame, scope, length) {
  const children = await frame.children();
  const first = await frame.call("beginReading", { scope: scope ?? undefined, length });
  const rest = first.done
    ? undefined
    : await frame.call("continueReading", first.id, LONGEST_SNAPSHOT);
  const lines = [];
  for (const line of [...(first.lines ?? []), ...(rest?.lines ?? [])]) {
    const child = children.find(({ frameId }) => String(frameId) === line.frame);
    const inner = await (child &&
      frame.ifAvailable(child.frameId, snapshotOf(child, null, length)));
    const isSilent = line.frame !== undefined && frame.silentFrames.has(line.frame);
    lines.push(
      isSilent ? { ...line, states: [...(line.states ?? []), "(does not answer)"] } : line,
    );
    for (const each of inner?.lines ?? [])
      lines.push({ ...each, depth: each.depth + line.depth + 1 });
  }
  return { lines, outline: first.outline, behindModal: first.behindModal };
}
