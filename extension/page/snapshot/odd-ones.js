// Marks the one that looks different among its like, such as a tab that only a class makes current.

const TOLD_STATES = /^(selected|current|pressed|checked)$/;
const CHOSEN_CLASS = /active|select|current|checked|chosen|pressed|(^|[-_])on$/i;
const MOST_COMPARED_SIBLINGS = 200;

/** @typedef {{line: Line, item: Element}} Sibling a line, and the outermost element that is only its */

/**
 * @param {Line[]} lines
 * @param {Line[]} wanted those of them that will be shown
 * @returns {Line[]} the wanted lines, with marks
 */
function withOddOnesMarked(lines, wanted = lines) {
  if (wanted.length === 0) return wanted;
  const shown = new Set(wanted);
  const siblings = lines.filter(mayStandOut).map((line) => ({ line, item: itemOf(line.element) }));
  /** @type {Map<Line, string>} */
  const marks = new Map();
  for (const [parent, children] of Map.groupBy(siblings, ({ item }) => parentOf(item))) {
    // Links in a sentence or in code are no set to choose from.
    if (children.length < 2 || !parent || /[\p{L}\p{N}<(]/u.test(ownTextOf(parent))) continue;
    const kindOf = (/** @type {Sibling} */ { line, item }) => line.role + item.localName;
    for (const group of Map.groupBy(children, kindOf).values()) {
      if (group.length > MOST_COMPARED_SIBLINGS || !group.some(({ line }) => shown.has(line)))
        continue;
      for (const [line, words] of oddOnesIn(group)) marks.set(line, `stands out: ${words}`);
    }
  }
  return wanted.map((line) => (marks.has(line) ? { ...line, look: marks.get(line) } : line));
}

/** @param {Line} line */
function mayStandOut({ element, role, states, part }) {
  if (states?.includes("disabled") || element.matches("input,select,textarea,.disabled"))
    return false;
  const isListItem = element.localName === "li" && part === 1;
  return isListItem || role === "row" || (CONTROL_ROLES.has(role) && NAMED_BY_CONTENT.has(role));
}

/** @param {Element} element */
function itemOf(element) {
  let item = element;
  for (let left = 2; left > 0 && item.parentElement; left--) {
    const parent = item.parentElement;
    const leadsListItem = parent.localName === "li" && !item.previousElementSibling;
    if (!leadsListItem && (item.previousElementSibling || item.nextElementSibling)) break;
    item = parent;
  }
  return item;
}

/**
 * Only markup can make one the odd one, since the pointer and the focus change looks too.
 * @param {Sibling[]} group
 * @returns {[Line, string][]}
 */
function oddOnesIn(group) {
  if (group.some(({ line }) => line.states?.some((state) => TOLD_STATES.test(state)))) return [];
  const markers = markersAmong(group);
  const markup = markers.map((each) => each.join(" "));
  if (new Set(markup).size === 1) return [];

  const destinations = animationDestinations(true);
  const looks = group.map((sibling) => siblingLookOf(sibling, destinations));
  dropOwnAspects(looks);
  const usual = usualOnesAmong(looks, markers);
  if (!usual) return [];

  const [model] = usual;
  const isUniform = usual.every((at) => markup[at] === markup[model]);
  return group.flatMap(({ line }, at) => {
    const isMarked = isUniform
      ? markup[at] !== markup[model]
      : usual.every((other) => markers[other].length !== markers[at].length);
    if (usual.includes(at) || !isMarked) return [];
    const [{ parts, icons }, other] = [looks[at], looks[model]];
    const words = parts.flatMap((look, part) => contrastOf(line.element, look, other.parts[part]));
    if (icons !== other.icons) words.unshift(icons > other.icons ? "has an icon" : "no icon");
    return words.length > 0 ? [/** @type {[Line, string]} */ ([line, inFewWords(words)])] : [];
  });
}

/**
 * Where each has a colour of its own, as swatches do, no colour is the odd one.
 * @param {{parts: Look[]}[]} looks
 */
function dropOwnAspects(looks) {
  if (looks.length < 3) return;
  looks[0].parts.forEach((first, part) => {
    for (const aspect of Object.keys(first)) {
      const values = new Set(looks.map(({ parts }) => parts[part][aspect]));
      if (values.size > looks.length * 0.7)
        for (const { parts } of looks) delete parts[part][aspect];
    }
  });
}

/**
 * The places of those that the others are told from.
 * @param {object[]} looks
 * @param {string[][]} markers
 */
function usualOnesAmong(looks, markers) {
  const byLook = [...Map.groupBy(looks.keys(), (at) => JSON.stringify(looks[at])).values()];
  const [most] = byLook.sort((a, b) => b.length - a.length);
  if (looks.length === 2) {
    const plain = [0, 1].filter((at) => !markers[at].some((marker) => CHOSEN_CLASS.test(marker)));
    return plain.length === 1 ? plain : undefined;
  }
  // Half or more may have a marker added, as the stars of a rating do. Stripes take turns.
  const isPlainer = (/** @type {number[]} */ some) =>
    [...looks.keys()].every(
      (at) => some.includes(at) || markers[at].length > markers[some[0]].length,
    );
  const isStriped = looks.length > 3 && most.every((at) => at % 2 === most[0] % 2);
  const plain =
    byLook.length === 2 && looks.length <= 10 && !isStriped ? byLook.find(isPlainer) : undefined;
  return plain ?? (most.length >= (looks.length * 2) / 3 ? most : undefined);
}

/**
 * The classes, data and inline style of each, less the attributes that only tell them all apart.
 * @param {Sibling[]} group
 */
function markersAmong(group) {
  const partsOf = (/** @type {Sibling} */ { line, item }) => [...new Set([item, line.element])];
  const attributes = group.map((sibling) =>
    partsOf(sibling)
      .flatMap((part) => part.getAttributeNames().map((name) => [name, part.getAttribute(name)]))
      .filter(([name]) => /^(data-|style$)/.test(name ?? "")),
  );
  const byName = Map.groupBy(attributes.flat(), ([name]) => name);
  const isIdentifier = (/** @type {string | null} */ name) =>
    group.length > 2 && new Set(byName.get(name)?.map(([, value]) => value)).size >= group.length;
  const identifiers = new Set([...byName.keys()].filter(isIdentifier));
  return group.map((sibling, at) =>
    [
      ...partsOf(sibling).flatMap((part) => [...part.classList]),
      ...attributes[at].filter(([name]) => !identifiers.has(name)).map((pair) => pair.join("=")),
    ]
      .filter((marker) => !/hover|focus|inactive/i.test(marker))
      .sort(),
  );
}

/**
 * @param {Sibling} sibling
 * @param {Destinations} destinations
 */
function siblingLookOf({ line, item }, destinations) {
  const inner = [...line.element.querySelectorAll("*").values().take(12)];
  const isSeen = (/** @type {Element} */ part) =>
    part.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  const lettered = [line.element, ...inner].find((part) => ownTextOf(part) && isSeen(part));
  const parts = [item, line.element, lettered ?? line.element].map((part, at) => {
    const look = lookOf(part, getComputedStyle(part), destinations.get(part));
    const { background, border, shadow, outline, opacity, colour, weight, decoration } = look;
    // What it says or pictures is its own, and so is the border that parts it from a neighbour.
    const edge = border.split("|")[0];
    /** @type {Look} */
    const box = { background, border: edge, shadow, outline, opacity };
    for (const side of ["before", "after"]) box[side] = look[side] && "mark";
    return at < 2 ? box : /** @type {Look} */ ({ colour, weight, decoration, fill: look.fill });
  });
  for (const look of parts)
    for (const aspect in look) if (look[aspect] === undefined) delete look[aspect];
  return { parts, icons: inner.filter((part) => isSeen(part) && isGraphic(part)).length };
}
