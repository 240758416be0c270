// What a new page says of the action that led to it, and whether a page shows what a flow expects.

const MESSAGE_CSS = `[role=alert],[role=status],.messagelist li,.message,.messages li,.alert,.toast,
  .notice,.notification,.success,.errornote,[class*=flash]`;

/** The page's main heading, and its messages. */
function pageGist() {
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
    messages: messages.map(({ text }) => text).toArray(),
  };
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
