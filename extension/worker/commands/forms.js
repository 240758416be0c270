// Fields and forms.

import { OK } from "../call.js";
import { clickSteps, pressKey, useMouse } from "../devices.js";
import { Failure, StockFailure } from "../errors.js";
import { unlessLeft } from "../frames.js";
import { keystroke } from "../keys.js";
import { invalid } from "../params.js";
import { aim, focusedFrame, keepTrying, label, locate, locateAny, targetFor } from "../targets.js";
import { poll, sleep } from "../time.js";

/**
 * @typedef {import("../call.js").Call} Call
 * @typedef {import("../targets.js").Target} Target
 * @typedef {{match: string, line: import("../targets.js").Line} | undefined} Held
 */

const NO_TEXT_FIELD = "Element is not an input, textarea, or contenteditable";
/** Base64 characters in one message to the page. A multiple of four. */
const CHUNK_LENGTH = 8 << 20;

/** @type {import("../call.js").Commands} */
export const commands = {
  async browser_type(call) {
    const { params } = call;
    const [text, replaces] = [params.text("text"), params.flag("clearFirst")];
    const isTrusted = await call.hasDebugger();
    const { field, kind } = await reachField(call, /text|editor|code|picked/, NO_TEXT_FIELD);
    // Only real keys reach the parts of a date.
    if (kind === "picked" && !isTrusted) {
      conclude(call, await SETTERS.picked(call, field, text));
      return OK;
    }
    const { frame, id } = field;
    await focus(field, replaces);
    if (replaces) await pressKey(call, keystroke("Backspace"), frame);
    for (const letter of text.replaceAll("\r\n", "\n")) {
      await pressKey(call, keystroke(letter), frame);
      if (params.flag("humanize", true)) await sleep(10);
    }
    const held = await unlessLeft(frame.call("readTyped", id));
    await unlessLeft(frame.call("commitField", id));
    // Replacing a text with itself, or pressing Enter, rightly leaves the field as it was.
    conclude(
      call,
      held && (replaces || !text || text.includes("\n")) ? { ...held, match: "same" } : held,
    );
    return OK;
  },

  async browser_set_value(call) {
    const value = call.params.text("value", "");
    const { field, kind } = await reachField(call, /./, NO_TEXT_FIELD);
    conclude(call, await SETTERS[kind](call, field, value));
    return { success: true, value };
  },

  async pilotfish_secret(call) {
    const { params } = call;
    const { frame, id } = (await reachField(call, /./, NO_TEXT_FIELD)).field;
    await frame.call("checkSecretField", id, params.list("origins"));
    const entered = frame.call("enterSecret", id, params.text("text"), params.flag("replaces"));
    conclude(call, await unlessLeft(entered));
    return OK;
  },

  async browser_select(call) {
    const value = call.params.text("value");
    const { field, kind } = await reachField(
      call,
      /select|toggle|popup/,
      "Element is not a <select>",
    );
    conclude(call, await SETTERS[kind](call, field, value));
    return OK;
  },

  async browser_submit_form(call) {
    const selector = call.params.optionalWord("selector");
    const target = selector ? await keepTrying(call, () => locateAny(call, selector)) : undefined;
    const frame = target?.frame ?? (await focusedFrame(await call.page()));
    const form = await frame.call("formOf", target?.id ?? null);
    if (!form) {
      const cause = selector
        ? `No form found for selector: ${selector}`
        : "No form to submit: none has the focus, and no selector was given";
      throw new StockFailure("not_found", cause);
    }
    call.notes.target = form;
    call.notes.refusals = await unlessLeft(frame.call("submitForm", targetFor(frame, form, "").id));
    return OK;
  },

  async browser_file_upload(call) {
    const selector = call.params.word("selector");
    const files = call.params.list("files");
    if (
      !files.every((file) => typeof file?.name === "string" && typeof file.content === "string")
    ) {
      invalid("files", "an array of {name, content, mimeType}");
    }
    const target = await keepTrying(call, () => locateAny(call, selector));
    const { frame, id } = target;
    const way = await frame.call("uploadWayOf", id);
    if (way === "button") {
      await frame.call("catchFileChooser");
      const spot = await keepTrying(call, () => aim(target, "press"));
      await frame.call("synthesizeMouse", spot.inner, clickSteps());
    }
    if (!way || (way === "button" && !(await poll(1000, () => frame.call("hasFileChooser"))))) {
      throw new (way ? Failure : StockFailure)(
        "not_a_field",
        `Element is not a file input: ${selector}`,
      );
    }
    for (const { name, content, mimeType } of files) {
      for (let at = 0; at < content.length; at += CHUNK_LENGTH) {
        await frame.call("stageBytes", content.slice(at, at + CHUNK_LENGTH));
      }
      await frame.call("stageFile", name, String(mimeType ?? ""));
    }
    await unlessLeft(frame.call("deliverFiles", id, way));
    return OK;
  },
};

