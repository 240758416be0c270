// What has changed since the agent last saw the page.

const MOST_CHANGED_LINES = 400;
const MANY_CHANGED_NODES = 100;
const PAUSE_IN_DRAWING = 100;
const LONGEST_UNSEEN = 800;
const IN_PROGRESS = /(…|\.\.\.)$|^(loading|please wait)/i;

/** @param {Region} region */
function resetBaseline(region = captureRegion()) {
  watch.baseline = region;
  markFresh(region);
  watch.changed.clear();
  watch.passing.clear();
  linesWithNews.clear();
  watch.title = document.title;
  watch.mutatedSinceBaseline = false;
}

/**
 * The lines that differ from the baseline. Which of them pair up is left to the hub.
 * A frame that has no baseline is new, and so is all of it.
 */
function compareWithBaseline() {
  endBurst();
  const baseline = watch.baseline ?? { lines: [], complete: true, narrowed: new Map() };
  const now = revisitRegion(baseline, watch.changed);
  const identify = (/** @type {Line} */ line) => `${keyOf(line)} ${wordingOf(line)}`;
  // A line that was held back while it ticked has not been seen as it came to rest.
  const old = baseline.lines.filter((line) => !hasComeToRest(line.element));
  const [oldIds, currentIds] = [old.map(identify), now.lines.map(identify)];
  const kept = unmovedIn(oldIds, currentIds);

  const cutShort = !now.complete && baseline.complete;
  const isReallyGone = (/** @type {Line} */ line) => !cutShort || !line.element.isConnected;
  const before = old.filter((line, at) => !kept.has(oldIds[at]) && isReallyGone(line));
  const after = now.lines.filter((_, at) => !kept.has(currentIds[at]));
  return { baseline, now, ...withoutTicks(before, after) };
}

/**
 * The lines that changed, unless all were only rebuilt or moved.
 * @param {{before: Line[], after: Line[]}} comparison
 */
function newsIn({ before, after }) {
  const [old, now] = [before, after].map((lines) => lines.map(wordingOf).sort().join("\n"));
  return old === now ? undefined : [...after, ...before.filter((line) => line.element.isConnected)];
}

/** @param {Element} element */
function hasComeToRest(element) {
  return (
    watch.withheld.has(element) &&
    element.isConnected &&
    !isTicking(element) &&
    !linesWithNews.has(element)
  );
}

/**
 * The items of both lists, less the stretch in which their order differs.
 * @template T
 * @param {T[]} before
 * @param {T[]} after
 */
function unmovedIn(before, after) {
  const shared = new Set(before).intersection(new Set(after));
  const [old, current] = [before, after].map((ids) => ids.filter((id) => shared.has(id)));
  const hasMoved = (/** @type {T} */ id, /** @type {number} */ at) => id !== old[at];
  const first = current.findIndex(hasMoved);
  if (first >= 0)
    for (const id of current.slice(first, current.findLastIndex(hasMoved) + 1)) shared.delete(id);
  return shared;
}

/** A comparison then takes long enough to slow the page's own work. */
function hasMuchChanged() {
  return watch.changed.size > MANY_CHANGED_NODES;
}

/**
 * Whether to look for passing text now. A page that is redrawing much is left to it until it pauses
 * or seems to show a message, but not for so long that a person could have read one.
 * @param {number} stillFor the time since its last mutation
 * @param {number} unseenFor the time since the last look
 */
function isLookDue(stillFor, unseenFor) {
  const hasWaited = stillFor > PAUSE_IN_DRAWING || unseenFor > LONGEST_UNSEEN;
  return !hasMuchChanged() || watch.mayShowMessage || hasWaited;
}

/** Remembers new messages, in case they are gone by the time the action has settled. */
function notePassingText() {
  watch.mayShowMessage = false;
  for (const line of compareWithBaseline().after.slice(0, 20)) {
    const isMessage = line.part !== undefined && !IN_PROGRESS.test(line.name);
    if (isMessage) watch.passing.set(keyOf(line), line);
  }
}

/**
 * A button in a recycled row looks as it did, but has a new ref, which the agent needs.
 * @param {Line[]} changed
 * @param {Line[]} lines
 * @returns {Set<Line>}
 */
function retiredBeside(changed, lines) {
  if (changed.length === 0) return new Set();
  const shown = new Set(changed);
  const holders = new Set(changed.flatMap((line) => lineageOf(line.element).slice(0, 5)));
  const isBesideChange = (/** @type {Line} */ { element }) =>
    lineageOf(element)
      .slice(1, 5)
      .some((step) => holders.has(step));
  const named = lines.filter((line) => line.hasRef && !line.cells && /^\D*$/.test(line.name));
  const alike = [
    ...Map.groupBy(named, ({ role, name, hint }) => `${role} ${name} ${hint}`).values(),
  ];
  const twins = alike.filter((group) => group.length > 1).flat();
  return new Set(
    twins.filter((line) => !shown.has(line) && isBesideChange(line) && hasRetiredRef(line.element)),
  );
}

/**
 * @param {Line} line
 * @returns {Line}
 */
function withItsRow(line) {
  const row = JSON.stringify(wordsFor(contextOf(line.element, line.name).texts) ?? "");
  return { ...line, states: [...(line.states ?? []), `(in ${row})`] };
}

/** Reports the changes, and makes the page as it is now the baseline. */
function takeChanges(comparison = compareWithBaseline()) {
  const { baseline, now, before, after: reworded, withheld } = comparison;
  const retired = retiredBeside(reworded, now.lines);
  const isNews = new Set([...reworded, ...retired]);
  const positions = [...now.lines.keys()].filter((at) => isNews.has(now.lines[at]));
  const after = withOddOnesMarked(
    now.lines,
    positions.map((at) => now.lines[at]),
  );
  const present = new Set(now.lines.flatMap((line) => [keyOf(line), line.name]));
  const passed = [...watch.passing].filter(
    ([key, line]) => !present.has(key) && !present.has(line.name),
  );
  if (
    before.length + after.length === 0 &&
    watch.baseline &&
    !differsInDigits(watch.title, document.title)
  ) {
    after.push({
      element: pageRoot(),
      depth: 0,
      role: "title",
      name: clip(document.title, LONGEST_NAME),
    });
  }
  watch.withheld = new Set(
    [...withheld, ...watch.withheld].filter((element) => element.isConnected && isTicking(element)),
  );
  if (baseline.narrowed.size === 0 && now.complete && now.lines.length < SMALL_PAGE_ELEMENTS) {
    resetBaseline({ ...now, narrowed: baseline.narrowed });
  } else resetBaseline();

  return {
    before: before.slice(0, MOST_CHANGED_LINES).map((line) => publishChange(line, false)),
    after: after.slice(0, MOST_CHANGED_LINES).map((line, at) => ({
      ...publishChange(retired.has(now.lines[positions[at]]) ? withItsRow(line) : line, true),
      position: positions[at],
    })),
    passed: passed.slice(0, 3).map(([, line]) => publish(line)),
    isPartial: baseline.narrowed.size > 0,
    linesBefore: baseline.lines.length,
    cutShort: Math.max(before.length, after.length) > MOST_CHANGED_LINES,
  };
}

/**
 * @param {Line} line
 * @param {boolean} isPresent
 */
function publishChange(line, isPresent) {
  // A rebuilt button is the old one only if it is in the same row.
  const context = line.hasRef ? contextOf(line.element, line.name).texts : [];
  return { ...publish({ ...line, hasRef: line.hasRef && isPresent }), row: leadOf(context) };
}
