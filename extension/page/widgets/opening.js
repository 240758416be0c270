// Opening a widget's list, and leaving it closed.

/**
 * @param {Widget} widget
 * @returns {Steps}
 */
async function* openWidget(widget) {
  const isOpen = () => widget.popups().length > 0;
  if (isOpen()) return;
  const wasShown = shownNearViewport().length;
  yield* press(() => widget.opener() ?? widget.field);
  await awaitReaction(isSearchBox(widget.field) && !isPageAtWork() ? undefined : isOpen);
  if (isOpen() || isSearchBox(widget.field)) return;
  if (shownNearViewport().length < wasShown - 2) {
    // It was open, with nothing to tell that by, and the press has closed it.
    widget.noteScreen();
    yield* press(() => widget.opener() ?? widget.field);
  } else if (opensList(widget.field) && encloses(widget.box, focusedElement())) {
    yield* pressKeyTimes("ArrowDown");
  } else yield { do: "settle" };
  await awaitReaction(isOpen);
}

/**
 * Takes the focus away and closes the list, with as little input as will do. Escape may close
 * a dialog around the field too, so it comes last unless the list has the focus.
 * @param {Widget} widget
 * @returns {Steps}
 */
async function* leave(widget) {
  const isClosed = () =>
    widget.floatingPopups().length === 0 || widget.field.getAttribute("aria-expanded") === "false";
  const listHasFocus = () =>
    widget.floatingPopups().some((popup) => encloses(popup, focusedElement()));
  if (!isClosed() && listHasFocus()) {
    yield* pressKeyTimes("Escape");
    await awaitReaction();
  }
  const focused = focusedElement();
  if (focused && (encloses(widget.area, focused) || listHasFocus())) takeFocusFrom(focused);
  await awaitReaction();
  if (isClosed()) return;
  pressBeside(widget);
  await awaitReaction();
  if (isClosed()) return;
  if (isSearchBox(widget.field)) {
    moveFocusTo(widget.field);
    yield* pressKeyTimes("Escape");
    takeFocusFrom(widget.field);
  } else yield* press(() => widget.opener() ?? widget.field);
  await awaitReaction();
}

/**
 * A list closes on a press outside it. A real one would have to land on something.
 * @param {Widget} widget
 */
function pressBeside({ area }) {
  const outside = lineageOf(parentOf(area)).find((step) => !isControl(step));
  const options = { bubbles: true, composed: true, view: window };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup"])
    outside?.dispatchEvent(
      new (type.startsWith("pointer") ? PointerEvent : MouseEvent)(type, options),
    );
}

/**
 * Puts back the text that a search has replaced, and leaves.
 * @param {Widget} widget
 * @param {string} [earlier]
 * @returns {Steps}
 */
async function* abandon(widget, earlier) {
  const search = searchBoxOf(widget);
  const text = search === widget.field ? earlier : "";
  if (search && text !== undefined && textIn(search) !== text) {
    if (text) yield* searchFor(widget, search, text, () => false);
    else yield* clearText(search);
  }
  yield* leave(widget);
}
