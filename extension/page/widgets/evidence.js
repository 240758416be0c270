// Whether a widget has taken a choice.

/**
 * Whether a widget that has been left shows an option as its own.
 * @param {Widget} widget
 * @param {Choice} choice
 * @param {string[]} before what it showed at first
 */
function showsChoice(widget, { option, others, wasIgnored }, before) {
  const mirror = widget.mirror();
  const namesakes = mirror
    ? nativeOptionsOf(mirror).filter(({ label }) => comparable(label) === comparable(option.label))
    : [];
  const inGroup = namesakes.filter(({ group }) => group === option.group);
  const mirrored = inGroup.length > 0 ? inGroup : namesakes;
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
  const isOwn = (/** @type {string} */ part) => part !== "" && own.has(part) && !taken.has(part);
  const hasOwnPart = (/** @type {string} */ text) =>
    !taken.has(bareName(text)) && [bareName(text), ...segmentsOf(text)].some(isOwn);
  // Outside the frame, a longer text may be a message that refuses it.
  return shown.filter(isNews).some(hasOwnPart) || widget.newTexts().map(bareName).some(isOwn);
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
  // One that shows options by name has said what it holds.
  const listed = new Set(choices.flatMap(({ others }) => others));
  if (widget.shownTexts().some((text) => listed.has(text))) return choices;
  yield* openWidget(widget);
  // Some lists call the option under the pointer selected.
  yield { do: "pointAway" };
  await awaitReaction();
  const marked = widget.options().filter(({ element }) => isMarked(element));
  if (!wasOpen) yield* leave(widget);
  return choices.filter(
    ({ option, wasIgnored }) => wasIgnored || !marked.some(({ label }) => label === option.label),
  );
}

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
 * Whether an option is marked as chosen.
 * @param {Element} option
 */
function isMarked(option) {
  const box = option.querySelector("input[type=checkbox],input[type=radio],[aria-checked]");
  if (isToggle(option) || box) return isChecked(isToggle(option) ? option : (box ?? option));
  const declared = ["checked", "selected", "pressed"]
    .map((name) => option.getAttribute(`aria-${name}`))
    .find(Boolean);
  if (declared) return declared === "true";
  const isNamedSo = /(^|[\s_-])(selected|checked|chosen)(\s|$)/i.test(
    option.getAttribute("class") ?? "",
  );
  return (
    isNamedSo ||
    option.matches("[data-state=checked],[data-state=on],[aria-current]:not([aria-current=false])")
  );
}
