// Compares how the screen is painted before and after an action, and names what differs as the
// agent knows it. What only follows the pointer or the focus is left out.

class Repainting {
  /** @type {Scene} */
  scene;
  #before;
  #news;
  /** @type {Map<Element, string[]>} The elements that the action restyled, with words for how. */
  #restyled = new Map();
  /** @type {Set<Node>} Those that the pointer or the focus came to or left. */
  #attended = new Set();
  /** @type {Map<Element, Line>} */
  #lines = new Map();
  /** @type {Map<Element, string[]>} By the element whose line will tell of them. */
  #words = new Map();
  /** @type {Set<Element>} */
  #told = new Set();

  /**
   * @param {Appearance} before
   * @param {Line[] | undefined} news
   */
  constructor(before, news) {
    this.#before = before;
    this.#news = news ?? [];
    const { hovered, focused } = attentionNow();
    const refocused = focused.symmetricDifference(before.attention.focused);
    const holdsNews = new Set(this.#news.flatMap((line) => lineageOf(line.element)));
    for (const element of restyling.attributes.keys()) {
      if (!element.isConnected || holdsNews.has(element) || isRestless(element)) continue;
      // Beside other news, only what was in sight and is still there is worth a look.
      if (news && !before.scene.painted.has(element)) continue;
      // A frame around a field follows the focus, by whatever class.
      if (news && refocused.has(element) && !isControl(element)) continue;
      const words = restylesOf(element, refocused.size > 0);
      if (words.length > 0) this.#restyled.set(element, words);
      if (this.#restyled.size >= 40) break;
    }
    for (const element of [
      ...hovered.symmetricDifference(before.attention.hovered),
      ...refocused,
    ]) {
      const { width, height } = element.getBoundingClientRect();
      if (width * height < (innerWidth * innerHeight) / 2) this.#attended.add(element);
    }
    this.scene = captureScene(true, news ? outermost([...this.#restyled.keys()]) : undefined);
    for (const line of watch.baseline?.lines ?? []) {
      if (line.name || line.hasRef)
        this.#lines.set(line.element, this.#lines.get(line.element) ?? line);
    }
  }

  /** What the action restyled, unless a changed line nearby is the same news. */
  besideNews() {
    if (this.#restyled.size === 0) return [];
    this.#compareLooks();
    this.#compareIcons(false);
    const changed = new Set(this.#news.map((line) => line.element));
    const near = new Set([...changed].flatMap((element) => lineageOf(element).slice(0, 4)));
    for (const [owner, words] of this.#words) {
      // Things make room for news.
      if (words.every((word) => word === "moved" || word === "resized")) this.#words.delete(owner);
      const isControlLine = this.#lines.get(owner)?.hasRef;
      const lineage = lineageOf(owner);
      const isBeside = lineage
        .slice(0, isControlLine ? 1 : 3)
        .some((step) => near.has(step) && isBrief(step, 100));
      if (isBeside || !this.#lines.has(owner) || lineage.some((step) => changed.has(step)))
        this.#words.delete(owner);
    }
    return this.#changes();
  }

  /** @returns {LookChange[]} */
  all() {
    const hasScrolled = this.#compareScrolling();
    this.#compareLooks();
    const icons = hasScrolled ? [] : this.#compareIcons(true);
    if (this.#words.size + icons.length === 0) this.#compareBoxes();
    if (icons.length === 0) this.#addRestyled(this.#words.size > 0);
    return [...this.#changes(), ...icons];
  }

  #changes() {
    return [...this.#words].slice(0, MOST_LOOK_LINES).map(([owner, words]) => {
      const isPage = owner === document.body || owner === document.documentElement;
      const known = this.#lines.get(owner);
      const line = isPage
        ? { element: owner, depth: 0, role: "the page", name: "" }
        : known?.hasRef || known?.role === "row"
          ? { ...known, name: clip(known.name, 80), cells: undefined, value: undefined }
          : summaryOf(owner);
      return changeOf(line, `now: ${inFewWords(words)}`);
    });
  }

  /**
   * An element and its ancestors; for one that is gone, as they were.
   * @param {Element} element
   */
  #lineage(element) {
    const lineage = [];
    for (let /** @type {Element | null | undefined} */ step = element; step; ) {
      lineage.push(step);
      step = element.isConnected ? parentOf(step) : this.#before.scene.parents.get(step);
    }
    return lineage;
  }

  /**
   * Whether a difference in an element is the action's doing.
   * @param {Element} element
   */
  #counts(element) {
    const lineage = this.#lineage(element);
    const isNoise = (/** @type {Element} */ step) => isRestless(step) && step !== document.body;
    if (lineage.some(isNoise) || isTicking(element)) return false;
    const reach = lineage.flatMap((step, at) =>
      at < 3 && step.previousElementSibling ? [step, step.previousElementSibling] : [step],
    );
    if (reach.some((step) => this.#restyled.has(step) || restyling.nodes.has(step))) return true;
    return !reach.some((step) => this.#attended.has(step) || restyling.followers.has(step));
  }

  /**
   * The control or row that an element is part of, or the only line in it, or else itself.
   * @param {Element} element
   */
  #ownerOf(element) {
    const lineage = this.#lineage(element).filter((step) => step.isConnected);
    const control = lineage.find((step) => {
      const role = this.#lines.get(step)?.role ?? "";
      return CONTROL_ROLES.has(role) || role === "row";
    });
    const cell = lineage.find((step) => step.matches("[role=gridcell],td"));
    if (control && !isEditor(control)) return cell && control.contains(cell) ? cell : control;
    const labelled = lineage.find((step) => step instanceof HTMLLabelElement)?.control;
    if (labelled && this.#lines.has(labelled)) return labelled;
    const inner = element.querySelectorAll("*");
    const lines = inner.length > 30 ? [] : [...inner].filter((each) => this.#lines.has(each));
    if (lines.length === 1 && !this.#lines.has(element) && element !== document.body)
      return lines[0];
    return this.#thingOf(element);
  }

  /**
   * @param {Element} element
   * @param {string[]} words
   */
  #tell(element, words) {
    if (words.length === 0) return;
    // What is inside a restyled block changes with it.
    const outer = lineageOf(parentOf(element)).find((step) => this.#told.has(step));
    const owner = this.#ownerOf(element);
    if (outer && !this.#restyled.has(element) && !this.#words.has(owner)) return;
    this.#told.add(element);
    this.#words.set(owner, [...(this.#words.get(owner) ?? []), ...words]);
  }

  #compareScrolling() {
    /**
     * @param {Element} element
     * @param {Point} old
     * @param {Point} now
     */
    const compare = (element, old, now) => {
      const axes = /** @type {const} */ (["x", "y"]).filter(
        (axis) => Math.abs(now[axis] - old[axis]) >= 1,
      );
      const place = axes.map((axis) => `${axis} ${Math.round(now[axis])}`).join(", ");
      if (place && !isRestless(element)) this.#words.set(element, [`scrolled to ${place}`]);
    };
    compare(pageRoot(), this.#before.scrolled, { x: scrollX, y: scrollY });
    for (const [element, { scrolled }] of this.scene.painted) {
      const old = this.#before.scene.painted.get(element);
      if (old && !element.matches("input,html")) compare(element, old.scrolled, scrolled);
    }
    return this.#words.size > 0;
  }

  #compareLooks() {
    for (const [element, { look }] of this.scene.painted) {
      const old = this.#before.scene.painted.get(element)?.look;
      const aspects = old ? differingAspects(look, old) : [];
      if (!old || aspects.length === 0) continue;
      const isEntry =
        aspects.includes("entry") || (aspects.includes("text") && !isTicking(element));
      if (isEntry || this.#counts(element)) this.#tell(element, contrastOf(element, look, old));
    }
  }

  /**
   * Pairs what is no longer painted with what newly is, since a page may rebuild all that it shows.
   * @param {boolean} isWhole whether the scene is all of the screen
   * @returns {LookChange[]} what came and went outside any control
   */
  #compareIcons(isWhole) {
    const [old, now] = [this.#before.scene.painted, this.scene.painted];
    const isPointing = restyling.phase === "hovering";
    /**
     * @param {Map<Element, Painted>} some
     * @param {Map<Element, Painted>} others
     */
    const onlyIn = (some, others) =>
      [...some].filter(([element, { look, box }]) => {
        if (others.has(element) || !paintsSomething(look) || box.width + box.height === 0)
          return false;
        if (!isWhole && !this.#lineage(element).some((step) => this.#restyled.has(step)))
          return false;
        return !this.#isRipple(element) && (isPointing || this.#counts(element));
      });
    const [gone, come] = [onlyIn(old, now), onlyIn(now, old)];

    /** @param {(entry: [Element, Painted]) => string} keyOf */
    const pairBy = (keyOf) => {
      const waiting = Map.groupBy(gone.splice(0), keyOf);
      const pairs = come.splice(0).flatMap((entry) => {
        const key = keyOf(entry);
        const twin = key ? waiting.get(key)?.shift() : undefined;
        if (!twin) come.push(entry);
        return twin ? [{ element: entry[0], look: entry[1].look, earlier: twin[1].look }] : [];
      });
      gone.push(...[...waiting.values()].flat());
      return pairs;
    };
    const placeOf = (/** @type {DOMRect} */ { x, y }) => `${Math.round(x)} ${Math.round(y)}`;
    const pairs = [
      ...pairBy(([, { look, box }]) => placeOf(box) + look.text + look.picture + look.before),
      ...pairBy(([, { look }]) => look.text),
    ];
    for (const { element, look, earlier } of pairs) {
      // Its twin did not have the pointer on it.
      if (
        !element.matches(":hover") ||
        element.getAttribute("class") !== this.#classBefore(earlier)
      )
        this.#tell(element, contrastOf(element, look, earlier));
    }
    return [...this.#tellOfIcons(come, "added"), ...this.#tellOfIcons(gone, "removed")];
  }

  /** @param {Look} look */
  #classBefore(look) {
    const entry = this.#before.scene.painted.entries().find(([, each]) => each.look === look);
    return entry?.[0].getAttribute("class");
  }

  /**
   * The passing wave with which a button answers any press.
   * @param {Element} element
   */
  #isRipple(element) {
    const lineage = this.#lineage(element).slice(0, 3);
    const moves = (/** @type {Element} */ step) =>
      (this.#before.scene.destinations.has(step) && !step.isConnected) ||
      (restyling.nodes.has(step) && step.getAnimations({ subtree: true }).some(isFiniteAndRunning));
    return !element.textContent && !element.closest("svg,img") && lineage.some(moves);
  }

  /**
   * @param {[Element, Painted][]} entries
   * @param {"added" | "removed"} kind
   * @returns {LookChange[]}
   */
  #tellOfIcons(entries, kind) {
    const looks = new Map(entries);
    const things = new Set(entries.map(([element]) => this.#thingOf(element)));
    const outer = [...things].filter(
      (thing) =>
        !this.#lineage(thing)
          .slice(1)
          .some((step) => things.has(step)),
    );
    return outer.slice(0, 20).flatMap((thing) => {
      const look = looks.get(thing)?.look;
      const holder = this.#lineage(thing)[1];
      const around =
        holder && (kind === "added" ? this.scene : this.#before.scene).painted.get(holder)?.look;
      if (look?.text && holder?.isConnected && isEditable(holder)) {
        // Text that was wrapped in a format, or taken out of one.
        const plain = { ...look, ...textLookOf(holder), ...around, text: look.text };
        const [now, earlier] = kind === "added" ? [look, plain] : [plain, look];
        const words = contrastOf(thing, now, earlier);
        this.#tell(
          kind === "added" ? thing : holder,
          words.length > 0 ? words : ["another format"],
        );
        return [];
      }
      const name = iconNameOf(thing);
      const owner = this.#ownerOf(thing);
      const isInControl = owner !== thing && owner.isConnected && this.#lines.get(owner)?.hasRef;
      if (isInControl) {
        const what = look?.text ? quoted(look.text) : name ? `icon ${quoted(name)}` : "mark";
        const words = this.#words.get(owner) ?? [];
        const said = kind === "removed" ? `no ${what}` : what === "mark" ? "marked" : what;
        if (said !== "no mark" || words.length === 0) this.#words.set(owner, [...words, said]);
        return [];
      }
      const text = clip(collapse(thing.textContent), 60);
      const colour = look?.background && `colour=${colourName(look.background)}`;
      const shape = thing instanceof SVGGeometryElement && thing.isConnected && shapeOf(thing);
      const hint = text ? undefined : name ? `icon=${name}` : shape || colour || hintOf(thing);
      const role = text ? "" : name || thing.matches("svg,img") ? "img" : "element";
      return [{ kind, line: { element: thing, depth: 0, role, name: text, hint } }];
    });
  }

  /**
   * The strokes of an icon are one thing, and those of a diagram are many.
   * @param {Element} element
   */
  #thingOf(element) {
    const picture = this.#lineage(element).find((step) => step instanceof SVGSVGElement);
    const painted =
      picture && (this.scene.painted.get(picture) ?? this.#before.scene.painted.get(picture));
    return picture && painted && painted.box.width < 50 ? picture : element;
  }

  #compareBoxes() {
    const isCause = (/** @type {Element} */ element) =>
      this.#restyled.has(element) || restyling.nodes.has(element) || restyling.holders.has(element);
    for (const [element, { box }] of this.scene.painted) {
      const old = this.#before.scene.painted.get(element)?.box;
      if (!old || !isCause(element) || isRestless(element) || isTicking(element)) continue;
      this.#tell(element, displacementOf(box, old));
    }
  }

  /**
   * Names the markup itself where no difference was seen: the element is off the screen, or a hover
   * style lies over its own, or it differs in a way that a look does not hold.
   * @param {boolean} onlyHovered
   */
  #addRestyled(onlyHovered) {
    const told = new Set([...this.#told].flatMap(lineageOf));
    for (const [element, words] of this.#restyled) {
      if (told.has(element) || this.#words.has(this.#ownerOf(element))) continue;
      if (onlyHovered && !(element.matches(":hover") && this.#lines.has(this.#ownerOf(element))))
        continue;
      const isOnScreen = touchesViewport(element.getBoundingClientRect());
      const isSeen = isOnScreen ? this.scene.painted.has(element) : isShown(element);
      if (isSeen && this.#counts(element)) this.#tell(element, words);
    }
  }
}

/**
 * The look that text would have straight inside an element.
 * @param {Element} element
 * @returns {Look}
 */
function textLookOf(element) {
  const style = getComputedStyle(element);
  return {
    colour: style.color,
    weight: style.fontWeight,
    slant: style.fontStyle,
    decoration: style.textDecorationLine,
    size: style.fontSize,
    font: style.fontFamily,
  };
}

/**
 * @param {DOMRect} box
 * @param {DOMRect} old
 */
function displacementOf(box, old) {
  /** @param {[number, string, string][]} shifts */
  const inWords = (...shifts) =>
    shifts
      .filter(([by]) => Math.abs(by) >= 1)
      .map(([by, more, less]) => `${Math.round(Math.abs(by))} px ${by > 0 ? more : less}`)
      .join(" and ");
  const size = inWords([box.width - old.width, "wider", "narrower"], [box.height - old.height, "taller", "shorter"]);
  const way = inWords([box.x - old.x, "right", "left"], [box.y - old.y, "down", "up"]);
  return size ? [size] : way ? [`moved ${way}`] : [];
}
