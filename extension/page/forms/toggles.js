// Checkboxes, switches, radios, and other choices that are all in view.

const YES = /^(true|on|yes|checked|1)$/;
const NO = /^(false|off|no|unchecked|0|)$/;

/** @param {Element} toggle */
function isOn(toggle) {
  return isChecked(toggle) || toggle.getAttribute("aria-pressed") === "true";
}

/**
 * @param {Element} field
 * @param {string} value "true" or "false", or the name of a radio in its group
 * @returns {Steps<Result>}
 */
async function* setToggle(field, value) {
  const radios = radiosWith(field);
  const [isYes, isNo] = [YES, NO].map((form) => form.test(comparable(value)));
  const options = radios.map(optionOfToggle);
  const isNamed = optionsNamed(options, value).fitting.length > 0;
  // A click cannot clear a radio.
  if (radios.length > 0 && (isNamed || !(isYes || (isNo && !isOn(field)))))
    return yield* chooseAmong(options, value, false);
  if (!isYes && !isNo) {
    throw unknownOption(
      ["true", "false"].map((label) => plainOption(field, label)),
      value,
    );
  }
  return yield* switchTo(field, isYes);
}

/**
 * @param {Element} toggle
 * @param {boolean} wanted
 * @param {(toggle: Element) => boolean} isSet
 * @returns {Steps<Result>}
 */
async function* switchTo(toggle, wanted, isSet = isOn) {
  const present = followerOf(toggle);
  const read = () => String(isSet(present()));
  if (isSet(toggle) === wanted) return { element: toggle, read };
  setting.isGiven = true;
  expectInput(toggle);
  yield* press(() => pressablePartOfToggle(present()), setting.patience);
  await nextTask();
  if (isPageAtWork() || read() !== String(wanted)) await awaitReaction();
  // One that left the page after its click, as a finished task does, has taken it.
  if (!toggle.isConnected && present() === toggle && !fieldsAwaitingInput.has(toggle))
    return { element: toggle, read };
  if (read() !== String(wanted))
    throw valueDiffers({ element: present(), read }, words`it was clicked`);
  return { element: present(), read };
}

/**
 * A page may lay a caption of its own over a box, and pass its clicks on.
 * @param {Element} toggle
 */
function pressablePartOfToggle(toggle) {
  const hits = pointsOn(surfaceOf(toggle)).map(elementAt);
  const [parent, cover] = [toggle.parentElement, hits[0]];
  const isOwn =
    parent &&
    cover &&
    cover !== parent &&
    parent.contains(cover) &&
    parent.querySelectorAll(CONTROL_CSS).length === 1;
  return isOwn && !isDisabled(toggle) && !hits.some((hit) => lands(hit, toggle)) ? cover : toggle;
}

/** @param {Element} field */
function radiosWith(field) {
  if (field instanceof HTMLInputElement && field.type === "radio" && field.name) {
    return [...rootOf(field).querySelectorAll("input")].filter(
      (other) => other.type === "radio" && other.name === field.name && other.form === field.form,
    );
  }
  if (roleOf(field) !== "radio") return [];
  const group = field.closest("[role=radiogroup],[role=group],fieldset");
  return group ? fieldsIn(group).filter((other) => roleOf(other) === "radio") : [field];
}

/**
 * @param {Element} toggle
 * @returns {Option}
 */
function optionOfToggle(toggle) {
  const label = nameOf(toggle, "radio") || collapse(toggle.nextSibling?.textContent);
  const parts = labelsOf(toggle).flatMap((part) => piecesIn(part).map(({ text }) => text));
  return {
    ...plainOption(toggle, label),
    parts,
    value: toggle.getAttribute("value"),
    isDisabled: isDisabled(toggle),
  };
}

/**
 * A group of radios, checkboxes or buttons, or a list that is always open.
 * @param {Element} group
 * @param {string} value
 * @returns {Steps<Result>}
 */
async function* setChoices(group, value) {
  const toggles = fieldsIn(group).filter((field) => fieldKindOf(field) === "toggle");
  if (roleOf(group) === "listbox") {
    const names = listIn(value) ?? [value];
    if (names.length === 1) await scanList(() => optionsIn([group]), names[0]);
    return yield* chooseAmong(
      optionsIn([group]),
      value,
      group.matches("[aria-multiselectable=true]"),
      group,
    );
  }
  if (toggles.length === 0) return yield* choosePlain(group, value);
  const options = toggles.map(optionOfToggle);
  const isRating =
    /^\d+$/.test(value) &&
    optionsNamed(options, value).fitting.length === 0 &&
    toggles.every((toggle) => !piecesIn(toggle).some(({ text }) => hasWords(text)));
  if (
    isRating &&
    toggles.every(
      (toggle) =>
        roleOf(toggle) === "radio" && !labelsOf(toggle).some((label) => piecesIn(label).length > 0),
    )
  )
    return yield* setRating(group, value);
  const isSeveral =
    toggles.every((toggle) => roleOf(toggle) !== "radio") &&
    (namesAmong(options, value).length !== 1 ||
      listIn(value) !== undefined ||
      !toggles[0].hasAttribute("aria-pressed"));
  return yield* chooseAmong(options, value, isSeveral, group);
}

