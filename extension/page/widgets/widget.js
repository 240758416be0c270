// A field with what the page has drawn around it: its frame, what it shows, its tags and its list.

const REMOVING_WORDS = /remov|clos|delet|clear|cancel|dismiss|times|cross|xmark/i;
const CROSS = /^[×✕✖✗⨯xX]$/;

class Widget {
  /** @type {Element} What is drawn as the field. */
  box;
  /** @type {Element} The largest part of the page that is about this field alone. */
  area;
  /** @type {Set<Element> | null} What was on the screen before the field was touched. */
  #screen = null;
  /** @type {string[]} */
  #textsBefore = [];
  /** @type {Set<Element>} */
  #opened = new Set();
  /** @type {WeakSet<Element>} */
  #floating = new WeakSet();
  /** @type {Element} */
  #field;
  /** @type {() => Element} */
  #present;

  /** @param {Element} field */
  constructor(field) {
    [this.#field, this.#present] = [field, followerOf(field)];
    const around = [field];
    for (const step of lineageOf(parentOf(field)).slice(0, 7)) {
      const isLarge =
        step.getBoundingClientRect().height > 300 || step.querySelectorAll("*").length > 3000;
      if (step.matches("body,form,dialog,main,tr,[role=row]") || isLarge || this.#holdsOther(step))
        break;
      around.push(step);
    }
    const beforeLabel = around.filter(
      (step) => !labelsOf(field).some((label) => step.contains(label)),
    );
    const showsItself =
      !field.matches("input,textarea,[contenteditable]") &&
      !(field.matches("button") && !field.textContent?.trim());
    this.box = showsItself
      ? field
      : (around.find(isFramed) ?? beforeLabel.slice(0, 4).at(-1) ?? field);
    this.area = around[Math.min(around.indexOf(this.box) + 2, around.length - 1)];
  }

  get field() {
    return this.#present();
  }

  /** @param {Element} step */
  #holdsOther(step) {
    const isOther = (/** @type {Element} */ other) =>
      !other.contains(this.#field) &&
      !this.#field.contains(other) &&
      !other.matches("button:not([role=combobox])") &&
      fieldKindOf(other) &&
      isShown(other) &&
      !isMirror(other) &&
      !this.#floats(other, step);
    return [...step.querySelectorAll(FIELD_PART_CSS)].slice(0, 50).some(isOther);
  }

  /**
   * Whether an element is in a layer that sticks out of `holder`, as an open list does.
   * @param {Element} element
   * @param {Element} holder
   */
  #floats(element, holder) {
    const frame = holder.getBoundingClientRect();
    return lineageOf(element).some(
      (step) =>
        !encloses(step, this.#field) &&
        isOutOfFlow(getComputedStyle(step)) &&
        !liesWithin(step.getBoundingClientRect(), frame, 14),
    );
  }

  /** Call it before the field is touched. */
  noteScreen() {
    this.#screen = null;
    // It may have been opened before this command.
    const open = encloses(this.area, focusedElement()) && listOpenBeside(this.field, this.box);
    if (open) this.#opened.add(open);
    this.#textsBefore = this.#piecesAround(this.popups()).map(({ text }) => text);
    // Last, since with it `popups` would search the screen for what cannot have appeared yet.
    this.#screen = new Set(shownNearViewport());
    return this;
  }

  /** The lists and calendars that belong to the field, and are open. */
  popups() {
    const { field, box } = this;
    const frame = box.getBoundingClientRect();
    const isOpen = (/** @type {Element} */ part) => {
      const { top, bottom } = part.getBoundingClientRect();
      const isOwnText = encloses(box, part) && top >= frame.top - 4 && bottom <= frame.bottom + 4;
      const isOpaque = () => part.checkVisibility({ opacityProperty: true }) || isFadingIn(part);
      return !isOwnText && !part.contains(field) && isShown(part) && isOpaque();
    };
    for (const part of this.#screen ? newlyShown(this.#screen, field) : []) {
      const isNear =
        part.contains(focusedElement()) || part.matches(DIALOG_CSS) || isBeside(part, box);
      if (isNear && isOpen(part)) this.#opened.add(part);
    }
    // Where the list lies over the page, what appears in the page is the outcome of a choice.
    const floating = [...this.#opened].filter((part) => this.#liesOverPage(part));
    const inside = box.querySelectorAll("[role=listbox],[role=menu]");
    const all = [
      ...new Set([
        ...(floating.length > 0 ? floating : this.#opened),
        ...this.#linked(),
        ...inside,
      ]),
    ].filter(isOpen);
    return all.filter((part) => !all.some((other) => other !== part && encloses(other, part)));
  }

  #linked() {
    const { field, box } = this;
    const owners = [
      field,
      field.closest("[role=combobox]"),
      ...box.querySelectorAll("[aria-controls],[aria-owns]"),
    ];
    const ids = owners.flatMap((owner) =>
      ["aria-controls", "aria-owns"].flatMap((name) => owner?.getAttribute(name)?.split(" ") ?? []),
    );
    return ids.flatMap(
      (id) => rootOf(field).getElementById(id) ?? document.getElementById(id) ?? [],
    );
  }

  /** @param {Element} part */
  #liesOverPage(part) {
    if (!part.isConnected) return this.#floating.has(part);
    const floats = lineageOf(part).some(
      (step) => !encloses(step, this.field) && isOutOfFlow(getComputedStyle(step)),
    );
    if (floats && !part.matches("[role=alert],[role=status],[role=tooltip]"))
      this.#floating.add(part);
    return this.#floating.has(part);
  }

  /** Those that lie over the page. */
  floatingPopups() {
    return this.popups().filter((popup) => this.#liesOverPage(popup));
  }

  hasFloatingPart() {
    return watch.mutations > 0 && this.floatingPopups().length > 0;
  }

  isOpen() {
    return this.options().length > 0;
  }

  options() {
    return optionsIn(this.popups());
  }

  /** The options that a text field offers. A list in the page that it filters has none. */
  suggestions() {
    const isDeclared = (/** @type {Element} */ popup) =>
      popup.matches("[role=listbox],:has([role=option])");
    const popups = new Set([...this.floatingPopups(), ...this.popups().filter(isDeclared)]);
    const options = optionsIn([...popups].filter((popup) => !calendarIn([popup])));
    return options.filter(({ element }) => takesClicks(element) && !leadsAway(element));
  }

  /** Where a press opens it: on the field, or on what lies over that, but not on a tag or its cross. */
  opener() {
    const { field, box } = this;
    if (!field.isConnected) return undefined;
    const hitOn = (/** @type {Element} */ part) => {
      const point = pointsOn(part).find((each) => lands(elementAt(each), part));
      return point && elementAt(point);
    };
    if (field.matches("input,textarea") && hitOn(field)) return field;
    const isInView = () => pointsOn(box).some((point) => encloses(this.area, elementAt(point)));
    if (!isInView() && isShown(box)) box.scrollIntoView({ block: "center", behavior: "instant" });

    const removers = this.tags().map(({ remover }) => remover);
    const isSafe = (/** @type {Element} */ part) => {
      const hit = hitOn(part);
      return hit && !removers.some((remover) => encloses(remover, hit));
    };
    // A wrapper may be wider than the words that open it.
    const caption =
      removers.length === 0 && field === box && !isControl(field, roleOf(field))
        ? this.#piecesOf(box).slice(0, 1)
        : [];
    const lineage = lineageOf(field);
    const parts = [
      ...caption.map(({ holder }) => holder),
      ...lineage.slice(0, lineage.indexOf(box) + 1),
      ...box.querySelectorAll("*"),
    ];
    const over = pointsOn(field)
      .slice(0, 1)
      .flatMap((point) => elementAt(point) ?? []);
    const own = over.filter(
      (part) =>
        encloses(this.area, part) &&
        !part.matches("a[href]") &&
        liesWithin(part.getBoundingClientRect(), box.getBoundingClientRect(), 40),
    );
    return [...parts.slice(0, 40), ...own].find(isSafe);
  }

  /**
   * @param {Element} scope
   * @param {Element[]} popups left out
   */
  #piecesOf(scope, popups = this.#screen ? this.popups() : []) {
    const frame = this.box.getBoundingClientRect();
    const isLeftOut = (/** @type {Element} */ element, /** @type {CSSStyleDeclaration} */ style) =>
      (element.matches("label,legend") && !element.contains(this.field)) ||
      popups.includes(element) ||
      (isOutOfFlow(style) &&
        !element.contains(this.field) &&
        !liesWithin(element.getBoundingClientRect(), frame, 14));
    return piecesIn(scope, isLeftOut).filter(
      ({ text }) =>
        /[\p{L}\p{N}\p{Emoji_Presentation}]/u.test(text) && !(CROSS.test(text) && text !== "X"),
    );
  }

  /** @param {Element[]} [popups] */
  #piecesAround(popups) {
    return this.area.isConnected ? this.#piecesOf(this.area, popups) : [];
  }

  /** The texts in its frame. */
  shownTexts() {
    if (!this.box.isConnected && this.field.isConnected) {
      const { box, area } = new Widget(this.field);
      Object.assign(this, { box, area });
    }
    const own =
      this.field.matches("input,textarea") && !isPassword(this.field)
        ? collapse(textIn(this.field))
        : "";
    const texts = this.#piecesOf(this.box).map(({ text }) =>
      collapse(text.replace(/[▼▾▲▴⌄]/g, "")),
    );
    return [...new Set([...texts, own])].filter(Boolean);
  }

