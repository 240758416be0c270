// Grids and lists that draw only the rows in view, and how much of them is missing.

const GRID_CSS = "[role=grid],[role=treegrid]";
const COUNTED_ROLES = wordSet("grid treegrid table listbox tree");
const HOW_TO_READ_ALL = "browser_read_table gives all";

/**
 * The state that says what part of its rows an element holds, if that is not all of them.
 * @param {Element} element
 * @param {string} role
 * @param {boolean} scrollable
 */
function shortfallOf(element, role, scrollable) {
  const declared = COUNTED_ROLES.has(role) ? declaredShortfallOf(element) : undefined;
  const share = declared ?? (scrollable ? measuredShortfallOf(element) : undefined);
  return share && `(${share}; ${HOW_TO_READ_ALL})`;
}

/** @param {Element} element */
function declaredShortfallOf(element) {
  if (!element.hasAttribute("aria-rowcount")) {
    const item = element.querySelector("[aria-setsize]");
    const total = Number(item?.getAttribute("aria-setsize"));
    const drawn = item ? element.querySelectorAll("[aria-setsize]").length : 0;
    return total > drawn ? `${drawn} of ${total} rows` : undefined;
  }
  // A row with pinned columns is several elements.
  const rows = [...element.querySelectorAll("tr,[role=row]")];
  const countOf = (/** @type {Element[]} */ some) =>
    new Set(some.map((row) => row.getAttribute("aria-rowindex") ?? row)).size;
  const headers = countOf(rows.filter((row) => row.querySelector("[role=columnheader],thead th")));
  const [drawn, total] = [countOf(rows), Number(element.getAttribute("aria-rowcount"))];
  if (total === -1) return `${drawn - headers} rows of more`;
  return total > drawn ? `${drawn - headers} of ${total - headers} rows` : undefined;
}

/**
 * A virtual list is a tall scroller in which a few equal rows fill the view and little else.
 * @param {Element} scroller
 */
function measuredShortfallOf(scroller) {
  const { scrollHeight, clientHeight } = scroller;
  if (scrollHeight < clientHeight * 3 || scroller.closest("[aria-rowcount]")) return undefined;
  let rows = [scroller];
  for (let depth = 0; depth < 6 && rows.length > 0 && rows.length < 3; depth++) {
    const holder = rows[rows.length - 1];
    if (holder.childElementCount > 200) return undefined;
    rows = childElementsOf(holder).filter((child) => child.firstChild && child.textContent?.trim());
  }
  if (rows.length < 3) return undefined;
  const boxes = rows.map((row) => row.getBoundingClientRect()).filter((box) => box.height > 0);
  const drawn = Math.max(...boxes.map((b) => b.bottom)) - Math.min(...boxes.map((b) => b.top));
  const isVirtual = drawn > clientHeight * 0.7 && drawn < scrollHeight / 2;
  if (!isVirtual || scroller.textContent?.length > 2 * textLengthOf(rows)) return undefined;
  return `${boxes.length} of about ${Math.round((boxes.length * scrollHeight) / drawn)} rows`;
}

/** @param {Element[]} elements */
function textLengthOf(elements) {
  return elements.reduce((sum, element) => sum + (element.textContent?.length ?? 0), 0);
}

/**
 * The line of an element that is only partly drawn, or of such a grid in a canvas.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function partialLinesOf(element, style) {
  if (element.localName === "canvas")
    return fallbackLinesOf(element).filter((line) => line.isPartial);
  const scrollable = element.firstElementChild !== null && scrollsAlong(element, style, "y");
  if (!scrollable && !element.hasAttribute("role") && !element.hasAttribute("aria-rowcount"))
    return [];
  const line = headerOf(element, roleOf(element), scrollable);
  return line?.isPartial ? [line] : [];
}
