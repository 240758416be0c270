// Turns a part of the page into lines. It keeps its place, so a long page is read in portions.

/**
 * @typedef {object} WalkOptions
 * @property {Element} [from] leave out what comes before this element
 * @property {Element} [until] leave out this element and what comes after it
 * @property {Set<Element>} [skip]
 * @property {Set<Element>} [folded] blocks that get one line
 * @property {string} [signpost] a line of ours to put first, if the walk finds anything
 * @property {(parent: Element) => Node[]} [children] narrows the walk
 * @property {SearchScope} [scope] narrows it without cutting any line short
 * @property {boolean} [withAriaHidden] include what is `aria-hidden` even where it is out of sight
 *
 * @typedef {object} Visit
 * @property {Element} element
 * @property {Node[]} children
 * @property {number} next
 * @property {number} depth of the lines inside
 * @property {Element} block the element that prose inside belongs to
 * @property {boolean} muted its text is already some name, or cannot be seen
 * @property {boolean} faded
 * @property {boolean} showsText
 * @property {boolean} keepsBreaks
 * @property {boolean} isWhole whether all its content is walked, whatever the scope
 * @property {boolean} [isLegible] known once it has had text
 * @property {CSSStyleDeclaration} [style]
 * @property {string} [trailer] generated text that follows its content
 * @property {"inline" | "block" | "joined"} flow
 * @property {Line} [header] its own line, held back until there is content under it
 *
 * @typedef {object} Run prose being gathered, with the controls that stand in it
 * @property {string} text
 * @property {boolean} hasOwnWords whether it says more than its links do
 * @property {Line[]} controls
 */

const LONGEST_PROSE_LINE = 1000;
const EMBED_ROLES = wordSet("iframe canvas video audio");

class Walker {
  /** @type {Visit[]} */
  #stack = [];
  /** @type {Line[]} */
  #lines = [];
  #length = 0;
  /** @type {Run} */
  #run = { text: "", hasOwnWords: false, controls: [] };
  /**
   * The heading, row or other short block whose content is being joined into one line.
   * @type {{element: Element, role: string, cells: CellStart[], isGrid: boolean} | null}
   */
  #joining = null;
  /** @type {Map<Element, number>} */
  #partCounts = new Map();
  #options;
  #pathToStart;
  #mayHaveGeneratedText = generatedTextTest();
  /** @type {Map<Element, string>} */
  #backdrops = new Map();
  /** @type {{layer: Element | undefined} | undefined} */
  #veil;
  /** Whether the option `withAriaHidden` may have mattered. */
  hasMetAriaHidden = false;
  /** Whether it has left out what lies behind an open menu or dialog. */
  hasMetVeiled = false;
  /** @type {number[]} For each part that the scope left out, how many lines came before it. */
  gaps = [];

