// `find`: ranks the lines of the whole page against a few words.

const SECTION_LINES = 80;
const SIDE_CSS = "nav,aside,footer,[role=navigation],[role=complementary],[role=contentinfo]";

/**
 * @param {string} text
 * @param {number} limit
 */
function searchPage(text, limit) {
  const query = comparable(text);
  const lines = new Walker(openModal() ?? pageRoot()).take(Number.POSITIVE_INFINITY);
  const ranked = rankLines(lines, query);
  const hits = ranked.slice(0, limit).map(({ at, score }) => ({
    score,
    line: publish({ ...lines[at], depth: 0, hasRef: true, name: excerpt(lines[at].name, query) }),
    under: placeOf(lines, at),
  }));
  const section = ranked.length > 0 ? sectionAround(lines, ranked[0].at).map(publish) : [];
  const folded = ranked.length > 0 ? [] : foldedHits(query).slice(0, limit).map(publishSummary);
  return { total: ranked.length, hits, section, folded };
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
    let score = matchScore(line, query, words);
    if (score === 0) return;
    if (line.element.closest(SIDE_CSS)) score /= 2;
    // A link in a heading or sentence is the same hit as the text around it.
    const holder = line.role === "link" ? holderOf(lines, at) : -1;
    const holderScore = scores.get(holder);
    if (holderScore !== undefined && lines[holder].role === "heading") {
      scores.set(holder, Math.max(holderScore, score + 30));
      return;
    }
    scores.delete(holder);
    if (line.role === "heading") score += 30;
    else if (line.hasRef) score += line.role === "link" ? 5 : 15;
    scores.set(at, score);
  });
  return [...scores].map(([at, score]) => ({ at, score })).sort((a, b) => b.score - a.score);
}

/**
 * @param {Line} line
 * @param {string} query
 * @param {string[]} words
 */
function matchScore(line, query, words) {
  const name = comparable(line.name);
  if (name === query) return 100;
  const at = name.indexOf(query);
  if (at >= 0) {
    const edges = (name[at - 1] ?? "") + (name[at + query.length] ?? "");
    return (/[\p{L}\p{N}_]/u.test(edges) ? 40 : 60) + (20 * query.length) / name.length;
  }
  const rest = [line.value, line.hint, line.options, words.length > 1 ? line.role : ""].join(" ");
  const all = `${name} ${rest.toLowerCase()}`;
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
  return line?.part !== undefined && line.depth < lines[at].depth ? holder : -1;
}

/**
 * The row or heading that tells a hit from its like.
 * @param {Line[]} lines
 * @param {number} at
 */
function placeOf(lines, at) {
  if (lines[at].role === "heading") return undefined;
  let place = holderOf(lines, at);
  for (let back = at - 1; place < 0 && back >= 0; back--) {
    if (lines[back].role === "heading") place = back;
  }
  return place < 0 ? undefined : clip(lines[place].name, 80);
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
  const isHeading = (/** @type {number} */ index) => lines[index].role === "heading";

  let start = hit;
  while (start > 0 && hit - start < 3 && !isHeading(start)) start--;
  while (start < hit && holderOf(lines, start) >= 0) start++;
  const level = isHeading(hit) ? headingLevelOf(lines[hit].element) : Number.POSITIVE_INFINITY;
  const last = Math.min(lines.length, at + (isHeading(hit) ? SECTION_LINES : 10));
  let end = at + 1;
  while (end < last && !(isHeading(end) && headingLevelOf(lines[end].element) <= level)) end++;
  return lines.slice(start, end);
}

/**
 * The summaries of closed `<details>` that hold the text.
 * @param {string} query
 */
function foldedHits(query) {
  return [...queryDeep("details:not([open]) > summary")].filter(
    (summary) => comparable(summary.parentElement?.textContent).includes(query) && isShown(summary),
  );
}
