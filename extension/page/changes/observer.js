// Notes the mutations and events that happen between two comparisons.

const MOST_CHANGED_NODES = 2000;
const ALL_MUTATIONS = {
  subtree: true,
  childList: true,
  attributeOldValue: true,
  characterDataOldValue: true,
};

/**
 * A mutation record, read once: each of its properties is a call into the browser.
 * @typedef {object} Mutation
 * @property {MutationRecordType} type
 * @property {Node} target
 * @property {Element | null} element the target, or the element that holds it
 * @property {string | null} attributeName
 * @property {string | null} oldValue
 * @property {Node[]} addedNodes
 * @property {Node[]} removedNodes
 */

/** @type {Node[]} */
const NO_NODES = [];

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
  /** Whether something that is marked as a message has changed since the last look for such text. */
  mayShowMessage: false,
  /** Whether the next frame will bring such a look. */
  awaitsFrame: false,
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
  watch.observer.observe(root, ALL_MUTATIONS);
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

/**
 * @param {Mutation[]} records
 * @param {unknown} cause the hook's word for what made them
 * @param {boolean} follows see `followsAttention`
 */
function noteMutations(records, cause, follows) {
  noteRhythm(records, cause);
  noteRestyling(records, cause, follows);
  countMutations(cause);
  const now = performance.now();
  for (const record of records) {
    if (record.attributeName === "for") labelsByRoot.clear();
    for (const node of record.addedNodes) {
      if (labelsByRoot.size > 0 && node instanceof Element) labelsByRoot.clear();
      refCountAtArrival.set(node, refEntries.length);
      noteChanged(node);
    }
    if (record.type === "characterData" || mayReveal(record)) noteChanged(record.target);
    if (record.target instanceof Element) {
      if (record.attributeName === "style") watch.restyledAt.set(record.target, now);
      noteUncoveredPassword(record);
    }
  }
  noteMessage(records, cause);
}

/**
 * @param {Mutation[]} records
 * @param {unknown} cause
 */
function noteMessage(records, cause) {
  const matters = cause === "idle" || (cause !== "repeating" && hasMuchChanged());
  if (!matters || !watch.baseline || watch.awaitsFrame) return;
  // A framework adds a toast before or after the rest.
  const ends = records.length > 40 ? [...records.slice(0, 20), ...records.slice(-20)] : records;
  if (!ends.some(showsMessage)) return;
  watch.mayShowMessage = true;
  if (cause !== "idle") return;
  // It may be gone before the next command looks.
  watch.awaitsFrame = true;
  nextFrame().then(() => {
    watch.awaitsFrame = false;
    notePassingText();
  });
}

/**
 * @param {Omit<Mutation, "element"> | MutationRecord} record
 * @returns {Mutation}
 */
function mutationOf(record) {
  const { type, target } = record;
  const hasNodes = type === "childList";
  return {
    type,
    target,
    element: elementHolding(target),
    attributeName: type === "attributes" ? record.attributeName : null,
    oldValue: hasNodes ? null : record.oldValue,
    addedNodes: hasNodes ? nodesIn(record.addedNodes) : NO_NODES,
    removedNodes: hasNodes ? nodesIn(record.removedNodes) : NO_NODES,
  };
}

/**
 * A node list's own iterator is several times slower.
 * @param {ArrayLike<Node>} list
 */
function nodesIn(list) {
  const nodes = [];
  for (let at = 0, { length } = list; at < length; at++) nodes.push(list[at]);
  return nodes;
}

/** @param {Node} node */
function elementHolding(node) {
  if (node instanceof Element) return node;
  return node instanceof ShadowRoot ? node.host : parentOf(node);
}

/** @param {unknown} cause */
function countMutations(cause) {
  watch.mutatedSinceBaseline = true;
  if (cause === "repeating") return;
  watch.mutations++;
  watch.onMutation?.();
  watch.onMutation = null;
}

function nextMutation() {
  return waitFor((resolve) => {
    watch.onMutation = resolve;
  });
}

/** @param {Mutation | MutationRecord} record */
function noteUncoveredPassword(record) {
  if (record.attributeName === "type" && record.oldValue === "password")
    passwordFields.add(/** @type {Element} */ (record.target));
}

/** @param {Mutation} record */
function showsMessage(record) {
  const css = "[role=alert],[role=status],[aria-live],[class*=toast],[class*=snackbar]";
  const added = record.addedNodes.filter((node) => node instanceof Element);
  const holder = record.type === "attributes" ? null : record.element;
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
