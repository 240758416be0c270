// Gives a field the input that the page runtime asks for (see ../../page/forms/setting.js).

import { clickSteps, pressKey, useMouse } from "../devices.js";
import { Failure } from "../errors.js";
import { keySteps } from "../keys.js";
import { aim, label, targetFor } from "../targets.js";

/**
 * @typedef {import("../call.js").Call} Call
 * @typedef {import("../targets.js").Target} Target
 * @typedef {SettingRequest} Request
 */

const TIME_TO_SET = 25_000;
const PATIENCE = 5000;

/**
 * @param {Call} call
 * @param {Target} field
 * @param {Request} request
 */
export async function followSteps(call, field, request) {
  const { frame, id } = field;
  const endsAt = Date.now() + TIME_TO_SET;
  let step = await call.input.call(frame, "beginSetting", id, request, {
    left: TIME_TO_SET,
    patience: PATIENCE,
  });
  let [isGiven, obstacle] = [false, /** @type {Failure | undefined} */ (undefined)];
  while (step) {
    if (step.do === "done" || step.do === "failed") call.notes.target = step.line;
    if (step.do === "done") return;
    if (step.do === "failed") throw failureOf(step, request.value);
    if (step.do === "stuck") throw obstacle ?? new Failure("not_delivered", "It took no click");
    const missed = await give(call, field, step);
    [isGiven, obstacle] = [step.isGiven && !missed, missed ?? obstacle];
    step = await call.input.confirm(() =>
      frame.call("continueSetting", !missed, endsAt - Date.now()),
    );
  }
  if (!isGiven)
    throw new Failure(
      "page_changed",
      "The page left or opened a dialog before the field had its value",
    );
}

/**
 * @param {Call} call
 * @param {Target} field
 * @param {Task} task
 * @returns {Promise<Failure | undefined>} what was in the way
 */
async function give(call, { frame, selector }, task) {
  if (task.do === "drag")
    return new Failure("not_delivered", "Dragging a handle needs the debugger");
  if (task.do === "press") {
    const spot = await aim(targetFor(frame, task.line, selector), "press").catch((error) => {
      if (error instanceof Failure) return error;
      throw error;
    });
    if (spot instanceof Failure) return spot;
    await useMouse(call, spot, clickSteps());
  }
  if (task.do === "insert") await call.input.call(frame, "synthesizeText", task.id, task.text);
  const keys =
    task.do === "key" ? Array(task.times).fill(task.key) : task.do === "type" ? [...task.text] : [];
  for (const key of keys) await pressKey(call, await keySteps(key), frame);
  return undefined;
}

/**
 * @param {{code: string, line: import("../targets.js").Line, cause: Words, nextStep: Words}} step
 * @param {string} value
 */
function failureOf({ code, line, cause, nextStep }, value) {
  /** @type {Record<string, string>} */
  const openings = {
    unknown_option: `Option not found: ${JSON.stringify(value)}`,
    bad_value: `Invalid argument: ${label(line)} ${textOf(cause)}`,
    value_differs: `The page did not keep the value: ${textOf(cause)}`,
  };
  return new Failure(
    code,
    `${openings[code] ?? `${label(line)} ${textOf(cause)}`}. ${textOf(nextStep)}`,
  );
}

/**
 * @param {any} insert
 * @returns {string}
 */
function textOf(insert) {
  if (Array.isArray(insert)) return insert.map(textOf).join(", ");
  if (typeof insert !== "object") return JSON.stringify(insert);
  if (insert.own) return String.raw({ raw: insert.own }, ...insert.inserts.map(textOf));
  return (
    label(insert) + (insert.value === undefined ? "" : `, which holds ${textOf(insert.value)}`)
  );
}
