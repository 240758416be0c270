// `find`: ranks the lines of the whole page against a few words.

const SECTION_LINES = 80;
const SIDE_CSS = "nav,aside,footer,[role=navigation],[role=complementary],[role=contentinfo]";

/**
 * @param {string} text
 * @param {number} limit
 */
function searchPage(text, limit) {
  const query = searchable(text);
  const { lines, ranked, total } = withKnownWriters(() => searchLines(query, limit));
  const marked = withOddOnesMarked(
    lines,
    ranked.slice(0, limit).map(({ at }) => lines[at]),
  );
  const hits = ranked.slice(0, limit).map(({ at, score }, rank) => ({
    score,
    line: publish({
      ...marked[rank],
      depth: 0,
      hasRef: true,
      name: excerpt(lines[at].name, query),
    }),
    under: placeNameOf(lines[placeOf(lines, at)]),
  }));
  const { start, end } =
    ranked.length > 0 ? sectionAround(lines, ranked[0].at) : { start: 0, end: 0 };
  const section = lines.slice(start, end).map(publish);
  const folded = ranked.length > 0 ? [] : foldedHits(query).slice(0, limit).map(publishSummary);
  const partial = lines
    .filter((line) => line.isPartial)
    .slice(0, 3)
    .map(publish);
  return { total, hits, section, folded: [...folded, ...partial] };
}

/**
 * Walks as little of the page as gives the hits, and all that is shown with the first of them.
 * @param {string} query
 * @param {number} limit
 */
function searchLines(query, limit) {
  const walk = (/** @type {SearchScope | undefined} */ scope) => {
    const walker = new Walker(pageRoot(), { withAriaHidden: true, scope });
    const lines = walker.take(Number.POSITIVE_INFINITY);
    const ranked = withModalFirst(lines, rankLines(lines, query));
    const shown = ranked.slice(0, Math.max(limit, 1)).map(({ at }) => at);
    return { lines, ranked, shown, total: ranked.length, gaps: walker.gaps };
  };
  const scope = SearchScope.of(query);
  const first = walk(scope);
  if (!scope || first.total === 0) return first;
  const hits = first.shown.map((at) => first.lines[at]);
  scope.keepOnly(hits);
  while (scope.widenAround(hits)) {
    const { lines, ranked, shown, gaps } = walk(scope);
    const hasSameHits = hits.every((hit, rank) => lines[shown[rank]]?.element === hit.element);
    if (hasSameHits && hasSurroundings(lines, shown, gaps, scope))
      return { lines, ranked, total: first.total };
  }
  return walk(undefined);
}

/**
 * Whether a narrowed walk has the best hit's section, and the heading over each hit.
 * @param {Line[]} lines
 * @param {number[]} shown
 * @param {number[]} gaps
 * @param {SearchScope} scope
 */
function hasSurroundings(lines, shown, gaps, scope) {
  const { start, end } = sectionAround(lines, shown[0]);
  // The lines just outside a section decide where it ends.
  if (gaps.some((gap) => gap >= start - 4 && gap <= end + 4)) return false;
  return shown.every(
    (at) =>
      levelOf(lines[at]) > 0 ||
      holderOf(lines, at) >= 0 ||
      scope.hasHeadingsBetween(lines[placeOf(lines, at)]?.element, lines[at].element),
  );
}

/**
 * Sorts the hits, the best first. One behind a modal dialog counts for less, and says where it is.
 * @param {Line[]} lines
 * @param {{at: number, score: number}[]} hits
 */
function withModalFirst(lines, hits) {
  const modal = openModal();
  const front = modal ? [modal, ...popupsOver(modal)] : [];
  for (const hit of modal ? hits : []) {
    const line = lines[hit.at];
    if (front.some((part) => encloses(part, line.element))) continue;
    hit.score /= 4;
    line.states = [...(line.states ?? []), "(behind the modal dialog)"];
  }
  return hits.sort((a, b) => b.score - a.score);
}

/**
 * Accents do not count in a search.
 * @param {string | null | undefined} text
 */
function searchable(text) {
  return withoutAccents(comparable(text));
}

/** @param {string} text */
function withoutAccents(text) {
  if (!/[\u0080-\uffff]/.test(text)) return text;
  return text
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize();
}

/**
 * @param {Line[]} lines
 * @param {string} query
 */
function rankLines(lines, query) {
  const words = query.split(" ");
  /** @type {Map<number, number>} */
  const scores = new Map();
  lines.forEach((line, at) => {
    const match = matchScore(line, query, words);
    if (match === 0) return;
    const holder = line.role === "link" ? holderOf(lines, at) : -1;
    // A link in a heading is the heading's hit, and a link in a sentence is the sentence's.
    const hit = scores.has(holder) && levelOf(lines[holder]) > 0 ? holder : at;
    scores.delete(holder);
    scores.set(hit, weigh(lines[hit], match, query));
  });
  return [...scores].map(([at, score]) => ({ at, score }));
}

