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
  yield* give();
  const isChosen = await chooseOptions(select, wanted);
  const read = () => shownValueOf(select, "");
  const held = read();
  if (isChosen && isPageAtWork()) await awaitReaction();
  const result = { element: select.isConnected ? select : presentField(), read };
  if (!isChosen || (select.isConnected && read() !== held)) throw valueDiffers(result);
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
