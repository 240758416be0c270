// A few words for how two looks differ.

/**
 * Page text within a state, which is otherwise in our own words.
 * @param {string} text
 */
function quoted(text) {
  return JSON.stringify(clip(collapse(text), 40));
}

/** @type {Record<string, (now: string, other: string, element: Element) => string>} */
const ASPECT_WORDS = {
  background: (now, other) => `${now ? colourBeside(now, other) : "no"} background`,
  text: (now, _, element) => (now && !isEditable(element) ? `shows ${quoted(now)}` : "other text"),
  marker: (now) => (now ? `${now === "decimal" ? "numbered" : "bulleted"} list` : "no list"),
  entry: () => "other text",
  picture: (now, _, element) => (now ? iconWords(element, "another picture") : "no picture"),
  before: pseudoWords,
  after: pseudoWords,
  weight: (now, other) => (Number(now) > Number(other) ? "bold" : "not bold"),
  slant: (now) => (now === "normal" ? "not italic" : "italic"),
  decoration: (now, other) =>
    (now === "none" ? "not " : "") + (/through/.test(now + other) ? "struck out" : "underlined"),
  fill: (now, other) => `${now ? colourBeside(now, other) : "no"} fill`,
  colour: (now, other) => `${colourBeside(now, other)} text`,
  border(now, other) {
    const [sides, others] = [now.split("|"), other.split("|")];
    const at = sides.findIndex((side, at) => side && side !== others[at]);
    if (at < 0) return "no border";
    const [[colour], [earlier]] = [sides[at].split(";"), (others[at] ?? "").split(";")];
    return `${colourBeside(colour, colour === earlier ? "" : earlier)} border`;
  },
  stroke: (now, other) => `${now ? colourBeside(now, other) : "no"} outline`,
  outline: (now) => (now ? "outlined" : "no outline"),
  shadow: (now) => (now ? "shadow" : "no shadow"),
  opacity: (now, other) => (Number(now) < Number(other) ? "dimmed" : "not dimmed"),
  size: (now, other) =>
    `${Number.parseFloat(now) > Number.parseFloat(other) ? "larger" : "smaller"} text`,
  font: () => "another font",
  alignment: (now) => (/center/.test(now) ? "centred" : `aligned ${now.replace("-webkit-", "")}`),
  transform: transformWords,
  filter: (now) => (now ? "tinted or blurred" : "not tinted or blurred"),
  playing: (now) => now || "paused",
};

/**
 * @param {string} now
 * @param {string} other
 */
function transformWords(now, other) {
  const [one, two] = [now, other].map((value) => {
    try {
      return new DOMMatrix(value);
    } catch {
      return undefined;
    }
  });
  if (!one || !two) return /deg|turn/.test(now + other) ? "turned" : "moved";
  if (Math.abs(Math.atan2(one.b, one.a) - Math.atan2(two.b, two.a)) > 0.01) return "turned";
  return one.a === two.a && one.d === two.d ? "moved" : "resized";
}

/**
 * @param {string} now
 * @param {string} other
 * @param {Element} element
 */
function pseudoWords(now, other, element) {
  if (!now) return "no mark";
  const [content] = now.split("\n");
  if (other.startsWith(`${content}\n`)) return "its mark looks different";
  const [, text] = /^"([^\p{Co}"\\]+)"$/u.exec(content) ?? [];
  return text?.trim() ? `marked ${quoted(text)}` : iconWords(element, "marked");
}

/**
 * @param {Element} element
 * @param {string} otherwise
 */
function iconWords(element, otherwise) {
  const name = iconNameOf(element.closest("svg") ?? element);
  return name ? `${element.clientWidth > 48 ? "picture" : "icon"} ${quoted(name)}` : otherwise;
}

/** @param {Element} element */
function isEditable(element) {
  return element instanceof HTMLElement && element.isContentEditable;
}

/**
 * How a look differs from another, the most telling first.
 * @param {Element} element
 * @param {Look} look
 * @param {Look} other
 */
function contrastOf(element, look, other) {
  const aspects = differingAspects(look, other);
  return Object.keys(ASPECT_WORDS)
    .filter((aspect) => aspects.includes(aspect))
    .map((aspect) => ASPECT_WORDS[aspect](look[aspect], other[aspect], element));
}

/** @param {string[]} words */
function inFewWords(words) {
  return [...new Set(words)].slice(0, 2).join(", ");
}
