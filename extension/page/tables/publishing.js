// A table that has been read, as the hub receives it.

/**
 * How many rows the page says that the table has, its headers aside.
 * @param {TableView} view
 * @param {RowLog} log
 */
function statedRowsOf(view, log) {
  const { scope } = view;
  const counted = [scope, ...scope.querySelectorAll("[aria-rowcount]")].map((each) =>
    wholeNumberIn(each, "aria-rowcount"),
  );
  const all = counted.find((count) => count !== null);
  const row = view.drawn?.rows.at(-1)?.element;
  if (all !== undefined) return Math.max(all - log.headers.length, 0);
  return row && !row.hasAttribute("aria-level") ? wholeNumberIn(row, "aria-setsize") : null;
}

/**
 * @param {TableReading} reading
 * @param {string | null} stop why it ended early
 */
function publishTable({ view, log, mostRows }, stop) {
  const [table = view.scope] = tablesIn(view.scope).filter(
    (each) => !isInCanvas(each) || each.hasAttribute("role"),
  );
  const body = log.rows().slice(0, mostRows);
  const rows = withoutEmptyColumns([...log.headers, ...body]);
  const columnOf = columnFinder(rows, view.drawsColumnsInTurn);
  const levels = body.map((row) => row.level ?? 1);
  const line = lineOf(table, roleOf(table) || "group");
  return {
    node: publish({ ...line, hint: line.name ? undefined : hintOf(table) }),
    rows: rows.map(({ cells }) =>
      cells.map((cell) => [cell.text.toWellFormed(), columnOf(cell), cell.columns, cell.rows]),
    ),
    headerRows: log.headers.length,
    levels: new Set(levels).size > 1 ? levels : null,
    statedRows: statedRowsOf(view, log),
    statedColumns: wholeNumberIn(table, "aria-colcount"),
    isPaged: hasOtherPages(view.scope),
    collapsed: body.filter((row) => row.isCollapsed).length,
    stop,
  };
}
