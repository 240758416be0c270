// What has changed since the agent last saw the page.

const MOST_CHANGED_NODES = 2000;
const MOST_CHANGED_LINES = 400;
const IN_PROGRESS = /(…|\.\.\.)$|^(loading|please wait)/i;

const watch = {
  /** @type {Region | null} The page as last reported. */
  baseline: null,
  /** @type {Set<Node>} Nodes added, rewritten or revealed since then. */
  changed: new Set(),
  /** Counts batches of mutations, noise left out. */
  mutations: 0,
  mutatedSinceBaseline: false,
  /** @type {Set<Element>} Ticking elements whose last change no reply has told of. */
  withheld: new Set(),
  title: "",
  /** The browser tells of a download only once it has begun, which takes it a moment. */
  askedForDownload: false,
  lastScrollAt: Number.NEGATIVE_INFINITY,
  /** @type {Set<Element>} What the action is aimed at. */
  targets: new Set(),
  /** @type {Map<string, Line>} Text that was seen while the action settled. */
  passing: new Map(),
  /** @type {Map<Element, string>} The browser's own validation messages. */
  refusals: new Map(),
  /** @type {Set<Animation>} */
  earlierAnimations: new Set(),
  /** @type {WeakMap<Element, number>} */
  restyledAt: new WeakMap(),
  /** @type {Set<Document | ShadowRoot>} */
  roots: new Set(),
  /** @type {MutationObserver | null} */
  observer: null,
};

/** @param {Document | ShadowRoot} root */
function observeRoot(root) {
  if (watch.roots.has(root)) return;
  watch.roots.add(root);
  if (!runsScripts()) return;
  watch.observer ??= new MutationObserver(onMutations);
  watch.observer.observe(root, {
    subtree: true,
    childList: true,
    attributeOldValue: true,
    characterDataOldValue: true,
  });
  watchForRestyling(root);
  watchForDrawing(root);
  // Neither event leaves its shadow root.
  root.addEventListener("invalid", onInvalid, true);
  root.addEventListener("scroll", onScroll, { capture: true, passive: true });
}

function observedRoots() {
  for (const root of watch.roots) if (!root.isConnected) watch.roots.delete(root);
  return watch.roots;
}

/** @param {MutationRecord[]} records */
function onMutations(records) {
  const cause = askHook("cause");
  noteRhythm(records, cause);
  watch.mutatedSinceBaseline = true;
  if (cause !== "repeating") watch.mutations++;
  if (cause === "idle" && watch.baseline && records.slice(0, 20).some(showsMessage)) {
    // It may be gone before the next command looks.
    nextFrame().then(notePassingText);
  }
  for (const record of records) {
    if (record.attributeName === "for") labelsByRoot.clear();
    for (const node of record.addedNodes) {
      if (node instanceof Element) labelsByRoot.clear();
      refCountAtArrival.set(node, refEntries.length);
      noteChanged(node);
    }
    if (record.type === "characterData" || mayReveal(record)) noteChanged(record.target);
    if (record.target instanceof Element) {
      if (record.attributeName === "style") watch.restyledAt.set(record.target, performance.now());
      if (record.attributeName === "type" && record.oldValue === "password")
        passwordFields.add(record.target);
    }
  }
}

/** @param {MutationRecord} record */
function showsMessage(record) {
  const css = "[role=alert],[role=status],[aria-live],[class*=toast],[class*=snackbar]";
  const added = [...record.addedNodes].filter((node) => node instanceof Element);
  const holder = record.type === "attributes" ? null : mutatedElement(record);
  const isMessage =
    holder?.closest(css) || added.some((node) => node.matches(css) || node.querySelector(css));
  return Boolean(isMessage) && !isTicking(holder);
}

/** @param {Node} node */
function noteChanged(node) {
  if (watch.changed.size < MOST_CHANGED_NODES) watch.changed.add(node);
}

