// The rows and cells of a grid or list that is made of plain elements.

/** @param {Element} element */
function kindOfItem(element) {
  return `${element.localName}.${element.classList[0]?.replace(/\d+/g, "") ?? ""}`;
}

/**
 * The rows of a grid or list that has no roles for them: the children of the element that stacks
 * the most text in the most lines.
 * @param {Element} scope
 * @param {Element[]} skipped
 * @returns {DrawnRow[]}
 */
function plainRowsIn(scope, skipped) {
  /** @type {{holder: Element, items: Element[], score: number}[]} */
  const stacks = [];
  const visit = (/** @type {Element} */ holder) => {
    const items = shownChildrenOf(holder).filter((child) => !skipped.includes(child));
    const worded = items.filter((item) => deepTextLength(item) > 0);
    const lines = linesOfItems(worded).length;

    const isList = holder.matches("ul,ol,[role=list],[role=listbox],[role=tree],[role=feed]");
    const [alike = []] = [...Map.groupBy(worded, kindOfItem).values()].sort(
      (a, b) => b.length - a.length,
    );
    // A title, a header and a body are stacked too, but are not alike.
    const score = stackedTextOf(alike) + (lines * spreadTextOf(worded)) / 10;
    if (lines > 1 || (isList && worded.length > 0)) stacks.push({ holder, items, score });
    // In a long list no item can outdo it.
    if (lines < 20) worded.forEach(visit);
  };
  visit(scope);
  const [body] = stacks.sort((a, b) => b.score - a.score);
  if (!body) return [];

  // Groups of rows, and pinned columns, have holders of their own.
  const kind = kindOfItem(body.items[body.items.length >> 1]);
  const holders = stacks.filter(
    ({ holder, items }) =>
      holder === body.holder ||
      (!encloses(holder, body.holder) &&
        !encloses(body.holder, holder) &&
        !kind.endsWith(".") &&
        kindOfItem(items[items.length >> 1]) === kind),
  );
  holders.sort((a, b) => inPageOrder(a.holder, b.holder));
  const rows = holders.flatMap(({ items }) => rowsOfItems(items)).filter((row) => !isFiller(row));
  if (rows.length === 0 || skipped.length > 0) return rows;
  const header = plainHeaderOver(
    joinedRows(rows.map((row) => ({ ...row })))[0],
    scope,
    holders.map(({ holder }) => holder),
  );
  if (header) return [header, ...rows];
  rows[0].isHeader = rows.length > 1 && looksLikeHeader(rows[0], rows[1]);
  return rows;
}

/** @param {Element[]} items */
function stackedTextOf(items) {
  return linesOfItems(items).length * spreadTextOf(items);
}

/**
 * How much text they have, without the one that has most: a page is no list of its one long part.
 * @param {Element[]} items
 */
function spreadTextOf(items) {
  const lengths = items.map(deepTextLength).sort((a, b) => b - a);
  return lengths.slice(1).reduce((sum, length) => sum + length, 0);
}

/** @param {Element} element */
function deepTextLength(element) {
  const slotted = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  const nodes = [element, shadowOf(element), ...slotted];
  return nodes.reduce((sum, node) => sum + (node?.textContent?.trim().length ?? 0), 0);
}

/**
 * Groups elements by the line that they stand in, from the top.
 * @param {Element[]} items
 */
function linesOfItems(items) {
  const boxed = items.map((item) => ({ item, box: boxesOf(item)[0] })).filter(({ box }) => box);
  /** @type {Element[][]} */
  const lines = [];
  let middle = Number.NEGATIVE_INFINITY;
  for (const { item, box } of boxed.sort((a, b) => a.box.top - b.box.top)) {
    if (box.top >= middle) {
      lines.push([]);
      middle = box.top + box.height / 2;
    }
    lines.at(-1)?.push(item);
  }
  return lines;
}

/**
 * Each item is a row. But items that stand side by side, and have no parts, are a row's cells.
 * @param {Element[]} items
 */
function rowsOfItems(items) {
  const lines = linesOfItems(items);
  const isCard = (/** @type {Element} */ item) =>
    item.matches("li") || plainCellsOf(item).length > 1;
  if (lines.length <= items.length / 1.5 && !items.every(isCard))
    return lines.map((cells) => ({ ...drawnRow(cells[0], cells), index: null }));
  return items.slice(0, tableScan.mostRows).map((item) => drawnRow(item, plainCellsOf(item)));
}

/**
 * @param {Element} row
 * @returns {Element[]}
 */
function plainCellsOf(row) {
  if (childrenOf(row).some((child) => child instanceof Text && hasWords(child.data))) return [row];
  const children = shownChildrenOf(row);
  if (children.length === 1)
    return plainCellsOf(children[0]).length > 1 ? plainCellsOf(children[0]) : [row];
  return children.length > 1 ? children : [row];
}

/**
 * An element before the rows whose cells line up with theirs.
 * @param {DrawnRow} first
 * @param {Element} scope
 * @param {Element[]} holders
 */
function plainHeaderOver(first, scope, holders) {
  if (first.cells.length < 2) return undefined;
  const before = lineageOf(holders[0])
    .filter((step) => step !== scope && encloses(scope, step))
    .flatMap((step) => step.previousElementSibling ?? []);
  const rows = before.filter(
    (each) => isShown(each) && !holders.some((holder) => encloses(each, holder)),
  );
  const header = rows
    .map((each) => drawnRow(each, plainCellsOf(each)))
    .find((row) => linesUp(row, first));
  return header && { ...header, isHeader: true };
}

/**
 * @param {DrawnRow} row
 * @param {DrawnRow} next
 */
function looksLikeHeader(row, next) {
  const marksOf = (/** @type {DrawnRow} */ { element }) => {
    const parts = [element, ...plainCellsOf(element).slice(-1)];
    const styles = [...parts, ...(parts[1]?.querySelectorAll("b,strong") ?? [])].map((part) =>
      getComputedStyle(part),
    );
    return [
      parts.some((part) => /head|(^|[\s_-])th($|[\s_-])/i.test(part.getAttribute("class") ?? "")),
      styles.some((style) => Number(style.fontWeight) >= 500),
      styles[0].position === "sticky",
    ];
  };
  const [own, others] = [marksOf(row), marksOf(next)];
  return row.cells.length > 1 && own.some((mark, at) => mark && !others[at]);
}
