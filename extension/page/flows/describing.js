// Describes an element that is about to be used, so that a flow can find it again. The hub chooses
// among the clues when the flow is saved, since only then is it known which values are inputs.

/**
 * @typedef {object} Clue
 * @property {"row" | "with" | "section" | "column" | "after" | "css"} kind
 * @property {string} text
 * @property {boolean} [isNeeded] it is a part of what was meant, even where nothing else is like it
 * @property {boolean} [isFirst] it is the first text of its row, and is not the row's number
 * @property {boolean} [isFar] it is the title of a form, or of a part that is too large to be a row
 */

const MOST_COMPARED = 60;
const NAME_HEADERS = /\b(name|surname|username|title|product|item|subject)\b/i;
const STATE_WORDS =
  /\b(status|state|stock|updated|(in)?active|open|closed|pending|done|paid|unpaid|shipped|draft|new|(un)?available|sold|(en|dis)abled|yes|no|today|yesterday|now)\b/i;

/**
 * @param {number} id
 * @param {boolean} isRead whether its text is wanted, and so cannot be its name
 * @param {string} selector the one that found it
 */
function describeTarget(id, isRead, selector) {
  const given = elementOf(id);
  const role = flowRoleOf(given);
  const element = role === "text" ? innermostOf(given) : given;
  const isWhole = isWholeRow(element) && (!isRead || element.matches(ROW_CSS));
  const naming = isWhole ? {} : namingOf(element, role, isRead);
  const hasName = Boolean(naming.name);
  const label = hasName || isWhole ? undefined : labelBefore(element, isRead);
  const isFaceless = role === "text" && !hasName && !isWhole && !label;
  const css = isFaceless ? cssFor(given, selector) : undefined;
  const look =
    naming.name === "" && !element.matches("input,select,textarea") ? flowLookOf(element) : "";

  const subject = css ? given : element;
  const named = lookalikesOf(css ? undefined : role, naming.test, css);
  const all = named.filter((each) => !look || flowLookOf(each) === look);
  const lookalikes = [...new Set([...(isReachable(subject) ? visibleAmong(all) : all), subject])];
  const spread = spreadOf(lookalikes);
  const row = rowOf(subject, spread, isWhole);
  const clues = cluesTo(subject, row, { hasName, isWhole, label, isAlone: lookalikes.length < 2 });

  const [dialog] = dialogNamesOf(subject);
  const key = clues.find((clue) => clue.isNeeded && clue.kind === "row")?.text ?? label;
  const likely = key ? narrowedByRow(lookalikes, spread, testOf(key).isIn) : lookalikes;
  const peers = likely.filter(
    (other) =>
      other === subject ||
      (dialogNamesOf(other)[0] === dialog && distinct([subject, other]).length > 1),
  );
  const place = peers.indexOf(subject);
  const compared = peers.slice(0, MOST_COMPARED);
  const shared = compared.map((other) =>
    other === subject ? [] : sharedClues(other, clues, spread, isWhole),
  );
  const isTwin = (/** @type {number} */ at) => at === place || shared[at].length === clues.length;
  const twins = [...compared.keys()].filter(isTwin);
  const rivals = shared.filter((_, at) => at !== place).map((indices) => JSON.stringify(indices));
  return {
    role: css ? undefined : role,
    name: naming.name,
    isOutput: naming.isOutput,
    count: naming.count,
    look: look || undefined,
    css: css ?? (peers.length > MOST_COMPARED ? pathTo(subject) : undefined),
    dialog,
    clues,
    rivals: peers.length > MOST_COMPARED ? [] : [...new Set(rivals)].map((it) => JSON.parse(it)),
    position: [twins.indexOf(place) + 1, twins.length],
    key: keyOf({ element: given, depth: 0, role: "", name: "" }),
  };
}

/**
 * @param {Element} element
 * @param {string} role
 * @param {boolean} isRead
 * @returns {{name?: string, count?: string, isOutput?: boolean, test?: ReturnType<typeof testOf>}}
 */
function namingOf(element, role, isRead) {
  const name = flowNameOf(element, role);
  const isItsText = name === clip(contentOf(element), LONGEST_NAME) && !givenNameOf(element);
  const counted = isRead ? undefined : countedName(element, role, name);
  if (counted) return counted;
  if (!isRead || !isItsText || !name) {
    return name || isControl(element, role) ? { name, test: testOf(name) } : {};
  }
  if (labelBefore(element, isRead)) return {};
  // Of `Total: $39`, what stands before the value will be there the next time too.
  const [caption] = /^[^\d:]*\p{L}[^\d:]*(?::|(?=\d))/u.exec(name) ?? [];
  if (role !== "text" || !caption || caption.length > 40 || element.childElementCount > 2)
    return {};
  const fits = (/** @type {string} */ other) => comparable(other).startsWith(comparable(caption));
  return { name: caption, isOutput: true, test: { ...testOf(caption), fits } };
}

