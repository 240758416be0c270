// The options of a list that the page built: what appeared when it opened.

const OPTION_CSS = `[role=option],[role=menuitem],[role=menuitemradio],[role=menuitemcheckbox],
  [role=treeitem],[role=row]:has([role=gridcell])`;
/** How far from its field a list may open. */
const WIDEST_GAP = 48;

/**
 * The elements that have an area on or near the screen. It does not enter one that `isEnd`.
 * @param {(element: Element) => boolean} [isEnd]
 */
function shownNearViewport(isEnd) {
  const shown = [];
  const stack = [pageRoot()];
  for (let element = stack.pop(); element; element = stack.pop()) {
    const style = getComputedStyle(element);
    if (isUndisplayed(element, style) || isFaded(element, style)) continue;
    const { width, height } = element.getBoundingClientRect();
    const isSeen = style.visibility === "visible" && width > 1 && height > 2;
    if (isSeen) shown.push(element);
    if ((isSeen && isEnd?.(element)) || element instanceof SVGElement) continue;
    for (const child of nearViewport(childElementsOf(element), innerHeight / 2))
      stack.push(/** @type {Element} */ (child));
  }
  return shown;
}

/**
 * The outermost elements that have appeared. New rows stand for the list that was waiting for them.
 * @param {Set<Element>} before
 * @param {Element} field
 */
function newlyShown(before, field) {
  const isNew = (/** @type {Element} */ element) =>
    !before.has(element) && !encloses(element, field);
  const found = shownNearViewport(isNew).filter(isNew);
  return found.map((element) => {
    const parent = parentOf(element);
    const isRow = parent && !encloses(parent, field) && !isOutOfFlow(getComputedStyle(element));
    return isRow && (hasTwinBeside(element) || parent.childElementCount === 1) ? parent : element;
  });
}

/**
 * @param {Element} popup
 * @param {Element} box
 */
function isBeside(popup, box) {
  const [one, other] = [popup, box].map((element) => element.getBoundingClientRect());
  const across = Math.max(one.left - other.right, other.left - one.right);
  const down = Math.max(one.top - other.bottom, other.top - one.bottom);
  return across < WIDEST_GAP && down < WIDEST_GAP;
}

/**
 * A list or calendar that lies over the page at a field's upper or lower edge.
 * @param {Element} field
 * @param {Element} box
 */
function listOpenBeside(field, box) {
  const { left, top, bottom, width } = box.getBoundingClientRect();
  const layers = [bottom + 24, top - 24].map((y) =>
    lineageOf(elementAt({ x: left + Math.min(width / 2, 40), y })).findLast(
      (step) =>
        !encloses(step, field) && isOutOfFlow(getComputedStyle(step)) && step.clientHeight > 0,
    ),
  );
  return layers.find((layer) => {
    if (!layer || layer.querySelectorAll("*").length > 5000) return false;
    const rows = optionsIn([layer]).map(({ element }) => element);
    const isList = rows.length > 1 && rows.every((row) => takesClicks(row) && !leadsAway(row));
    return (
      calendarIn([layer]) ||
      (isList && rows[0].getBoundingClientRect().left === rows[1].getBoundingClientRect().left)
    );
  });
}

/**
 * @param {Element[]} popups
 * @returns {Option[]}
 */
function optionsIn(popups) {
  return popups.flatMap((popup) => {
    const pieces = piecesIn(popup);
    const declared = [popup, ...queryDeep(OPTION_CSS, popup)].filter(
      (row) => row.matches(OPTION_CSS) && isShown(row),
    );
    const rows = new Set(
      declared.length > 0 ? declared : withoutHeadings(rowsOfPlainList(popup, pieces)),
    );
    /** @type {Map<Element, {pieces: Piece[], group: string}>} */
    const contents = new Map([...rows].map((row) => [row, { pieces: [], group: "" }]));
    let heading = "";
    for (const piece of pieces) {
      const row = lineageOf(piece.holder).find((step) => rows.has(step));
      const content = row && contents.get(row);
      if (!content) heading = piece.text;
      else Object.assign(content, { pieces: [...content.pieces, piece], group: heading });
    }
    return [...contents]
      .map(([row, content]) => optionOf(row, content.pieces, content.group))
      .filter(({ label }) => label);
  });
}

/**
 * @param {Element} element
 * @param {Piece[]} pieces
 * @param {string} heading
 * @returns {Option}
 */
function optionOf(element, pieces, heading) {
  const texts = pieces
    .map(({ text }) => collapse(text.replace(/[✓✔☑☐]|\p{Co}/gu, "")))
    .filter(Boolean);
  const group = element.closest("[role=group]");
  const named = nameOf(element, "option");
  return {
    element,
    label: texts.join(" ") || named,
    parts: [...texts, named],
    group: (group && nameOf(group, "group")) || heading,
    value:
      element.getAttribute("data-value") ??
      element.getAttribute("value") ??
      element.getAttribute("data-key"),
    isDisabled:
      isDisabled(element) ||
      element.matches("[data-disabled]:not([data-disabled=false]),.disabled") ||
      getComputedStyle(element).cursor === "not-allowed",
  };
}

/**
 * The rows of a list without roles: the outermost elements that are not lists themselves.
 * @param {Element} popup
 * @param {Piece[]} pieces
 */
