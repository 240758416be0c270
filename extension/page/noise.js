// Tells what changes by itself (clocks, tickers, feeds) from what is news.

/** Changes further apart than this are not a rhythm. */
const LONGEST_BEAT = 5000;

/** @type {WeakMap<Element, {count: number, at: number}>} */
const beats = new WeakMap();
/** @type {WeakMap<Element, number>} Until when an element's own text counts as ticking. */
const tickingText = new WeakMap();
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
  if ((tickingText.get(element) ?? 0) > performance.now()) return true;
  return lineageOf(element).some((step) => tickingTrees.has(step));
}

/**
 * When in doubt a change is news: noise costs a line, and a missed result costs the truth.
 * @param {MutationRecord[]} records one batch
 * @param {unknown} cause the hook's word for what made them
 */
function noteRhythm(records, cause) {
  const now = performance.now();
  for (const [element, { before, after, nodes }] of textChangesIn(records)) {
    if (cause === "action") {
      beats.delete(element);
      for (const step of lineageOf(element)) {
        tickingText.delete(step);
        tickingTrees.delete(step);
      }
      continue;
    }
    if (before === after || (cause === "maybe action" && !isTicking(element))) continue;
    const last = beats.get(element) ?? { count: 0, at: now };
    const count = now - last.at < LONGEST_BEAT ? last.count + 1 : 1;
    beats.set(element, { count, at: now });

    // New digits are a tick sooner than new words are: "Running", then "Done", is news.
    const isCounter = differsInDigits(before, after);
    const isClock = isCounter && cause === "repeating" && /\d:\d\d/.test(after);
    if (count < (isClock ? 1 : isCounter ? 2 : 3)) continue;
    for (const node of nodes) if (node instanceof Element) tickingTrees.add(node);
    if (element.isConnected && element !== document.body) {
      const until = now + Math.max(2 * (now - last.at), 1500);
      tickingText.set(element, until).set(lineHolderOf(element), until);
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
