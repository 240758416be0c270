// A snapshot in progress: walks that together cover the page, taken in portions.

/**
 * @typedef {object} ReadingRequest
 * @property {number} [scope] a ref's id
 * @property {number} length
 * @property {boolean} [inView] keeps to what is on the screen
 * @property {number[]} [known] for a new page's first view: the blocks to fold
 */

const MOST_READINGS = 32;

/** @type {Map<number, Walker[]>} */
const readings = new Map();
let lastReadingId = 0;

/**
 * Starts a snapshot and returns its first portion.
 * @param {ReadingRequest} request
 */
function beginReading(request) {
  const { length, known } = request;
  const blocks = known ? repeatedBlocks() : new Map();
  const folded = new Set([...blocks.keys()].filter((block) => known?.includes(blocks.get(block))));
  const { walkers, first, outline, behindModal } = planReading(request, folded);
  const id = ++lastReadingId;
  readings.set(id, walkers);
  readings.delete(id - MOST_READINGS);
  const portion = first
    ? { lines: withOddOnesMarked(first).map(publish), done: true }
    : continueReading(id, length);
  const selected = typeof request.scope === "number" ? undefined : selectionLine();
  if (selected) portion?.lines.unshift(publish(selected));
  return {
    id,
    ...portion,
    outline: outline?.map(publish),
    behindModal,
    blocks: [...blocks.values()],
  };
}

/**
 * @param {ReadingRequest} request
 * @param {Set<Element>} folded
 * @returns {{walkers: Walker[], first?: Line[], outline?: Line[], behindModal?: boolean}}
 */
function planReading({ scope, length, inView, known }, folded) {
  const root = pageRoot();
  if (typeof scope === "number") {
    const element = elementOf(scope);
    if (element instanceof HTMLSelectElement) {
      const options = [...element.options].map((option) => ({
        element: option,
        depth: 1,
        role: "option",
        name: optionLabel(option),
      }));
      return { walkers: [], first: [{ ...lineOf(element), options: [], states: [] }, ...options] };
    }
    // A heading stands for what follows it.
    const isHeading = levelOf(lineOf(element)) > 0;
    return { walkers: [isHeading ? new Walker(root, { from: element }) : new Walker(element)] };
  }
  if (inView) {
    return { walkers: [new Walker(openModal() ?? root, { children: childrenInSight() })] };
  }
  // A first view comes just after the baseline was taken. Either walk also finds the shadow roots
  // in which a modal may be.
  const baseline = known && folded.size === 0 ? unchangedBaseline() : undefined;
  const whole = new Walker(root, { folded });
  const first = baseline?.isAsRead ? baseline.lines : whole.take(length);
  const modal = openModal();
  if (modal) {
    const walkers = [modal, ...popupsOver(modal)].map((part) => new Walker(part));
    return { walkers, behindModal: true };
  }
  const fits = first.reduce((sum, line) => sum + lengthOf(line) + 4, 0) < length;
  if ((baseline?.isAsRead || whole.done) && fits)
    return { walkers: [], first, behindModal: whole.hasMetVeiled };

  const middle = middleOfScreen();
  const { pinned, linkLists } = sideBlocks(middle);
  const skip = new Set([...pinned, ...linkLists]);
  const start = firstBlockInView(middle, skip);
  const walkers = [
    ...pinned.map((block) => new Walker(block, { skip: new Set(linkLists), folded })),
    new Walker(root, { from: start, skip, folded }),
    ...(start
      ? [new Walker(root, { until: start, skip, folded, signpost: "(from the top)" })]
      : []),
    ...linkLists.map((list) => new Walker(list, { folded })),
  ];
  return { walkers, outline: outlineOf(linkLists), behindModal: whole.hasMetVeiled };
}

/**
 * @param {number} id
 * @param {number} length
 */
function continueReading(id, length) {
  const walkers = readings.get(id);
  if (!walkers) return null;
  /** @type {Line[]} */
  let lines = [];
  let left = length;
  while (walkers.length > 0 && left > 0) {
    const portion = walkers[0].take(left);
    left -= portion.reduce((sum, line) => sum + lengthOf(line), 0);
    lines = lines.concat(portion);
    if (walkers[0].done) walkers.shift();
  }
  return { lines: withOddOnesMarked(lines).map(publish), done: walkers.length === 0 };
}

/**
 * The element of a ref that the hub has just resolved.
 * @param {number} id
 */
function elementOf(id) {
  return refEntries[id].element.deref() ?? document.createElement("div");
}
