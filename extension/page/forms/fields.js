// Which field an element stands for, and which steps set it.

const TEXT_KINDS = wordSet("text editor code picked");
/** Those of which one member is worked, and not the whole. */
const GROUP_KINDS = wordSet("toggle choices range rating stepper date");

const FIELD_PART_CSS = `input,textarea,select,[contenteditable],[role=combobox],[role=listbox],
  [role=slider],[role=spinbutton],[role=switch],[role=checkbox],[role=radio],[aria-haspopup]`;

/**
 * The same as `planField`, in the terms of standalone mode.
 * @param {number} id
 */
function fieldFor(id) {
  const element = elementOf(id);
  const field = fieldBehind(element, "fill");
  if (!field) return null;
  return { kind: kindOf(field), line: field === element ? undefined : publishSummary(field) };
}

/**
 * The field that an element stands for, and what of it must be within reach.
 * @param {number} id
 * @param {SettingRequest["way"]} way
 */
function planField(id, way) {
  const element = elementOf(id);
  const field =
    fieldBehind(element, way) ?? (element.matches("label") ? fieldUnder(element) : undefined);
  // The suggestions of the last field may lie over this one.
  if (leftSuggesting && leftSuggesting !== field) takeFocusFrom(leftSuggesting);
  leftSuggesting = null;
  if (!field)
    return isReachable(element) ? null : { takesText: false, isPressed: false, isShown: false };
  const kind = kindOf(field);
  const isOpened = kind === "popup" || (kind === "text" && opensList(field));
  const surface =
    GROUP_KINDS.has(kind) || isDrawnRange(field) ? undefined : surfaceFor(field, isOpened);
  const isOff = isDisabled(field) && isShown(field);
  return {
    line: field === element ? undefined : publishSummary(field),
    surface: surface && publishSummary(isOff ? field : surface),
    takesText: TEXT_KINDS.has(fieldKindOf(field) ?? ""),
    isPressed: isOpened && way !== "type",
    isShown: isReachable(surface ?? field) || isDrawnRange(field),
  };
}

/**
 * @param {Element} field
 * @param {boolean} isOpened
 */
function surfaceFor(field, isOpened) {
  const widget = new Widget(field);
  // An open list may lie over its own field.
  if (isOpened && widget.isOpen()) return undefined;
  return (
    (isOpened || (isShown(field) && !isReadOnly(field)) ? widget.opener() : undefined) ?? field
  );
}

/**
 * @param {Element} field
 * @param {SettingRequest} request
 * @returns {Steps<Result>}
 */
async function* stepsFor(field, { way, value, replaces = true }) {
  if (way === "secret") return yield* setSecret(value, replaces);
  if (way === "type") return yield* typeText(field, value, replaces);
  const kind = kindOf(field);
  if (kind === "select") return yield* setNativeSelect(value);
  if (kind === "toggle") return yield* setToggle(field, value);
  if (kind === "choices") return yield* setChoices(field, value);
  const wholeDate =
    parseDate(value) &&
    roleOf(field) === "spinbutton" &&
    lineageOf(field).slice(1, 5).find(datePartsIn);
  if (wholeDate) return yield* setDateParts(wholeDate, value);
  if (kind === "range") return yield* setRange(field, value);
  if (kind === "rating") return yield* setRating(field, value);
  if (kind === "stepper") return yield* setStepper(field, value);
  if (kind === "date") return yield* setDateParts(field, value);
  const date = parseDate(value);
  const picked = date && mayOpenCalendar(field) && (yield* pickDate(field, date));
  if (picked) return picked;
  if (
    kind === "popup" ||
    (kind === "text" && (opensList(field) || (way === "select" && !isPassword(field))))
  )
    return yield* setWidget(field, value);
  if (way === "select")
    throw new Setback("not_a_field", words`has no options`, words`browser_fill enters text.`);
  if (kind === "picked") return yield* setPicked(field, value);
  const tags = tagsFor(field, value);
  return yield* tags ? setTags(field, tags) : setText(field, value);
}

