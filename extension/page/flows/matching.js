// Finds a flow's target. Every text must fit whole, and nothing is taken for being the nearest.

/**
 * @typedef {string | {like: string, sample: string}} Wording a text, or a regular expression for one
 *
 * @typedef {object} FlowTarget
 * @property {string} [role]
 * @property {Wording} [name]
 * @property {Wording} [row]
 * @property {Wording[]} [with]
 * @property {Wording[]} [section]
 * @property {Wording} [column]
 * @property {Wording} [after]
 * @property {Wording} [dialog]
 * @property {string} [look]
 * @property {string} [css]
 * @property {number} [nth]
 * @property {number} [of]
 */

/** @param {string} text */
function withoutLabelMarks(text) {
  return comparable(text).replace(/\s*[:*]+$/, "");
}

/**
 * @param {Wording} wording
 * @returns {{fits: (text: string) => boolean, isIn: (text: string) => boolean, sample: string}}
 */
function testOf(wording) {
  if (typeof wording === "string") {
    const wanted = withoutLabelMarks(wording);
    return {
      fits: (text) => withoutLabelMarks(text) === wanted,
      isIn: (text) => text.toLowerCase().includes(wanted),
      sample: wording,
    };
  }
  const whole = new RegExp(`^(?:${wording.like})\\s*[:*]*$`, "iu");
  const sample = comparable(wording.sample);
  return {
    fits: (text) => whole.test(collapse(text)),
    isIn: (text) => text.toLowerCase().includes(sample),
    sample,
  };
}

/**
 * The frames of this page that have a name.
 * @param {Wording} name
 */
function framesNamed(name) {
  return shownFrames().filter((frameId) => frameNames(frameId).some(testOf(name).fits));
}

/** @param {FlowTarget} target */
function matchTarget(target) {
  const { role, name, css, look, row, nth, of } = target;
  try {
    if (css) document.createDocumentFragment().querySelector(css);
  } catch {
    return { invalid: "its css is not valid" };
  }
  const named = lookalikesOf(
    role,
    name === undefined ? undefined : testOf(name),
    role ? undefined : css,
  );
  const all = named.filter((element) => look === undefined || flowLookOf(element) === look);
  const fittingAmong = (/** @type {Element[]} */ lookalikes) => {
    const spread = spreadOf(lookalikes);
    const key = row ?? target.with?.[0];
    const likely = key ? narrowedByRow(lookalikes, spread, testOf(key).isIn) : lookalikes;
    return likely.filter((element) => fitsTarget(element, target, spread));
  };
  const lookalikes = visibleAmong(all);
  let fitting = fittingAmong(lookalikes);
  // Each row may hide its button, or its file input, until the pointer comes.
  if (fitting.length === 0 && lookalikes.length < all.length) fitting = fittingAmong(all);
  if (nth === undefined) fitting = distinct(fitting);
  else if (fitting.length === (of ?? fitting.length)) fitting = fitting.slice(nth - 1, nth);
  else return { near: fitting.slice(0, MOST_CANDIDATES).map(publishCandidate) };
  return {
    visible: fitting.some(isReachable),
    count: fitting.length,
    candidates: fitting.slice(0, MOST_CANDIDATES).map(publishCandidate),
    near: fitting.length > 0 ? [] : nearestTo(target, named).map(publishCandidate),
  };
}

/**
 * @param {Element} element
 * @param {FlowTarget} target
 * @param {Spread} spread
 */
function fitsTarget(element, target, spread) {
  const has = (/** @type {Wording} */ wording, /** @type {string[]} */ texts) =>
    texts.some(testOf(wording).fits);
  const { name, row, section = [], column, after, dialog, css, role } = target;
  const others = target.with ?? [];
  const dialogs = dialogNamesOf(element);
  if (dialog === undefined ? role && dialogs.length > 0 : !has(dialog, dialogs)) return false;
  if (css && !element.matches(css)) return false;
  if (column !== undefined && !has(column, [columnOf(element)])) return false;
  if (after !== undefined && !has(after, [pieceBefore(element)?.text ?? ""])) return false;
  if (row !== undefined || others.length > 0) {
    const own = rowOf(element, spread, name === undefined && isWholeRow(element));
    const texts = own?.pieces.map(({ text }) => text) ?? [];
    if (row !== undefined && !has(row, titlesOf(own))) return false;
    if (!others.every((text) => has(text, texts))) return false;
  }
  const sections = section.length > 0 ? sectionsAround(element) : [];
  return section.every((each) => has(each, sections));
}

/**
 * Whether an element is itself a row or a card, whose text as a whole would be no lasting name.
 * @param {Element} element
 */
function isWholeRow(element) {
  if (element.matches("tr,[role=row]")) return true;
  const mayBe = /^(link|clickable|listitem|article|option|treeitem|text)$/.test(
    flowRoleOf(element),
  );
  if (!mayBe || givenNameOf(element)) return false;
  const pieces = textPiecesIn(element, element).filter((piece) => !isBadge(piece.element));
  const isBuilt = element.matches(ROW_CSS) || element.querySelector(HEADING_CSS) !== null;
  return pieces.length > (isBuilt ? 1 : 2) && titleAmong(pieces, element) !== undefined;
}

/**
 * What a person would look at in place of a target that is not there.
 * @param {FlowTarget} target
 * @param {Element[]} named those of its role and name
 */
function nearestTo({ role, name, row }, named) {
  const pool = named.length > 0 || !role || !CONTROL_ROLES.has(role) ? named : lookalikesOf(role);
  const wording = (named.length > 0 ? row : (row ?? name)) ?? "";
  const words = comparable(testOf(wording).sample).match(/[\p{L}\p{N}]+/gu) ?? [];
  const shared = (/** @type {Element} */ element) => {
    const text = comparable((element.closest(ROW_CSS) ?? element).textContent);
    return words.filter((word) => text.includes(word)).length;
  };
  const scored = pool.slice(0, 500).map((element) => ({ element, score: shared(element) }));
  return scored
    .sort((a, b) => b.score - a.score)
    .values()
    .map(({ element }) => element)
    .filter(isReachable)
    .take(4)
    .toArray();
}
