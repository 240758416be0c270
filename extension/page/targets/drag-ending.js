// What became of the thing that was dragged.

/**
 * What the drag did to the thing that it picked up.
 * @param {boolean} hasTarget whether it was meant for an element of this frame
 */
function dragEnding(hasTarget) {
  const [picked, target] = [pickUp, hasTarget && dropPlan ? presentElementOf(dropPlan.id) : null];
  [pickUp, dropPlan] = [null, null];
  if (!picked) return null;
  const steps = followLineage(picked.lineage);
  if (steps.length === 0) return { kind: "gone" };
  const [{ was, now }] = steps;
  const [before, after] = [was.box, now.box].map(centreOfBox);
  const onScreen = { x: after.x - before.x, y: after.y - before.y };
  const shift = {
    x: onScreen.x + now.scrolled.x - was.scrolled.x,
    y: onScreen.y + now.scrolled.y - was.scrolled.y,
  };
  const travel = { x: picked.to.x - picked.from.x, y: picked.to.y - picked.from.y };
  const ending = newPlaceOf(steps, target) ?? newSizeOf(steps, shift);
  if (ending) return ending;

  // A hover effect lifts a thing a little, and what is put in above pushes it down.
  const hasMoved = Math.hypot(shift.x, shift.y) >= (Math.hypot(travel.x, travel.y) > 20 ? 5 : 0.5);
  const hasFollowed = /** @type {const} */ (["x", "y"]).some(
    (axis) => Math.abs(travel[axis]) >= 1 && Math.abs(onScreen[axis] - travel[axis]) < 2,
  );
  const isPlaced = steps.some(
    ({ was, now }) => was.placing !== now.placing || now.element instanceof SVGElement,
  );
  if (!hasMoved || !(hasFollowed || isPlaced)) return { kind: "stayed" };
  const isOnTarget = target?.isConnected ? isWithin(after, boundsOfTarget(target)) : null;
  return { kind: "moved", by: [shift.x, shift.y].map(Math.round), isOnTarget };
}

/**
 * The picked element and its ancestors as they now are. A framework may have built them anew, or
 * moved their text to others.
 * @param {Standing[]} lineage
 * @returns {Followed[]}
 */
function followLineage(lineage) {
  const pair = (/** @type {Standing[]} */ old, /** @type {Element} */ first) =>
    lineageOf(first)
      .slice(0, old.length)
      .map((element, at) => ({ was: old[at], now: standingNow(element) }));
  const at = lineage.findIndex(({ text }) => text.trim() !== "");
  const [own, worded] = [lineage[0].element, lineage[at]];
  if (worded && (!isShown(own) || worded.element.textContent !== worded.text)) {
    const twins = [...queryDeep(CSS.escape(worded.element.localName))].filter(
      (other) =>
        other.textContent === worded.text && isItemLike(other, worded.element) && isShown(other),
    );
    // Wrappers around it have its text too.
    const innermost = twins.filter(
      (twin) => !twins.includes(/** @type {Element} */ (twin.firstElementChild)),
    );
    const [twin] = innermost;
    if (innermost.length === 1 && twin !== worded.element) return pair(lineage.slice(at), twin);
  }
  return isShown(own) ? pair(lineage, own) : [];
}

/**
 * @param {Followed[]} steps
 * @param {Element | null} target
 */
function newPlaceOf(steps, target) {
  const hasLeftParent = (/** @type {Followed} */ { was, now }) =>
    was.element === now.element && was.parent !== now.parent;
  // Its position also changes when another is put in before it.
  const hasPassedAnother = (/** @type {Followed} */ { was, now }) =>
    was.element === now.element
      ? now.items.some(
          (item, nth) =>
            was.items.includes(item) &&
            was.items.indexOf(item) < was.position !== nth < now.position,
        )
      : was.position !== now.position;
  const at = steps.findIndex(
    (step) => hasLeftParent(step) || (hasPassedAnother(step) && isInFlow(step.now.element)),
  );
  if (at < 0) return null;
  // Among rebuilt elements, one with other text is not the thing but the list that now holds it.
  const isThing = (/** @type {Followed} */ { was, now }) => was.text === now.text;
  const step = hasLeftParent(steps[at]) ? steps[at] : steps.slice(0, at + 1).findLast(isThing);
  if (!step || (step !== steps[at] && steps[0].was.element === steps[0].now.element)) return null;
  const { was, now } = step;
  const [items, parent] = [now.items, now.parent ?? now.element];
  const isOtherList = was.parent !== now.parent && (step !== steps[at] || was.parent?.isConnected);
  const list = target && target !== now.element && encloses(target, parent) ? target : parent;
  const previous = items[now.position - 1];
  return {
    kind: "placed",
    position: now.position + 1,
    count: items.length,
    after: (previous && clip(contentOf(previous), 60)) || null,
    list: isOtherList ? publishSummary(list) : null,
  };
}

/**
 * A handle moves as far as the edge of the thing that it sizes.
 * @param {Followed[]} steps
 * @param {Point} shift of the handle
 */
function newSizeOf(steps, shift) {
  const fits = (/** @type {number} */ growth, /** @type {number} */ moved) =>
    Math.abs(growth) >= 1 && Math.abs(Math.abs(growth) - Math.abs(moved)) < 2;
  const resized = steps.find(({ was: { box: old }, now: { box } }, at) => {
    // The centre of a thing that is sized by its own corner moves half as far.
    const scale = at === 0 ? 2 : 1;
    return (
      fits(box.width - old.width, shift.x * scale) || fits(box.height - old.height, shift.y * scale)
    );
  });
  if (!resized) return null;
  const [was, size] = [resized.was, resized.now].map(({ box }) =>
    [box.width, box.height].map(Math.round),
  );
  return { kind: "resized", node: publishSummary(resized.now.element), size, was };
}
