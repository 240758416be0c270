// Form fields: the parts of filling one that real input cannot do.

const PICKED_TYPES = wordSet("date time datetime-local month week color range");
const BUTTON_TYPES = wordSet("button submit reset image file hidden");

/**
 * The field that an element stands for, and how it takes a value.
 * @param {number} id
 */
function fieldFor(id) {
  const element = elementOf(id);
  const field = codeEditorFor(element) ?? (fieldKindOf(element) ? element : fieldInside(element));
  if (!field) return null;
  const line = field === element ? undefined : publishSummary(field);
  return { kind: fieldKindOf(field), line };
}

/** @param {Element} element */
function fieldKindOf(element) {
  if (isToggle(element)) return "toggle";
  if (isCodeEditor(element)) return "code";
  if (element instanceof HTMLSelectElement) return "select";
  if (element instanceof HTMLInputElement) {
    if (BUTTON_TYPES.has(element.type)) return null;
    return PICKED_TYPES.has(element.type) ? "picked" : "text";
  }
  if (element instanceof HTMLTextAreaElement) return "text";
  if (element instanceof HTMLElement && element.isContentEditable) return "editor";
  const role = roleOf(element);
  if (role === "radiogroup" || element.matches("fieldset:has([type=radio])")) return "toggle";
  const opensList = element.getAttribute("aria-haspopup") === "listbox";
  return opensList || role === "combobox" || role === "listbox" ? "popup" : null;
}

/**
 * The control of a label, or the only field in a wrapper.
 * @param {Element} element
 */
function fieldInside(element) {
  const control = element instanceof HTMLLabelElement && element.control;
  const candidates = control
    ? [control]
    : [...queryDeep("input,textarea,select,[contenteditable]", element)];
  const fields = new Set(
    candidates
      .map((field) => codeEditorFor(field) ?? field)
      .filter((field) => control || (fieldKindOf(field) && isReachable(field))),
  );
  return fields.size === 1 ? [...fields][0] : undefined;
}

/**
 * Focuses a field, with all of its text selected or the caret at its end.
 * @param {number} id
 * @param {boolean} selectAll
 * @returns {boolean} whether it took the focus
 */
function focusField(id, selectAll) {
  const field = elementOf(id);
  const host =
    (isCodeEditor(field) ? codeInputOf(field) : lineageOf(field).find(isEditor)) ?? field;
  if (!(field instanceof HTMLElement && host instanceof HTMLElement)) return false;
  host.focus({ preventScroll: true });
  if (isCodeEditor(field)) selectInCode(selectAll);
  else if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    field.select();
    // Email and number fields have no `setSelectionRange`.
    if (!selectAll) getSelection()?.modify("move", "forward", "documentboundary");
  } else if (field.isContentEditable) {
    getSelection()?.selectAllChildren(field);
    if (!selectAll) getSelection()?.collapseToEnd();
  }
  textAtFocus = textIn(field);
  return encloses(host, focusedElement());
}

let textAtFocus = "";

/**
 * What a field holds after keys were typed. They were refused if they had no effect at all.
 * @param {number} id
 */
async function readTyped(id) {
  await nextTask();
  const field = elementOf(id);
  const isRefused =
    textIn(field) === textAtFocus && field === focusedElement() && !hasVisibleChange();
  return { match: isRefused ? "different" : "same", line: publishActedOn(field) };
}

/**
 * What a field holds, compared with what it should.
 * @param {number} id
 * @param {string} wanted
 */
async function readBack(id, wanted) {
  // A framework may rewrite the value, or move the focus, in a task of its own.
  await nextTask();
  const field = elementOf(id);
  const held = textIn(field);
  const spaced = (/** @type {string} */ text) => (isEditor(field) ? collapse(text) : text);
  const focused = focusedElement();
  let match = "different";
  if (isCodeEditor(field)) match = holdsCode(field, wanted) ? "same" : match;
  else if (!field.isConnected || spaced(held) === spaced(wanted)) match = "same";
  else if (isReformatted(held, wanted)) match = "reformatted";
  else if (focused && focused !== field && fieldKindOf(focused) === "text") match = "advanced";
  return { match, line: publishActedOn(field) };
}

/**
 * Whether a mask has only dressed a text up: `5551234` as `+1 (555) 1234`, `12.5` as `$12.50`.
 * @param {string} held
 * @param {string} wanted
 */
function isReformatted(held, wanted) {
  const bare = (/** @type {string} */ text) => text.replace(/[^\p{L}\p{N}]/gu, "").toLowerCase();
  const isAmount = /^-?\d+(\.\d+)?$/.test(wanted);
  if (isAmount && /\d/.test(held) && Number(held.replace(/[^\d.-]/g, "")) === Number(wanted))
    return true;
  // Dropping a point or a sign makes another number.
  const lostItsPoint = /^(-\d+|-?\d+[.,]\d+)$/.test(wanted) && /^\d+$/.test(held);
  if (bare(wanted) === "" || lostItsPoint) return false;
  return bare(held) === bare(wanted) || (held.startsWith("+") && bare(held).endsWith(bare(wanted)));
}

