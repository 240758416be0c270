// Keeps a page that writes to the DOM in a loop, between awaits or from many timers, from paying
// for a batch of mutations each time.
//
// Once batches follow each other closely they are held, and noted together when the page's waiting
// tasks have run. If they keep coming from one small part of the page, its nodes are left unobserved
// until then, and are compared with how they were. All other nodes stay observed.

/** Batches this close together, in milliseconds, may be a loop. */
const BURST_GAP = 1;
const SHORTEST_STREAK = 2;
const LONGEST_STREAK = 256;
const MOST_HELD_RECORDS = 500;
const MOST_BUSY_NODES = 4;
/** To observe around the busy nodes costs about as much for this many nodes as one batch does. */
const NODES_PER_BATCH = 16;

/** How many batches have come close together, and how many must before a burst begins. */
const batches = { streak: 0, needed: SHORTEST_STREAK, lastAt: Number.NEGATIVE_INFINITY };

/** @type {Burst | undefined} */
let burst;

/** @param {MutationRecord[]} records */
function onMutations(records) {
  const [cause, follows] = [askHook("cause"), followsAttention()];
  if (burst && burst.cause === cause && burst.follows === follows) return burst.hold(records);
  endBurst();
  if (performance.now() - batches.lastAt < BURST_GAP) batches.streak++;
  else [batches.streak, batches.needed] = [0, SHORTEST_STREAK];
  noteMutations(records.map(mutationOf), cause, follows);
  batches.lastAt = performance.now();
  if (batches.streak >= batches.needed) burst = new Burst(cause, follows);
}

/** Call before reading what mutations have left in `watch`. */
function endBurst() {
  const ended = burst;
  burst = undefined;
  ended?.end();
}

class Burst {
  /** @type {MutationRecord[]} */
  #held = [];
  #batches = 0;
  #nextTry = 4;
  /** @type {BusyNodes | undefined} */
  #busy;

  /**
   * @param {unknown} cause the hook's word for what makes the mutations
   * @param {boolean} follows see `followsAttention`
   */
  constructor(cause, follows) {
    this.cause = cause;
    this.follows = follows;
    batches.streak = 0;
    // A change that the action makes in a later task must not pass for the page's own doing.
    const mayHideAction = restyling.phase !== "idle" && (cause === "repeating" || cause === "idle");
    scheduler.postTask(endBurst, { priority: mayHideAction ? "user-blocking" : "user-visible" });
  }

  /** @param {MutationRecord[]} records */
  hold(records) {
    countMutations(this.cause);
    for (const record of records) {
      noteUncoveredPassword(record);
      this.#held.push(record);
    }
    if (++this.#batches === this.#nextTry) {
      this.#nextTry *= 4;
      this.#busy ??= busyNodesOf(this.#held.slice(-16), this.#batches * NODES_PER_BATCH);
    }
    if (this.#held.length >= MOST_HELD_RECORDS) this.#note(this.#held.splice(0).map(mutationOf));
  }

  end() {
    // Batches that came close together but never while a burst lasted are not worth holding.
    if (this.#batches === 0) batches.needed = Math.min(4 * batches.needed, LONGEST_STREAK);
    const unobserved = this.#busy?.observeAgain() ?? [];
    this.#note(this.#held.map(mutationOf));
    this.#note(unobserved);
  }

  /** @param {Mutation[]} records */
  #note(records) {
    if (records.length > 0) noteMutations(records, this.cause, this.follows);
  }
}

/**
 * Stops observing where these records come from, if that is worth its cost.
 * @param {MutationRecord[]} records
 * @param {number} mostNodes how many may have to be observed or compared one by one
 */
function busyNodesOf(records, mostNodes) {
  const targets = new Set(records.map((record) => record.target));
  const root = /** @type {Document | ShadowRoot} */ (records[0].target.getRootNode());
  if (!watch.roots.has(root) || [...targets].some((node) => node.getRootNode() !== root))
    return undefined;
  const areFew = targets.size <= Math.min(MOST_BUSY_NODES, records.length / 2);
  const busy = areFew ? targets : subtreeAround([...targets], mostNodes / 4);
  if (!busy) return undefined;
  const lineage = new Set(busy);
  for (const node of targets) {
    for (let step = node.parentNode; step; step = step.parentNode) lineage.add(step);
  }
  const around = [...lineage].reduce((count, node) => count + node.childNodes.length, 0);
  return around <= mostNodes ? new BusyNodes(root, busy, lineage) : undefined;
}

/**
 * The nodes of the smallest subtree that holds all of these, unless it has too many.
 * @param {Node[]} nodes of one tree
 * @param {number} most
 */
function subtreeAround(nodes, most) {
  let [top] = nodes;
  for (const node of nodes) while (top.parentNode && !top.contains(node)) top = top.parentNode;
  const subtree = new Set([top]);
  const walker = document.createTreeWalker(top);
  while (subtree.size <= most && walker.nextNode()) subtree.add(walker.currentNode);
  return subtree.size <= most ? subtree : undefined;
}

class BusyNodes {
  #observer = new MutationObserver(onMutations);
  #root;
  #states;

