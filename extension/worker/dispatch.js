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
import { describeDialog } from "./dialog-reports.js";
import { codeOf, Failure, finalWordsFor, messageOf, StockFailure } from "./errors.js";
import { queue } from "./time.js";

const TOPICS = [navigation, input, forms, mouse, reading, tabs, capture, data, scripts, waits, hub];
const GIVES_INPUT =
  /^browser_(click|hover|focus|keypress|scroll|type|set_value|select|submit_form|file_upload|drag_drop|mouse_)/;
/** With which an agent looks for the outcome of its input. The hub sends others for itself. */
const READS_OUTCOME = /^(browser_(read_page|wait)|pilotfish_(snapshot|find))/;
const COMMANDS = new Map(TOPICS.flatMap((topic) => Object.entries(topic)));

/**
 * @param {import("./call.js").WireCommand} command
 * @param {boolean} isPaired
 */
export async function answer(command, isPaired) {
  const { id, type } = command;
  const call = new Call(command, isPaired);
  const takeDialogs = async () =>
    GIVES_INPUT.test(type) || READS_OUTCOME.test(type) ? call.takeDialogs() : [];
  try {
    const handler = COMMANDS.get(type);
    if (!handler) throw new StockFailure("unknown_command", `Unknown command: ${type}`);
    const data = await (GIVES_INPUT.test(type) ? inTurn(call, handler) : handler(call));
    const dialogs = await takeDialogs();
    if (!call.isFromHub)
      return { id, success: true, data: dialogs.length > 0 ? { ...Object(data), dialogs } : data };
    const { silentFrames } = call;
    const notes = { ...call.notes, dialogs, silentFrames, url: await call.address() };
    return { id, success: true, data, notes };
  } catch (thrown) {
    const error = withDialogs(thrown, await takeDialogs());
    if (call.isFromHub) return { id, success: false, error: messageOf(error), code: codeOf(error) };
    return { id, success: false, error: finalWordsFor(error) };
  }
}

/**
 * A dialog is often why a command failed, as when a box stays off since its `confirm` was dismissed.
 * @param {unknown} error
 * @param {import("./dialog-reports.js").DialogReport[]} dialogs
 */
function withDialogs(error, dialogs) {
  const cause = messageOf(error).replace(/\.$/, "");
  const news = dialogs.map(describeDialog).filter((sentence) => sentence !== cause);
  return news.length > 0 ? new Failure(codeOf(error), [cause, ...news].join(". ")) : error;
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
  return turns(async () => {
    const data = await handler(call);
    if (!call.notes.blocked) await call.untilAcknowledged(call.input.finish());
    return data;
  });
}
