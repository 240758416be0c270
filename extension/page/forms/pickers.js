// Native inputs for dates, times, colours and ranges. They have no text to type into.

/**
 * The form that the input takes, if the value has another.
 * @param {HTMLInputElement} field
 * @param {string} value
 */
function formNeededFor(field, value) {
  const trial = /** @type {HTMLInputElement} */ (field.cloneNode());
  trial.value = value;
  if (trial.type === "range") {
    const [min, max] = limitsOf(trial);
    const isWithin = value.trim() !== "" && Number(value) >= min && Number(value) <= max;
    return isWithin ? undefined : words`a number from ${min} to ${max}`;
  }
  const isTime = trial.type === "datetime-local" && trial.value !== "";
  if (trial.value.toLowerCase() === value.toLowerCase() || isTime) return undefined;
  /** @type {Record<string, Words>} */
  const forms = {
    date: words`YYYY-MM-DD`,
    time: words`HH:MM`,
    "datetime-local": words`YYYY-MM-DDTHH:MM`,
    month: words`YYYY-MM`,
    week: words`YYYY-Www`,
    color: words`#rrggbb`,
  };
  return forms[trial.type] ?? words`another kind of value`;
}

/** @param {HTMLInputElement} range */
function limitsOf(range) {
  return [Number.parseFloat(range.min || "0"), Number.parseFloat(range.max || "100")];
}

/**
 * @param {Element} element
 * @param {string} given
 * @returns {Steps<Result>}
 */
async function* setPicked(element, given) {
  const field = /** @type {HTMLInputElement} */ (element);
  if (field.type === "range") return yield* setRange(field, given);
  const date = field.type === "date" && parseDate(given);
  const value = date ? isoOf(date) : given;
  const form = formNeededFor(field, value);
  if (form) throw badValue(form, given);
  yield* give();
  const isTaken = await pickValue(field, value);
  const held = field.value;
  if (isTaken) await commit(field);
  const result = { element: presentField(), read: () => field.value };
  if (!isTaken || field.value !== held) throw valueDiffers(result);
  return result;
}

/**
 * @param {Words} form
 * @param {string} value
 */
function badValue(form, value) {
  return new Setback("bad_value", words`takes ${form}, not ${value}`, words`Give it in that form.`);
}

/**
 * @param {HTMLInputElement} field
 * @param {string} value
 * @returns {Promise<boolean>} whether it then has it
 */
async function pickValue(field, value) {
  const { type } = field;
  await focusAndYield(field);
  const isEditable = field.isConnected && !isDisabled(field) && !isReadOnly(field);
  if (!isEditable || field.type !== type || formNeededFor(field, value)) return false;
  // This world's setter bypasses React's value tracker, so React sees the change.
  field.value = value;
  return announceChange(field);
}
