// What lies where on the screen: decides the order in which a long page is read.

const MANY_LINKS = 25;
const POPUP_CSS = `${DIALOG_CSS},[role=listbox],[role=menu],[role=alert],[role=status],:popover-open`;

/** The open modal dialog that is on top, if there is one. */
function openModal() {
  const modals = [...observedRoots()]
    .flatMap((root) => [...root.querySelectorAll("dialog:modal,[aria-modal=true]")])
    .filter((modal) => isShown(modal) && modal.checkVisibility({ opacityProperty: true }));
  const blocking = modals.filter((modal) => !isMereBanner(modal));
  return blocking.findLast(isOnTop) ?? blocking.at(-1);
}

/**
 * Cookie banners claim to be modal while the page beside them is in full use.
 * @param {Element} modal
 */
function isMereBanner(modal) {
  const box = modal.getBoundingClientRect();
  const hugsEdge = box.bottom > innerHeight - 40 || box.top < 1;
  if (modal.matches(":modal") || getComputedStyle(modal).position !== "fixed" || !hugsEdge)
    return false;
  const middle = lineageOf(middleOfScreen());
  const isVeiled = middle.some((step) => getComputedStyle(step).position === "fixed");
  return box.height < innerHeight / 2 && !isVeiled;
}

/** @param {Element} element */
function isOnTop(element) {
  return pointsOn(element).some((point) => encloses(element, elementAt(point)));
}

/**
 * Menus and messages that belong to a modal but are attached outside it.
 * @param {Element} modal
 */
function popupsOver(modal) {
  const floats = (/** @type {Element} */ element) =>
    getComputedStyle(element).position === "fixed" &&
    isBrief(element, 300) &&
    contentOf(element) !== "";
  const messages = childElementsOf(pageRoot()).slice(-30).filter(floats);
  const popups = [...document.querySelectorAll(POPUP_CSS), ...messages].filter(
    (popup) => !encloses(modal, popup) && !encloses(popup, modal) && isOnTop(popup),
  );
  return outermost(popups);
}

/** @param {Element[]} elements */
function outermost(elements) {
  const all = new Set(elements);
  return [...all].filter((element) => !lineageOf(parentOf(element)).some((step) => all.has(step)));
}

function middleOfScreen() {
  return elementAt({ x: innerWidth / 2, y: innerHeight / 2 });
}

/**
 * What is on the screen, with its ancestors. Only a hit test finds a bar whose parent is far away,
 * and on a large page each takes milliseconds, so there it is kept to where bars usually are.
 */
function elementsOnScreen() {
  const along = (/** @type {number} */ size) => [
    4,
    40,
    size / 4,
    size / 2,
    size * 0.75,
    size - 40,
    size - 4,
  ];
  const isLarge = isLargePage();
  const points = isLarge
    ? [
        { x: innerWidth / 2, y: 4 },
        ...[40, innerWidth / 2, innerWidth - 40].map((x) => ({ x, y: innerHeight - 40 })),
      ]
    : along(innerWidth).flatMap((x) => along(innerHeight).map((y) => ({ x, y })));
  const hit = points.flatMap((point) => lineageOf(elementAt(point)));
  return [...new Set([...hit, ...(isLarge ? blocksInView() : [])])];
}

/** The visible elements that the viewport's boxes lead down to. */
function blocksInView() {
  const blocks = [pageRoot()];
  const isBlock = (/** @type {Element} */ element) =>
    element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) ||
    getComputedStyle(element).display === "contents";
  for (const parent of blocks) {
    if (blocks.length > SMALL_PAGE_ELEMENTS) break;
    const children = nearViewport(childrenOf(parent), 0).filter(
      (child) => child instanceof Element,
    );
    blocks.push(...children.filter(isBlock));
  }
  return blocks;
}

/**
 * Narrows a walk to what is on the screen, and not scrolled out of a block around it.
 * @returns {(parent: Element) => Node[]}
 */
function childrenInSight() {
  /** @type {Map<Element | null, DOMRect[]>} The blocks that clip each element's content. */
  const clips = new Map();
  return (parent) => {
    const { overflow, position, display } = getComputedStyle(parent);
    const isPage = parent === document.body || parent === document.documentElement;
    const frames = position === "fixed" ? [] : [...(clips.get(parentOf(parent)) ?? [])];
    if (overflow !== "visible" && !isPage && !/^(inline|contents)$/.test(display))
      frames.push(parent.getBoundingClientRect());
    clips.set(parent, frames);
    const isWithinFrames = (/** @type {Node} */ child) => {
      if (!(child instanceof Element)) return true;
      const { top, right, left, width, height } = child.getBoundingClientRect();
      const overlaps = (/** @type {DOMRect} */ frame) =>
        top + Math.max(height, child.scrollHeight) > frame.top + 1 &&
        top < frame.bottom - 1 &&
        right > frame.left + 1 &&
        left < frame.right - 1;
      if (width === 0 || height === 0 || frames.every(overlaps)) return true;
      // What is positioned may escape the blocks that lie between it and its anchor.
      const escapes = getComputedStyle(child).position;
      const anchor = child instanceof HTMLElement ? child.offsetParent : null;
      return escapes === "fixed" || (escapes === "absolute" && !clips.get(anchor)?.length);
    };
    const near = nearViewport(childrenOf(parent), 0);
    return frames.length > 0 ? near.filter(isWithinFrames) : near;
  };
}

