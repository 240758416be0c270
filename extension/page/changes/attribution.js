// Decides whether a difference in how an element looks is the action's doing.

const MOST_EXAMINED_RESTYLES = 40;

class Attribution {
  /** @type {Map<Element, string[]>} The elements that the action restyled, with words for how. */
  restyled = new Map();
  /** @type {Set<Element>} Those that the pointer came to or left, or that the focus is or was in. */
  #attended = new Set();
  /** @type {((element: Element) => boolean) | undefined} */
  #mayFollowAttention;
  #parents;

  /**
   * @param {Appearance} before
   * @param {Line[] | undefined} news
   */
  constructor({ scene, attention }, news) {
    this.#parents = scene.parents;
    const { hovered, focused } = attentionNow();
    const refocused = focused.symmetricDifference(attention.focused);
    const holdsNews = new Set(news?.flatMap((line) => lineageOf(line.element)));
    for (const element of restyling.attributes.keys()) {
      if (!element.isConnected || holdsNews.has(element) || isRestless(element)) continue;
      // Beside other news, only what was in sight is worth a look, and no frame around a field.
      const isFrame = refocused.has(element) && !isControl(element);
      if (news && (!scene.painted.has(element) || isFrame)) continue;
      const words = restylesOf(element, refocused.size > 0);
      if (words.length > 0) this.restyled.set(element, words);
      if (this.restyled.size >= MOST_EXAMINED_RESTYLES) break;
    }
    // A key brings up the ring of what has had the focus all along.
    const ringed = refocused.union(focused);
    for (const element of hovered.symmetricDifference(attention.hovered).union(ringed)) {
      const { width, height } = element.getBoundingClientRect();
      if (width * height < (innerWidth * innerHeight) / 2) this.#attended.add(element);
    }
    // A script that ticks a box causes no event and no mutation.
    for (const [box, wasTicked] of scene.ticks) {
      if (box.checked !== wasTicked) restyling.nodes.add(parentOf(box) ?? box);
    }
  }

  /**
   * An element and its ancestors; for one that is gone, as they were.
   * @param {Element} element
   */
  lineageOf(element) {
    if (element.isConnected) return lineageOf(element);
    const lineage = [];
    for (let /** @type {Element | null | undefined} */ step = element; step; ) {
      lineage.push(step);
      step = this.#parents.get(step);
    }
    return lineage;
  }

  /** @param {Element | null} element */
  isCause(element) {
    return element !== null && (this.restyled.has(element) || restyling.nodes.has(element));
  }

  /** @param {Element} element */
  counts(element) {
    const lineage = this.lineageOf(element);
    if (this.restyled.has(element)) return true;
    if (isTicking(element)) return false;
    // The nearest reason holds.
    for (const step of lineage) {
      if (this.restyled.has(step)) return true;
      if (isRestless(step) && step !== document.body) return false;
      if (restyling.nodes.has(step)) return true;
    }
    if (lineage.some((step) => restyling.followers.has(step))) return false;
    const earlier = lineage.slice(0, 3).flatMap((step) => step.previousElementSibling ?? []);
    if (!this.#attended.has(element) && earlier.some((step) => this.isCause(step))) return true;
    if (earlier.some((step) => restyling.followers.has(step))) return false;
    if (![...lineage, ...earlier].some((step) => this.#attended.has(step))) return true;
    this.#mayFollowAttention ??= attentionStyleTest();
    return !lineage.some(this.#mayFollowAttention);
  }
}
