// Typing into a list's search box, and text that stays there.

/** @type {Element | null} A field that was left with the focus, and with its suggestions open. */
let leftSuggesting = null;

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
