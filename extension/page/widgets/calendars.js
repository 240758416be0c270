// Picking a day in a calendar that a field opens.

/**
 * @typedef {object} Month one that a calendar shows
 * @property {number} index the count of months since the year 0
 * @property {Element[]} days
 */

/**
 * Whether a field is worth a click to see if a calendar opens.
 * @param {Element} field
 */
function mayOpenCalendar(field) {
  return kindOf(field) === "popup" || (field.localName === "input" && kindOf(field) === "text");
}

/**
 * The months in a popup, which are known by their runs of numbers from 1.
 * @param {Element[]} popups
 * @returns {{popup: Element, months: Month[]} | undefined}
 */
function calendarIn(popups) {
  for (const popup of popups) {
    const pieces = piecesIn(popup);
    /** @type {Element[][]} */
    const runs = [];
    for (const { text, holder } of pieces) {
      const run = runs.at(-1);
      // A week's number stands first in its row, and may happen to be the next day's.
      if (holder.matches("th,[role=rowheader]") || /week-?(n|col)/i.test(markupWordsOf(holder)))
        continue;
      if (/^0?1$/.test(text) && (!run || run.length >= 28 || run.length === 1)) runs.push([holder]);
      else if (run && /^\d+$/.test(text) && Number(text) === run.length + 1) run.push(holder);
    }
    const full = runs.filter((run) => run.length >= 28);
    if (full.length === 0) continue;
    const chosen = [...popup.querySelectorAll("select,input")].map((field) =>
      shownValueOf(field, ""),
    );
    const title = [
      ...pieces.map(({ text }) => text).filter((text) => !/^\d{1,2}$/.test(text)),
      ...chosen,
    ].join(" ");
    // "Mar" is a month, and a day of the week in some languages, so the first names count.
    const [named, years] = [monthsIn(title), title.match(/\b\d{4}(?!\d)/g) ?? []];
    const months = full.map((days, at) => {
      const date = dateOfCell(days[14]);
      const index = date ? date.year * 12 + date.month : Number(years[0]) * 12 + named[0] + at;
      return { index, days };
    });
    if (months.every(({ index }) => index > 0)) return { popup, months };
  }
  return undefined;
}

/** @param {Element} cell */
function dateOfCell(cell) {
  const names = ["aria-label", "title", "data-date", "data-day", "data-value"];
  const texts = lineageOf(cell)
    .slice(0, 3)
    .flatMap((step) => names.map((name) => step.getAttribute(name) ?? ""));
  return texts
    .map((text) => parseDate(text.replace(/^(choose|today),? | selected$/i, "")))
    .find(Boolean);
}

/**
 * The arrow that turns a calendar towards a month: by a year, if it has one and the way is long.
 * @param {{popup: Element, months: Month[]}} calendar
 * @param {number} distance in months
 */
function arrowOf({ popup, months }, distance) {
  const gridTop = months[0].days[0].getBoundingClientRect().top;
  const { left, width } = popup.getBoundingClientRect();
  const arrows = [...queryDeep("*", popup)].filter((part) => {
    const box = part.getBoundingClientRect();
    const text = collapse(part.textContent);
    const isMute = !hasWords(text) || /^(next|prev)/i.test(text);
    return (
      box.width > 0 &&
      box.bottom <= gridTop &&
      isMute &&
      isControl(part) &&
      !part.matches("select,input") &&
      isShown(part) &&
      !isDisabled(part)
    );
  });
  const wordsOf = (/** @type {Element} */ arrow) =>
    `${markupWordsOf(arrow)} ${arrow.getAttribute("name")} ${arrow.textContent}`;
  const isNamed = (/** @type {Element} */ arrow) => /next|prev|[›»>→‹«<←]/i.test(wordsOf(arrow));
  const goesOn = (/** @type {Element} */ arrow) =>
    isNamed(arrow)
      ? /next|[›»>→]/i.test(wordsOf(arrow))
      : arrow.getBoundingClientRect().left > left + width / 2;
  const fitting = (arrows.some(isNamed) ? arrows.filter(isNamed) : arrows).filter(
    (arrow) => goesOn(arrow) === distance > 0,
  );
  const isYears = (/** @type {Element} */ arrow) =>
    /year|super|double/i.test(wordsOf(arrow)) ||
    (fitting.length > 1 && /[«»]|<<|>>/.test(wordsOf(arrow)));
  return (
    fitting.find((arrow) => isYears(arrow) === Math.abs(distance) >= 12) ??
    fitting.find((arrow) => !isYears(arrow))
  );
}