/** @param {Event} event */
function onInvalid({ target }) {
  if (target instanceof Element && "validationMessage" in target) {
    watch.refusals.set(
      target,
      isPassword(target) ? "Check this field." : String(target.validationMessage),
    );
  }
}

/** @param {NavigateEvent} event */
function onNavigate({ downloadRequest }) {
  watch.askedForDownload ||= downloadRequest !== null;
}

function onScroll() {
  watch.lastScrollAt = performance.now();
}

/** @param {Element} element */
function wasJustRestyled(element) {
  return performance.now() - (watch.restyledAt.get(element) ?? Number.NEGATIVE_INFINITY) < 50;
}

function wasJustScrolled() {
  return performance.now() - watch.lastScrollAt < 50;
}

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
 * @param {string[]} before
 * @param {string[]} after
 */
function unmovedIn(before, after) {
  const shared = new Set(before).intersection(new Set(after));
  const [old, current] = [before, after].map((ids) => ids.filter((id) => shared.has(id)));
  const hasMoved = (/** @type {string} */ id, /** @type {number} */ at) => id !== old[at];
  const first = current.findIndex(hasMoved);
  if (first >= 0)
    for (const id of current.slice(first, current.findLastIndex(hasMoved) + 1)) shared.delete(id);
  return shared;
}

/** Remembers new messages, in case they are gone by the time the action has settled. */
function notePassingText() {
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
  const named = lines.filter((line) => line.hasRef && /^\D*$/.test(line.name));
  const alike = [...Map.groupBy(named, ({ role, name }) => `${role} ${name}`).values()];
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
function takeChanges() {
  const { baseline, now, before, after: reworded, withheld } = compareWithBaseline();
  const retired = retiredBeside(reworded, now.lines);
  const isNews = new Set([...reworded, ...retired]);
  const after = now.lines.filter((line) => isNews.has(line));
  const positions = new Map(now.lines.map((line, position) => [line, position]));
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
    after: after.slice(0, MOST_CHANGED_LINES).map((line) => ({
      ...publishChange(retired.has(line) ? withItsRow(line) : line, true),
      position: positions.get(line),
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

/** What the page did on its own since the last reply. */
function lateChanges() {
  const hasStoppedTicking = [...watch.withheld].some(hasComeToRest);
  return watch.baseline && (watch.mutatedSinceBaseline || hasStoppedTicking) ? takeChanges() : null;
}

/** Call just before input is sent. */
function beginAction() {
  const late = lateChanges();
  if (!late) resetBaseline(unchangedBaseline());
  watch.mutations = 0;
  forgetDrawing();
  watch.askedForDownload = false;
  watch.refusals.clear();
  watch.earlierAnimations = new Set(document.getAnimations());
  askHook("begin");
  return late;
}

/**
 * @param {boolean} wantsChanges false for a new page, which is shown instead of compared
 */
function endAction(wantsChanges) {
  const polled = textsIn(askHook("end"));
  renewTargets();
  delivery = null;
  const changes = wantsChanges ? takeChanges() : null;
  if (!wantsChanges) {
    watch.withheld.clear();
    resetBaseline(unchangedBaseline());
  }
  // A script that only asks whether a field is valid causes the same event, and nobody is told.
  const wasRefused = [...watch.refusals.keys()].some(
    (field) => field === focusedElement() || !isShown(field),
  );
  const refusals = wasRefused || !changes?.after.length ? publishRefusals() : [];
  watch.refusals.clear();
  const { askedForDownload } = watch;
  watch.askedForDownload = false;
  return { changes, refusals, polled, askedForDownload };
}

function renewTargets() {
  for (const target of watch.targets) if (target.isConnected) renewRefsAround(target);
  watch.targets.clear();
}

function publishRefusals() {
  return [...watch.refusals]
    .slice(0, 5)
    .map(([field, message]) => ({ field: publishSummary(field), message }));
}
