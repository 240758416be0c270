// Fields and editors for text.

/** Past this, a text is not typed key by key. */
const LONGEST_TYPED = 200;

/**
 * @param {Element} field
 * @param {string} text
 * @returns {Steps<Result>}
 */
async function* setText(field, text) {
  const isBeingEdited = wasFocusedByPage(field);
  const mayOffer = field.localName === "input" && !isPassword(field) && text !== "";
  const widget = mayOffer ? new Widget(field).noteScreen() : undefined;
  const mutations = watch.mutations;
  let match = yield* enterText(field, text);
  if (isReactionDue()) await awaitReaction();

  const suggestions =
    watch.mutations > mutations && match !== "advanced" ? widget?.suggestions() : [];
  if (widget && suggestions?.length && !isSiteSearch(field)) {
    const isListed = optionsNamed(suggestions, text).fitting.length > 0;
    return yield* isListed
      ? finishChoosing(widget, [text], false)
      : keepFreeText(widget, text, suggestions);
  }
  if (isBeingEdited || suggestions?.length) commitField(setting.id);
  else if (match !== "advanced") await commit(field, () => !widget?.hasFloatingPart());
  if (widget && field !== focusedElement() && watch.mutations > mutations)
    yield* closeCalendar(widget);

  if (match !== "advanced" && field.isConnected) match = matchOf(field, text);
  const result = textResult(match);
  // A field of tags takes the text out of the input.
  if (match === "different" && widget?.hasTag(text)) return widget.result();
  if (match === "different") throw valueDiffers(result);
  return hasOneParagraph(field, text)
    ? { ...result, note: words`one paragraph, with line breaks` }
    : result;
}

/**
 * @param {string} match
 * @returns {Result}
 */
function textResult(match) {
  const element = match === "different" ? presentField() : elementOf(setting.id);
  const notes = new Map([
    ["reformatted", words`as the page formats it`],
    ["split", words`the other lines are in the next paragraphs`],
    ["advanced", words`the rest went into the next fields`],
  ]);
  // A code editor draws only the lines that are in view.
  const read = () => (isCodeEditor(element) ? "" : textIn(element));
  return { element, read, note: notes.get(match) };
}

/**
 * Puts a text in place of a field's own, in the first way that the page takes.
 * @param {Element} field
 * @param {string} text
 * @returns {Steps<string>} how well the field then matches it
 */
async function* enterText(field, text) {
  const { id } = setting;
  const read = async () => (await readBack(id, text)).match;
  const isTypable = text.length <= LONGEST_TYPED && !/[\n\r\t]/.test(text);
  if (isCodeEditor(field)) {
    yield* paste(text);
    return read();
  }
  await focusOrFail(field, true);
  setting.isGiven = true;
  const keys = watchKeys(field);
  const wantsOnlyKeys = isTypable && listensOnlyForKeys(field);
  if (!wantsOnlyKeys) yield* insertByInput(id, text);
  const match = wantsOnlyKeys ? "" : await read();
  const tookKeys = keys.stop();
  const isRefused = (match === "different" || match === "advanced") && wantsKeys(id, text);

  // A mask, or a row of boxes, takes its text only from single keys.
  if (fieldKindOf(field) === "text" && isTypable && (isRefused || wantsOnlyKeys || tookKeys)) {
    yield* clearText(field);
    yield { do: "type", text, id };
    return read();
  }
  // An editor that undoes what it did not make itself still takes a paste, and makes paragraphs of one.
  if (fieldKindOf(field) === "editor" && text && (isRefused || hasOneParagraph(field, text))) {
    yield* paste(text);
    return read();
  }
  return match;
}

/**
 * Tells whether the page keeps the browser from handling a key, and so must handle it itself.
 * @param {Element} field
 */
function watchKeys(field) {
  /** @type {Event | undefined} */
  let pressed;
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  field.addEventListener("keydown", (event) => (pressed ??= event), options);
  return {
    stop() {
      listening.abort();
      return (
        pressed instanceof KeyboardEvent &&
        pressed.key === "Unidentified" &&
        pressed.defaultPrevented
      );
    },
  };
}

/**
 * Whether the page hears of a field's text only by its keys. The field must have the focus.
 * @param {Element} field
 */
function listensOnlyForKeys(field) {
  return field.localName === "input" && askHook("listensOnlyForKeys") === true;
}

/**
 * Whether an editor that is made of blocks has all lines of a text in one of them.
 * @param {Element} field
 * @param {string} text
 */
function hasOneParagraph(field, text) {
  if (fieldKindOf(field) !== "editor" || !text.trim().includes("\n")) return false;
  return piecesIn(field).some(({ holder, nodes }) => {
    const isInBlock = !lineageOf(holder).slice(0, 2).includes(field);
    return (
      isInBlock && !holder.closest("pre") && nodes.some((node) => node.data.trim().includes("\n"))
    );
  });
}

/**
 * @param {string} text
 * @returns {Steps}
 */
async function* paste(text) {
  await focusOrFail(elementOf(setting.id), true);
  yield* give();
  await pasteInto(setting.id, text);
}

/**
 * Leaves a field empty, with the focus. Backspace in an empty one would remove a tag.
 * @param {Element} field
 * @returns {Steps}
 */
async function* clearText(field) {
  await focusOrFail(field, true);
  if (textIn(field) === "") return;
  yield* insertByInput(refIdOf(field), "");
  await nextTask();
  await focusOrFail(field, true);
}

/**
 * @param {Element} field
 * @param {boolean} selectsAll
 */
async function focusOrFail(field, selectsAll) {
  const id = field === elementOf(setting.id) ? setting.id : refIdOf(field);
  if (await focusField(id, selectsAll)) return;
  const nextStep = words`Click it, and see what the page offers.`;
  throw new Setback("not_delivered", words`does not keep the focus`, nextStep);
}

/**
 * Whether a field searches the site, so that a suggestion would lead away.
 * @param {Element} field
 */
function isSiteSearch(field) {
  const isNamedSo = field.matches("[name=q],[name=s],[name=query],[name=search]");
  return (
    setting.request.way !== "select" &&
    (isNamedSo || field.closest("search,[role=search]") !== null)
  );
}

/**
 * @param {Element} field
 * @param {string} text
 * @param {boolean} replaces
 * @returns {Steps<Result>}
 */
async function* typeText(field, text, replaces) {
  const { id } = setting;
  const before = textIn(field);
  if (replaces) yield* clearText(field);
  else await focusOrFail(field, false);
  const isUncleared =
    replaces && hasWords(before) && !isCodeEditor(field) && textIn(field) === before;
  setting.isGiven = true;
  const hasInserted = yield* typeOrInsert(field, text);
  // Replacing a text with itself, or pressing Enter, rightly leaves the field as it was.
  const isAnyResult = replaces || !text || text.includes("\n");
  const { match } = await (isAnyResult ? readAsItIs(id) : readTyped(id));
  const hasKeptOld = isUncleared && textIn(field).includes(before) && !text.includes(before);
  if (match === "different" || hasKeptOld) throw valueDiffers(textResult("different"));
  const result = textResult(match);
  return hasInserted
    ? { ...result, note: words`its middle went in at once, without keys` }
    : result;
}

/**
 * @param {string} text
 * @param {boolean} replaces
 * @returns {Steps<Result>}
 */
async function* setSecret(text, replaces) {
  yield* give();
  const { match } = await enterSecret(setting.id, text, replaces);
  if (match === "different") throw valueDiffers(textResult(match));
  return textResult(match);
}
