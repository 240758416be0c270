// Tells what changes by itself (clocks, tickers, feeds) from what is news.

/** Changes further apart than this are not a rhythm. */
const LONGEST_BEAT = 5000;

/** @type {WeakMap<Element, {count: number, at: number, until: number, isCounter: boolean}>} */
const beats = new WeakMap();
/** @type {WeakMap<Element, Element>} The ticking element that a line's text or a feed's item is from. */
const tickingSource = new WeakMap();
/** Elements that a feed has added or removed. */
const feedItems = new WeakSet();
/** @type {Set<Element>} Lines with a ticking part in which something else has changed too. */
const linesWithNews = new Set();
/** @type {WeakMap<Element, {holder: Element, at: number}>} */
const lineHolders = new WeakMap();
/** On most pages nothing has, and no change need be traced to a ticking ancestor. */
let hasEverTicked = false;

/** @param {string} text */
function withoutDigits(text) {
  return text.replace(/\d+/g, "0");
}

/**
 * @param {string} a
 * @param {string} b
 */
function differsInDigits(a, b) {
  return withoutDigits(a) === withoutDigits(b);
}

/**
 * How an element keeps changing by itself, if it does.
 * @param {Element | null} element
 */
function rhythmOf(element) {
  if (!hasEverTicked || (element && linesWithNews.has(element))) return undefined;
  for (const step of lineageOf(element)) {
    const source = step === element || feedItems.has(step) ? tickingSource.get(step) : undefined;
    const beat = source && beats.get(source);
    if (beat && beat.until > performance.now()) return beat.isCounter ? "digits" : "words";
  }
  return undefined;
}

/** @param {Element | null} element */
function isTicking(element) {
  return rhythmOf(element) !== undefined;
}

/**
 * Drops from both sides of a comparison what is only a tick.
 * @param {Line[]} before
 * @param {Line[]} after
 */
function withoutTicks(before, after) {
  const shapeOf = (/** @type {Line} */ line) => withoutDigits(wordingOf(line));
  const earlier = Map.groupBy(before, shapeOf);
  /** @type {Set<Line>} */
  const ticks = new Set();
  for (const line of after) {
    const twin = isTicking(line.element) && earlier.get(shapeOf(line))?.shift();
    if (twin) ticks.add(twin).add(line);
  }
  const isNews = (/** @type {Line} */ line) =>
    !ticks.has(line) && rhythmOf(line.element) !== "words";
  return {
    before: before.filter(isNews),
    after: after.filter(isNews),
    withheld: after.filter((line) => !isNews(line)).map((line) => line.element),
  };
}

/**
 * When in doubt a change is news: noise costs a line, and a missed result costs the truth.
 * @param {Mutation[]} records one batch
 * @param {unknown} cause the hook's word for what made them
 */
function noteRhythm(records, cause) {
  for (const [element, change] of textChangesIn(records)) {
    if (change.before === change.after) continue;
    const mayBeAction = cause === "action" || (cause === "maybe action" && !isTicking(element));
    if (mayBeAction) beats.delete(element);
    if (mayBeAction || !noteBeat(element, change, cause === "repeating")) {
      if (hasEverTicked && lineageOf(element).some((step) => tickingSource.has(step))) {
        linesWithNews.add(recentLineHolderOf(element));
      }
      continue;
    }
    hasEverTicked = true;
    const items = change.nodes.filter((node) => node instanceof Element);
    const ownsText = element.isConnected && element !== document.body;
    for (const item of items) feedItems.add(item);
    for (const shown of [...items, ...(ownsText ? [element, recentLineHolderOf(element)] : [])]) {
      tickingSource.set(shown, element);
    }
  }
}

/**
 * @param {Element} element
 * @param {{before: string, after: string, nodes: Node[]}} change
 * @param {boolean} isFromRepeatingWork
 * @returns {boolean} whether the change is a tick
 */
function noteBeat(element, { before, after, nodes }, isFromRepeatingWork) {
  const now = performance.now();
  const isCounter = differsInDigits(before, after);
  // An answer that streams in is one long change.
  if (!isCounter && after.startsWith(before) && nodes.every((node) => node instanceof Text))
    return false;

  // New digits are a tick sooner than new words are: "Running", then "Done", is news.
  // So are words that end a count.
  const last = beats.get(element) ?? { count: 0, at: now, isCounter };
  const isInRhythm = now - last.at < LONGEST_BEAT && (isCounter || !last.isCounter);
  const count = isInRhythm ? last.count + 1 : 1;
  const isClock = isCounter && isFromRepeatingWork && /\d:\d\d/.test(after);
  const ticks = count >= (isClock ? 1 : isCounter ? 2 : 3);
  const until = ticks ? now + Math.max(2 * (now - last.at), 1500) : 0;
  beats.set(element, { count, at: now, until, isCounter });
  return ticks;
}

/**
 * Per element, the text that a batch took out of it and put into it.
 * @param {Mutation[]} records
 */
function textChangesIn(records) {
  /** @type {Map<Element, {before: string, after: string, nodes: Node[]}>} */
  const changes = new Map();
  for (const record of records.slice(0, 500)) {
    const { element } = record;
    if (record.type === "attributes" || !element) continue;
    const change = changes.get(element) ?? { before: "", after: "", nodes: [] };
    changes.set(element, change);
    if (record.type === "characterData") {
      change.before += record.oldValue;
      change.after += record.target.textContent;
    }
    for (const node of record.removedNodes) change.before += node.textContent;
    for (const node of record.addedNodes) change.after += node.textContent;
    for (const nodes of [record.removedNodes, record.addedNodes])
      for (const node of nodes) change.nodes.push(node);
  }
  return changes;
}

/**
 * `lineHolderOf` makes the browser compute styles, which a page that ticks would pay for each time.
 * @param {Element} element
 */
function recentLineHolderOf(element) {
  const [known, now] = [lineHolders.get(element), performance.now()];
  if (known && now - known.at < LONGEST_BEAT && known.holder.contains(element)) return known.holder;
  const holder = lineHolderOf(element);
  lineHolders.set(element, { holder, at: now });
  return holder;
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
