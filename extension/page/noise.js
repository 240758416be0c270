// Tells what changes by itself (clocks, tickers, feeds) from what is news.

/** Changes further apart than this are not a rhythm. */
const LONGEST_BEAT = 5000;

/** @type {WeakMap<Element, {count: number, at: number}>} */
const beats = new WeakMap();
/** Elements whose own text keeps changing, and the blocks that show that text. */
const tickingText = new WeakSet();
/** Elements that a feed has added or removed. */
const tickingTrees = new WeakSet();

/**
 * @param {string} a
 * @param {string} b
 */
function differsInDigits(a, b) {
  return a.replace(/\d+/g, "0") === b.replace(/\d+/g, "0");
}

/** @param {Element | null} element */
function isTicking(element) {
  if (!element) return false;
  return tickingText.has(element) || lineageOf(element).some((step) => tickingTrees.has(step));
}

/**
 * @param {MutationRecord[]} records one batch
 * @param {unknown} cause the hook's word for what made them
 */
function noteRhythm(records, cause) {
  for (const [element, change] of textChangesIn(records)) {
    if (cause === "action") {
      beats.delete(element);
      for (const step of lineageOf(element)) {
        tickingText.delete(step);
        tickingTrees.delete(step);
      }
      continue;
    }
    const last = beats.get(element);
    const inRhythm = last !== undefined && performance.now() - last.at < LONGEST_BEAT;
    const count = (inRhythm ? last.count : 0) + (change.before === change.after ? 0 : 1);
    beats.set(element, { count, at: performance.now() });

    // A new number is a tick sooner than new words are: "Running", then "Done", is news.
    const isCounter =
      change.before !== change.after && differsInDigits(change.before, change.after);
    const needed = isCounter ? (cause === "repeating" ? 1 : 2) : 3;
    if (count < needed || change.before === change.after) continue;
    for (const node of change.nodes) if (node instanceof Element) tickingTrees.add(node);
    if (element.isConnected && element !== document.body) {
      tickingText.add(element).add(lineHolderOf(element));
    }
  }
}

/**
 * Per element, the text that a batch took out of it and put into it.
 * @param {MutationRecord[]} records
 */
function textChangesIn(records) {
  /** @type {Map<Element, {before: string, after: string, nodes: Node[]}>} */
  const changes = new Map();
  for (const record of records.slice(0, 500)) {
    const element = mutatedElement(record);
    if (record.type === "attributes" || !element) continue;
    const change = changes.get(element) ?? { before: "", after: "", nodes: [] };
    changes.set(element, change);
    if (record.type === "characterData") {
      change.before += record.oldValue;
      change.after += record.target.textContent;
    }
    for (const node of record.removedNodes) change.before += node.textContent;
    for (const node of record.addedNodes) change.after += node.textContent;
    change.nodes = change.nodes.concat([...record.removedNodes], [...record.addedNodes]);
  }
  return changes;
}

/** @param {MutationRecord} record */
function mutatedElement({ target }) {
  if (target instanceof Element) return target;
  return target instanceof ShadowRoot ? target.host : parentOf(target);
}

/**
 * The element whose line shows this element's text.
 * @param {Element} element
 */
function lineHolderOf(element) {
  const joins = (/** @type {Element} */ step) =>
    isOneLine(step, roleOf(step), getComputedStyle(step));
  return lineageOf(element).slice(0, 6).findLast(joins) ?? blockAround(element);
}
