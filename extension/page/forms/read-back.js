// Commits a value, and reads what the field holds once the page has had its say.

let textAtFocus = "";
let mutationsAtFocus = 0;

const RECEIPT_EVENTS = wordSet("keydown beforeinput input paste click");

/** @type {WeakSet<Element>} Fields that input is meant for, and has not reached. */
const fieldsAwaitingInput = new WeakSet();

/**
 * A field that has gone, or has passed the focus on, took its value only if the input reached it.
 * @param {Element} field
 * @param {Element} host the element at which its events arrive
 */
function expectInput(field, host = field) {
  if (!runsScripts() || fieldsAwaitingInput.has(field)) return;
  fieldsAwaitingInput.add(field);
  const listening = new AbortController();
  const onArrival = () => {
    fieldsAwaitingInput.delete(field);
    listening.abort();
  };
  for (const type of RECEIPT_EVENTS)
    host.addEventListener(type, onArrival, { capture: true, signal: listening.signal });
}

/**
 * A ref's element, or the rebuilt copy that has taken its place.
 * @param {number} id
 */
function presentElementOf(id) {
  const element = elementOf(id);
  const followed = element.isConnected ? element : followRef(id);
  return followed instanceof Element ? followed : element;
}

/**
 * The answer of a setter whose field did not get the value.
 * @param {number} id
 */
function readUnchanged(id) {
  return { match: "different", line: publishActedOn(presentElementOf(id)) };
}

/**
 * Whether input went astray because the field was removed or lost the focus first.
 * @param {Element} field
 */
function wasMissed(field) {
  const focused = focusedElement();
  const hasFocus =
    encloses(field, focused) || (focused !== null && isEditor(focused) && encloses(focused, field));
  return fieldsAwaitingInput.has(field) && !hasFocus;
}

/**
 * What a field holds after keys were typed. They were refused if they had no effect at all.
 * @param {number} id
 */
async function readTyped(id) {
  await nextTask();
  const field = elementOf(id);
  if (wasMissed(field)) return readUnchanged(id);
  // Standalone mode keeps no baseline to compare with.
  const hadEffect = () =>
    watch.baseline ? hasVisibleChange() : watch.mutations > mutationsAtFocus;
  const isRefused = textIn(field) === textAtFocus && field === focusedElement() && !hadEffect();
  return { match: isRefused ? "different" : "same", line: publishActedOn(field) };
}

/**
 * What a field holds, compared with what it should.
 * @param {number} id
 * @param {string} wanted
 */
async function readBack(id, wanted) {
  // A framework may rewrite the value, or move the focus, in a task of its own.
  await nextTask();
  const field = elementOf(id);
  // The copy that took its place may have taken the focus too, and so the text.
  if (wasMissed(field) && textIn(presentElementOf(id)) !== wanted) return readUnchanged(id);
  const focused = focusedElement();
  const hasPassedOn = focused && focused !== field && fieldKindOf(focused) === "text";
  const match = matchOf(field, wanted);
  return {
    match: match === "different" && hasPassedOn ? "advanced" : match,
    line: publishActedOn(field),
  };
}

/**
 * @param {Element} field
 * @param {string} wanted
 * @returns {string} "same", "reformatted", "split" or "different"
 */
function matchOf(field, wanted) {
  if (isCodeEditor(field)) return holdsCode(field, wanted) ? "same" : "different";
  const held = textIn(field);
  const spaced = (/** @type {string} */ text) => (isEditor(field) ? collapse(text) : text);
  if (!field.isConnected || spaced(held) === spaced(wanted)) return "same";
  if (isSplitFrom(field, wanted)) return "split";
  const date = parseDate(wanted);
  return isReformatted(held, wanted) || (date && showsDate(held, date))
    ? "reformatted"
    : "different";
}

/**
 * Whether a paragraph of an editor and the next ones together hold a text of several lines.
 * @param {Element} first
 * @param {string} wanted
 */
