// A native `<select>`.

/** @param {HTMLSelectElement} select */
function nativeOptionsOf(select) {
  return [...select.options].map((option) => ({
    element: option,
    label: collapse(option.label),
    parts: [],
    group: collapse(option.closest("optgroup")?.label),
    value: option.value,
    isDisabled: option.matches(":disabled"),
  }));
}

/**
 * @param {string} value
 * @param {HTMLSelectElement} select
 * @returns {Steps<Result>}
 */
async function* setNativeSelect(value, select = /** @type {HTMLSelectElement} */ (presentField())) {
  const options = nativeOptionsOf(select);
  const single = listIn(value)?.length === 1 ? namesAmong(options, value) : [value];
  const names = select.multiple ? namesAmong(options, value) : single;
  const wanted = names.map((name) => optionNamed(options, name));
  // A widget that is drawn for a hidden select may not follow it.
  const standIn =
    isMirror(select) || getComputedStyle(select).opacity === "0" ? select.parentElement : null;
  const isDrawn = (/** @type {string} */ label) =>
    standIn !== null && piecesIn(standIn).some(({ text }) => text === label);
  const wasDrawn = !select.multiple && isDrawn(shownValueOf(select, ""));
  yield* give();
  const isChosen = await chooseOptions(select, wanted);
  const read = () => shownValueOf(select, "");
  const held = read();
  if (isChosen && isPageAtWork()) await awaitReaction();
  const result = { element: select.isConnected ? select : presentField(), read };
  if (!isChosen || (select.isConnected && read() !== held)) throw valueDiffers(result);
  if (wasDrawn && !isDrawn(held)) await awaitReaction();
  if (wasDrawn && select.isConnected && !isDrawn(held)) {
    const nextStep = words`Name what is drawn in its place.`;
    throw new Setback(
      "value_differs",
      words`the hidden select has ${held}, but the page does not show that`,
      nextStep,
    );
  }
  return result;
}

/**
 * @param {HTMLSelectElement} select
 * @param {Option[]} wanted
 * @returns {Promise<boolean>} whether it then has them
 */
async function chooseOptions(select, wanted) {
  await focusAndYield(select);
  // Many a page loads its options anew on focus.
  const usable = nativeOptionsOf(select).filter((option) => !option.isDisabled);
  const chosen = wanted.flatMap(
    ({ label, value }) => usable.find((now) => now.label === label && now.value === value) ?? [],
  );
  if (!select.isConnected || select.disabled || chosen.length < wanted.length) return false;
  select.selectedIndex = chosen[0]?.element.index ?? -1;
  for (const { element } of chosen) element.selected = true;
  return announceChange(select);
}