/**
 * For a name with a count. Its lookalikes are those with any count, as they will be in a replay.
 * @param {Element} element
 * @param {string} role
 * @param {string} name
 */
function countedName(element, role, name) {
  const count = countIn(element, name);
  if (!count) return undefined;
  const shapeOf = (/** @type {string} */ text) => comparable(text).replace(/\d[\d.,]*[k+]?/g, "0");
  const test = {
    ...testOf(name),
    fits: (/** @type {string} */ it) => shapeOf(it) === shapeOf(name),
  };
  // Beside `Copy (1)`, the number in `Copy (2)` is its name.
  const isOther = (/** @type {Element} */ other) => flowNameOf(other, role) !== name;
  return name.endsWith(")") && lookalikesOf(role, test).some(isOther)
    ? undefined
    : { name, count, test };
}

/**
 * The caption of a field or a value that no markup ties to it.
 * @param {Element} element
 * @param {boolean} isRead
 */
function labelBefore(element, isRead) {
  const piece = pieceBefore(element);
  if (!piece || !hasLetters(piece) || piece.text.length > LONGEST_CAPTION) return undefined;
  if (element.matches("input,select,textarea,[contenteditable],[role=combobox]"))
    return element.closest("tr") ? undefined : piece.text;
  const isCaption = piece.text.endsWith(":") || piece.element.closest("dt,label") !== null;
  const isValue = isRead && textPiecesIn(element, null).length === 1 && !element.closest("td");
  return isCaption && isValue ? piece.text : undefined;
}

/**
 * In the order in which they are worth using.
 * @param {Element} element
 * @param {Row | undefined} row
 * @param {{hasName: boolean, isWhole: boolean, label?: string, isAlone: boolean}} known
 * @returns {Clue[]}
 */
function cluesTo(element, row, { hasName, isWhole, label, isAlone }) {
  const isMeant = row !== undefined && (isWhole || isAboutRow(element, row, hasName));
  const ofRow = row ? cluesOfRow(row, isMeant) : [];
  const column = clue("column", columnOf(element), !hasName && !isWhole);
  // Within a row, the text before a control says only which place it has there.
  const before = isAlone || row?.isCertain ? "" : pieceBefore(element)?.text;
  const after = clue("after", label ?? before, Boolean(label));
  const sections = isAlone
    ? []
    : sectionsAround(element)
        .map((name) => clue("section", name))
        .sort(withoutDigitsFirst);
  const css = clue("css", isAlone ? "" : attributeCssOf(element));
  const first = isMeant ? [...ofRow, column, ...sections] : [...sections, column, ...ofRow];
  return [...first, after, css].filter(({ text }) => text);
}

/**
 * @param {Row} row
 * @param {boolean} isMeant
 * @returns {Clue[]}
 */
function cluesOfRow(row, isMeant) {
  const { holder, title, pieces } = row;
  const names = isMeant ? furtherNamesIn(row) : [];
  const number = rowNumberOf(holder);
  const others = pieces
    .map((piece, at) => ({
      ...clue("with", piece.text, names.includes(piece)),
      isFirst: at === 0 && piece.text !== number,
    }))
    .filter(({ text }) => text !== title.text)
    .sort(withoutDigitsFirst);
  const isFar =
    !isMeant &&
    (pieces.length > 6 || holder.querySelector("form,label") !== null || holder.matches("form"));
  return [clue("row", title.text, isMeant), ...others].map((each) => ({ ...each, isFar }));
}

/**
 * The texts beside a row's title that may be a part of its name: the title of `Lighting | Lamp` is
 * only a category, and that of `1002 | Kim Lee` may have other orders.
 * @param {Row} row
 */
