// What kind of field an element is.

const PICKED_TYPES = wordSet("date time datetime-local month week color range");

const BUTTON_TYPES = wordSet("button submit reset image file hidden");

/**
 * What the markup says that an element is.
 * @param {Element} element
 */
function fieldKindOf(element) {
  if (isToggle(element)) return "toggle";
  if (isCodeEditor(element)) return "code";
  if (element instanceof HTMLSelectElement) return "select";
  if (element instanceof HTMLInputElement) {
    if (BUTTON_TYPES.has(element.type)) return opensList(element) ? "popup" : null;
    return PICKED_TYPES.has(element.type) ? "picked" : "text";
  }
  if (element instanceof HTMLTextAreaElement) return "text";
  if (element instanceof HTMLElement && element.isContentEditable) return "editor";
  const role = roleOf(element);
  if (role === "slider" || role === "spinbutton") return "range";
  if (role === "listbox" && !element.matches("[aria-expanded],[aria-haspopup]")) return "choices";
  if (role === "button" && element.hasAttribute("aria-pressed")) return "toggle";
  return role === "listbox" || opensList(element) ? "popup" : null;
}

/**
 * What an element is, with groups and with what has no markup of its own.
 * @param {Element} element
 * @returns {string}
 */
function kindOf(element) {
  const kind = fieldKindOf(element);
  if (kind === "text" && isReadOnly(element) && (opensList(element) || looksLikePicker(element)))
    return "popup";
  if (kind === "text" && isReadOnly(element) && stepperAround(element)) return "stepper";
  return kind ?? groupKindOf(element) ?? plainKindOf(element) ?? "popup";
}

/** @param {Element} element */
function opensList(element) {
  if (element instanceof HTMLSelectElement || Reflect.get(element, "list")) return false;
  return element.matches(
    "[role=combobox],[aria-haspopup]:not([aria-haspopup=false]),[aria-autocomplete=list],[aria-autocomplete=both]",
  );
}

/** @param {Element} input */
function looksLikePicker(input) {
  const names = lineageOf(input).slice(0, 4).map(markupWordsOf).join(" ");
  if (input.previousElementSibling?.matches("input[type=hidden][class]")) return true;
  return (
    getComputedStyle(input).cursor === "pointer" ||
    /picker|select|dropdown|calendar|pickr/i.test(names)
  );
}

/**
 * The kind of a wrapper whose fields together hold one value.
 * @param {Element} element
 */
function groupKindOf(element) {
  if (fieldKindOf(element)) return undefined;
  if (datePartsIn(element)) return "date";
  const fields = fieldsIn(element);
  if (fields.length === 2 && fields.every(isHandle)) return "range";
  const isGroup = fields.length > 1 || roleOf(element) === "radiogroup";
  return isGroup && fields.every((field) => fieldKindOf(field) === "toggle")
    ? "choices"
    : undefined;
}

/** @param {Element} element */
function plainKindOf(element) {
  if (plainHandlesIn(element).length > 0) return "range";
  if (starsIn(element).length > 0) return "rating";
  if (stepperAround(element)) return "stepper";
  return plainChoicesIn(element).length > 1 ? "choices" : undefined;
}

/**
 * A hidden field that a script keeps in step with a widget of its own.
 * @param {Element} field
 */
function isMirror(field) {
  if (!field.matches("select,textarea,input:not([type=checkbox],[type=radio],[type=range])"))
    return false;
  if (field.matches("[role=combobox],[aria-autocomplete]") && isShown(field)) return false;
  if (!isShown(field) || field.closest("[aria-hidden=true]:is(select,input,span)")) return true;
  const style = getComputedStyle(field);
  if (style.opacity === "0" && style.pointerEvents === "none") return true;
  const isTiny = (/** @type {Element} */ step) => isClippedAway(step, getComputedStyle(step));
  return field.matches("select,[tabindex='-1']") && lineageOf(field).slice(0, 3).some(isTiny);
}

/**
 * Whether an element may be pressed to see if a list opens. A button that does something else
 * must not be, so `fill` wants a sign of a list.
 * @param {Element} element
 * @param {SettingRequest["way"]} way
 */
function mayOpenList(element, way) {
  const steps = lineageOf(element).slice(0, 3);
  const near = [...steps, ...childElementsOf(element)];
  const isPressable =
    near.some((step) => isControl(step)) || getComputedStyle(element).cursor === "pointer";
  if (!isPressable) return false;
  const isHiddenList = (/** @type {Element} */ part) =>
    !part.checkVisibility({ visibilityProperty: true }) && part.querySelectorAll("*").length > 1;
  const hasSign =
    element.hasAttribute("aria-expanded") ||
    labelsOf(element).length > 0 ||
    steps.some((step) => step.previousElementSibling?.matches("label")) ||
    [...element.querySelectorAll("svg,i,span")]
      .slice(0, 9)
      .some((part) => /chevron|caret|arrow|expand/i.test(markupWordsOf(part))) ||
    /select|drop-?down|picker|combo/i.test(steps.map(markupWordsOf).join(" ")) ||
    /[▾▼⌄∨]/.test(element.textContent ?? "") ||
    [element.nextElementSibling, ...childElementsOf(element)].some(
      (part) => part && isHiddenList(part),
    );
  const acts =
    element.matches("a[href]:not([href^='#']),form button:not([type=button])") &&
    !element.hasAttribute("aria-expanded");
  return !acts && (hasSign || way === "select");
}

/**
 * The words by which a page's author calls an element.
 * @param {Element} element
 */
function markupWordsOf(element) {
  const names = ["class", "aria-label", "title", "data-testid", "data-icon"];
  return names.map((name) => element.getAttribute(name) ?? "").join(" ");
}
