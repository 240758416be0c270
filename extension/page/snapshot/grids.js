// The rows of a grid. Each cell can be clicked, so each has a ref, within its row's one line.

/**
 * @typedef {object} CellStart where a cell begins in the run of its row
 * @property {Element} element
 * @property {number} text
 * @property {number} controls
 */

const CELL_GAP = " | ";

/** @param {Element} element */
function isInGrid(element) {
  return element.closest(`${GRID_CSS},table,[role=table]`)?.matches(GRID_CSS) ?? false;
}

/**
 * @param {CellStart[]} starts
 * @param {Run} run
 * @returns {Line[] | undefined} nothing if each cell only holds a control, which has its own line
 */
function cellLinesOf(starts, { text, controls }) {
  const cells = starts.map(({ element, ...start }, at) => {
    const next = starts[at + 1];
    const name = collapse(text.slice(start.text, next && next.text - CELL_GAP.length));
    const inner = controls.slice(start.controls, next?.controls);
    const isOnlyControl = inner.some((control) => !name || control.name === name);
    const states = statesOf(element, roleOf(element));
    const order = element.getAttribute("aria-sort");
    if (!isOnlyControl && (order === "ascending" || order === "descending")) states.push(order);
    if (element.matches(":disabled,[aria-disabled=true]")) states.push("disabled");
    return { element, depth: 0, role: "", name, hasRef: !isOnlyControl, states };
  });
  return cells.some((cell) => cell.hasRef) ? cells : undefined;
}
