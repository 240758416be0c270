// Dates, times, colours and ranges.

/**
 * The form that a date, time, colour or range takes, if the value has another.
 * @param {number} id
 * @param {string} value
 */
function formNeededFor(id, value) {
  const trial = /** @type {HTMLInputElement} */ (elementOf(id).cloneNode());
  trial.value = value;
  const isNumber = trial.type === "range" && Number(trial.value) === Number(value);
  const isTime = trial.type === "datetime-local" && trial.value !== "";
  const fits = trial.value.toLowerCase() === value.toLowerCase() || isNumber || isTime;
  return fits ? null : expectedFormOf(trial);
}

/**
 * Sets a date, time, colour or range. These have no text to type into.
 * @param {number} id
 * @param {string} value
 */
async function pickValue(id, value) {
  const field = /** @type {HTMLInputElement} */ (elementOf(id));
  await focusAndYield(field);
  const isEditable = field.isConnected && !isDisabled(field) && !isReadOnly(field);
  if (!isEditable || formNeededFor(id, value)) return readUnchanged(id);
  // This world's setter bypasses React's value tracker, so React sees the change.
  field.value = value;
  return announceChange(field);
}

/** @param {HTMLInputElement} field */
function expectedFormOf(field) {
  /** @type {Record<string, string>} */
  const forms = {
    date: "YYYY-MM-DD",
    time: "HH:MM",
    "datetime-local": "YYYY-MM-DDTHH:MM",
    month: "YYYY-MM",
    week: "YYYY-Www",
    color: "#rrggbb",
  };
  const limit = (/** @type {string} */ text, /** @type {number} */ usual) =>
    Number.parseFloat(text || String(usual));
  const range = `a number from ${limit(field.min, 0)} to ${limit(field.max, 100)}`;
  return forms[field.type] ?? `${range} in steps of ${limit(field.step, 1) || "any size"}`;
}
