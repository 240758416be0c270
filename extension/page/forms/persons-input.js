// What the live view needs of the page while a person has control.

/** @type {Set<HTMLInputElement | HTMLTextAreaElement>} */
const typedFields = new Set();

/** From now on its value is told as a password's is. */
function hideFocusedField() {
  const field = focusedElement();
  const isField = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  if (!isField || fieldKindOf(field) !== "text") return;
  typedFields.add(field);
  passwordFields.add(field);
}

function typedValues() {
  return [...typedFields].map((field) => field.value);
}

/** Returns what the fields hold. */
function concealTyping() {
  const values = typedValues();
  for (const field of typedFields) showDotsIn(field);
  typedFields.clear();
  return values;
}

/**
 * Returns whether the page has put the text where it wants it.
 * @param {string} text
 */
function offerPaste(text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const settings = { clipboardData, bubbles: true, cancelable: true, composed: true };
  return !(focusedElement() ?? document).dispatchEvent(new ClipboardEvent("paste", settings));
}

function openSelect() {
  const select = focusedElement();
  if (!(select instanceof HTMLSelectElement) || !select.matches(":open")) return null;
  // The page draws the list of one that it has styled.
  if (getComputedStyle(select).appearance === "base-select") return null;
  const options = [...select.options].map((option) => ({
    label: option.label,
    disabled: option.matches(":disabled") || Boolean(option.hidden),
    selected: option.selected,
  }));
  return { options };
}

/** @param {number | null} index */
function chooseForPerson(index) {
  const select = focusedElement();
  if (!(select instanceof HTMLSelectElement) || index === null) return;
  if (index === select.selectedIndex) return;
  select.selectedIndex = index;
  for (const type of ["input", "change"]) {
    select.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
  }
}
