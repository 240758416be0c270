// Fields that offer a choice: selects, comboboxes, checkboxes and radios.

/**
 * @param {number} id a `<select>`
 * @param {string} wanted an option's value or label; for a multiple one also a JSON array of them
 * @returns {{indexes: number[], disabled: boolean} | {options: string[], total: number}}
 */
function findOption(id, wanted) {
  const select = /** @type {HTMLSelectElement} */ (elementOf(id));
  const options = [...select.options];
  const named = (/** @type {string} */ name) =>
    options.find((each) => each.value === name) ??
    options.find((each) => collapse(each.label) === name) ??
    options.find((each) => comparable(each.label) === comparable(name));
  const names = select.multiple && !named(wanted) ? namesIn(wanted) : [wanted];
  const missing = names.find((name) => !named(name));
  if (missing === undefined) {
    const chosen = names.flatMap((name) => named(name) ?? []);
    return {
      indexes: chosen.map((option) => option.index),
      disabled: chosen.some((option) => option.matches(":disabled")),
    };
  }
  const isNear = (/** @type {string} */ label) =>
    comparable(label).includes(comparable(missing).slice(0, 3));
  const labels = options.map(optionLabel).sort((a, b) => Number(isNear(b)) - Number(isNear(a)));
  return { options: labels.slice(0, MOST_OPTIONS), total: options.length };
}

/**
 * @param {string} text
 * @returns {string[]}
 */
function namesIn(text) {
  try {
    return JSON.parse(text).map(String);
  } catch {
    return [text];
  }
}

/**
 * @param {number} id
 * @param {number[]} indexes
 */
async function chooseOption(id, indexes) {
  const select = /** @type {HTMLSelectElement} */ (elementOf(id));
  const identify = (/** @type {HTMLOptionElement | undefined} */ option) =>
    JSON.stringify([option?.value, option?.label]);
  const wanted = indexes.map((index) => identify(select.options[index]));
  await focusAndYield(select);
  // Many a page loads its options anew on focus.
  const usable = [...select.options].filter((option) => !option.matches(":disabled"));
  const chosen = wanted.flatMap((each) => usable.find((option) => identify(option) === each) ?? []);
  if (!select.isConnected || select.disabled || chosen.length < wanted.length)
    return readUnchanged(id);
  select.selectedIndex = chosen[0]?.index ?? -1;
  for (const option of chosen) option.selected = true;
  return announceChange(select);
}

/**
 * The option to click in a combobox or listbox that the page built itself.
 * @param {number} id
 * @param {string} wanted an option's label or value
 */
function findPopupOption(id, wanted) {
  const field = elementOf(id);
  const listId = field.getAttribute("aria-controls") ?? field.getAttribute("aria-owns") ?? "";
  const list = roleOf(field) === "listbox" ? field : rootOf(field).getElementById(listId);
  const options = [...queryDeep("[role=option]", list ?? document)].filter(isShown);
  const labels = options.map((option) => nameOf(option, "option"));
  const option = options.find(
    (each, at) =>
      comparable(labels[at]) === comparable(wanted) || each.getAttribute("data-value") === wanted,
  );
  if (option) return { line: publishSummary(option) };
  return { options: labels.slice(0, MOST_OPTIONS), total: labels.length };
}

/**
 * Where an open combobox takes the text to search for, if it does.
 * @param {number} id
 */
function searchFieldOf(id) {
  const field = [elementOf(id), focusedElement()].find(
    (each) => each && fieldKindOf(each) === "text" && !isReadOnly(each),
  );
  return field ? publishSummary(field) : null;
}

/**
 * The checkbox, switch or radio to click so that a field has a value.
 * @param {number} id
 * @param {string} value "true" or "false", or the label or value of a radio in the group
 */
function planToggle(id, value) {
  const field = elementOf(id);
  const wanted = comparable(value);
  const radios = radiosWith(field);
  const named = radios.find(
    (radio) =>
      comparable(radio.getAttribute("value")) === wanted ||
      comparable(nameOf(radio, "radio")) === wanted,
  );
  const on = /^(true|on|yes|checked|1)$/.test(wanted);
  const off = /^(false|off|no|unchecked|0|)$/.test(wanted);
  const toggle = named ?? (isToggle(field) && (on || off) ? field : undefined);
  const checked = named !== undefined || on;
  // A click cannot clear a radio.
  if (!toggle || (radios.length > 0 && !checked && isChecked(toggle))) {
    const names = radios.map((radio) => nameOf(radio, "radio"));
    const options = radios.length > 0 ? names : ["true", "false"];
    return { options: options.slice(0, MOST_OPTIONS), total: options.length };
  }
  const needsClick = isChecked(toggle) !== checked;
  if (needsClick) expectInput(toggle);
  return { line: publishSummary(toggle), checked, needsClick };
}

/** @param {Element} field */
function radiosWith(field) {
  if (field instanceof HTMLInputElement && field.type === "radio") {
    return [...rootOf(field).querySelectorAll("input")].filter(
      (other) => other.type === "radio" && other.name === field.name && other.form === field.form,
    );
  }
  const group = roleOf(field) === "radio" ? field.closest("[role=radiogroup]") : field;
  return [...(group?.querySelectorAll("[type=radio],[role=radio]") ?? [])];
}

/**
 * @param {number} id
 * @param {boolean} checked
 */
async function readToggle(id, checked) {
  await nextTask();
  // One that left the page after its click, as a finished task does, has taken it.
  const wasClicked = !fieldsAwaitingInput.has(elementOf(id));
  const toggle = wasClicked ? elementOf(id) : presentElementOf(id);
  const holds = (wasClicked && !toggle.isConnected) || isChecked(toggle) === checked;
  return { match: holds ? "same" : "different", line: publishActedOn(toggle) };
}
