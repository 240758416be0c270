// Which field an element stands for, and how it takes a value.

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
