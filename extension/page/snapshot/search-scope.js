// The parts of a large page that a search walks: where it can match, and what its reply shows
// around the hits. The lines that count are the same as in a walk of the whole page.

/** Stands among an element's children for those that are left out. */
const GAP = new Comment();
/** With more sources than this share of the elements, walking the whole page is no slower. */
const LARGEST_SHARE = 1 / 12;
const FIRST_REACH = 250;

class SearchScope {
  /** @type {Set<Node>} Nodes that are walked, with their ancestors. */
  #wanted = new Set();
  /** @type {Set<Node>} Those of them that are walked with all their content. */
  #whole = new Set();
  /** How many elements to each side of the best hit are walked next. */
  #reach = FIRST_REACH;
  #elements;
  #alwaysWalked;
  #sources;
  #headings;

  /**
   * Nothing if the whole page must be walked.
   * @param {string} query
   */
  static of(query) {
    if (!isLargePage()) return undefined;
    const [words, most] = [
      pageWordsIn(query),
      document.getElementsByTagName("*").length * LARGEST_SHARE,
    ];
    const text = (pageRoot().textContent ?? "").toLowerCase();
    // A glance at the bare text tells of most queries that match all over the page.
    if (words.every((word) => text.split(word, most + 2).length > most + 1)) return undefined;
    const page = gatherPageTexts();
    const sources = sourcesOf(page, words);
    return sources && new SearchScope(page, sources);
  }

  /**
   * @param {PageTexts} page
   * @param {Node[]} sources
   */
  constructor({ elements, headings, alwaysWalked }, sources) {
    this.#elements = elements;
    this.#headings = headings;
    this.#alwaysWalked = alwaysWalked;
    this.#sources = sources;
    for (const node of [...sources, ...alwaysWalked]) this.#addWhole(node);
  }

  /**
   * Leaves out the other hits, once they have been counted.
   * @param {Line[]} hits
   */
  keepOnly(hits) {
    const elements = new Set(hits.map(({ element }) => element));
    const isInHit = (/** @type {Node} */ node) =>
      lineageOf(node instanceof Element ? node : parentOf(node)).some((step) => elements.has(step));
    this.#wanted.clear();
    this.#whole.clear();
    for (const node of [...this.#sources.filter(isInHit), ...this.#alwaysWalked])
      this.#addWhole(node);
    for (const element of elements) this.#add(element);
  }

  /** @param {Node} node */
  #addWhole(node) {
    this.#whole.add(node);
    this.#add(node);
  }

  /** @param {Node | null} node */
  #add(node) {
    for (let step = node; step && !this.#wanted.has(step); step = parentOf(step)) {
      this.#wanted.add(step);
      // A label's text is in its control's line, and a hidden control's line is at its label.
      if (step instanceof HTMLLabelElement) this.#add(step.control);
      else if (step instanceof Element) for (const label of labelsOf(step)) this.#add(label);
    }
  }

  /** @param {Element} element */
  takesWhole(element) {
    return this.#whole.has(element);
  }

  /**
   * Of a block's children, the wanted ones with all that may share a line with them.
   * @param {Element} block
   * @param {() => Node[]} childrenOfBlock
   * @returns {Node[]}
   */
  narrow(block, childrenOfBlock) {
    if (!this.#wanted.has(block)) return block.firstChild || shadowOf(block) ? [GAP] : [];
    const children = childrenOfBlock();
    const kept = [];
    let next = 0;
    for (let at = 0; at < children.length; at++) {
      if (!this.#wanted.has(children[at])) continue;
      let [first, last] = [at, at];
      while (first > next && !endsLine(children[first])) first--;
      while (last < children.length - 1 && !endsLine(children[last])) last++;
      if (first > next) kept.push(GAP);
      for (let each = first; each <= last; each++) kept.push(children[each]);
      [at, next] = [last, last + 1];
    }
    return next < children.length ? [...kept, GAP] : kept;
  }

  /**
   * Takes in what a reply shows around these hits, more widely each time.
   * @param {Line[]} hits the best first
   * @returns {boolean} false once the whole page may as well be walked
   */
  widenAround(hits) {
    const reach = this.#reach;
    this.#reach *= 8;
    const places = hits.map(({ element }) => this.#elements.indexOf(element));
    if (reach > this.#elements.length || places.includes(-1)) return false;
    for (const element of this.#elements.slice(Math.max(places[0] - reach, 0), places[0] + reach)) {
      this.#add(element);
      for (const child of childrenOf(element)) if (!(child instanceof Element)) this.#add(child);
    }
    for (const [at, hit] of hits.entries()) {
      for (const heading of this.#headingsBefore(places[at]).slice(-reach / 50))
        this.#addWhole(this.#elements[heading]);
      if (mayStandOut(hit)) this.#addItsLike(itemOf(hit.element));
    }
    return true;
  }

  /**
   * Those beside which a hit may stand out.
   * @param {Element} item
   */
  #addItsLike(item) {
    const siblings = childElementsOf(parentOf(item) ?? item);
    const alike = siblings.filter(({ localName }) => localName === item.localName);
    for (const other of alike.slice(0, MOST_COMPARED_SIBLINGS * 3)) {
      const inner = other.firstElementChild;
      this.#add(inner?.firstElementChild ?? inner ?? other);
      if (other.localName === "li") for (const child of childrenOf(other)) this.#add(child);
    }
  }

  /** @param {number} place */
  #headingsBefore(place) {
    return this.#headings.filter((at) => at < place);
  }

  /**
   * Whether the walk has met every heading between two elements.
   * @param {Element | undefined} first nothing for the page's start
   * @param {Element} last
   */
  hasHeadingsBetween(first, last) {
    const start = first ? this.#elements.indexOf(first) : 0;
    return this.#headingsBefore(this.#elements.indexOf(last)).every(
      (at) => at <= start || this.#wanted.has(this.#elements[at]),
    );
  }
}

/**
 * Whether the text before a node and the text after it are sure to be in different lines.
 * @param {Node} node
 */
function endsLine(node) {
  if (!(node instanceof HTMLElement) || UNRENDERED_TAGS.has(node.localName)) return false;
  const style = getComputedStyle(node);
  if (isInline(style) || style.opacity === "0" || node.hasAttribute("aria-hidden")) return false;
  const role = roleOf(node);
  const mayHaveNoLine = EMBED_ROLES.has(role) || /^(img|progressbar|meter)$/.test(role);
  return !mayHaveNoLine && node.localName !== "br" && !isUndisplayed(node, style);
}
