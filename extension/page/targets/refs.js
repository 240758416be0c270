// What a ref stands for. The hub numbers refs; here each has an id and a remembered identity.

/**
 * @typedef {object} Identity
 * @property {string} role
 * @property {string} name
 * @property {string[]} context the texts of its row, card or dialog
 * @property {string} heading for a button in no row: the heading that it stands under
 * @property {number} [rows] how many rows its list had
 *
 * @typedef {Identity & {element: WeakRef<Element>}} RefEntry
 */

/** The hub's numbers for this tab and document, which lead every handle. */
let refOwner = [0, 0];

/** @type {RefEntry[]} */
const refEntries = [];

/** @type {WeakMap<Element, number>} */
const refIds = new WeakMap();

/** @type {Map<string, number>} The latest ref of each identity. */
const idsByIdentity = new Map();

/** On a page with more, a rebuilt element gets a new ref. Its old one still follows to it. */
const MOST_COMPARED_TWINS = 500;

/**
 * How many refs there were when a node was put into the page.
 * @type {WeakMap<Node, number>}
 */
const refCountAtArrival = new WeakMap();

/** @param {Element} element */
function handleOf(element) {
  return [...refOwner, refIdOf(element)];
}

/** @param {Element} element */
function refIdOf(element) {
  const known = refIds.get(element);
  // It may be named before the action that renamed it has ended.
  if (known !== undefined && watch.targets.has(element)) renewRefsAround(element);
  if (known !== undefined && hasIdentity(element, refEntries[known])) return known;
  const identity = identityOf(element);
  const key = JSON.stringify([identity.role, identity.name, identity.context, identity.heading]);
  const earlier = known === undefined ? idsByIdentity.get(key) : undefined;
  const id = earlier !== undefined && isRebuiltFrom(element, earlier) ? earlier : refEntries.length;
  refEntries[id] = { ...identity, element: new WeakRef(element) };
  refIds.set(element, id);
  idsByIdentity.set(key, id);
  return id;
}

/**
 * Whether a new element is the only twin of one that has gone, so that it may have that one's ref.
 * @param {Element} element
 * @param {number} id
 */
function isRebuiltFrom(element, id) {
  const entry = refEntries[id];
  if (entry.element.deref()?.isConnected || stoodBeside(element, id)) return false;
  if (!hasIdentity(element, entry) || (!entry.name && entry.context.length === 0)) return false;
  const others = rootOf(element).querySelectorAll(CSS.escape(element.localName));
  if (others.length > MOST_COMPARED_TWINS) return false;
  const [firstText = ""] = entry.context;
  const mayBeTwin = (/** @type {Element} */ other) =>
    other !== element &&
    other.textContent === element.textContent &&
    other.getAttribute("aria-label") === element.getAttribute("aria-label") &&
    collapse(other.closest(ROW_CSS)?.textContent ?? firstText).includes(firstText);
  const twins = [...others].filter(mayBeTwin);
  return twins.length < 20 && !twins.some((other) => hasIdentity(other, entry) && isShown(other));
}

/** @param {Element} element */
function hasRetiredRef(element) {
  const known = refIds.get(element);
  return known !== undefined && !hasIdentity(element, refEntries[known]);
}

/**
 * @param {Element} element
 * @returns {Identity}
 */
function identityOf(element) {
  const role = roleOf(element);
  const name = identifyingNameOf(element, role);
  const { holder, texts } = contextOf(element, name);
  const heading = role === "button" && !holder ? headingOver(element) : "";
  // The browser remembers this length, and counts `childElementCount` anew each time.
  return { role, name, context: texts, heading, rows: holder?.parentElement?.children.length };
}

/**
 * @param {Element} element
 * @param {string} role
 */
function identifyingNameOf(element, role) {
  // Grids label every row with the same instructions.
  if (role === "row") return clip(contentOf(element), LONGEST_NAME);
  const isLeaf = role === "" && (element.childElementCount === 0 || isControl(element));
  const name = nameOf(element, isLeaf || role === "listitem" ? "clickable" : role);
  // Some are labelled by their own value.
  return role === "combobox" && name === contentOf(element) ? "" : name;
}

/**
 * @param {Element} element
 * @param {Identity} identity
 */