function rowsOfPlainList(popup, pieces) {
  const withText = new Set(pieces.flatMap(({ holder }) => lineageOf(holder)));
  const holders = new Set(pieces.map(({ holder }) => holder));
  /** @type {(element: Element) => Element[]} */
  const rowsOf = (element) => {
    const children = childElementsOf(element).filter((child) => withText.has(child));
    if (children.length === 0 || holders.has(element)) return [element];
    const inner = children.flatMap(rowsOf);
    const isItem = element.matches("li,a,button,label,tr") && !element.querySelector("ul,ol");
    const pressable = inner.filter(startsToTakeClicks).length;
    const isPressedWhole =
      element !== popup && startsToTakeClicks(element) && pressable === 0 && inner.length < 5;
    const [first, last] = [inner[0], inner[inner.length - 1]].map((row) =>
      row.getBoundingClientRect(),
    );
    const isOneLine = inner.length > 1 && last.top < first.bottom - 2 && pressable < 2;
    const isWrapper = inner.length === 1 && element !== popup && pressable === 0;
    return isItem || isPressedWhole || isOneLine || isWrapper ? [element] : inner;
  };
  return withText.has(popup) ? rowsOf(popup) : [];
}

/**
 * Where some rows show that they can be pressed, the others are headings and notices.
 * @param {Element[]} rows
 */
function withoutHeadings(rows) {
  const invites = (/** @type {Element} */ row) =>
    /pointer|not-allowed/.test(getComputedStyle(row).cursor) ||
    row.matches("a,button,.disabled,:has(a,button)");
  return rows.some(invites) ? rows.filter(invites) : rows;
}

/** @param {Element} element */
function startsToTakeClicks(element) {
  const parent = parentOf(element);
  const isPointer = (/** @type {Element | null} */ step) =>
    step !== null && getComputedStyle(step).cursor === "pointer";
  return (
    element.matches("a,button,[onclick],[onmousedown],[tabindex]") ||
    (isPointer(element) && !isPointer(parent))
  );
}

/** @param {Element} row */
function takesClicks(row) {
  const listens = lineageOf(row)
    .slice(0, 3)
    .some((step) => listeningElements.has(step) || step.matches("[onclick],[onmousedown]"));
  return (
    listens ||
    row.matches(`${OPTION_CSS},a,button,:has(a,button)`) ||
    getComputedStyle(row).cursor === "pointer"
  );
}

/** @param {Element} row */
function leadsAway(row) {
  const link = "a[href]:not([href^='#'],[href^='javascript:'],[href=''])";
  return row.closest(link) !== null || row.querySelector(link) !== null;
}

/**
 * What scrolls a list. One that draws only the rows in view may hide its scroll bar.
 * @param {Option[]} options
 */
function scrollerOfOptions([first]) {
  const scrolls = (/** @type {Element} */ step) =>
    step.scrollHeight > step.clientHeight + 8 && getComputedStyle(step).overflowY !== "visible";
  const steps = lineageOf(first?.element ?? null).slice(1, 8);
  return steps.find(
    (step) => step !== document.body && step !== document.documentElement && scrolls(step),
  );
}

/**
 * Scrolls a list from its top until an option fits the name exactly, or else to the best that it has.
 * @param {() => Option[]} optionsNow
 * @param {string} name
 * @returns {Promise<{seen: Option[], isWhole: boolean}>}
 */
async function scanList(optionsNow, name) {
  const scroller = scrollerOfOptions(optionsNow());
  /** @type {Map<string, Option & {top: number}>} */
  const seen = new Map();
  const scrollTo = async (/** @type {number} */ top) => {
    scroller?.scrollTo({ top, behavior: "instant" });
    await nextFrame();
    await awaitReaction(() => coversView(optionsNow(), scroller) && !isPageAtWork());
  };
  if (scroller?.scrollTop) await scrollTo(0);
  let isWhole = false;
  while (!isWhole && performance.now() < setting.endsAt - 3000) {
    const [options, top] = [optionsNow(), scroller?.scrollTop ?? 0];
    const listTop = (scroller?.getBoundingClientRect().top ?? 0) - top;
    for (const option of options) {
      const place = Math.round((option.element.getBoundingClientRect().top - listTop) / 8);
      const isSeen = [-1, 0, 1].some((shift) => seen.has(`${place + shift} ${option.label}`));
      if (!isSeen) seen.set(`${place} ${option.label}`, { ...option, top });
    }
    if (optionsNamed(options, name).isExact || !scroller) return { seen: options, isWhole: true };
    const drawnTo = (options.at(-1)?.element.getBoundingClientRect().top ?? 0) - listTop;
    await scrollTo(Math.max(drawnTo, top + scroller.clientHeight / 2));
    isWhole = scroller.scrollTop <= top;
  }
  const all = [...seen.values()];
  const [best] = optionsNamed(all, name).fitting;
  if (best) await scrollTo(all.find((option) => option === best)?.top ?? 0);
  return { seen: all, isWhole };
}

/**
 * Whether a list has drawn the rows that its scroller has in view.
 * @param {Option[]} options
 * @param {Element | undefined} scroller
 */
function coversView(options, scroller) {
  const [first, last, view] = [options[0]?.element, options.at(-1)?.element, scroller].map((part) =>
    part?.getBoundingClientRect(),
  );
  if (!first || !last || !view) return false;
  return first.top < view.top + 2 * first.height && last.bottom > view.bottom - 2 * last.height;
}
