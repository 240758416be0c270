// Selectors as other browser tools write them, which models have learnt.

const QUOTED = String.raw`(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')`;
const PSEUDO = String.raw`:(has-text|text|text-is|contains)\(\s*(${QUOTED}|[^)]*?)\s*\)`;
const TEXT_PSEUDO = new RegExp(`^(.*?)${PSEUDO}(.*)$`, "s");

/** @type {[RegExp, (...parts: string[]) => string][]} */
const SPELLINGS = [
  [/^css=(.*?)(?::visible)?$/s, (css) => css],
  [/^(id|placeholder|data-testid)=(.*)$/s, withAttribute],
  [new RegExp(`^(${QUOTED})$`), (text) => `text=${text}`],
  // As a snapshot shows it.
  [new RegExp(`^([a-z]+) (${QUOTED})$`), (role, name) => `role=${role}[name=${name}]`],
  [locator("Text"), (text) => `text=${text}`],
  [locator("Label"), (text) => `label=${text}`],
  [locator("Placeholder"), (text) => withAttribute("placeholder", text)],
  [locator("TestId"), (text) => withAttribute("data-testid", text)],
  [locator("Role"), (role, name) => `role=${unquote(role)}${name ? `[name=${name}]` : ""}`],
];

/** @param {string} kind */
function locator(kind) {
  const options = String.raw`(?:,\s*\{\s*(?:name:\s*(${QUOTED}),?\s*)?(?:exact:\s*\w+\s*)?\})?`;
  return new RegExp(String.raw`^(?:page\.)?getBy${kind}\(\s*(${QUOTED})\s*${options}\s*\)$`);
}

/**
 * @param {string} name
 * @param {string} value
 */
function withAttribute(name, value) {
  return `[${name}="${CSS.escape(unquote(value.trim()))}"]`;
}

/** @param {string} source */
function inOwnSpelling(source) {
  for (const [pattern, respell] of SPELLINGS) {
    const parts = pattern.exec(source);
    if (parts) return respell(...parts.slice(1));
  }
  // A hidden element counts only where none is visible, so this adds nothing.
  return source.replace(/(?<=^[^=]*|\]|\)):visible$/, "");
}

/**
 * For XPath, and for CSS that asks for a text. Returns nothing for any other selector.
 * @param {string} source
 * @returns {(() => Element[]) | undefined}
 * @throws {SyntaxError}
 */
function parseQuery(source) {
  const path = /^(?:xpath=(.*)|(\(*\.{0,2}\/.*))$/s.exec(source);
  if (path) return parseXPath(path[1] ?? path[2]);
  if (/^(text|label|role)\s*=/.test(source) || !TEXT_PSEUDO.test(source)) return undefined;
  const find = () => matchesWithText(source, (css) => [...queryDeep(css)]);
  try {
    const nothing = document.createDocumentFragment();
    nothing.querySelector(source.replace(new RegExp(PSEUDO, "gs"), ":is(*)"));
  } catch {
    throw new SyntaxError("it is not valid CSS");
  }
  return find;
}

/** @param {string} path */
function parseXPath(path) {
  const evaluate = () =>
    document.evaluate(path, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  try {
    document
      .createExpression(path)
      .evaluate(new Document(), XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  } catch {
    throw new SyntaxError("it is no XPath for elements");
  }
  return () => {
    const found = evaluate();
    const nodes = Array.from({ length: found.snapshotLength }, (_, at) => found.snapshotItem(at));
    return nodes.flatMap((node) => (node instanceof Element ? node : (node?.parentElement ?? [])));
  };
}

/**
 * Of matches that hold each other, such as the `div`s around a text, only the innermost counts.
 * @param {string} source
 * @param {(css: string) => Element[]} query
 * @returns {Element[]}
 */
function matchesWithText(source, query) {
  const [, before, pseudo, written, after] = TEXT_PSEUDO.exec(source) ?? [];
  if (!pseudo) return query(source);
  const wanted = comparable(unquote(written));
  const textOf = (/** @type {Element} */ element) =>
    comparable(
      element instanceof HTMLInputElement ? nameOf(element, roleOf(element)) : element.textContent,
    );
  const holders = query(/(^|[\s>+~])$/.test(before) ? `${before}*` : before).filter(
    (element) =>
      !UNRENDERED_TAGS.has(element.localName) &&
      (pseudo === "text-is" ? textOf(element) === wanted : textOf(element).includes(wanted)),
  );
  const innermost = holders.filter((outer, at) => !outer.contains(holders[at + 1] ?? null));
  if (!after) {
    // "Lamp" is not taken for "Lamp oil" where both are there.
    const exact = innermost.filter((element) => textOf(element) === wanted);
    return exact.some(isReachable) ? exact : innermost;
  }
  const within = (/** @type {Element} */ holder) =>
    matchesWithText(`:scope${after}`, (css) => {
      // `:scope` reaches no sibling, and not the element itself.
      if (!/^:scope\s*[+~]|^:scope\S*$/.test(css)) return [...holder.querySelectorAll(css)];
      const parent = holder.parentElement;
      const place = `:scope > :nth-child(${[...(parent?.children ?? [])].indexOf(holder) + 1})`;
      return [...(parent?.querySelectorAll(css.replace(":scope", place)) ?? [])];
    });
  // A card's title may be in a `div` of its own, with the button in the one around it.
  const nearest = (/** @type {Element} */ holder) =>
    lineageOf(holder)
      .filter((step) => holders.includes(step))
      .map(within)
      .find((found) => found.length > 0) ?? [];
  return [...new Set(innermost.flatMap(nearest))];
}
