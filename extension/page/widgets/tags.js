// Fields that hold several things: adding a tag, and taking out what is not wanted.

/**
 * The tags that a value names, if a text field is one of tags. Enter may send an ordinary one.
 * @param {Element} field
 * @param {string} value
 */
function tagsFor(field, value) {
  if (field.localName === "textarea" || isPassword(field) || isCodeEditor(field)) return undefined;
  const widget = new Widget(field);
  const lineage = lineageOf(field);
  const frame = lineage.slice(0, lineage.indexOf(widget.box) + 1);
  const isNamedSo = /(^|[^a-z])(tag|chip|token|pill)(s|ify|field|input)?([^a-z]|$)/i.test(
    frame.slice(1).map(markupWordsOf).join(" "),
  );
  const tags = widget.tags();
  const hasTags = tags.some(
    ({ remover }) =>
      field.compareDocumentPosition(remover) & Node.DOCUMENT_POSITION_PRECEDING || tags.length > 1,
  );
  const list = listIn(value);
  if (hasTags || isNamedSo)
    return list
      ? { names: list, isWhole: true }
      : { names: commaListIn(value), isWhole: value === "" };
  const wraps = frame.slice(1).some((step) => getComputedStyle(step).flexWrap === "wrap");
  const label = `${nameOf(field, "textbox")} ${field.getAttribute("placeholder")}`;
  const isBare =
    widget.box !== field &&
    widget.box.getBoundingClientRect().width > field.getBoundingClientRect().width + 60;
  const mayBe = wraps || isBare || /\b(tags?|labels|keywords|enter|add)\b/i.test(label);
  return list && mayBe ? { names: list, isWhole: true } : undefined;
}

/**
 * @param {Element} field
 * @param {{names: string[], isWhole: boolean}} wanted
 * @returns {Steps<Result>}
 */
async function* setTags(field, { names, isWhole }) {
  const widget = new Widget(field).noteScreen();
  const choices = names.map((name) => ({ option: plainOption(field, name), others: [] }));
  if (isWhole) yield* removeOthers(widget, choices);
  yield* addTags(widget, choices);
  if (isWhole && (yield* backspaceOthers(widget, choices))) yield* addTags(widget, choices);
  yield* leave(widget);
  const isRight =
    choices.every(({ option }) => widget.hasTag(option.label)) &&
    !(isWhole && othersIn(widget, choices).length > 0);
  if (!isRight) throw valueDiffers(widget.result());
  return widget.result();
}

/**
 * @param {Widget} widget
 * @param {Choice[]} choices each gets the suggestion that stands for it, if there is one
 * @returns {Steps}
 */
async function* addTags(widget, choices) {
  const names = choices.map(({ option }) => option.label);
  for (const [at, name] of names.entries()) {
    if (widget.hasTag(name)) continue;
    yield* searchFor(widget, widget.field, name, () => !isPageAtWork());
    const [listed] = optionsNamed(widget.suggestions(), name).fitting;
    setting.isGiven = at === names.length - 1;
    if (listed) yield* press(() => pressablePartOf(listed, name));
    else yield* pressEnterForTag(widget);
    await awaitReaction(() => widget.hasTag(listed?.label ?? name));
    if (listed) choices[at].option = listed;
    if (!widget.hasTag(listed?.label ?? name))
      throw valueDiffers(widget.result(), words`${name} was entered as a tag`);
  }
}

/**
 * In a field that is not one of tags after all, Enter must not send the form.
 * @param {Widget} widget
 * @returns {Steps}
 */