function furtherNamesIn({ holder, title, pieces }) {
  const header = (/** @type {TextPiece} */ piece) => columnOf(piece.element);
  const isLasting = (/** @type {TextPiece} */ piece) =>
    piece !== title &&
    hasLetters(piece) &&
    !/\d|:$/.test(piece.text) &&
    piece.text.length < LONGEST_CAPTION &&
    !piece.isValue &&
    !isBadge(piece.element) &&
    !isInitials(piece) &&
    !STATE_WORDS.test(`${header(piece)} ${piece.text}`);
  const position = rowNumberOf(holder);
  const ids = pieces
    .slice(0, 1)
    .filter(({ text }) => /^(#\d+|\d{3,})$/.test(text) && text.replace("#", "") !== position);
  const others = pieces.filter(isLasting);
  const named = others.filter((piece) => NAME_HEADERS.test(header(piece)));
  if (named.length > 0) return [...ids, ...named.slice(0, 2)];
  const standsOut = weightOf(title) > weightOf({ text: "", element: parentOf(holder) ?? holder });
  const isName = standsOut || NAME_HEADERS.test(header(title));
  return [...ids, ...others.slice(0, isName ? 0 : 1)];
}

/** @param {Element} holder */
function rowNumberOf(holder) {
  return String([...(holder.parentElement?.children ?? [])].indexOf(holder) + 1);
}

/**
 * @param {Clue} one
 * @param {Clue} other
 */
function withoutDigitsFirst(one, other) {
  return Number(/\d/.test(one.text)) - Number(/\d/.test(other.text));
}

/**
 * @param {Clue["kind"]} kind
 * @param {string | undefined} text
 * @returns {Clue}
 */
function clue(kind, text, isNeeded = false) {
  return { kind, text: text ?? "", isNeeded };
}

/**
 * Whether the row says what an action on the element is about. A search may have left only one.
 * @param {Element} element
 * @param {Row} row
 * @param {boolean} hasName
 */
function isAboutRow(element, row, hasName) {
  const isField = element.matches("input,select,textarea,[contenteditable]");
  const isSmall = row.pieces.length < 7 && row.holder.querySelectorAll("input,textarea").length < 2;
  const isCard = hasCardClass(row) || (!isField && headingAround(row.title, row.holder) !== null);
  if (!row.isCertain && !(isCard && isSmall)) return false;
  if (!hasName) return true;
  // A link that is its row's title, or a field whose label is, needs no other.
  const title = titleAmong(textPiecesIn(row.holder, null), row.holder);
  const isOwn = [element, ...labelsOf(element)].some((it) => it.contains(title?.element ?? null));
  const label = isField ? collapse(labelsOf(element)[0]?.textContent) : "";
  const leads = label !== "" && collapse(row.holder.textContent).startsWith(label);
  const isTitle = roleOf(element) === "link" && title?.text === contentOf(element);
  return !(isOwn || leads || isTitle);
}

/**
 * The places of the clues that fit another element too.
 * @param {Element} other
 * @param {Clue[]} clues
 * @param {Spread} spread
 * @param {boolean} isWhole
 */
function sharedClues(other, clues, spread, isWhole) {
  const row = rowOf(other, spread, isWhole && isWholeRow(other));
  const texts = {
    row: titlesOf(row),
    with: row?.pieces.map(({ text }) => text) ?? [],
    section: sectionsAround(other),
    column: [columnOf(other)],
    after: [pieceBefore(other)?.text ?? ""],
  };
  return clues.flatMap(({ kind, text }, at) =>
    (kind === "css" ? other.matches(text) : texts[kind].some(testOf(text).fits)) ? [at] : [],
  );
}

/**
 * The number in a name that only counts something, as in `Cart (2)` or on a badge.
 * @param {Element} element
 * @param {string} name
 */
function countIn(element, name) {
  if (element.closest("tr,[role=row],article")) return undefined;
  const badge = [...element.querySelectorAll("*")]
    .slice(0, 12)
    .find((part) => /^\d[\d.,]*[k+]?$/.test(collapse(part.textContent)) && isBadge(part));
  return badge ? collapse(badge.textContent) : /\((\d{1,3})\)$/.exec(name)?.[1];
}

/** @param {Element} element */
function attributeCssOf(element) {
  const names = ["data-testid", "name", ...(isToggle(element) ? ["value"] : [])];
  return names
    .filter((name) => element.hasAttribute(name))
    .map((name) => `[${name}=${JSON.stringify(element.getAttribute(name))}]`)
    .join("");
}

/**
 * @param {Element} element
 * @param {string} selector
 */
function cssFor(element, selector) {
  try {
    return element.matches(selector) ? selector : pathTo(element);
  } catch {
    return pathTo(element);
  }
}

/**
 * @param {Element} element
 * @returns {string}
 */
function pathTo(element) {
  const id = element.getAttribute("id");
  if (id && !/\d/.test(id)) return `#${CSS.escape(id)}`;
  const [parent, tag] = [element.parentElement, CSS.escape(element.localName)];
  if (!parent || element === document.body) return tag;
  const place = [...parent.children].filter((it) => it.localName === element.localName);
  return `${pathTo(parent)} > ${tag}:nth-of-type(${place.indexOf(element) + 1})`;
}
