// What a ref stands for. The hub numbers refs; here each has an id and a remembered identity.

/**
 * @typedef {object} Identity
 * @property {string} role
 * @property {string} name
 * @property {string[]} context the texts of its row, card or dialog
 *
 * @typedef {Identity & {element: WeakRef<Element>}} RefEntry
 */

const ROW_CSS = "tr,li,article,[role=row],[role=listitem],[role=article]";
const DIALOG_CSS = "dialog,[role=dialog],[role=alertdialog]";
const MOST_CONTEXT_TEXTS = 12;

/** The hub's numbers for this tab and document, which lead every handle. */
let refOwner = [0, 0];

/** @type {RefEntry[]} */
const refEntries = [];

/** @type {WeakMap<Element, number>} */
const refIds = new WeakMap();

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
  if (known !== undefined && hasIdentity(element, refEntries[known])) return known;
  refIds.set(element, refEntries.length);
  return refEntries.push({ ...identityOf(element), element: new WeakRef(element) }) - 1;
}

/**
 * @param {Element} element
 * @returns {Identity}
 */
function identityOf(element) {
  const role = roleOf(element);
  const name = identifyingNameOf(element, role);
  return { role, name, context: contextOf(element, name).map((text) => collapse(text.data)) };
}

/**
 * @param {Element} element
 * @param {string} role
 */
function identifyingNameOf(element, role) {
  const isLeaf = role === "" && (element.childElementCount === 0 || isControl(element));
  return nameOf(element, isLeaf || role === "row" || role === "listitem" ? "clickable" : role);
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
  const context = contextOf(element, name);
  return (
    context.length === identity.context.length &&
    context.every(
      (text, at) =>
        collapse(text.data) === identity.context[at] || (at > 0 && isTicking(parentOf(text))),
    )
  );
}

/**
 * The texts that tell a control from its like in other rows.
 * @param {Element} element
 * @param {string} name
 * @returns {Text[]}
 */
function contextOf(element, name) {
  for (const holder of lineageOf(parentOf(element))) {
    if (holder.matches(DIALOG_CSS)) return textsAround(element, holder).slice(0, 2);
    if (!holder.matches(ROW_CSS) && !isCard(holder)) continue;
    const texts = textsAround(element, holder);
    // A field's own label, with perhaps an error below it, says nothing that its name does not.
    if (texts.length > 0 && !name.startsWith(collapse(texts[0].data))) return texts;
  }
  return [];
}

/**
 * One of several wrappers built alike.
 * @param {Element} element
 */
function isCard(element) {
  const shapeOf = (/** @type {Element | null | undefined} */ node) =>
    node ? `${node.localName}.${node.classList[0] ?? ""}` : "";
  const outlineOf = (/** @type {Element | null} */ node) =>
    [node, node?.firstElementChild, node?.lastElementChild].map(shapeOf).join();
  const outline = outlineOf(element);
  return (
    outline === outlineOf(element.previousElementSibling) ||
    outline === outlineOf(element.nextElementSibling) ||
    /(^|[-_ ])(card|item|row)($|[-_ ])/.test(element.getAttribute("class") ?? "")
  );
}

/**
 * @param {Element} element
 * @param {Element} holder
 */
function textsAround(element, holder) {
  const skipped =
    "button,select,textarea,script,style,[role=button],[role=alert],[contenteditable]";
  /** @type {Text[]} */
  const texts = [];
  const stack = childrenOf(holder).reverse();
  while (stack.length > 0 && texts.length < MOST_CONTEXT_TEXTS) {
    const node = stack.pop();
    if (node instanceof Text && hasWords(node.data)) texts.push(node);
    if (node instanceof Element && node !== element && !node.matches(skipped)) {
      for (const child of childrenOf(node).reverse()) stack.push(child);
    }
  }
  return texts;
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
  if (twins.length !== 1 || stoodBeside(twins[0], id)) {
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
 * Lets refs keep up with what an action on `target` did to it and to its row: a new label,
 * a new count. A row whose leading text changed shows other data, and its refs retire.
 * @param {Element} target
 */
function renewRefsAround(target) {
  const holder = lineageOf(parentOf(target)).find(
    (step) => step.matches(`${ROW_CSS},${DIALOG_CSS}`) || isCard(step),
  );
  for (const element of [target, ...(holder?.querySelectorAll(CONTROL_CSS) ?? [])]) {
    const id = refIds.get(element);
    if (id === undefined) continue;
    const entry = refEntries[id];
    const now = identityOf(element);
    const sameRow = leadOf(now.context) === leadOf(entry.context);
    if (sameRow && (element === target || now.name === entry.name)) Object.assign(entry, now);
  }
}

/**
 * A row's texts up to its first word, so that a running number alone does not identify it.
 * @param {string[]} context
 */
function leadOf(context) {
  const firstWord = context.findIndex((text) => /\p{L}/u.test(text));
  return context.slice(0, firstWord < 0 ? 1 : firstWord + 1).join("\n");
}