async function* pressEnterForTag({ field }) {
  const stop = (/** @type {Event} */ event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  // The signal ends it if the hub never comes back.
  rootOf(field).addEventListener("submit", stop, {
    capture: true,
    signal: AbortSignal.timeout(5000),
  });
  yield { do: "type", text: "\n", id: refIdOf(field) };
  rootOf(field).removeEventListener("submit", stop, { capture: true });
}

/**
 * Makes a tag of the text in a list's search box. Enter would take whichever option is highlighted,
 * so it is pressed only where there is none.
 * @param {Widget} widget
 * @param {string} name
 * @returns {Steps<boolean>} whether it is there
 */
async function* createTag(widget, name) {
  const options = widget
    .options()
    .filter(({ element, isDisabled }) => takesClicks(element) && !isDisabled);
  const offer = options.find(({ label }) => label.includes(name) && !hasUnquoted(label, name));
  if (offer) {
    yield* press(() => pressablePartOf(offer, name));
    await awaitReaction(() => widget.hasTag(name));
  }
  const search = searchBoxOf(widget);
  if (search && textIn(search) === name && options.every((option) => option === offer)) {
    await focusOrFail(search, false);
    yield* pressEnterForTag(widget);
    await awaitReaction(() => widget.hasTag(name));
  }
  return widget.hasTag(name);
}

/**
 * What a widget holds beside the choices.
 * @param {Widget} widget
 * @param {Choice[]} choices
 */
function othersIn(widget, choices) {
  const options = choices.map(({ option }) => option);
  const listed = new Set(choices.flatMap(({ others }) => others));
  const chosen = [...(widget.mirror()?.selectedOptions ?? [])]
    .filter(({ value }) => value)
    .map(({ label }) => collapse(label));
  const items = widget
    .shownTexts()
    .flatMap((text) => (listed.has(text) ? text : text.split(/,\s(?:and\s)?|\sand\s/)));
  const ticked = widget
    .options()
    .filter(({ element }) => isTicked(element))
    .map(({ label }) => label);
  const held = [
    ...widget.textsBuiltLike(options.map(({ label }) => label)),
    ...chosen,
    ...widget.tags().map(({ text }) => text),
    ...items.filter((item) => listed.has(item)),
    ...ticked,
  ];
  return [...new Set(held)].filter(
    (text) => optionsNamed(options, text, "label").fitting.length === 0,
  );
}

/**
 * Takes each out by its cross, or else by pressing it in the list.
 * @param {Widget} widget
 * @param {Choice[]} choices
 * @returns {Steps}
 */
async function* removeOthers(widget, choices) {
  if (widget.tags().length === 0 && choices.length > 0 && !isSearchBox(widget.field))
    yield* openWidget(widget);
  const tried = new Set();
  for (;;) {
    const text = othersIn(widget, choices).find((other) => !tried.has(other));
    if (text === undefined || isOutOfTime()) return;
    tried.add(text);
    const cross = () => widget.tags().find((tag) => tag.text === text)?.remover;
    if (cross() && !isOnTop(cross() ?? widget.box)) yield* leave(widget);
    if (cross()) yield* press(cross);
    else {
      yield* openWidget(widget);
      yield* lookFor(widget, text);
      const find = () => optionsNamed(widget.options(), text, "label").fitting[0];
      if (find()) yield* press(() => find() && pressablePartOf(find(), text));
    }
    await awaitReaction();
  }
}

/**
 * Takes tags that have no cross off the end, until none is left that is not wanted.
 * @param {Widget} widget
 * @param {Choice[]} choices
 * @returns {Steps<boolean>} whether it had to
 */
async function* backspaceOthers(widget, choices) {
  const [search, unwanted] = [searchBoxOf(widget), othersIn(widget, choices)];
  if (!search || unwanted.length === 0) return false;
  const isLeft = () => widget.shownTexts().some((text) => unwanted.includes(text));
  // The first press may only mark a tag.
  for (let presses = 2 * widget.shownTexts().length; presses > 0 && isLeft(); presses--) {
    await focusOrFail(search, true);
    yield* pressKeyTimes("Backspace");
    await awaitReaction();
  }
  return true;
}

/**
 * @param {Widget} widget
 * @returns {Steps<Result>}
 */
async function* emptyWidget(widget) {
  const tags = widget.tags().map(({ text }) => text);
  const typed = isSearchBox(widget.field) ? collapse(textIn(widget.field)) : "";
  setting.isGiven = true;
  yield* removeOthers(widget, []);
  const cross = () =>
    [...widget.box.querySelectorAll("*")].find((part) => isRemover(part) && isShown(part));
  if (typed) yield* clearText(widget.field);
  else if (cross() && isOnTop(cross() ?? widget.box)) yield* press(cross);
  await awaitReaction();

  // Only its options tell what it still holds from a placeholder.
  if (widget.shownTexts().length > 0) yield* openWidget(widget);
  await awaitReaction();
  const held = [...tags, typed, ...widget.options().map(({ label }) => label)];
  const nothing = [{ option: plainOption(widget.field, ""), others: held }];
  if (widget.takesSeveral()) yield* removeOthers(widget, nothing);
  yield* backspaceOthers(widget, nothing);
  yield* leave(widget);
  if (othersIn(widget, nothing).length > 0)
    throw valueDiffers(widget.result(), words`it was to be emptied`);
  return widget.result();
}