function isSplitFrom(first, wanted) {
  if (!wanted.includes("\n") || !first.parentElement?.isContentEditable) return false;
  let rest = collapse(wanted);
  /** @type {Element | null} */
  let paragraph = first;
  for (; paragraph && rest; paragraph = paragraph.nextElementSibling) {
    const held = collapse(textIn(paragraph));
    if (!rest.startsWith(held)) return false;
    rest = rest.slice(held.length).trimStart();
  }
  return rest === "" && paragraph !== first;
}

/** @param {number} id */
async function readAsItIs(id) {
  await nextTask();
  const field = elementOf(id);
  return wasMissed(field) ? readUnchanged(id) : { match: "same", line: publishActedOn(field) };
}

/**
 * Whether a mask has only dressed a text up: `5551234` as `+1 (555) 1234`, `12.5` as `$12.50`.
 * @param {string} held
 * @param {string} wanted
 */
function isReformatted(held, wanted) {
  const bare = (/** @type {string} */ text) => text.replace(/[^\p{L}\p{N}]/gu, "").toLowerCase();
  const isAmount = /^-?\d+(\.\d+)?$/.test(wanted);
  if (isAmount && /\d/.test(held) && Number(held.replace(/[^\d.-]/g, "")) === Number(wanted))
    return true;
  // Dropping a point or a sign makes another number.
  const lostItsPoint = /^(-\d+|-?\d+[.,]\d+)$/.test(wanted) && /^\d+$/.test(held);
  if (bare(wanted) === "" || lostItsPoint) return false;
  return bare(held) === bare(wanted) || (held.startsWith("+") && bare(held).endsWith(bare(wanted)));
}

/**
 * Whether a field that did not keep a text may take it key by key. One that consumed the text
 * (as a field of tags does) would get it twice.
 * @param {number} id
 * @param {string} text
 */
function wantsKeys(id, text) {
  return (
    textIn(elementOf(id)) !== "" ||
    !compareWithBaseline().after.some(
      (line) => line.name.length > 1 && text.includes(line.name.replace(/\W+$/, "")),
    )
  );
}

/**
 * The line of an element that was just acted on, whose ref outlives the action.
 * @param {Element} element
 */
function publishActedOn(element) {
  renewRefsAround(element);
  return publishSummary(element);
}

/**
 * Takes the focus from a field, as a page waits for that to check, format or store its text.
 * The focus then comes back, for the keys that may follow.
 * @param {Element} field
 * @param {() => boolean} [mayReturn] asked while the field still has the focus
 */
async function commit(field, mayReturn) {
  const focused = focusedElement();
  if (!focused || !encloses(field, focused) || isCodeEditor(field)) return;
  const returns = mayReturn?.() ?? true;
  takeFocusFrom(focused);
  await nextTask();
  if (isReactionDue()) await awaitReaction();
  const isFree = [document.body, null].includes(/** @type {HTMLElement} */ (focusedElement()));
  if (returns && isFree) afterReading = () => moveFocusTo(focused);
}

/** @type {(() => void) | null} A field may show its text in another form while it has the focus. */
let afterReading = null;

/**
 * Tells the page that the edit is complete, where taking the focus away would end more than that.
 * @param {number} id
 */
function commitField(id) {
  const field = elementOf(id);
  if (field !== focusedElement() || !field.matches("input,textarea")) return;
  const committed = textIn(field);
  field.dispatchEvent(new Event("change", { bubbles: true }));
  const dropRepeat = (/** @type {Event} */ event) => {
    const isRepeat = event.isTrusted && event.target === field && textIn(field) === committed;
    if (isRepeat) event.stopImmediatePropagation();
  };
  rootOf(field).addEventListener("change", dropRepeat, { capture: true, once: true });
}

/**
 * Tells the page of a value that we set. Returns whether it stays.
 * @param {HTMLInputElement | HTMLSelectElement} field
 */
async function announceChange(field) {
  const read = () =>
    field instanceof HTMLSelectElement
      ? JSON.stringify([...field.selectedOptions].map((option) => option.value))
      : field.value;
  const value = read();
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
  // A framework that refuses the value puts the old one back in a microtask.
  await nextTask();
  return read() === value;
}
