// Runs a wire command and words its reply. To add a command, add it to its topic's file.

import { Call } from "./call.js";
import { commands as capture } from "./commands/capture.js";
import { commands as data } from "./commands/data.js";
import { commands as forms } from "./commands/forms.js";
import { commands as hub } from "./commands/hub.js";
import { commands as input } from "./commands/input.js";
import { commands as mouse } from "./commands/mouse.js";
import { commands as navigation } from "./commands/navigation.js";
import { commands as reading } from "./commands/reading.js";
import { commands as scripts } from "./commands/scripts.js";
import { commands as tabs } from "./commands/tabs.js";
import { commands as waits } from "./commands/waits.js";
import { codeOf, finalWordsFor, messageOf, StockFailure } from "./errors.js";
import { queue } from "./time.js";

const TOPICS = [navigation, input, forms, mouse, reading, tabs, capture, data, scripts, waits, hub];
const GIVES_INPUT =
  /^browser_(click|hover|focus|keypress|scroll|type|set_value|select|submit_form|file_upload|drag_drop|mouse_)/;
const COMMANDS = new Map(TOPICS.flatMap((topic) => Object.entries(topic)));

/**
 * @param {import("./call.js").WireCommand} command
 * @param {boolean} isPaired
 */
export async function answer(command, isPaired) {
  const { id, type } = command;
  const call = new Call(command, isPaired);
  try {
    const handler = COMMANDS.get(type);
    if (!handler) throw new StockFailure("unknown_command", `Unknown command: ${type}`);
    const data = await (GIVES_INPUT.test(type) ? inTurn(call, handler) : handler(call));
    const notes = call.isFromHub ? { ...call.notes, url: await call.address() } : undefined;
    return { id, success: true, data, notes };
  } catch (error) {
    if (call.isFromHub) return { id, success: false, error: messageOf(error), code: codeOf(error) };
    return { id, success: false, error: finalWordsFor(error) };
  }
}

/** @type {Map<number, ReturnType<typeof queue>>} */
const queues = new Map();
chrome.tabs.onRemoved.addListener((tabId) => queues.delete(tabId));

/**
 * A server may have many commands in flight, and a tab has one focus and one pointer.
 * @param {Call} call
 * @param {(call: Call) => Promise<unknown>} handler
 */
async function inTurn(call, handler) {
  const tabId = await call.preferDebuggerTab().tabId();
  const turns = queues.get(tabId) ?? queue();
  queues.set(tabId, turns);
  return turns(() => handler(call));
}
