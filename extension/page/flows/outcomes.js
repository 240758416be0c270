// What a new page says of the action that led to it, and whether a page shows what a flow expects.

const MESSAGE_CSS = `[role=alert],[role=status],.messagelist li,.message,.messages li,.alert,.toast,
  .notice,.notification,.success,.errornote,[class*=flash]`;

const MOST_TEXTS_SEARCHED = 20_000;

/**
 * The page's main heading, and its messages.
 * @param {string[]} typed on the page before
 */
function pageGist(typed) {
  const isOwn = (/** @type {Element} */ element) =>
    hasWords(element.textContent ?? "") &&
    !element.closest(`nav,aside,${DIALOG_CSS}`) &&
    isShown(element);
  const heading = ["main h1,[role=main] h1", "h1", "main h2,[role=main] h2", "h2"]
    .values()
    .map((css) => document.querySelectorAll(css).values().take(10).find(isOwn))
    .find(Boolean);
  const messages = document
    .querySelectorAll(MESSAGE_CSS)
    .values()
    .take(40)
    .filter((element) => !element.querySelector(MESSAGE_CSS) && isOwn(element))
    .flatMap((element) => textPiecesIn(element, null).filter(hasLetters).slice(0, 1))
    .take(4);
  return {
    heading: heading && textPiecesIn(heading, null)[0]?.text,
    messages: [...messages.map(({ text }) => text), ...plainMessages(isOwn)],
    echoes: shownAmong(typed),
  };
}

/**
 * Short paragraphs that say that something was done, though nothing marks them as messages.
 * @param {(element: Element) => boolean} isOwn
 */
function plainMessages(isOwn) {
  const saysDone =
    /\b(saved|added|created|deleted|removed|sent|placed|success(fully)?|thank you)\b/i;
  return document
    .querySelectorAll("p")
    .values()
    .take(100)
    .filter(
      (it) => !it.firstElementChild && it.textContent.length < 80 && saysDone.test(it.textContent),
    )
    .filter((it) => !it.closest(ROW_CSS) && isOwn(it))
    .map((it) => collapse(it.textContent))
    .take(2);
}

/**
 * Those of these texts that the page has as lines of their own.
 * @param {string[]} texts
 */
function shownAmong(texts) {
  const shown = new Set();
  const walker = document.createTreeWalker(pageRoot(), NodeFilter.SHOW_TEXT);
  for (
    let left = texts.length > 0 ? MOST_TEXTS_SEARCHED : 0;
    left > 0 && walker.nextNode();
    left--
  ) {
    const { nodeValue, parentElement: holder } = walker.currentNode;
    const text = nodeValue?.trim() ?? "";
    if (!texts.includes(text) || !holder?.matches("p,div,td,th,a,dd,h1,h2,h3,h4")) continue;
    if (holder.childElementCount === 0 && isShown(holder)) shown.add(text);
  }
  return texts.filter((text) => shown.has(text));
}

/**
 * Whether this frame has a heading, or any line, cell or value, that fits whole.
 * @param {Wording} wording
 * @param {boolean} isHeading
 */
function showsText(wording, isHeading) {
  const { fits } = testOf(wording);
  const likely = [...queryDeep(isHeading ? HEADING_CSS : MESSAGE_CSS)].slice(0, 500);
  const hasPiece = (/** @type {Element} */ element) =>
    textPiecesIn(element, null).some(({ text }) => fits(text)) && isShown(element);
  if (likely.some(hasPiece)) return true;
  const walker = new Walker(pageRoot());
  while (!walker.done) {
    const lines = walker.take(2000).filter(({ role }) => !isHeading || role === "heading");
    const textsOf = (/** @type {Line} */ { name, value = "" }) => [
      name,
      value,
      ...name.split(CELL_GAP),
    ];
    if (lines.flatMap(textsOf).some((text) => text !== "" && fits(text))) return true;
  }
  return false;
}
