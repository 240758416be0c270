// Which field a `label=` selector means, where a widget gives its name to several of its parts.

const LONGEST_CAPTION = 60;

/**
 * Of elements that share a name, one for each widget.
 * @param {Element[]} named
 */
function distinctFields(named) {
  if (named.length < 2 || named.length > 12) return named;
  const whole = named.find(
    (group) => groupKindOf(group) && named.every((part) => group.contains(part)),
  );
  if (whole) return [whole];
  const lists = named.flatMap((element) => element.getAttribute("aria-controls") ?? []);
  const owners = named.filter(
    (element) => roleOf(element) !== "listbox" || !lists.includes(element.id),
  );
  const fields = [...new Set(owners.map((element) => drawnInPlaceOf(element) ?? element))];
  const outer = fields.filter(
    (field) =>
      !fields.some((other) => other !== field && fieldKindOf(other) && other.contains(field)),
  );
  const drawn = outer.filter((field) => !isMirror(field));
  return drawn.length > 0 ? drawn : outer;
}

/**
 * Adds the fields that have the name only by a caption, where no other fits it as well.
 * @param {{element: Element, name: string}[]} tied
 * @param {string} needle
 */
function withCaptioned(tied, needle) {
  const isWhole = (/** @type {{name: string}} */ { name }) =>
    name.replace(/\s*[:*]+$/, "") === needle;
  const reachable = tied.filter(({ element }) => isReachable(element));
  if (reachable.some(isWhole)) return tied;
  return [
    ...tied,
    ...fieldsUnderCaption(needle).filter((field) => reachable.length === 0 || isWhole(field)),
  ];
}

/**
 * Fields that a label stands before, with no markup to tie the two.
 * @param {string} needle
 * @returns {{element: Element, name: string}[]}
 */
function fieldsUnderCaption(needle) {
  const captions = [...queryDeep("label,legend,dt,th,[class*=label]")].filter((caption) => {
    const text = comparable(caption.textContent);
    return (
      text.length < LONGEST_CAPTION &&
      text.includes(needle) &&
      !Reflect.get(caption, "control") &&
      isShown(caption)
    );
  });
  return captions.flatMap((caption) => {
    const element = fieldUnder(caption);
    return element ? [{ element, name: comparable(caption.textContent) }] : [];
  });
}

/** @param {Element} caption */
function fieldUnder(caption) {
  const before = caption.previousElementSibling;
  if (before && isToggle(before) && caption.parentElement?.childElementCount === 2) return before;
  const text = collapse(caption.textContent);
  const outermost = lineageOf(caption)
    .slice(0, 3)
    .findLast((step) => collapse(step.textContent) === text && fieldsIn(step).length === 0);
  let next = outermost?.nextElementSibling;
  while (next && !isShown(next)) next = next.nextElementSibling;
  return next && !next.matches("label") ? fieldBehind(next, "fill") : undefined;
}
