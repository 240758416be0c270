// Notes the mutations and events that happen between two comparisons.

const MOST_CHANGED_NODES = 2000;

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
  /** @type {(() => void) | null} Called once, when the count next goes up. */
  onMutation: null,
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
  noteRestyling(records, cause);
  watch.mutatedSinceBaseline = true;
  if (cause !== "repeating") countMutation();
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

function countMutation() {
  watch.mutations++;
  watch.onMutation?.();
  watch.onMutation = null;
}

function nextMutation() {
  return waitFor((resolve) => {
    watch.onMutation = resolve;
  });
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
