// The content of a canvas element, which is never rendered, and stands in words for what is drawn.

const MOST_FALLBACK_ROWS = 200;
const APOLOGY = /browser.*(support|canvas)|canvas.*(support|required)/i;

/**
 * @param {Element} canvas
 * @returns {Line[]} with depths counted from the canvas's own line
 */
function fallbackLinesOf(canvas) {
  if (!canvas.firstChild) return [];
  /** @type {Line[]} */
  const lines = [];
  /** @param {Node} node */
  const read = (node) => {
    if (node instanceof Element && UNRENDERED_TAGS.has(node.localName)) return;
    if (node instanceof Element && node.matches(`table,[role=table],${GRID_CSS}`)) {
      lines.push(...fallbackTableOf(node));
    } else if (node instanceof Element && node.querySelector("table,p,li,div,[role]")) {
      node.childNodes.forEach(read);
    } else if (node instanceof Element || node instanceof Text) {
      const name = clip(collapse(node.textContent), LONGEST_PROSE_LINE);
      const line = { element: canvas, depth: 1, role: "", name, part: lines.length + 1 };
      if (hasWords(name) && !APOLOGY.test(name)) lines.push(line);
    }
  };
  canvas.childNodes.forEach(read);
  return lines;
}

/**
 * @param {Element} table
 * @returns {Line[]}
 */
function fallbackTableOf(table) {
  const rows = [...table.querySelectorAll("tr,[role=row]")].slice(0, MOST_FALLBACK_ROWS);
  const lines = rows.map((row) => {
    const name = childElementsOf(row).map((cell) => collapse(cell.textContent));
    return {
      element: row,
      depth: 2,
      role: "row",
      name: clip(name.join(" | "), LONGEST_PROSE_LINE),
      part: 0,
    };
  });
  const header = headerOf(table, roleOf(table) || "table", false);
  return header ? [{ ...header, depth: 1 }, ...lines] : lines;
}
