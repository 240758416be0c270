// Controls that a page hides, and what it shows in their place.

/**
 * What a person would click to work a control: itself, its label, or what is drawn for it.
 * @param {Element} element
 */
function surfaceOf(element) {
  if (element instanceof HTMLAreaElement) return imageOf(element) ?? element;
  if (!isOperatedByLabel(element) && element.localName !== "select") return element;
  const style = getComputedStyle(element);
  const box = element.getBoundingClientRect();
  const takesClicks = style.pointerEvents !== "none" && !isClippedAway(element, style);
  if (takesClicks && box.width > 2 && box.height > 2 && isShown(element)) return element;
  const label = isOperatedByLabel(element) ? labelsOf(element).find(isShown) : undefined;
  return label ?? standInOf(element) ?? element;
}

/**
 * A script draws one right beside the control, or around it, and passes clicks on.
 * @param {Element} control
 */
function standInOf(control) {
  const {
    nextElementSibling: next,
    previousElementSibling: previous,
    parentElement: parent,
  } = control;
  if (control.localName === "select") {
    const drawn =
      "[role=combobox],[role=listbox],[aria-haspopup],[class*=select],[class*=chosen],[class*=choices]";
    return (
      [next, previous, parent].find(
        (each) => each && each.localName !== "select" && isShown(each) && each.matches(drawn),
      ) ?? undefined
    );
  }
  const isAlone = parent?.querySelectorAll("input").length === 1;
  const invites = (/** @type {Element | null} */ each) =>
    each &&
    isShown(each) &&
    !each.matches("a,button,input,select") &&
    (shownRoleOf(each) === "clickable" || isToggle(each));
  return (isAlone && [next, previous, parent].find(invites)) || undefined;
}

/** @param {HTMLAreaElement} area */
function imageOf(area) {
  return [...rootOf(area).querySelectorAll("img")].find((image) => areasOf(image).includes(area));
}

/** @param {Element} image */
function areasOf(image) {
  const name = image.getAttribute("usemap")?.slice(1);
  const map =
    name &&
    [...rootOf(image).querySelectorAll("map")].find(
      (each) => each.name === name || each.id === name,
    );
  return map ? [...map.querySelectorAll("area")].filter((area) => area.href) : [];
}
