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
    (showsChoice(widget, choice, widget.shownTexts()) || isTicked(option.element));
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

/** @type {Element | null} A field that was left with the focus, and with its suggestions open. */
let leftSuggesting = null;

/**
 * Whether an option has a tick of its own, which unlike `aria-selected` never means "highlighted".
 * @param {Element} option
 */
function isTicked(option) {
  const isOneOfMany =
    option.closest("[aria-multiselectable=true]") !== null &&
    option.matches("[aria-selected=true]");
  return (
    isOneOfMany || option.matches("[aria-checked=true],:has(:checked,[aria-checked=true]),.checked")
  );
}

/**
 * @param {Element} element
 * @param {string} label
 * @returns {Option}
 */
function plainOption(element, label) {
  return { element, label, parts: [], group: "", value: null, isDisabled: false };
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

/** @param {Element | null} element */
function isSearchBox(element) {
  if (!element || isReadOnly(element) || element.getAttribute("inputmode") === "none") return false;
  return /^(text|editor)$/.test(fieldKindOf(element) ?? "");
}

/** @param {Widget} widget */
function searchBoxOf(widget) {
  const parts = [widget.box, ...widget.popups()];
  const inner = parts.flatMap((part) => [...queryDeep("input,textarea", part)]);
  return [widget.field, ...inner].find(
    (field) => isSearchBox(field) && !isMirror(field) && !isDisabled(field),
  );
}

/**
 * Brings the option of that name into the list, by searching or scrolling.
 * @param {Widget} widget
 * @param {string} name
 * @returns {Steps<{seen: Option[], caveat?: Words}>} the options among which to look for it
 */
async function* lookFor(widget, name) {
  const fit = () => optionsNamed(widget.options(), name);
  const search = searchBoxOf(widget);
  if (!fit().isExact && widget.popups().length > 0) await awaitReaction();
  const listed = widget.options();
  if (fit().isExact) return { seen: listed };
  if (!search) {
    const { seen, isWhole } = await scanList(() => widget.options(), name);
    return {
      seen,
      caveat: isWhole ? undefined : words`, and more that there was no time to scroll to`,
    };
  }
  const isWholeList = !scrollerOfOptions(listed) && textIn(search) === "";
  if (fit().fitting.length > 0 && isWholeList) return { seen: listed };

  // A search may not know a label's second half, or the name of its group.
  const queries = new Set([
    name,
    collapse(
      name
        .split(" > ")
        .at(-1)
        ?.split(/,\s|\s\(/)[0],
    ),
    name,
  ]);
  /** @type {Option[]} */
  let found = [];
  for (const query of [...queries, ...(queries.size > 1 ? [name] : [])]) {
    yield* searchFor(widget, search, query, () => fit().isExact && !isPageAtWork());
    if (fit().fitting.length > 0) return { seen: widget.options() };
    const options = widget
      .options()
      .filter(
        ({ label }) => !label.includes(query) || label === query || hasUnquoted(label, query),
      );
    if (found.length === 0) found = options.filter(({ element }) => takesClicks(element));
  }
  return {
    seen: [
      ...found,
      ...listed.filter((option) => optionsNamed([option], name).fitting.length === 0),
    ],
  };
}

/**
 * Whether a label has the query as an option would, and not in quotes, as a notice does.
 * @param {string} label
 * @param {string} query
 */
function hasUnquoted(label, query) {
  return !/["'“‘«]\s*$/.test(label.slice(0, label.indexOf(query)));
}

/**
 * @param {Widget} widget
 * @param {Element} search
 * @param {string} text
 * @param {() => boolean} isFound
 * @returns {Steps}
 */
async function* searchFor(widget, search, text, isFound) {
  if (textIn(search) !== text) {
    await focusOrFail(search, true);
    const id = refIdOf(search);
    // Some lists wake only on a real key, so the last letter is one.
    const [last = "", ...rest] = [...text].reverse();
    if (rest.length > 0) yield { do: "insert", text: rest.reverse().join(""), id };
    yield { do: /\s/.test(last) ? "insert" : "type", text: last, id };
  }
  await awaitReaction(isFound);
  if (widget.popups().length > 0 || !opensList(search) || isFound()) return;
  yield { do: "settle" };
}

/**
 * Keeps a text that is none of the suggestions, if the field lets it stay.
 * @param {Widget} widget
 * @param {string} text
 * @param {Option[]} suggestions
 * @returns {Steps<Result>}
 */
async function* keepFreeText(widget, text, suggestions) {
  const { field } = widget;

  setting.isGiven = true;
  yield* leave(widget);
  if (!field.isConnected) return textResult("same");
  const match = matchOf(field, text);
  if (match === "different" && !widget.hasTag(text)) {
    const setback = unknownOption(suggestions, text);
    const held = widget.holdings();
    if (held.length > 0) setback.nextStep = words`It shows ${held}. ${setback.nextStep}`;
    throw setback;
  }
  if (match === "different") return widget.result();
  // The suggestions come back, for one of them to be clicked.
  const goOn = suggestions.some(({ label }) => bareName(label).includes(bareName(text)));
  if (goOn && match === "same") {
    yield* clearText(field);
    yield* searchFor(widget, field, text, () => widget.isOpen());
    leftSuggesting = field;
  }
  const isChoice = opensList(field) || suggestions.length > 0;
  return { ...textResult(match), ...(isChoice && { note: words`as text: no option was chosen` }) };
}

/**
 * Whether a widget that has been left shows an option as its own.
 * @param {Widget} widget
 * @param {Choice} choice
 * @param {string[]} before what it showed at first
 */
function showsChoice(widget, { option, others, wasIgnored }, before) {
  const mirror = widget.mirror();
  const mirrored = mirror
    ? nativeOptionsOf(mirror).filter(({ label }) => comparable(label) === comparable(option.label))
    : [];
  if (mirrored.length > 0) return mirrored.some(({ element }) => element.selected);

  const typed = wasIgnored && isSearchBox(widget.field) ? collapse(textIn(widget.field)) : "";
  const shown = widget.shownTexts().filter((text) => text !== typed);
  const label = bareName(option.label) || option.label;
  const items = [
    shown.join(" "),
    ...shown,
    ...shown.flatMap((text) => text.split(/,\s(?:and\s)?|\sand\s/)),
  ];
  if (items.some((text) => (bareName(text) || text) === label)) return true;

  // It may show the option shorter or longer than the list does, or beside its frame.
  const taken = new Set(others.map(bareName).filter((other) => other !== label));
  const own = new Set([
    label,
    ...segmentsOf(option.label),
    ...option.parts.map(bareName),
    bareName(option.value ?? ""),
  ]);
  const isNews = (/** @type {string} */ text) =>
    !before.includes(text) || isSearchBox(widget.field);
  return [...shown.filter(isNews), ...widget.newTexts()].some(
    (text) =>
      !taken.has(bareName(text)) &&
      [bareName(text), ...segmentsOf(text)].some((part) => part && own.has(part)),
  );
}

/**
 * A widget may show only a count or an icon. Its list then has the last word.
 * @param {Widget} widget
 * @param {Choice[]} choices
 * @returns {Steps<Choice[]>}
 */
async function* stillUnmarked(widget, choices) {
  const wasOpen = widget.popups().length > 0;
  if (widget.mirror() || (isSearchBox(widget.field) && !widget.takesSeveral())) return choices;
  yield* openWidget(widget);
  await awaitReaction();
  const marked = widget.options().filter(({ element }) => isMarked(element));
  if (!wasOpen) yield* leave(widget);
  return choices.filter(({ option }) => !marked.some(({ label }) => label === option.label));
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