/**
 * @param {Element} element
 * @param {SettingRequest["way"]} way
 * @returns {Element | undefined}
 */
function fieldBehind(element, way) {
  const editor = codeEditorFor(element);
  if (editor) return editor;
  const control = element instanceof HTMLLabelElement ? element.control : null;
  if (control) return fieldBehind(control, way) ?? fieldInside(element);
  if (way === "type" || way === "secret") {
    return TEXT_KINDS.has(fieldKindOf(element) ?? "")
      ? element
      : (typingFieldIn(element) ?? fieldBehind(element, "fill"));
  }
  const drawn = drawnInPlaceOf(element);
  if (drawn) return drawn;
  // A list of what has been chosen is a part of its field.
  const owner = roleOf(element) === "listbox" && element.parentElement?.closest("[role=combobox]");
  if (fieldKindOf(element) || groupKindOf(element)) return owner || element;
  return fieldInside(element) ?? plainWidgetAt(element, way);
}

/** @param {Element} element */
function typingFieldIn(element) {
  const fields = fieldsIn(element).filter((field) => TEXT_KINDS.has(fieldKindOf(field) ?? ""));
  return fields.length === 1 ? fields[0] : undefined;
}

/**
 * The outermost fields in a wrapper that a person can reach, less those of an open list.
 * @param {Element} element
 */
function fieldsIn(element) {
  const parts = [...queryDeep(`${FIELD_PART_CSS},[aria-pressed]`, element)].slice(0, 200);
  const fields = [...new Set(parts.map((part) => codeEditorFor(part) ?? part))].filter(
    (field) =>
      fieldKindOf(field) && !isMirror(field) && (isReachable(field) || isDrawnRange(field)),
  );
  return fields.filter(
    (field) => !fields.some((other) => other !== field && other.contains(field)),
  );
}

/**
 * The only field in a wrapper. A button that opens the list beside a text field is a part of that.
 * @param {Element} element
 */
function fieldInside(element) {
  const fields = fieldsIn(element);
  const main = fields.length > 1 ? fields.filter((field) => !field.matches("button")) : fields;
  if (main.length === 1) return main[0];
  const handles = main.filter(isHandle);
  return handles.length === 1 && main.length === 2 ? handles[0] : undefined;
}

/**
 * The widget that a script has drawn for a hidden field, right beside it or around it.
 * @param {Element} field
 */
function drawnInPlaceOf(field) {
  const parent = field.parentElement;
  if (!parent || !isMirror(field) || !isShown(parent)) return undefined;
  const holder = parent.closest("[role=combobox],[role=listbox],[aria-haspopup]");
  // A search box may be put away while its list is closed.
  if (holder || field.matches("[role=combobox]")) return holder ?? undefined;
  for (const place of [field.nextElementSibling, field.previousElementSibling, parent]) {
    const drawn = place && isShown(place) && (fieldKindOf(place) ? place : fieldInside(place));
    if (drawn && !drawn.matches("select,input[name]")) return drawn;
  }
  if (field.localName === "select") return standInOf(field);
  const isAround = field.matches("[type=hidden]") && fieldsIn(parent).length === 0;
  return isAround && mayOpenList(parent, "fill") ? parent : undefined;
}

/**
 * A widget with no markup of a field, or the field of which an element is the arrow or the label.
 * @param {Element} element
 * @param {SettingRequest["way"]} way
 */
function plainWidgetAt(element, way) {
  const steps = lineageOf(element).slice(0, 4);
  const around = steps.find((step) => step !== element && fieldKindOf(step) === "popup");
  if (around) return around;
  for (const step of element.matches("a[href],button") ? [] : steps.slice(1)) {
    const field = fieldInside(step);
    if (field && opensList(field) && encloses(new Widget(field).box, element)) return field;
  }
  if (fieldsIn(element).length > 0 || !isShown(element)) return undefined;
  const handles = plainHandlesIn(element);
  if (handles.length === 1) return handles[0];
  return plainKindOf(element) || mayOpenList(element, way) ? element : undefined;
}
