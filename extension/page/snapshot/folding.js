// The blocks that a site repeats on every page, which a new page's first view need not show again.

const REPEATED_CSS = `header,nav,aside,footer,[role=banner],[role=navigation],[role=complementary],
  [role=contentinfo],#header,#nav,#sidebar,#footer,.navbar,.sidebar`;
/** A block with fewer is hardly longer than the line that would stand for it. */
const FEWEST_FOLDED_CONTROLS = 3;

/** Each such block, with a number that is the same wherever it reads the same. */
function repeatedBlocks() {
  const isWorthIt = (/** @type {Element} */ block) =>
    block.querySelectorAll(CONTROL_CSS).length >= FEWEST_FOLDED_CONTROLS &&
    !block.querySelector("main,[role=main]") &&
    !block.closest(`article,${DIALOG_CSS}`) &&
    block.checkVisibility();
  const blocks = [...document.querySelectorAll(REPEATED_CSS)].slice(0, 40).filter(isWorthIt);
  return new Map(
    blocks.map((block) => [block, hashOf(block instanceof HTMLElement ? block.innerText : "")]),
  );
}

/** @param {string} text */
function hashOf(text) {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) >>> 0;
  return hash;
}

/**
 * @param {Element} block
 * @returns {Line}
 */
function foldedLineOf(block) {
  return { ...lineOf(block, roleOf(block) || "group"), states: ["(as on the last page)"] };
}