/**
 * @param {Option[]} options
 * @param {string} value
 * @param {boolean} isSeveral
 * @param {Element} [group]
 * @returns {Steps<Result>}
 */
async function* chooseAmong(options, value, isSeveral, group) {
  const isSet = (/** @type {Element} */ element) =>
    fieldKindOf(element) === "toggle" ? isOn(element) : isMarked(element);
  const wanted = (isSeveral ? namesAmong(options, value) : [value]).map((name) =>
    optionNamed(options, name),
  );
  if (!isSeveral || !group) return yield* switchTo(wanted[0].element, true, isSet);

  const ids = options.map(({ element }) => refIdOf(element));
  const isWhole = wanted.length !== 1 || listIn(value) !== undefined;
  const isWrong = (/** @type {Option} */ option, /** @type {number} */ at) =>
    isSet(presentElementOf(ids[at]))
      ? isWhole && !wanted.includes(option)
      : wanted.includes(option);
  const read = () =>
    options
      .filter((_, at) => isSet(presentElementOf(ids[at])))
      .map(({ label }) => label)
      .join(", ");
  for (const [at, option] of options.entries()) {
    if (!isWrong(option, at)) continue;
    setting.isGiven = options.filter(isWrong).length === 1;
    yield* press(() => pressablePartOfToggle(presentElementOf(ids[at])), setting.patience);
    await awaitReaction();
  }
  const result = { element: group, read, showsRead: true };
  if (options.some(isWrong)) throw valueDiffers(result, words`the options were clicked`);
  return result;
}

/**
 * The buttons or tabs of a strip that has no roles to say that one of them is on.
 * @param {Element} group
 */
function plainChoicesIn(group) {
  if (isControl(group, roleOf(group)) || !isBrief(group, 300)) return [];
  const children = childElementsOf(group).filter(
    (child) => isShown(child) && piecesIn(child).length > 0,
  );
  if (children.length === 1 && group.childElementCount === 1) return plainChoicesIn(children[0]);
  const isAlike = children.every(
    (child) => child.localName === children[0].localName && !leadsAway(child),
  );
  const isPressable = (/** @type {Element} */ child) =>
    startsToTakeClicks(child) || isControl(child);
  return isAlike && children.every(isPressable) && oddOneAmong(children) !== undefined
    ? children
    : [];
}

/**
 * @param {Element} group
 * @param {string} value
 * @returns {Steps<Result>}
 */
async function* choosePlain(group, value) {
  const optionsNow = () =>
    plainChoicesIn(group).map((child) => optionOf(child, piecesIn(child), ""));
  const read = () => {
    const options = optionsNow();
    const odd = oddOneAmong(options.map(({ element }) => element));
    return options.find(({ element }) => element === odd)?.label ?? "";
  };
  const { element, label } = optionNamed(optionsNow(), value);
  const result = { element: group, read, showsRead: true };
  if (read() === label) return result;
  setting.isGiven = true;
  yield* press(() => element, setting.patience);
  await awaitReaction();
  if (group.isConnected && read() !== label)
    throw valueDiffers(result, words`${label} was clicked`);
  return result;
}

/**
 * The one that is marked, or that has a class which the others lack.
 * @param {Element[]} siblings
 */
function oddOneAmong(siblings) {
  const isNamedOn = (/** @type {Element} */ sibling) =>
    isMarked(sibling) ||
    /(^|[\s_-])(active|current|on)(\s|$)/i.test(sibling.getAttribute("class") ?? "");
  const marked = siblings.filter(isNamedOn);
  if (marked.length > 0) return marked.length === 1 ? marked[0] : undefined;
  const groups = [
    ...Map.groupBy(siblings, (sibling) => sibling.getAttribute("class") ?? "").values(),
  ];
  const alone = groups.filter((group) => group.length === 1);
  return siblings.length > 2 && groups.length === 2 && alone.length === 1 ? alone[0][0] : undefined;
}