function hasIdentity(element, identity) {
  const role = roleOf(element);
  if (role !== identity.role) return false;
  const name = identifyingNameOf(element, role);
  if (name !== identity.name && !(isTicking(element) && differsInDigits(name, identity.name))) {
    return false;
  }
  const { texts, sources } = contextOf(element, name);
  // A note may come or go at the end, such as the error below a field.
  const shared = texts.slice(0, identity.context.length);
  const isField = role !== "button" && element.matches("input,select,textarea");
  return (
    (shared.length > 0 || isField || texts.length === identity.context.length) &&
    shared.every((text, at) => text === identity.context[at] || (at > 0 && isTicking(sources[at])))
  );
}

/**
 * The element that a ref stands for now, or why there is none.
 * @param {number} id
 * @returns {Element | {was: Identity, now: Element[], removed: boolean}}
 */
function followRef(id) {
  const entry = refEntries[id];
  const element = entry.element.deref();
  if (element?.isConnected) {
    return hasIdentity(element, entry) ? element : { was: entry, now: [element], removed: false };
  }
  const twins = [...queryDeep(CONTROL_ROLES.has(entry.role) ? CONTROL_CSS : "*")].filter(
    (other) => hasIdentity(other, entry) && isShown(other),
  );
  // A button that was rebuilt under another heading belongs to another view.
  if (
    twins.length !== 1 ||
    stoodBeside(twins[0], id) ||
    identityOf(twins[0]).heading !== entry.heading
  ) {
    return { was: entry, now: twins, removed: true };
  }
  entry.element = new WeakRef(twins[0]);
  refIds.set(twins[0], id);
  return twins[0];
}

/**
 * Whether `twin` was on the page beside the ref's own element, and so is no rebuilt copy of it.
 * @param {Element} twin
 * @param {number} id
 */
function stoodBeside(twin, id) {
  return !lineageOf(twin).some((step) => (refCountAtArrival.get(step) ?? 0) > id);
}

/**
 * Lets refs keep up with what an action on `target` did to it and to its row: a new label, a new
 * count, a value that was typed. A row that may now show other data lets its refs retire.
 * @param {Element} target
 */
function renewRefsAround(target) {
  const row = lineageOf(parentOf(target)).find(
    (step) => step.matches(`${ROW_CSS},${DIALOG_CSS}`) || isCard(step),
  );
  // A dropdown of the page's own is named by the item that was chosen in it.
  const isWidget = (/** @type {Element} */ step) =>
    step.matches("[tabindex]") && !step.matches(ROW_CSS) && !isCard(step);
  const renamed = [target, ...lineageOf(parentOf(target)).slice(0, 4).filter(isWidget)];
  for (const element of [...renamed, ...(row?.querySelectorAll(CONTROL_CSS) ?? [])]) {
    const id = refIds.get(element);
    if (id === undefined) continue;
    const [entry, now] = [refEntries[id], identityOf(element)];
    const keepsName = renamed.includes(element) || now.name === entry.name;
    if (keepsName && isSameRow(entry, now, contextOf(element, now.name), target))
      Object.assign(entry, now);
  }
}

/**
 * @param {Identity} before
 * @param {Identity} now
 * @param {Context} context as it is now
 * @param {Element} target
 */
function isSameRow(before, now, { holder, texts, sources }, target) {
  const old = before.context;
  if (old.join("\n") === texts.join("\n")) return true;
  // A list that lost a row, or whose other rows changed too, is moving data between its elements.
  const list = holder?.parentElement;
  const isInOtherRow = (/** @type {Node} */ node) =>
    holder && list?.contains(node) && !holder.contains(node) && hasTwinBeside(holder);
  if (before.rows !== now.rows || [...watch.changed].some(isInOtherRow)) return false;
  if (
    old.length === texts.length &&
    texts.every((text, at) => text === old[at] || sources[at] === target)
  ) {
    return true;
  }
  // Counts may change and notes may come or go, but no word may become another.
  const [fewer, more] = [old, texts].sort((a, b) => a.length - b.length);
  const isKept = (/** @type {string} */ text) => more.some((other) => differsInDigits(text, other));
  return leadOf(old) === leadOf(texts) && fewer.every(isKept);
}
