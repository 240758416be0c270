// Fields and forms.

import { OK } from "../call.js";
import { clickSteps, pressKey } from "../devices.js";
import { Failure, StockFailure } from "../errors.js";
import { keySteps } from "../keys.js";
import { invalid } from "../params.js";
import { aim, focusedFrame, keepTrying, label, locate, locateAny, targetFor } from "../targets.js";
import { poll, sleep } from "../time.js";
import { followSteps } from "./field-steps.js";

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
    const { field, kind } = await reachField(
      call,
      /text|combobox|editor|code|picked/,
      NO_TEXT_FIELD,
    );
    // Only real keys reach the parts of a date.
    if (kind === "picked" && !isTrusted) {
      await followSteps(call, field, { way: "fill", value: text });
      return OK;
    }
    const { frame, id } = field;
    await focus(call, field, replaces);
    if (replaces) await pressKey(call, await keySteps("Backspace"), frame);
    for (const letter of text.replaceAll("\r\n", "\n")) {
      await pressKey(call, await keySteps(letter), frame);
      if (params.flag("humanize", true)) await sleep(10);
    }
    const held = await call.input.confirm(() => frame.call("readTyped", id));
    await call.input.confirm(() => frame.call("commitField", id));
    // Replacing a text with itself, or pressing Enter, rightly leaves the field as it was.
    conclude(
      call,
      held && (replaces || !text || text.includes("\n")) ? { ...held, match: "same" } : held,
    );
    return OK;
  },

  async browser_set_value(call) {
    const value = call.params.text("value", "");
    await setValue(call, await reachField(call, /./, NO_TEXT_FIELD), { way: "fill", value });
    return { success: true, value };
  },

  async pilotfish_secret(call) {
    const { params } = call;
    const { frame, id } = (await reachField(call, /./, NO_TEXT_FIELD)).field;
    await frame.call("checkSecretField", id, params.list("origins"));
    const [text, replaces] = [params.text("text"), params.flag("replaces")];
    conclude(call, await call.input.call(frame, "enterSecret", id, text, replaces));
    return OK;
  },

  async browser_select(call) {
    const value = call.params.text("value");
    const kinds = /select|toggle|choices|popup|combobox/;
    const reached = await reachField(call, kinds, "Element is not a <select>");
    const first = call.params.optionalWord("first") === "label" ? "label" : "value";
    await setValue(call, reached, { way: "select", value, first });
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
    call.notes.refusals = await call.input.call(frame, "submitForm", targetFor(frame, form, "").id);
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
      await call.input.call(frame, "synthesizeMouse", spot.inner, clickSteps());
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
    await call.input.call(frame, "deliverFiles", id, way);
    return OK;
  },
};

/**
 * Text is entered here. For any other field the page runtime says what input it needs.
 * @param {Call} call
 * @param {{field: Target, kind: string}} reached
 * @param {import("./field-steps.js").Request} request
 */
async function setValue(call, { field, kind }, request) {
  const { frame, id } = field;
  if (request.way === "select" || !/^(text|editor|code)$/.test(kind))
    return followSteps(call, field, request);
  if (kind !== "code") return conclude(call, await replaceText(call, field, request.value));
  await focus(call, field, true);
  await call.input.call(frame, "pasteInto", id, request.value);
  conclude(call, await call.input.confirm(() => frame.call("readBack", id, request.value)));
}

/**
 * @param {Call} call
 * @param {Target} field
 * @param {string} text
 */
async function enter(call, field, text) {
  await focus(call, field, true);
  await call.input.call(field.frame, "synthesizeText", field.id, text);
}

/**
 * @param {Call} call
 * @param {Target} field
 * @param {string} text
 */
async function replaceText(call, field, text) {
  await enter(call, field, text);
  const held = await call.input.confirm(() => field.frame.call("readBack", field.id, text));
  await call.input.confirm(() => field.frame.call("commitField", field.id));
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
    const field = found?.line ? targetFor(named.frame, found.line, selector) : named;
    // A text field with a list takes both a text and a choice.
    const kind =
      found?.kind === "text" && field.line.role === "combobox" ? "combobox" : found?.kind;
    if (!kind || !kinds.test(kind))
      throw new StockFailure("not_a_field", `${refusal}: ${selector}`);
    // A group's member is aimed at later.
    if (!/toggle|choices|range|rating|stepper|date/.test(kind))
      await aim(field, /popup|combobox/.test(kind) ? "press" : "edit");
    return { field, kind };
  });
}

/**
 * @param {Call} call
 * @param {Target} field
 * @param {boolean} selectsAll
 */
async function focus(call, { frame, id, selector }, selectsAll) {
  await call.input.prepare(frame);
  if (!(await frame.call("focusField", id, selectsAll))) {
    throw new Failure("not_delivered", `${selector} does not keep the focus`);
  }
}

/**
 * @param {Call} call
 * @param {Held} held `undefined` if the page left or opened a dialog on receiving the value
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