/** @type {Record<string, (call: Call, field: Target, value: string) => Promise<Held>>} */
const SETTERS = {
  text: replaceText,
  editor: replaceText,

  async code(_call, field, value) {
    await focus(field, true);
    await field.frame.call("pasteInto", field.id, value);
    return field.frame.call("readBack", field.id, value);
  },

  async picked(_call, { frame, id, selector }, value) {
    const form = await frame.call("formNeededFor", id, value);
    if (form) throw new Failure("bad_value", `Invalid argument: ${selector} takes ${form}`);
    return unlessLeft(frame.call("pickValue", id, value));
  },

  async select(_call, field, value) {
    const choice = await field.frame.call("findOption", field.id, value);
    if ("options" in choice) throw unknownOption(value, choice.options);
    if (choice.disabled)
      throw new Failure("disabled", `The option ${JSON.stringify(value)} is disabled`);
    return unlessLeft(field.frame.call("chooseOption", field.id, choice.indexes));
  },

  async toggle(call, { frame, id, selector }, value) {
    const plan = await frame.call("planToggle", id, value);
    if (!plan.line) throw unknownOption(value, plan.options);
    const toggle = targetFor(frame, plan.line, selector);
    if (plan.needsClick) await click(call, toggle);
    return unlessLeft(frame.call("readToggle", toggle.id, plan.checked));
  },

  async popup(call, field, value) {
    const find = () => field.frame.call("findPopupOption", field.id, value);
    if (!(await find()).line) await click(call, field);
    await poll(1000, async () => (await find()).line);
    const { line, options } = await find();
    if (!line) throw unknownOption(value, options);
    await click(call, targetFor(field.frame, line, label(line)));
    return undefined;
  },
};

/**
 * @param {Call} _call
 * @param {Target} field
 * @param {string} text
 */
async function replaceText(_call, field, text) {
  await focus(field, true);
  await unlessLeft(field.frame.call("synthesizeText", field.id, text));
  const held = await unlessLeft(field.frame.call("readBack", field.id, text));
  await unlessLeft(field.frame.call("commitField", field.id));
  return held;
}

/**
 * @param {Call} call
 * @param {RegExp} kinds those that the command can use
 * @param {string} refusal
 */
function reachField(call, kinds, refusal) {
  const selector = call.params.word("selector");
  return keepTrying(call, async () => {
    const named = await locate(call, selector);
    const found = await named.frame.call("fieldFor", named.id);
    if (!found?.kind || !kinds.test(found.kind))
      throw new StockFailure("not_a_field", `${refusal}: ${selector}`);
    const field = found.line ? targetFor(named.frame, found.line, selector) : named;
    // A toggle may stand for its whole group; the one to click is aimed at later.
    if (found.kind !== "toggle") await aim(field, found.kind === "popup" ? "press" : "edit");
    return { field, kind: found.kind };
  });
}

/**
 * @param {Call} call
 * @param {Target} target
 */
async function click(call, target) {
  await useMouse(call, await keepTrying(call, () => aim(target, "press")), clickSteps());
}

/**
 * @param {Target} field
 * @param {boolean} selectsAll
 */
async function focus({ frame, id, selector }, selectsAll) {
  if (!(await frame.call("focusField", id, selectsAll))) {
    throw new Failure("not_delivered", `${selector} does not keep the focus`);
  }
}

/**
 * @param {Call} call
 * @param {Held} held `undefined` if the page left on receiving the value
 */
function conclude(call, held) {
  if (held) call.notes.target = held.line;
  if (held?.match !== "different") return;
  const now =
    held.line.value === undefined ? "" : `, which holds ${JSON.stringify(held.line.value)}`;
  throw new Failure(
    "value_differs",
    `The page did not keep the value in ${label(held.line)}${now}`,
  );
}

/**
 * @param {string} value
 * @param {string[]} options
 */
function unknownOption(value, options) {
  const known = options.map((option) => JSON.stringify(option)).join(", ");
  return new Failure(
    "unknown_option",
    `Option not found: ${JSON.stringify(value)}. It has: ${known}`,
  );
}