  /**
   * @param {Element} root
   * @param {WalkOptions} options
   */
  constructor(root, options = {}) {
    this.#options = options;
    this.#pathToStart = new Set(lineageOf(options.from ?? null));
    this.#stack.push({
      element: root,
      children: [root],
      next: 0,
      depth: 0,
      block: root,
      muted: false,
      faded: false,
      showsText: false,
      keepsBreaks: false,
      isWhole: !options.scope,
      flow: "block",
      header: options.signpost
        ? { element: document.documentElement, depth: 0, role: options.signpost, name: "" }
        : undefined,
    });
  }

  get done() {
    return this.#stack.length === 0;
  }

  /**
   * The next lines, of at least `length` characters unless the walk ends first.
   * @param {number} length
   */
  take(length) {
    while (!this.done && this.#length < length) this.#step();
    this.#length = 0;
    return this.#lines.splice(0);
  }

  #step() {
    const visit = this.#stack[this.#stack.length - 1];
    const node = visit.children[visit.next++];
    if (!node) this.#leave(visit);
    else if (node === this.#options.until) for (const open of this.#stack) open.children = [];
    else if (node instanceof Text) this.#addText(node.data, visit);
    else if (node instanceof Element) this.#enter(node, visit);
    else if (node === GAP) this.gaps.push(this.#lines.length);
  }

  /** @param {Visit} visit */
  #leave(visit) {
    if (visit.trailer) this.#addText(visit.trailer, { ...visit, style: undefined });
    if (visit.flow === "joined") this.#flush(visit);
    else if (visit.flow === "block") this.#break(visit);
    this.#stack.pop();
  }

  /**
   * @param {string} text
   * @param {Visit} visit
   */
  #addText(text, visit) {
    if (!visit.showsText) return;
    if (visit.style && /\S/.test(text)) {
      visit.isLegible ??= !blendsIn(visit.element, visit.style, this.#backdrops);
      if (!visit.isLegible) return;
    }
    this.#run.text += visit.keepsBreaks ? text : text.replace(/\s+/g, " ");
    this.#run.hasOwnWords ||= /[^\s|·•,/]/.test(text);
  }

  /**
   * @param {Element} element
   * @param {Visit} parent
   */
  #enter(element, parent) {
    if (UNRENDERED_TAGS.has(element.localName) || this.#options.skip?.has(element)) return;
    if (element.localName === "br") return this.#addText(parent.keepsBreaks ? "\n" : " ", parent);
    const style = getComputedStyle(element);
    if (isUndisplayed(element, style) || this.#isWithheld(element, style)) return;

    if (this.#options.folded?.has(element)) return this.#addNode(foldedLineOf(element), parent);

    const faded = parent.faded || isFaded(element, style);
    const visible = style.visibility === "visible";
    const row = this.#joining?.role === "row" ? this.#joining : undefined;
    const isCell = row !== undefined && CELL_ROLES.has(roleOf(element));
    let role = !visible || (isCell && row.isGrid) ? "" : shownRoleOf(element, style);
    if (role === "clickable" && onlyFramesControl(element)) role = "";
    /** @type {Visit} */
    const visit = {
      element,
      style,
      faded,
      children: [],
      next: 0,
      flow: isInline(style) ? "inline" : "block",
      depth: parent.depth,
      block: parent.block,
      muted: parent.muted,
      showsText: parent.showsText,
      keepsBreaks: parent.keepsBreaks,
      isWhole: parent.isWhole,
      header: undefined,
      isLegible: undefined,
      trailer: undefined,
    };

    if (isCell) {
      if (row.cells.length > 0) this.#run.text += CELL_GAP;
      row.cells.push({ element, text: this.#run.text.length, controls: this.#run.controls.length });
    }
    if (isControl(element, role)) {
      // A transparent control that takes clicks shows on hover, or lies over its stand-in.
      if (faded && style.pointerEvents === "none") return;
      if (!this.#addControl(lineOf(element, role), visit, parent)) return;
    } else if (EMBED_ROLES.has(role) || role === "progressbar" || role === "meter") {
      if (faded || boxesOf(element).length === 0) return;
      this.#addNode(lineOf(element, role), parent);
      if (role !== "canvas" || this.#joining) return;
      for (const line of fallbackLinesOf(element)) this.#emit(line, parent.depth + line.depth);
      return;
    } else if (role === "img") {
      const name = faded || parent.muted ? "" : nameOf(element, role);
      if (name) this.#addNode({ element, depth: 0, role, name }, parent);
      const unnamed = name || faded || parent.muted ? undefined : unnamedImageLineOf(element);
      if (unnamed) this.#addNode(unnamed, parent);
      for (const area of areasOf(element)) this.#addNode(lineOf(area, "link"), parent);
      // A chart's text and links are worth reading.
      if (name || !(element instanceof SVGElement)) return;
    } else {
      if (element instanceof HTMLLabelElement) this.#enterLabel(element, visit, parent);
      if (captionOf(parent.element) === element) visit.muted = true;
      this.#enterBlock(role, style, visit, parent);
    }

    visit.showsText = visible && !faded && !visit.muted && !foldsContent(element, style);
    visit.keepsBreaks = !this.#joining && style.whiteSpaceCollapse !== "collapse";
    const { scope } = this.#options;
    visit.isWhole ||= scope?.takesWhole(element) ?? true;
    visit.children =
      !scope || visit.isWhole || this.#joining || visit.flow !== "block"
        ? this.#childrenToWalk(element)
        : scope.narrow(element, () => this.#childrenToWalk(element));
    this.#stack.push(visit);
    if (visit.showsText) this.#addStyledText(visit, style);
  }

  /**
   * What CSS and typography say that the bare text does not.
   * @param {Visit} visit
   * @param {CSSStyleDeclaration} style
   */
  #addStyledText(visit, style) {
    const { element } = visit;
    if (this.#mayHaveGeneratedText(element)) {
      const [before, after] = generatedTextAround(element);
      // It has a colour and a size of its own.
      this.#addText(before, { ...visit, style: undefined });
      visit.trailer = after;
    }
    if (!element.firstChild) return;
    if (isExponent(element)) {
      this.#run.text += "^";
    } else if (style.textDecorationLine.includes("line-through") && isBrief(element, 200)) {
      visit.children = [new Text("~~"), ...visit.children, new Text("~~")];
    }
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   */
  #isWithheld(element, style) {
    if (element.getAttribute("aria-hidden") !== "true") return false;
    if (isDecoration(element) && !isClickableOrnament(element, style)) return true;
    if (isClippedAway(element, style)) return true;
    this.hasMetAriaHidden = true;
    if (this.#options.withAriaHidden) return false;
    this.#veil ??= { layer: veilOverPage() };
    const isVeiled = isBehindVeil(element, this.#veil.layer);
    this.hasMetVeiled ||= isVeiled;
    return isVeiled || isCutOff(element);
  }

  /** @param {Element} element */
  #childrenToWalk(element) {
    if (isCodeEditor(element)) return [...element.querySelectorAll(CODE_PANEL_CSS)];
    const children = (this.#options.children ?? childrenOf)(element);
    if (!this.#pathToStart.has(element)) return children;
    const start = children.findIndex((c) => c instanceof Element && this.#pathToStart.has(c));
    return children.slice(Math.max(start, 0));
  }

  /**
   * @param {Line} line
   * @param {Visit} visit
   * @param {Visit} parent
   * @returns {boolean} whether it has content that its line does not show
   */
  #addControl(line, visit, parent) {
    const { element } = line;
    const hasMoreText = saysMoreThanItsName(line) || isCodeEditor(element);
    const hasParts = () => element.querySelector(CONTROL_CSS) || holdsListeningParts(element);
    const hasMore = hasMoreText || (!isEditor(element) && hasParts());
    const isText = line.role === "link" || line.role === "clickable";
    if (isText && !hasMore && (visit.flow === "inline" || this.#joining)) {
      // A link stays in its sentence, and has its own line below that.
      const isSeen = parent.showsText && visit.style?.fontSize !== "0px";
      const text = isSeen ? collapse(element.textContent) && textOfLink(line) : "";
      const isPermalink = this.#joining?.role === "heading" && pointsToItself(element);
      if (isPermalink && !hasWords(text)) return false;
      this.#run.text += visit.flow === "inline" ? text : ` ${text} `;
      if (!isPermalink) this.#run.controls.push(line);
      return false;
    }
    if (hasMoreText && line.name.endsWith("…")) {
      // Its text follows in full, so a card is known by its heading or its first words.
      line.name = clip(contentOf(element.querySelector(HEADING_CSS) ?? element), 60);
    }
    this.#addNode(line, parent);
    if (!hasMore) return false;
    visit.muted = !hasMoreText;
    visit.flow = "block";
    if (!this.#joining) Object.assign(visit, { block: element, depth: parent.depth + 1 });
    return true;
  }

  /**
   * @param {HTMLLabelElement} label
   * @param {Visit} visit
   * @param {Visit} parent
   */
  #enterLabel(label, visit, parent) {
    const control = label.control;
    if (!control || control.matches("[aria-label],[aria-labelledby],output")) return;
    const rendered = control.checkVisibility({ visibilityProperty: true });
    const style = getComputedStyle(control);
    const isOutOfReach = style.pointerEvents === "none" && isFaded(control, style);
    const isListed = rendered && !isOutOfReach && !isUndisplayed(control, style);
    if (!isListed && !isOperatedByLabel(control)) return;
    visit.muted = contentOf(label, control).length <= LONGEST_NAME;
    if (!isListed && !visit.faded) this.#addNode(lineOf(control), parent);
  }

  /**
   * @param {string} role
   * @param {CSSStyleDeclaration} style
   * @param {Visit} visit
   * @param {Visit} parent
   */
  #enterBlock(role, style, visit, parent) {
    const { element } = visit;
    if (this.#joining) {
      if (visit.flow === "block") this.#run.text += " ";
      return;
    }
    const scrollable = visit.flow === "block" && scrollsAlong(element, style, "y");
    const joins = !scrollable && !this.#pathToStart.has(element) && isOneLine(element, role, style);
    const header = joins ? undefined : headerOf(element, role, scrollable);
    if (!joins && !header && visit.flow === "inline") return;

    this.#flush(parent);
    Object.assign(visit, { block: element, flow: joins ? "joined" : "block", header });
    if (joins) {
      const shownRole = role === "heading" || role === "row" || MESSAGE_ROLES.has(role);
      const isGrid = role === "row" && isInGrid(element);
      this.#joining = { element, role: shownRole ? role : "", cells: [], isGrid };
    } else if (header) {
      header.depth = visit.depth++;
      // One that takes clicks is worth its line with nothing under it.
      if (header.hasRef && !scrollable && !visit.faded && boxesOf(element).length > 0) {
        visit.header = undefined;
        this.#emit(header, header.depth);
      }
    }
  }

  /**
   * @param {Line} line
   * @param {Visit} parent
   */
  #addNode(line, parent) {
    if (this.#joining) {
      this.#run.text += " ";
      this.#run.controls.push(line);
    } else {
      this.#flush(parent);
      this.#emit(line, parent.depth);
    }
  }

  /** @param {Visit} visit */
  #break(visit) {
    if (this.#joining) this.#run.text += " ";
    else this.#flush(visit);
  }

  /**
   * Ends the run of prose.
   * @param {Visit} visit
   */
  #flush(visit) {
    const { text, hasOwnWords, controls } = this.#run;
    const role = this.#joining?.role ?? "";
    const isGridRow = this.#joining?.isGrid ?? false;
    const cells = this.#joining?.isGrid ? cellLinesOf(this.#joining.cells, this.#run) : undefined;
    const prose = text.includes("\n") ? text.trim() : collapse(text);
    this.#joining = null;
    if (text === "" && controls.length === 0) return;
    this.#run = { text: "", hasOwnWords: false, controls: [] };

    const isShownText = role
      ? /[^\s|]/.test(prose) || (cells !== undefined && visit.showsText)
      : hasOwnWords;
    if (isShownText) {
      const element = visit.block;
      const hasRef =
        isGridRow || (role !== "" && looksClickable(element, getComputedStyle(element)));
      const states = role === "row" ? statesOf(element, role) : undefined;
      for (const name of piecesOf(prose, LONGEST_PROSE_LINE)) {
        const part = this.#partCounts.get(element) ?? 0;
        this.#partCounts.set(element, part + 1);
        this.#emit(
          { element, depth: 0, role, name, part: role ? part : part + 1, hasRef, states, cells },
          visit.depth,
        );
      }
    }
    for (const control of controls) this.#emit(control, visit.depth + (isShownText ? 1 : 0));
  }

  /**
   * @param {Line} line
   * @param {number} depth
   */
  #emit(line, depth) {
    for (const visit of this.#stack) {
      if (visit.header) this.#lines.push(visit.header);
      visit.header = undefined;
    }
    line.depth = depth;
    this.#lines.push(line);
    this.#length += lengthOf(line);
  }
}
