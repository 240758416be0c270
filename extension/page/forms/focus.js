// Moving the focus, and telling where it is.

/**
 * Focuses a field, with all of its text selected or the caret at its end.
 * @param {number} id
 * @param {boolean} selectAll
 * @returns {Promise<boolean>} whether it took the focus
 */
async function focusField(id, selectAll) {
  const field = elementOf(id);
  const host =
    (isCodeEditor(field) ? codeInputOf(field) : lineageOf(field).find(isEditor)) ?? field;
  if (!(field instanceof HTMLElement && host instanceof HTMLElement) || !host.isConnected)
    return false;
  await focusAndYield(host);
  if (!host.isConnected) throw replacedOnFocus(id);
  if (!encloses(host, focusedElement())) return false;
  if (isCodeEditor(field)) selectInCode(selectAll);
  else if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    field.select();
    // Email and number fields have no `setSelectionRange`.
    if (!selectAll) getSelection()?.modify("move", "forward", "documentboundary");
  } else if (field.isContentEditable) {
    getSelection()?.selectAllChildren(field);
    if (!selectAll) getSelection()?.collapseToEnd();
    // An editor with a model of its own learns of the selection from an event, a task or more later.
    await Promise.race([untilSelectionIsTold(), nextFrame()]);
    await nextTask();
  }
  [textAtFocus, mutationsAtFocus] = [textIn(field), watch.mutations];
  expectInput(field, host);
  return encloses(host, focusedElement());
}

/**
 * The page's focus handlers may change the element, replace it or move the focus on, and a
 * framework does so a moment later.
 * @param {Element} element
 */
async function focusAndYield(element) {
  moveFocusTo(element);
  await nextTask();
}

/** @param {number} id */
function replacedOnFocus(id) {
  const successor = presentElementOf(id);
  const { value = "" } = summaryOf(successor);
  const holds = isPassword(successor) ? "" : `; it now holds ${JSON.stringify(value)}`;
  const fate = successor.isConnected ? "replaced" : "removed";
  return new Refusal(
    "value_differs",
    `the page ${fate} the field when it got the focus${successor.isConnected ? holds : ""}`,
  );
}

/** @param {Element} target */
function moveFocusTo(target) {
  const element = (isCodeEditor(target) && codeInputOf(target)) || target;
  const before = focusedElement();
  if (element instanceof HTMLElement || element instanceof SVGElement)
    element.focus({ preventScroll: true });
  const after = focusedElement();
  if (after && after !== before) focusedOnPurpose.add(after);
  if (!document.hasFocus() && after !== before) announceFocus(before, after);
}

/**
 * The browser tells only a page that has the focus itself.
 * @param {Element | null} before
 * @param {Element | null} after
 */
function announceFocus(before, after) {
  for (const [target, type] of /** @type {const} */ ([
    [before, "blur"],
    [before, "focusout"],
    [after, "focus"],
    [after, "focusin"],
  ])) {
    target?.dispatchEvent(new FocusEvent(type, { bubbles: /in|out/.test(type), composed: true }));
  }
}

function untilSelectionIsTold() {
  return waitFor((resolve) =>
    document.addEventListener("selectionchange", resolve, { once: true }),
  );
}

/** @param {Element} element */
function takeFocusFrom(element) {
  if (
    element !== focusedElement() ||
    !(element instanceof HTMLElement || element instanceof SVGElement)
  )
    return;
  element.blur();
  if (!document.hasFocus()) announceFocus(element, null);
}

/** @type {WeakSet<EventTarget>} What got the focus from a press, from Tab or from us. */
const focusedOnPurpose = new WeakSet();

/** @param {Document} root */
function watchFocus(root) {
  const options = { capture: true, passive: true };
  const note = (/** @type {Event} */ event) => focusedOnPurpose.add(event.composedPath()[0]);
  root.addEventListener("pointerdown", note, options);
  root.addEventListener("keyup", (event) => event.key === "Tab" && note(event), options);
}

/**
 * Whether the page has opened a field to be edited now, as for a new name or a cell. It may drop
 * the text, and the field, when the focus leaves.
 * @param {Element} field
 */
function wasFocusedByPage(field) {
  const form = formAround(field);
  return field === focusedElement() && !focusedOnPurpose.has(field) && !(form && submitterOf(form));
}
