// What the page's style sheets say, where asking each element would cost too much or tell too little.

/**
 * @typedef {object} SheetIndex
 * @property {number} length how many rules the sheet had
 * @property {{selector: string, rule: CSSStyleRule}[]} rules
 * @property {string[]} writers selectors of the elements to which it adds text
 * @property {string[]} decorators selectors of those to which it adds any content, text or not
 * @property {boolean} isWhole false if some of it is from another origin, and cannot be read
 */

const PSEUDO_ELEMENT = /(?<!\\)(::[\w-]+(\([^)]*\))?|:(before|after)\b)/g;
const UNSEEN_PROPERTY =
  /^(cursor|pointer-events|touch-action|will-change|caret|transition|overflow|(-webkit-)?user-)/;

/** @type {WeakMap<CSSStyleSheet, SheetIndex>} */
const sheetIndexes = new WeakMap();

/** @param {Document | ShadowRoot} root */
function sheetsIn(root) {
  return [...root.styleSheets, ...root.adoptedStyleSheets].map(indexOfSheet);
}

/** @param {CSSStyleSheet | null} sheet */
function readableRulesOf(sheet) {
  try {
    return sheet?.cssRules;
  } catch {
    return undefined;
  }
}

/** @param {CSSStyleSheet} sheet */
function indexOfSheet(sheet) {
  const known = sheetIndexes.get(sheet);
  const list = known?.length === -1 ? undefined : readableRulesOf(sheet);
  const length = list?.length ?? -1;
  if (known?.length === length) return known;
  /** @type {SheetIndex} */
  const index = { length, rules: [], writers: [], decorators: [], isWhole: true };
  indexRules(index, list, "");
  sheetIndexes.set(sheet, index);
  return index;
}

/**
 * @param {SheetIndex} index
 * @param {CSSRuleList | undefined} list
 * @param {string} outer the selector that they are nested in
 */
function indexRules(index, list, outer) {
  index.isWhole &&= list !== undefined;
  for (const rule of list ?? []) {
    if (rule instanceof CSSStyleRule) {
      const own = rule.selectorText;
      const selector = outer ? own.replaceAll("&", () => `:is(${outer})`) : own;
      index.rules.push({ selector, rule });
      const content = /:(before|after)/.test(selector) ? rule.style.content : "";
      if (/["(]|inherit/.test(content) && content !== '""') {
        const owners = selector.replace(PSEUDO_ELEMENT, ":is(*)");
        index.decorators.push(owners);
        if (mayWriteText(content)) index.writers.push(owners);
      }
      if (rule.cssRules.length > 0) indexRules(index, rule.cssRules, selector);
    } else if (rule instanceof CSSImportRule) {
      indexRules(index, readableRulesOf(rule.styleSheet), outer);
    } else if (rule instanceof CSSGroupingRule) indexRules(index, rule.cssRules, outer);
  }
}

/** @param {string} content */
function mayWriteText(content) {
  return /["(]/.test(content) && isWorthReading(content);
}

/**
 * A quick test for the elements that may have generated text. It holds until the page runs again.
 * @param {"writers" | "decorators"} kind
 */
function generatedTextTest(kind = "writers") {
  const sheets = sheetsIn(document);
  const selector = sheets.flatMap((sheet) => sheet[kind]).join();
  if (sheets.some((sheet) => !sheet.isWhole) || selector.length > 4000) return () => true;
  const css = `:is(${selector})`;
  return (/** @type {Element} */ element) =>
    (selector !== "" && element.matches(css)) ||
    element.getRootNode() !== document ||
    // A shadow tree's own sheets reach its host, and what is slotted into it.
    Boolean(shadowOf(element) ?? element.assignedSlot);
}

/** @type {((element: Element) => boolean) | undefined} */
let mayBeDecorated;

/**
 * Runs a job that names many elements, and in which the page does not run. Asking an element for
 * its generated text is slow, so only those that the sheets select are asked meanwhile.
 * @template T
 * @param {() => T} job
 */
function withKnownWriters(job) {
  const earlier = mayBeDecorated;
  mayBeDecorated ??= generatedTextTest("decorators");
  try {
    return job();
  } finally {
    mayBeDecorated = earlier;
  }
}

/**
 * Whether having a class or an attribute bears on how an element or its content looks, whichever
 * way it is now. Sheets that cannot be read are taken to say that it does.
 * @param {Element} element
 * @param {string} marker as a selector begins it: `.on` or `[data-state`
 */
function stylesDependOn(element, marker) {
  const shadow = shadowOf(element);
  if (
    shadow &&
    sheetsIn(shadow).some(({ rules }) => rules.some((r) => r.selector.includes(marker)))
  )
    return true;
  const literal = marker.replace(/[^\w-]/g, "\\$&");
  const whole = `${literal}(?![\\w\\\\-])${marker.startsWith("[") ? "[^\\]]*\\]" : ""}`;
  const pattern = new RegExp(`:not\\(${whole}\\)|${whole}`, "g");
  /** @param {SheetIndex["rules"][number]} entry */
  const applies = ({ selector, rule }) => {
    if (!selector.includes(marker)) return false;
    if ([...rule.style].every((name) => UNSEEN_PROPERTY.test(name))) return false;
    return selector.split(/,(?![^(]*\))/).some((part) => {
      const scoped = part.replace(pattern, ":scope");
      if (scoped === part || /(?<!:not\():(hover|focus|active)/.test(part)) return false;
      // What follows a sibling combinator lies outside the element, so only the element is tried.
      const own = scoped.replace(/(:scope[^\s]*) [+~] .*/, "$1");
      const css = `:is(${own.replace(PSEUDO_ELEMENT, ":is(*)")})`;
      try {
        return element.matches(css) || Boolean(element.querySelector(css)?.checkVisibility());
      } catch {
        return true;
      }
    });
  };
  return sheetsIn(rootOf(element)).some((sheet) => !sheet.isWhole || sheet.rules.some(applies));
}

/** A test for the elements whose look some rule may change for the pointer or the focus. */
function attentionStyleTest() {
  const state = ":(?:hover|active|focus(?:-visible|-within)?)(?![\\w-])";
  const pattern = new RegExp(`:not\\(${state}\\)|(?<!\\\\)${state}`, "g");
  const sheets = sheetsIn(document);
  const selectors = sheets.flatMap(({ rules }) =>
    rules.flatMap(({ selector }) => {
      const stateless = selector.replace(pattern, ":is(*)");
      return stateless === selector ? [] : stateless.replace(PSEUDO_ELEMENT, ":is(*)");
    }),
  );
  // The browser has such rules of its own for controls.
  const css = `:is(${["a,button,input,select,textarea,summary", ...selectors].join()})`;
  const isUnknown = sheets.some((sheet) => !sheet.isWhole);
  return (/** @type {Element} */ element) =>
    isUnknown || element.getRootNode() !== document || element.matches(css);
}
