// What is newly painted, and what no longer is.

/** @typedef {[Element, Painted]} PaintedEntry */

/**
 * Pairs what has gone with what has come in its place, since a page may rebuild all that it shows.
 * @param {PaintedEntry[]} gone loses those that are paired
 * @param {PaintedEntry[]} come likewise
 */
function takeTwins(gone, come) {
  /** @param {(entry: PaintedEntry) => string} keyOf */
  const pairBy = (keyOf) => {
    const waiting = Map.groupBy(gone.splice(0), keyOf);
    const pairs = come.splice(0).flatMap((now) => {
      const key = keyOf(now);
      const old = key ? waiting.get(key)?.shift() : undefined;
      if (!old) come.push(now);
      return old ? [{ old, now }] : [];
    });
    gone.push(...[...waiting.values()].flat());
    return pairs;
  };
  const placeOf = (/** @type {DOMRect} */ { x, y }) => `${Math.round(x)} ${Math.round(y)}`;
  return [
    ...pairBy(([, { look, box }]) => placeOf(box) + look.text + look.picture + look.before),
    ...pairBy(([, { look }]) => look.text),
  ];
}

/**
 * The controls that a page has built anew with the same words and another class.
 * @param {{before: Line[], after: Line[]}} comparison
 */
function rebuiltControlsIn({ before, after }) {
  const gone = Map.groupBy(
    before.filter((line) => line.hasRef && !line.element.isConnected),
    wordingOf,
  );
  return after.flatMap((line) => {
    const [old, another] = gone.get(wordingOf(line)) ?? [];
    const isRestyled = old?.element.getAttribute("class") !== line.element.getAttribute("class");
    return old && !another && isRestyled ? [{ old: old.element, now: line.element }] : [];
  });
}

/**
 * The passing wave with which a button answers any press.
 * @param {Element[]} lineage
 * @param {Scene} before
 */
function isRipple(lineage, before) {
  const [element] = lineage;
  const moves = (/** @type {Element} */ step) =>
    (before.destinations.has(step) && !step.isConnected) ||
    (restyling.nodes.has(step) && step.getAnimations({ subtree: true }).some(isFiniteAndRunning));
  return !element.textContent && !element.closest("svg,img") && lineage.slice(0, 3).some(moves);
}

/**
 * The line of something that came or went, and that no snapshot lists.
 * @param {Element} thing
 * @param {Look} [look]
 * @returns {Line}
 */
function lineOfThing(thing, look) {
  const name = clip(collapse(thing.textContent), 60);
  if (name) return { element: thing, depth: 0, role: "", name };
  const icon = iconNameOf(thing);
  const shape = thing instanceof SVGGeometryElement && thing.isConnected && shapeOf(thing);
  const colour = look?.background && `colour=${colourName(look.background)}`;
  const role = icon || thing.matches("svg,img") ? "img" : "element";
  const hint = icon ? `icon=${icon}` : shape || colour || hintOf(thing);
  return { element: thing, depth: 0, role, name, hint };
}

/**
 * Words for text of an editor that was wrapped in a format, or taken out of one.
 * @param {Element} holder
 * @param {Look} look of the wrapper
 * @param {boolean} isAdded
 */
function formatWordsOf(holder, look, isAdded) {
  const style = getComputedStyle(holder);
  const plain = {
    ...lookOf(holder, style),
    ...letteringOf(style, styleReader(style, undefined, "")),
  };
  const [now, earlier] = isAdded ? [look, plain] : [plain, look];
  const words = contrastOf(holder, { ...now, text: "" }, { ...earlier, text: "" });
  return words.length > 0 ? words : ["another format"];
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
  const size = inWords(
    [box.width - old.width, "wider", "narrower"],
    [box.height - old.height, "taller", "shorter"],
  );
  const way = inWords([box.x - old.x, "right", "left"], [box.y - old.y, "down", "up"]);
  return size ? [size] : way ? [`moved ${way}`] : [];
}