  /**
   * @param {Document | ShadowRoot} root
   * @param {Set<Node>} busy
   * @param {Set<Node>} lineage the busy nodes and their ancestors
   */
  constructor(root, busy, lineage) {
    this.#root = root;
    this.#states = [...busy].map((node) => ({ node, before: ownStateOf(node) }));
    // One may be uncovered while nobody looks.
    for (const field of root.querySelectorAll("input[type=password]")) passwordFields.add(field);
    // An observer cannot let go of one root alone. This leaves it nothing to hear there.
    watch.observer?.observe(root, { attributeFilter: [] });
    for (const node of lineage) {
      if (!busy.has(node)) this.#observer.observe(node, { ...ALL_MUTATIONS, subtree: false });
      for (let child = node.firstChild; child; child = child.nextSibling)
        if (!lineage.has(child)) this.#observer.observe(child, ALL_MUTATIONS);
    }
  }

  /** Returns records for what has changed meanwhile. */
  observeAgain() {
    const records = this.#observer.takeRecords().map(mutationOf);
    this.#observer.disconnect();
    watch.observer?.observe(this.#root, ALL_MUTATIONS);
    return records.concat(this.#states.flatMap(({ node, before }) => recordsSince(node, before)));
  }
}

/** @param {Node} node */
function ownStateOf(node) {
  const attributes = node instanceof Element ? node.getAttributeNames() : [];
  const children = [];
  for (let child = node.firstChild; child; child = child.nextSibling) children.push(child);
  return {
    text: node.nodeValue,
    children,
    attributes: new Map(
      attributes.map((name) => [name, /** @type {Element} */ (node).getAttribute(name)]),
    ),
  };
}

/**
 * The records that would take a node from an earlier state to its present one.
 * @param {Node} target
 * @param {ReturnType<typeof ownStateOf>} before
 */
function recordsSince(target, before) {
  const now = ownStateOf(target);
  /** @type {(Partial<Mutation> & Pick<Mutation, "type">)[]} */
  const changes = [];
  if (now.text !== before.text) changes.push({ type: "characterData", oldValue: before.text });
  for (const attributeName of new Set([...before.attributes.keys(), ...now.attributes.keys()])) {
    const oldValue = before.attributes.get(attributeName) ?? null;
    if (oldValue !== (now.attributes.get(attributeName) ?? null))
      changes.push({ type: "attributes", attributeName, oldValue });
  }
  const isSame = now.children.every((child, at) => child === before.children[at]);
  if (!isSame || now.children.length !== before.children.length) {
    const unmoved = unmovedIn(before.children, now.children);
    const [removedNodes, addedNodes] = [before, now].map(({ children }) =>
      children.filter((child) => !unmoved.has(child)),
    );
    changes.push({ type: "childList", removedNodes, addedNodes });
  }
  const blank = { target, attributeName: null, oldValue: null, addedNodes: [], removedNodes: [] };
  return changes.map((change) => mutationOf({ ...blank, ...change }));
}
