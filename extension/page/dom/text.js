// String helpers that the whole runtime shares.

/** @param {string | null | undefined} text */
function collapse(text) {
  return (text ?? "").replace(/\s+/g, " ").trim();
}

/**
 * The form in which texts are compared: case and spacing do not count.
 * @param {string | null | undefined} text
 */
function comparable(text) {
  return collapse(text).toLowerCase();
}

/**
 * @param {string} text
 * @param {number} limit
 */
function clip(text, limit) {
  return text.length <= limit ? text : `${text.slice(0, safeCut(text, limit - 1))}…`;
}

/**
 * Moves a cut off the middle of a surrogate pair.
 * @param {string} text
 * @param {number} at
 */
function safeCut(text, at) {
  return /[\uD800-\uDBFF]/.test(text[at - 1] ?? "") ? at - 1 : at;
}

/**
 * Cuts text into pieces of at most `limit`, at a space where there is one.
 * @param {string} text
 * @param {number} limit
 */
function piecesOf(text, limit) {
  const pieces = [];
  let start = 0;
  while (text.length - start > limit) {
    const space = text.slice(start, start + limit).lastIndexOf(" ");
    const end = space > limit / 2 ? start + space + 1 : safeCut(text, start + limit);
    pieces.push(text.slice(start, end));
    start = end;
  }
  pieces.push(text.slice(start));
  return pieces;
}

/** @param {string} text */
function hasWords(text) {
  return /[\p{L}\p{N}]/u.test(text);
}

/** @param {string} words */
function wordSet(words) {
  return new Set(words.trim().split(/\s+/));
}
