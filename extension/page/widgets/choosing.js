// Choosing in a select, combobox or menu that the page built: open, find, press, leave, read back.

/**
 * @param {Element} field
 * @param {string} value
 * @returns {Steps<Result>}
 */
async function* setWidget(field, value) {
  const isText = isSearchBox(field);
  if (isText && isSiteSearch(field)) return yield* setText(field, value);
  const widget = new Widget(field).noteScreen();
  const earlier = isText ? textIn(field) : "";
  const list = value === "" ? [] : listIn(value);
  if (list?.length === 0) return yield* emptyWidget(widget);
  yield* openWidget(widget);

  const mirror = widget.mirror();
  const isDead = widget.popups().length === 0 && !searchBoxOf(widget);
  if (isDead && mirror) return yield* setNativeSelect(value, mirror);
  if (isDead) {
    const nextStep = words`It was clicked: see below what that did.`;
    throw new Setback("not_a_field", words`opened no list`, nextStep);
  }
  const isSplit =
    value.includes(",") &&
    (widget.takesSeveral() || (widget.tags().length > 0 && namesOptions(widget, value))) &&
    !optionsNamed(widget.options(), value).isExact;
  const names = list ?? (isSplit ? commaListIn(value) : [value]);
  return yield* finishChoosing(widget, names, list !== undefined || isSplit, earlier);
}

/**
 * @param {Widget} widget
 * @param {string} value names with commas
 */
function namesOptions(widget, value) {
  const options = widget.options();
  return commaListIn(value).every((name) => optionsNamed(options, name).isExact);
}

/**
 * @param {Widget} widget
 * @param {string[]} names
 * @param {boolean} isWhole whether it is to hold nothing else
 * @param {string} [earlier] the text to put back if no option fits
 * @returns {Steps<Result>}
 */
async function* finishChoosing(widget, names, isWhole, earlier) {
  const before = widget.shownTexts();
  /** @type {Choice[]} */
  const choices = [];
  const isSeveral = names.length > 1 || widget.takesSeveral();
  try {
    for (const [at, name] of names.entries()) {
      const choice = yield* choose(widget, name, { isSeveral, isLast: at === names.length - 1 });
      if (Array.isArray(choice)) return yield* keepFreeText(widget, name, choice);
      choices.push(choice);
    }
    if (isWhole && isSeveral) {
      yield* removeOthers(widget, choices);
      // Backspace may have taken some that were wanted.
      const isLost = (/** @type {Choice} */ choice) => !showsChoice(widget, choice, before);
      const lost = (yield* backspaceOthers(widget, choices))
        ? names.filter((_, at) => isLost(choices[at]))
        : [];
      for (const name of lost)
        yield* choose(widget, name, { isSeveral, isLast: name === lost.at(-1) });
    }
  } catch (error) {
    if (!(error instanceof Setback || error instanceof Stuck)) throw error;
    setting.isGiven = false;
    yield* abandon(widget, earlier);
    if (error instanceof Setback && choices.length > 0)
      error.nextStep = words`It now holds ${widget.holdings()}. ${error.nextStep}`;
    throw error;
  }
  yield* leave(widget);

  let missing = choices.filter((choice) => !showsChoice(widget, choice, before));
  if (missing.length > 0 && widget.field.isConnected)
    missing = yield* stillUnmarked(widget, missing);
  // A field that the choice has taken off the page has had it.
  if (!widget.field.isConnected) return { element: elementOf(setting.id), read: () => "" };
  const extra = isWhole && isSeveral ? othersIn(widget, choices) : [];
  if (missing.length > 0)
    throw valueDiffers(
      widget.result(),
      words`${missing.map(({ option }) => option.label)} was chosen`,
    );
  if (extra.length > 0) throw valueDiffers(widget.result(), words`${extra} was to be removed`);
  const result = widget.result();
  const labels = choices.map(({ option }) => option.label);
  const isPlain = labels.every((label) => bareName(result.read()).includes(bareName(label)));
  return isPlain ? result : { ...result, note: words`chose ${labels}` };
}

/**
 * @typedef {object} Choice
 * @property {Option} option
 * @property {string[]} others the labels of the options beside it
 * @property {boolean} [wasIgnored] the list stayed as it was, so text in the search box proves nothing
 */

/**
 * @param {Widget} widget
 * @param {string} name
 * @param {{isSeveral: boolean, isLast: boolean}} place
 * @returns {Steps<Choice | Option[]>} the options that there are, if the name stays as free text
 */
async function* choose(widget, name, { isSeveral, isLast }) {
  const tag = isSeveral && widget.tags().find(({ text }) => comparable(text) === comparable(name));
  if (tag) return { option: plainOption(widget.field, tag.text), others: [] };
  yield* openWidget(widget);
  const { seen, caveat } = yield* lookFor(widget, name);
  const isFree =
    setting.request.way === "fill" &&
    isSearchBox(widget.field) &&
    optionsNamed(seen, name).fitting.length === 0;
  if (isFree && !isSeveral && textIn(widget.field) === name) return seen;
  if (isFree && isSeveral && (yield* createTag(widget, name)))
    return { option: plainOption(widget.field, name), others: [] };

  const option = optionNamed(seen, name, caveat);
  const choice = {
    option,
    others: seen.filter((other) => other !== option).map(({ label }) => label),
  };
  const find = () =>
    widget
      .options()
      .find(
        (now) =>
          now.label === option.label && now.group === option.group && now.value === option.value,
      ) ?? widget.options().find((now) => now.label === option.label);
  const isTyped = isSearchBox(widget.field) && textIn(widget.field) !== "";
  // A second press would take it out again.
  const isHeld =
    isMarked(find()?.element ?? option.element) &&
    !isTyped &&
    (showsChoice(widget, choice, widget.shownTexts()) ||
      (isTicked(option.element) && widget.tags().length === 0));
  if (isHeld) return choice;

  const look = () =>
    JSON.stringify([
      widget.options().map((now) => [now.label, isMarked(now.element)]),
      widget.shownTexts(),
    ]);
  const earlier = look();
  setting.isGiven = isLast;
  yield* press(() => pressablePartOf(find() ?? option, name));
  await awaitReaction();
  return { ...choice, wasIgnored: look() === earlier };
}

/**
 * A row may hold more than one thing to press, so the press goes on the words that were named.
 * @param {Option} option
 * @param {string} name
 */
function pressablePartOf({ element }, name) {
  const pieces = piecesIn(element);
  const holder = (pieces.find(({ text }) => bareName(text) === bareName(name)) ?? pieces[0])
    ?.holder;
  const isPlain = !element.matches(OPTION_CSS) || element.matches("[role=treeitem],[role=row]");
  return holder && isPlain && getComputedStyle(holder).pointerEvents !== "none" ? holder : element;
}
