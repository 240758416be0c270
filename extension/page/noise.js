// Tells what changes by itself (clocks, tickers, feeds) from what is news.

/** Changes further apart than this are not a rhythm. */
const LONGEST_BEAT = 5000;

/** @type {WeakMap<Element, {count: number, at: number, isCounter: boolean}>} */
const beats = new WeakMap();
/** @type {WeakMap<Element, number>} Until when an element counts as ticking. */
const tickingUntil = new WeakMap();
/** @type {WeakMap<Element, Element>} The ticking element that a line's text or a feed's item is from. */
const tickingSource = new WeakMap();
/** Elements that a feed has added or removed. */
const feedItems = new WeakSet();

/**
 * @param {string} a
 * @param {string} b
 */
function differsInDigits(a, b) {
  return a.replace(/\d+/g, "0") === b.replace(/\d+/g, "0");
}

/** @param {Element | null} element */
function isTicking(element) {
  return lineageOf(element).some((step) => {
    const source = step === element || feedItems.has(step) ? tickingSource.get(step) : undefined;
    return source !== undefined && (tickingUntil.get(source) ?? 0) > performance.now();
  });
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
      for (const step of lineageOf(element)) tickingSource.delete(step);
      tickingSource.delete(lineHolderOf(element));
      continue;
    }
    if (before === after || (cause === "maybe action" && !isTicking(element))) continue;

    // New digits are a tick sooner than new words are: "Running", then "Done", is news.
    // So are words that end a count.
    const isCounter = differsInDigits(before, after);
    const last = beats.get(element) ?? { count: 0, at: now, isCounter };
    const isInRhythm = now - last.at < LONGEST_BEAT && (isCounter || !last.isCounter);
    const count = isInRhythm ? last.count + 1 : 1;
    beats.set(element, { count, at: now, isCounter });
    const isClock = isCounter && cause === "repeating" && /\d:\d\d/.test(after);
    const ticks = count >= (isClock ? 1 : isCounter ? 2 : 3);
    tickingUntil.set(element, ticks ? now + Math.max(2 * (now - last.at), 1500) : 0);
    if (!ticks) continue;

    const items = nodes.filter((node) => node instanceof Element);
    const ownsText = element.isConnected && element !== document.body;
    for (const item of items) feedItems.add(item);
    for (const shown of [...items, ...(ownsText ? [element, lineHolderOf(element)] : [])]) {
      tickingSource.set(shown, element);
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