  /**
   * The texts in its frame that are drawn as one of these is, and so are tags too.
   * @param {string[]} texts
   */
  textsBuiltLike(texts) {
    const pieces = this.#piecesOf(this.box);
    const buildOf = (/** @type {Piece} */ { holder }) =>
      `${holder.localName} ${holder.classList[0]}`;
    const builds = pieces.filter(({ text }) => texts.includes(text)).map(buildOf);
    return pieces
      .filter((piece) => builds.includes(buildOf(piece)) && !/^\+ ?\d/.test(piece.text))
      .map(({ text }) => text);
  }

  /** The texts that have come to stand around it. */
  newTexts() {
    return this.#piecesAround()
      .map(({ text }) => text)
      .filter((text) => !this.#textsBefore.includes(text));
  }

  /** The texts that have something with which to remove them. */
  tags() {
    const pieces = this.#piecesAround().filter(({ holder }) => !isRemover(holder));
    const onlyTexts = onlyTextsAround(pieces);
    return pieces.flatMap(({ text, holder }) => {
      const isOwn = (/** @type {Element} */ step) =>
        !step.contains(this.field) && (!onlyTexts.has(step) || onlyTexts.get(step) === text);
      const tag = lineageOf(holder)
        .slice(0, 4)
        .findLast((step) => isOwn(step) && step !== this.box && encloses(this.area, step));
      const parts = [...(tag?.querySelectorAll("*") ?? [])].filter(
        (part) => !part.contains(holder) && isShown(part),
      );
      const remover =
        parts.find(isRemover) ??
        parts.findLast((part) => encloses(this.box, part) && part.matches("button,[role=button]"));
      return remover ? [{ text, remover }] : [];
    });
  }

  /** @param {string} name */
  hasTag(name) {
    const texts = [
      ...this.tags().map(({ text }) => text),
      ...this.shownTexts(),
      ...this.newTexts(),
    ];
    return !hasWords(textIn(this.field)) && texts.some((text) => bareName(text) === bareName(name));
  }

  /** The hidden `<select>` that the page keeps in step with it. */
  mirror() {
    const isHidden = (/** @type {Element | null} */ part) =>
      part instanceof HTMLSelectElement && isMirror(part);
    const inner = [...this.area.querySelectorAll("select")].find(isHidden);
    if (inner) return inner;
    // In a row of widgets, each has its own on the same side.
    const { previousElementSibling: before, nextElementSibling: after, parentElement } = this.area;
    const first = parentElement?.querySelector("select,[role=combobox],[aria-haspopup]") ?? null;
    const beside = isHidden(before) && isHidden(first) ? before : isHidden(first) ? null : after;
    return beside instanceof HTMLSelectElement && isHidden(beside) ? beside : undefined;
  }

  takesSeveral() {
    const parts = [this.field, ...this.popups()];
    const lineage = lineageOf(this.field).slice(0, 5);
    return (
      this.mirror()?.multiple ??
      (parts.some((part) =>
        part.matches(
          "[aria-multiselectable=true],:has([aria-multiselectable=true],[type=checkbox])",
        ),
      ) ||
        /multi(?!line)|tags/i.test(lineage.map(markupWordsOf).join(" ")) ||
        this.tags().length > 1)
    );
  }

  /** What it holds, as far as can be seen. */
  holdings() {
    const chosen = [...(this.mirror()?.selectedOptions ?? [])]
      .map((option) => collapse(option.label))
      .filter(Boolean);
    const tags = this.tags().map(({ text }) => text);
    return [chosen, tags].find((texts) => texts.length > 0) ?? this.shownTexts();
  }

  /** @returns {Result} */
  result() {
    const read = () =>
      this.holdings().join(this.tags().length > 0 || this.takesSeveral() ? ", " : " ");
    return { element: this.field, read, showsRead: true };
  }
}

/** @param {Element} element */
function isRemover(element) {
  const title =
    element instanceof SVGElement ? (element.querySelector("title")?.textContent ?? "") : "";
  const text = collapse(element.textContent);
  const isButton =
    element.matches("button,[role=button]") && /^(remove|delete|clear)\b/i.test(text);
  const isMute = !hasWords(text) || title !== "";
  return (
    (CROSS.test(text) && text !== "X") ||
    isButton ||
    (isMute && REMOVING_WORDS.test(markupWordsOf(element) + title))
  );
}
