// The elements of one role and name, among which a flow's target must be the only one that fits.

/** Past this many, only those whose rows have the right text are looked at closely. */
const MANY_LOOKALIKES = 24;

/** @param {Element} element */
function flowRoleOf(element) {
  return shownRoleOf(element) || "text";
}

/**
 * @param {Element} element
 * @param {string} role
 */
function flowNameOf(element, role) {
  if (role === "table" || role === "grid") return givenNameOf(element) || headersOf(element);
  const isProse = role === "text" || role === "row" || role === "listitem";
  const name = nameOf(element, isProse || MESSAGE_ROLES.has(role) ? "clickable" : role);
  if (role !== "combobox") return name;
  // Some are labelled by their own value, after their label or in place of it.
  const value = contentOf(element);
  return value && name.endsWith(value) ? name.slice(0, -value.length).trim() : name;
}

/**
 * How a control with no name looks. A drawing that has no name either is known by a checksum.
 * @param {Element} element
 */
function flowLookOf(element) {
  const shapes = [...element.querySelectorAll("svg *")].slice(0, 20);
  const drawing = shapes.map(
    (shape) => `${shape.localName}${shape.getAttribute("d") ?? shape.getAttribute("points") ?? ""}`,
  );
  const sum = [...drawing.join()].reduce(
    (sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 1e9,
    0,
  );
  return appearanceOf(element) || (shapes.length > 0 ? `drawing=${sum.toString(36)}` : "");
}

/** @param {Element} table */
function headersOf(table) {
  const row = table.querySelector("tr,[role=row]");
  const headers = [...(row?.querySelectorAll("th,[role=columnheader]") ?? [])];
  const names = headers.map((header) => contentOf(header)).filter(hasWords);
  return names.slice(0, 3).join(CELL_GAP);
}

/**
 * @param {string | undefined} role
 * @param {{fits: (name: string) => boolean, sample: string}} [name] `sample` is text that
 *   any name which fits will have
 * @param {string} [css]
 */
function lookalikesOf(role, name, css) {
  const isPlain = role === undefined || role === "clickable" || !CONTROL_ROLES.has(role);
  let pool = [...queryDeep(css ?? (isPlain ? "body *" : `${CONTROL_CSS},a`))];
  if (isPlain && !css)
    pool.push(...shadowRootsIn(document).flatMap((it) => [...queryDeep("*", it)]));
  if (name && pool.length > 200) pool = pool.filter(mayBeNamed(name.sample));
  /** @type {Map<string, boolean>} A long list has the same button in each row. */
  const verdicts = new Map();
  const fits = (/** @type {Element} */ element) =>
    (role === undefined || hasFlowRole(element, role)) &&
    (!name || isNamed(element, flowNameOf(element, role ?? flowRoleOf(element)), name));
  const found = [...new Set(pool)].filter((element) => {
    if (pool.length <= 200 || !element.matches("button,a[href]")) return fits(element);
    if (element.firstElementChild || element.hasAttribute("aria-labelledby") || !element.firstChild)
      return fits(element);
    const label = ["role", "aria-label"].map((each) => element.getAttribute(each));
    const key = `${element.localName} ${label} ${element.textContent}`;
    if (!verdicts.has(key)) verdicts.set(key, fits(element));
    return verdicts.get(key);
  });
  // The page that starts with a text is no lookalike of that text.
  const holdsNext = (/** @type {Element} */ outer, /** @type {number} */ at) =>
    outer.contains(found[at + 1] ?? null);
  return role === "text" && name ? found.filter((element, at) => !holdsNext(element, at)) : found;
}

/**
 * A badge with a count comes and goes.
 * @param {Element} element
 * @param {string} name
 * @param {{fits: (name: string) => boolean}} wanted
 */
function isNamed(element, name, { fits }) {
  if (fits(name)) return true;
  if (!/\d/.test(name)) return fits(`${name} 0`) && fits(`${name} 1`);
  const [, bare = "", count] = /^(.*?) ?(\d[\d.,]*[k+]?)$/.exec(name) ?? [];
  return bare !== "" && fits(bare) && countIn(element, name) === count;
}

/**
 * @param {Element} element
 * @param {string} role
 */
function hasFlowRole(element, role) {
  const own = roleOf(element);
  // Whether a plain element takes clicks is costly to tell.
  const mayChange = role === "clickable" || (own === "" && /^(text|link|button)$/.test(role));
  if (own !== role && !mayChange) return false;
  if (flowRoleOf(element) !== role || UNRENDERED_TAGS.has(element.localName)) return false;
  return role !== "text" || innermostOf(element) === element;
}

/**
 * Of wrappers around one text, the last.
 * @param {Element} element
 * @returns {Element}
 */
function innermostOf(element) {
  const only = element.childElementCount === 1 ? element.firstElementChild : null;
  const text = only ? collapse(only.textContent) : "";
  const isWrapper = only && text && !roleOf(only) && text === collapse(element.textContent);
  return isWrapper ? innermostOf(only) : element;
}

/**
 * A quick test that leaves out most elements with other names.
 * @param {string} sample
 */
function mayBeNamed(sample) {
  const [word = ""] = (sample.toLowerCase().match(/\p{L}+/gu) ?? []).sort(
    (a, b) => b.length - a.length,
  );
  const namedOtherwise =
    "[aria-label],[aria-labelledby],[title],img[alt],svg,input,select,textarea";
  return (/** @type {Element} */ element) => {
    const text = element.textContent ?? "";
    if (text.toLowerCase().includes(word) || !hasWords(text)) return true;
    if (element.matches(`${namedOtherwise},[contenteditable],table,fieldset,[id]`)) return true;
    return text.length < LONGEST_NAME && element.querySelector(namedOtherwise) !== null;
  };
}

/**
 * The visible ones, or all if none is.
 * @param {Element[]} lookalikes
 */
function visibleAmong(lookalikes) {
  const isFew = lookalikes.length <= MANY_LOOKALIKES;
  const shown = lookalikes.filter(
    (each) => (!isFew && each.checkVisibility()) || isReachable(each),
  );
  return shown.length > 0 ? shown : lookalikes;
}

/**
 * Of many lookalikes, those whose rows may have a text.
 * @param {Element[]} lookalikes
 * @param {Spread} spread
 * @param {(text: string) => boolean} holdsText
 */
function narrowedByRow(lookalikes, spread, holdsText) {
  if (lookalikes.length <= MANY_LOOKALIKES) return lookalikes;
  const narrowed = lookalikes.filter((element) => {
    const part = ownPartOf(element, spread);
    return holdsText(collapse((part.closest(ROW_CSS) ?? part).textContent));
  });
  // Shadow roots and fields have text that this does not see.
  return narrowed.length > 0 || lookalikes.length > 500 ? narrowed : lookalikes;
}