/**
 * Whether a field that did not keep a text may take it key by key. One that consumed the text
 * (as a field of tags does) would get it twice.
 * @param {number} id
 * @param {string} text
 */
function wantsKeys(id, text) {
  return (
    textIn(elementOf(id)) !== "" ||
    !compareWithBaseline().after.some(
      (line) => line.name.length > 1 && text.includes(line.name.replace(/\W+$/, "")),
    )
  );
}

/**
 * The line of an element that was just acted on, whose ref outlives the action.
 * @param {Element} element
 */
function publishActedOn(element) {
  renewRefsAround(element);
  return publishSummary(element);
}

/**
 * Tells the page that the edit is complete. The browser would wait until the focus leaves,
 * and moving the focus would close a list of suggestions.
 * @param {number} id
 */
function commitField(id) {
  const field = elementOf(id);
  if (field !== focusedElement() || !field.matches("input,textarea")) return;
  const committed = textIn(field);
  field.dispatchEvent(new Event("change", { bubbles: true }));
  const dropRepeat = (/** @type {Event} */ event) => {
    const isRepeat = event.isTrusted && event.target === field && textIn(field) === committed;
    if (isRepeat) event.stopImmediatePropagation();
  };
  rootOf(field).addEventListener("change", dropRepeat, { capture: true, once: true });
}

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
function pickValue(id, value) {
  const field = /** @type {HTMLInputElement} */ (elementOf(id));
  field.focus({ preventScroll: true });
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

/**
 * Tells the page of a value that we set, and sees whether it stays.
 * @param {HTMLInputElement | HTMLSelectElement} field
 */
async function announceChange(field) {
  const value = field.value;
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
  // A framework that refuses the value puts the old one back in a microtask.
  await nextTask();
  return { match: field.value === value ? "same" : "different", line: publishActedOn(field) };
}

/**
 * The button that sends a field's form, if the form has one.
 * @param {number} id
 * @param {boolean} unlessEnterWorks
 */
function submitButtonOf(id, unlessEnterWorks) {
  const field = elementOf(id);
  if (unlessEnterWorks && field instanceof HTMLInputElement && fieldKindOf(field) === "text")
    return null;
  const form =
    "form" in field && field.form instanceof HTMLFormElement ? field.form : field.closest("form");
  const button = [...rootOf(field).querySelectorAll("button,input")].find(
    (each) =>
      (each instanceof HTMLButtonElement || each instanceof HTMLInputElement) &&
      form !== null &&
      each.form === form &&
      /^(submit|image)$/.test(each.type) &&
      isShown(each),
  );
  return button ? publishSummary(button) : null;
}

/** The focused control, if this frame has the focus. */
function focusedLine() {
  const input = focusedElement();
  const focused = input && (codeEditorFor(input) ?? input);
  const isOwn = focused && (focused !== document.body || isEditor(focused));
  // It is asked for just before a key is pressed, which makes it the key's target.
  if (isOwn) watch.targets.add(focused);
  return isOwn && document.hasFocus() && roleOf(focused) !== "iframe"
    ? publishSummary(focused)
    : null;
}

/**
 * Focuses an element, or the control of a label.
 * @param {number} id
 */
function focusElement(id) {
  const named = elementOf(id);
  const element = named instanceof HTMLLabelElement ? (named.control ?? named) : named;
  if (isDisabled(element)) throw new Refusal("disabled", "the element is disabled");
  element.scrollIntoView({ block: "nearest", behavior: "instant" });
  moveFocusTo(element);
  if (!encloses(element, focusedElement()))
    throw new Refusal("not_delivered", "the element does not take the focus");
}

/** @param {Element} target */
function moveFocusTo(target) {
  const element = (isCodeEditor(target) && codeInputOf(target)) || target;
  const before = focusedElement();
  if (element instanceof HTMLElement || element instanceof SVGElement)
    element.focus({ preventScroll: true });
  const after = focusedElement();
  // The browser tells only a page that has the focus itself.
  if (document.hasFocus() || after === before) return;
  for (const [target, type] of /** @type {const} */ ([
    [before, "blur"],
    [before, "focusout"],
    [after, "focus"],
    [after, "focusin"],
  ])) {
    target?.dispatchEvent(new FocusEvent(type, { bubbles: /in|out/.test(type), composed: true }));
  }
}

/** @param {number} id */
async function readAsItIs(id) {
  await nextTask();
  return { match: "same", line: publishActedOn(elementOf(id)) };
}
