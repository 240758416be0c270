// Compares how the screen is painted before and after an action, and names what differs as the
// agent knows it.

class Repainting {
  /** @type {Scene} */
  scene;
  #before;
  #causes;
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
    this.#causes = new Attribution(before, news);
    this.scene = captureScene(true, news && outermost([...this.#causes.restyled.keys()]));
    for (const line of watch.baseline?.lines ?? []) {
      if ((line.name || line.hasRef) && !this.#lines.has(line.element))
        this.#lines.set(line.element, line);
    }
  }

  /**
   * What the action restyled, unless a changed line nearby is the same news.
   * @param {Line[]} news
   * @param {ReturnType<typeof rebuiltControlsIn>} rebuilt
   */
  besideNews(news, rebuilt) {
    if (this.#causes.restyled.size + rebuilt.length === 0) return [];
    this.#compareLooks();
    this.#compareExchanged(false);
    const changed = new Set(news.map((line) => line.element));
    const near = new Set([...changed].flatMap((element) => lineageOf(element).slice(0, 4)));
    for (const [owner, words] of this.#words) {
      const lineage = lineageOf(owner);
      const around = lineage.slice(0, this.#lines.get(owner)?.hasRef ? 1 : 3);
      const isTold =
        lineage.some((step) => changed.has(step)) ||
        around.some((step) => near.has(step) && isBrief(step, 100));
      const makesRoom = words.every((word) => word === "moved" || word === "resized");
      if (isTold || makesRoom || !this.#lines.has(owner)) this.#words.delete(owner);
    }
    for (const { old, now } of rebuilt.slice(0, MOST_LOOK_LINES)) {
      const earlier = this.#before.scene.painted.get(old)?.look;
      if (earlier) this.#tell(now, contrastOf(now, lookOf(now, getComputedStyle(now)), earlier));
    }
    return this.#changes();
  }

  /** @returns {LookChange[]} */
  all() {
    const hasScrolled = this.#compareScrolling();
    this.#compareLooks();
    const things = hasScrolled ? [] : this.#compareExchanged(true);
    if (this.#words.size + things.length === 0) this.#compareBoxes();
    if (things.length === 0) this.#addRestyled(this.#words.size > 0);
    return [...this.#changes(), ...things];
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
   * The control or row that an element is part of, or the only line in it, or else itself.
   * @param {Element} element
   */
  #ownerOf(element) {
    const lineage = this.#causes.lineageOf(element).filter((step) => step.isConnected);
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
    if (outer && !this.#causes.restyled.has(element) && !this.#words.has(owner)) return;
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
      // An editor's text moves in and out of the elements that format it, which tell of that.
      const isRewrapped = isEditable(element) && restyling.holders.has(element);
      if (isRewrapped && aspects.join() === "text") continue;
      const isEntry =
        aspects.includes("entry") || (aspects.includes("text") && !isTicking(element));
      if (isEntry || this.#causes.counts(element))
        this.#tell(element, contrastOf(element, look, old));
    }
  }

  /**
   * @param {boolean} isWhole whether the scene is all of the screen
   * @returns {LookChange[]} what came and went outside any control
   */
  #compareExchanged(isWhole) {
    const causes = this.#causes;
    /**
     * @param {Scene} scene
     * @param {Scene} other
     */
    const onlyIn = (scene, other) =>
      [...scene.painted].filter(([element, { look, box }]) => {
        if (other.painted.has(element) || !paintsSomething(look) || box.width + box.height === 0)
          return false;
        const lineage = causes.lineageOf(element);
        if (!isWhole && !lineage.some((step) => causes.restyled.has(step))) return false;
        if (isRipple(lineage, this.#before.scene)) return false;
        // What a hover alone brings up is what it was for.
        const isBroughtUp = restyling.phase === "hovering" && !lineage.some(isRestless);
        return isBroughtUp || causes.counts(element);
      });
    const gone = onlyIn(this.#before.scene, this.scene);
    const come = onlyIn(this.scene, this.#before.scene);
    for (const { old, now } of takeTwins(gone, come)) {
      const [element, { look, box }] = now;
      // Its twin did not have the pointer on it.
      const isSameMarkup = element.getAttribute("class") === old[0].getAttribute("class");
      const words =
        isSameMarkup && !isEditable(element) && element.matches(":hover")
          ? []
          : contrastOf(element, look, old[1].look);
      this.#tell(element, words.length > 0 ? words : displacementOf(box, old[1].box));
    }
    return [...this.#tellOfThings(come, "added"), ...this.#tellOfThings(gone, "removed")];
  }

  /**
   * @param {PaintedEntry[]} entries
   * @param {"added" | "removed"} kind
   * @returns {LookChange[]}
   */
  #tellOfThings(entries, kind) {
    const painted = new Map(entries);
    const things = new Set(entries.map(([element]) => this.#thingOf(element)));
    return [...things].slice(0, 100).flatMap((thing) => {
      const around = this.#causes.lineageOf(thing).slice(1);
      if (around.some((step) => things.has(step))) return [];
      const look = painted.get(thing)?.look;
      const holder = around.find((step) => step.isConnected);
      if (look && (look.text || look.marker) && holder && isEditable(holder)) {
        this.#tell(
          kind === "added" ? thing : holder,
          formatWordsOf(holder, look, kind === "added"),
        );
        return [];
      }
      const owner = this.#ownerOf(thing);
      const isPart = owner !== thing && this.#lines.get(owner)?.hasRef;
      if (!isPart || owner.getBoundingClientRect().height > 100)
        return [{ kind, line: lineOfThing(thing, look) }];
      const icon = iconNameOf(thing);
      const what = look?.text ? quoted(look.text) : icon && `icon ${quoted(icon)}`;
      const words = this.#words.get(owner) ?? [];
      if (kind === "added") words.push(what || "marked");
      else if (what || words.length === 0) words.push(`no ${what || "mark"}`);
      this.#words.set(owner, words);
      return [];
    });
  }

  /**
   * The strokes of an icon are one thing, and those of a diagram are many.
   * @param {Element} element
   */
  #thingOf(element) {
    const picture = this.#causes.lineageOf(element).find((step) => step instanceof SVGSVGElement);
    const painted =
      picture && (this.scene.painted.get(picture) ?? this.#before.scene.painted.get(picture));
    return picture && painted && painted.box.width < 50 ? picture : element;
  }

  #compareBoxes() {
    for (const [element, { box }] of this.scene.painted) {
      const old = this.#before.scene.painted.get(element)?.box;
      const isTouched = this.#causes.isCause(element) || restyling.holders.has(element);
      if (old && isTouched && !isRestless(element) && !isTicking(element))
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
    for (const [element, words] of this.#causes.restyled) {
      if (told.has(element) || this.#words.has(this.#ownerOf(element))) continue;
      if (onlyHovered && !(element.matches(":hover") && this.#lines.has(this.#ownerOf(element))))
        continue;
      const isOnScreen = touchesViewport(element.getBoundingClientRect());
      const isSeen = isOnScreen ? this.scene.painted.has(element) : isShown(element);
      if (isSeen && this.#causes.counts(element)) this.#tell(element, words);
    }
  }
}