/**
 * @param {Element} field
 * @param {Day} date
 * @returns {Steps<Result | undefined>} `undefined` if it has no calendar, and no pattern for its text
 */
async function* pickDate(field, date) {
  const widget = new Widget(field).noteScreen();
  const takesText = isSearchBox(field);
  const [pattern, earlier] = [datePatternOf(field), takesText ? textIn(field) : ""];
  const calendar = () => calendarIn(widget.popups());
  yield* openWidget(widget);
  await awaitReaction();
  if (!calendar())
    return takesText && pattern ? yield* setText(field, writeDate(date, pattern)) : undefined;

  const wanted = date.year * 12 + date.month;
  const cell = () => calendar()?.months.find(({ index }) => index === wanted)?.days[date.day - 1];
  const distance = () => wanted - (calendar()?.months[0].index ?? wanted);
  // A calendar follows a date that is typed in its own pattern, which saves turning its pages.
  if (takesText && Math.abs(distance()) > 3) {
    const tries = pattern ? [pattern] : ["YYYY-MM-DD", "MM/DD/YYYY", "DD/MM/YYYY", "DD.MM.YYYY"];
    for (const each of tries)
      if (!cell()) yield* searchFor(widget, field, writeDate(date, each), () => Boolean(cell()));
    if (!cell()) yield* earlier ? searchFor(widget, field, earlier, () => true) : clearText(field);
    await awaitReaction();
    if (!calendar()) yield* openWidget(widget);
  }
  const refuse = async function* (/** @type {string} */ code, /** @type {Words} */ cause) {
    yield* abandon(widget, earlier);
    throw new Setback(code, cause, words`Open it to see what it offers.`);
  };
  while (!cell()) {
    const [shown, before] = [calendar(), distance()];
    const arrow = shown && !isOutOfTime() && arrowOf(shown, before);
    if (arrow) yield* press(() => arrowOf(calendar() ?? shown, before));
    if (arrow) await awaitReaction(() => calendar() && distance() !== before);
    if (!(Math.abs(distance()) < Math.abs(before)) || !calendar())
      yield* refuse("unknown_option", words`has a calendar that did not turn to ${isoOf(date)}`);
  }
  await awaitReaction();
  const isOff = (/** @type {Element} */ step) =>
    isDisabled(step) || /disabled|unselectable/i.test(step.getAttribute("class") ?? "");
  if (
    lineageOf(cell() ?? null)
      .slice(0, 2)
      .some(isOff)
  )
    yield* refuse("disabled", words`has ${isoOf(date)} disabled`);

  setting.isGiven = true;
  yield* press(cell);
  await awaitReaction();
  const confirm = () =>
    [...(calendar()?.popup.querySelectorAll("button") ?? [])].find(
      (button) => /^(ok|apply|done|confirm)$/i.test(contentOf(button)) && !isDisabled(button),
    );
  if (confirm()) yield* press(confirm);
  yield* leave(widget);
  if (!showsDate(widget.shownTexts().join(" "), date))
    throw valueDiffers(widget.result(), words`${isoOf(date)} was clicked`);
  return widget.result();
}

/**
 * A calendar that came with the focus may stay, over the next field.
 * @param {Widget} widget
 * @returns {Steps}
 */
async function* closeCalendar(widget) {
  if (calendarIn(widget.floatingPopups())) yield* leave(widget);
}