/**
 * Splits off what would spoil the first view of a long page. Pinned bars and banners come
 * first wherever they are in the DOM; long lists of links come last.
 * @param {Element | null} middle what is in the middle of the screen
 */
function sideBlocks(middle) {
  const onScreen = elementsOnScreen();
  const landmarks = document.querySelectorAll("nav,aside,[role=navigation],[role=complementary]");
  const columns = onScreen.filter((element) => {
    const box = element.getBoundingClientRect();
    return box.width < innerWidth * 0.35 && box.height > innerHeight * 0.6;
  });
  const linkLists = outermost(
    [...landmarks, ...columns].filter(
      (block) => linkCountOf(block) > MANY_LINKS && !encloses(block, middle) && isShown(block),
    ),
  );
  const pinned = onScreen.filter(
    (element) =>
      /fixed|sticky/.test(getComputedStyle(element).position) &&
      element.getElementsByTagName("*").length < 300 &&
      !linkLists.some((list) => encloses(list, element)),
  );
  return { pinned: outermost(pinned).sort(inPageOrder), linkLists };
}

/** @param {Element} element */
function linkCountOf(element) {
  return element.getElementsByTagName("a").length;
}

/**
 * The first block in view, or nothing when the page is at its top.
 * @param {Element | null} middle
 * @param {Set<Element>} skip
 */
function firstBlockInView(middle, skip) {
  const anchor = document.querySelector(":target");
  if (anchor && isShown(anchor) && touchesViewport(anchor.getBoundingClientRect())) {
    return blockAround(anchor);
  }
  const scroller = lineageOf(middle).find((step) => step.scrollTop > 0);
  if (!scroller) return undefined;
  const isPage = scroller === document.scrollingElement;
  const top = isPage ? 0 : scroller.getBoundingClientRect().top;

  let block = isPage ? pageRoot() : scroller;
  while (!isBrief(block, 500)) {
    const next = firstChildBelow(block, top, skip);
    if (!next) break;
    block = next;
    if (next.getBoundingClientRect().top >= top) break;
  }
  return block;
}

/**
 * @param {Element} parent
 * @param {number} top
 * @param {Set<Element>} skip
 * @returns {Element | undefined}
 */
function firstChildBelow(parent, top, skip) {
  for (const child of childElementsOf(parent)) {
    if (skip.has(child)) continue;
    if (child.getBoundingClientRect().bottom > top + 1) {
      const style = getComputedStyle(child);
      if (style.position !== "fixed" && style.position !== "sticky") return child;
    } else if (child.getClientRects().length === 0) {
      const inner = child.checkVisibility() || getComputedStyle(child).display === "contents";
      const below = inner && firstChildBelow(child, top, skip);
      if (below) return below;
    }
  }
  return undefined;
}

/** @param {Element} element */
function blockAround(element) {
  return lineageOf(element).find((step) => !isInline(getComputedStyle(step))) ?? element;
}

/**
 * Landmarks and the main headings, as a map of the page.
 * @param {Element[]} linkLists
 * @returns {Line[]}
 */
function outlineOf(linkLists) {
  const inLinkList = (/** @type {Element} */ element) =>
    linkLists.some((list) => list.contains(element));
  const listed = (/** @type {Element} */ element) =>
    element.checkVisibility() && !inLinkList(element);
  const regions = document.querySelectorAll(
    `${DIALOG_CSS},form,footer,[role=contentinfo],section[aria-label],section[aria-labelledby],[role=region]`,
  );
  const first = (/** @type {NodeListOf<Element>} */ all, /** @type {number} */ most) =>
    all.values().filter(listed).take(most).toArray();
  let headings = first(document.querySelectorAll("h1,h2"), 40);
  if (headings.length < 4) headings = first(document.querySelectorAll("h1,h2,h3"), 40);
  const parts = [...first(regions, 20), ...headings];

  const lists = linkLists.map((list) => ({
    ...lineOf(list, roleOf(list) || "group"),
    states: [`(${linkCountOf(list)} links)`],
  }));
  const others = parts.sort(inPageOrder).map((part) => lineOf(part, roleOf(part)));
  return [...lists, ...others.filter((line) => line.role)].map((line) => ({
    ...line,
    name: clip(line.name, 50),
  }));
}