/**
 * The place that defines a thing counts for more than those that mention it or point to it.
 * @param {Line} line
 * @param {number} match
 * @param {string} query
 */
function weigh(line, match, query) {
  const { element, role } = line;
  const anchor = (element.querySelector("[id]") ?? element).closest("[id]")?.getAttribute("id");
  const isAnchored = anchor && hasWords(query) && lettersOf(anchor).endsWith(lettersOf(query));
  let score = match + (isAnchored ? 25 : 0);
  if (levelOf(line) > 0) score += 30;
  else if (role === "link") score *= /^#./.test(element.getAttribute("href") ?? "") ? 0.7 : 0.85;
  else if (line.hasRef) score += 15;
  return element.closest(SIDE_CSS) ? score / 2 : score;
}

/** @param {string} text */
function lettersOf(text) {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

/**
 * The level of a heading, a defined term, or a control that holds a heading; else 0.
 * @param {Line} line
 */
function levelOf({ element, role, hasRef }) {
  if (role === "heading") return headingLevelOf(element);
  if (element.localName === "dt") return 7;
  const heading = hasRef && CONTROL_ROLES.has(role) && element.querySelector(HEADING_CSS);
  return heading ? headingLevelOf(heading) : 0;
}

/**
 * @param {Line} line
 * @param {string} query
 * @param {string[]} words
 */
function matchScore(line, query, words) {
  const name = searchable(line.name);
  if (name === query) return 100;
  const at = name.indexOf(query);
  if (at >= 0) {
    const edges = (name[at - 1] ?? "") + (name[at + query.length] ?? "");
    return (/[\p{L}\p{N}_]/u.test(edges) ? 40 : 60) + (20 * query.length) / name.length;
  }
  const options =
    line.element instanceof HTMLSelectElement ? [...line.element.options].map(optionLabel) : [];
  const rest = [line.value, line.hint, options, words.length > 1 ? line.role : ""].join(" ");
  const all = `${name} ${searchable(rest)}`;
  return words.every((word) => all.includes(word)) ? 20 + 10 / (1 + name.length / 40) : 0;
}

/**
 * The index of the line of text that this line stands in, or -1.
 * @param {Line[]} lines
 * @param {number} at
 */
function holderOf(lines, at) {
  let holder = at - 1;
  while (holder >= 0 && at - holder < 50 && lines[holder].depth >= lines[at].depth) holder--;
  const line = lines[holder];
  const holds = line && (line.part !== undefined || CONTROL_ROLES.has(line.role));
  return holds && line.depth < lines[at].depth ? holder : -1;
}

/**
 * The index of the row or heading that tells a hit from its like, or -1.
 * @param {Line[]} lines
 * @param {number} at
 */
function placeOf(lines, at) {
  if (levelOf(lines[at]) > 0) return -1;
  let place = holderOf(lines, at);
  for (let back = at - 1; place < 0 && back >= 0; back--) {
    // A card's heading heads only the card.
    const isCardLink = lines[back].hasRef && lines[back].element.localName !== "summary";
    if (levelOf(lines[back]) > 0 && !isCardLink) place = back;
  }
  return place;
}

/** @param {Line | undefined} place */
function placeNameOf(place) {
  return place && clip(place.name, 80);
}

/**
 * @param {string} text
 * @param {string} query
 */
function excerpt(text, query) {
  const start = text.length > 160 ? text.toLowerCase().indexOf(query.split(" ")[0]) - 60 : 0;
  return clip(start > 0 ? `…${text.slice(safeCut(text, start))}` : text, 160);
}

/**
 * For a heading, what it heads; for anything else, its neighbourhood.
 * @param {Line[]} lines
 * @param {number} at
 */
function sectionAround(lines, at) {
  const holder = holderOf(lines, at);
  const hit = holder < 0 ? at : holder;
  const isHeading = (/** @type {number} */ index) => levelOf(lines[index]) > 0;

  let start = hit;
  while (start > 0 && hit - start < 3 && !isHeading(start) && lines[start - 1].name.length < 250)
    start--;
  while (start < hit && holderOf(lines, start) >= 0) start++;
  const level = isHeading(hit) ? levelOf(lines[hit]) : Number.POSITIVE_INFINITY;
  const last = Math.min(lines.length, at + (isHeading(hit) ? SECTION_LINES : 10));
  let end = at + 1;
  while (end < last && !(isHeading(end) && levelOf(lines[end]) <= level)) end++;
  return { start, end };
}

/**
 * The summaries of closed `<details>` that hold the text.
 * @param {string} query
 */
function foldedHits(query) {
  return [...queryDeep("details:not([open]) > summary")].filter(
    (summary) => searchable(summary.parentElement?.textContent).includes(query) && isShown(summary),
  );
}
