// Accessible names, after https://www.w3.org/TR/accname-1.2/.

const NAMED_BY_CONTENT = wordSet(`
  button link checkbox radio switch option tab menuitem menuitemcheckbox menuitemradio treeitem
  clickable heading cell gridcell columnheader rowheader tooltip`);

const LONGEST_NAME = 160;

/**
 * @param {Element} element
 * @param {string} role
 */
function nameOf(element, role) {
  const name =
    givenNameOf(element) ||
    (NAMED_BY_CONTENT.has(role) ? contentOf(element) : "") ||
    collapse(element.getAttribute("title")) ||
    collapse(
      element.getAttribute("placeholder") ??
        element.getAttribute("aria-placeholder") ??
        element.getAttribute("data-placeholder"),
    );
  return clip(name, LONGEST_NAME);
}

/**
 * The name that the author gave by ARIA or by HTML's own means.
 * @param {Element} element
 */
function givenNameOf(element) {
  return (
    labelledByOf(element) || collapse(element.getAttribute("aria-label")) || nativeNameOf(element)
  );
}

/** @param {Element} element */
function labelledByOf(element) {
  const ids = element.getAttribute("aria-labelledby");
  if (!ids) return "";
  const labels = ids.split(/\s+/).flatMap((id) => rootOf(element).getElementById(id) ?? []);
  const texts = labels.map(
    (label) =>
      (label !== element && embeddedValueOf(label)) ||
      label.getAttribute("aria-label") ||
      label.getAttribute("alt") ||
      (label.checkVisibility() ? contentOf(label, element) : label.textContent),
  );
  return collapse(texts.join(" "));
}

/** @type {Map<ParentNode, Map<string, HTMLLabelElement[]>>} By the id in their `for`, until an element is added. */
const labelsByRoot = new Map();

/**
 * The browser's own `labels` searches the whole page, for each control.
 * @param {Element} element
 * @returns {HTMLLabelElement[]}
 */
function labelsOf(element) {
  if (!Reflect.has(element, "labels")) return [];
  const id = element.getAttribute("id");
  const labels = new Set(id ? labelsIn(rootOf(element)).get(id) : []);
  for (let label = element.closest("label"); label; ) {
    labels.add(label);
    label = label.parentElement?.closest("label") ?? null;
  }
  return [...labels].filter((label) => label.control === element).sort(inPageOrder);
}

/** @param {Document | ShadowRoot} root */
function labelsIn(root) {
  observeRoot(root);
  const labels =
    labelsByRoot.get(root) ?? Map.groupBy(root.querySelectorAll("label"), (label) => label.htmlFor);
  labelsByRoot.set(root, labels);
  return labels;
}

/** @param {Element} element */
function nativeNameOf(element) {
  if (isCodeEditor(element)) return codeEditorNameOf(element);
  const labels = labelsOf(element).map(
    (label) => label.getAttribute("aria-label") || contentOf(label, element),
  );
  const labelled = collapse(labels.join(" "));
  if (labelled) return labelled;
  if (element instanceof HTMLInputElement) {
    if (element.type === "image") return collapse(element.alt || element.title) || "Submit";
    if (element.type === "submit") return collapse(element.getAttribute("value") ?? "Submit");
    if (element.type === "reset") return collapse(element.getAttribute("value") ?? "Reset");
    return element.type === "button" ? collapse(element.value) : "";
  }
  if (element instanceof HTMLImageElement || element instanceof HTMLAreaElement)
    return collapse(element.alt);
  const caption = captionOf(element);
  if (!caption) return "";
  return element instanceof SVGElement ? collapse(caption.textContent) : contentOf(caption);
}

/** @param {Element} element */
function captionOf(element) {
  if (element instanceof HTMLTableElement) return element.caption;
  if (element instanceof HTMLFieldSetElement) return element.querySelector(":scope > legend");
  return element instanceof SVGElement ? element.querySelector(":scope > title") : null;
}

/**
 * The text that an element's content gives it, read no further than a name can be long.
 * @param {Element} element
 * @param {Element} [named] the control that it labels, which does not name itself
 */
function contentOf(element, named) {
  let text = "";
  const stack = namePartsIn(element, getComputedStyle(element)).reverse();
  while (stack.length > 0 && text.length <= LONGEST_NAME * 2) {
    const part = stack.pop();
    if (typeof part === "string") text += part;
    else if (part && part !== named)
      for (const inner of namePartsOf(part, named).reverse()) stack.push(inner);
  }
  return collapse(text);
}

/**
 * What an element adds to the name of one around it.
 * @param {Element} element
 * @param {Element} [named]
 * @returns {(Element | string)[]}
 */
function namePartsOf(element, named) {
  if (UNRENDERED_TAGS.has(element.localName)) return [];
  if (element.matches("[aria-hidden=true],[role=group],[role=menu]")) return [];
  const style = getComputedStyle(element);
  if (style.display === "none" || style.visibility !== "visible") return [];
  if (element.matches("input,select,textarea"))
    return named ? [` ${embeddedValueOf(element)} `] : [];

  const isPicture = element instanceof HTMLImageElement || element instanceof SVGSVGElement;
  // A reference is not followed from within a label, which may be where it leads.
  const label =
    (named ? "" : labelledByOf(element)) ||
    element.getAttribute("aria-label") ||
    (isPicture ? nativeNameOf(element) || element.getAttribute("title") : "");
  if (label) return [` ${label} `];
  const flows = style.display === "inline" || style.display === "contents";
  const gap = flows && !element.matches("br,wbr") ? "" : " ";
  return [gap, ...namePartsIn(element, style), gap];
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @returns {(Element | string)[]}
 */
function namePartsIn(element, { textTransform }) {
  /** @type {(Element | string)[]} */
  const parts = [];
  for (const child of childrenOf(element)) {
    if (child instanceof Text) parts.push(inCase(child.data.replace(/\s+/g, " "), textTransform));
    else if (child instanceof Element) parts.push(child);
  }
  if (mayBeDecorated?.(element) === false) return parts;
  return [generatedTextOf(element, "::before"), ...parts, generatedTextOf(element, "::after")];
}

/**
 * @param {string} text
 * @param {string} transform
 */
function inCase(text, transform) {
  if (transform === "uppercase") return text.toUpperCase();
  if (transform === "lowercase") return text.toLowerCase();
  return transform === "capitalize"
    ? text.replace(/(^|\s)\p{Ll}/gu, (start) => start.toUpperCase())
    : text;
}

/**
 * A field in another's label, as in "Repeat 3 times", stands for its value.
 * @param {Element} element
 */
function embeddedValueOf(element) {
  if (!element.matches("input,select,textarea") || isPassword(element)) return "";
  const role = roleOf(element);
  return /^(button|checkbox|radio|switch|)$/.test(role) ? "" : shownValueOf(element, role);
}

/**
 * Text that CSS puts before or after an element, or its alternative, less icon-font glyphs.
 * @param {Element} element
 * @param {string} pseudo
 */
function generatedTextOf(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const [, text] = /(?:^|\/ )"((?:[^"\\]|\\.)*)"$/.exec(style.content) ?? [];
  if (!text || style.display === "none" || style.visibility !== "visible") return "";
  const plain = text
    .replace(/\\(?:[\da-f]+ ?|(.))/g, (_, escaped = " ") => escaped)
    .replace(/\p{Co}/gu, "");
  return style.display === "inline" ? plain : ` ${plain} `;
}

/**
 * Generated text that a reader would miss: words and signs, but no bullets, quotes or dividers.
 * @param {Element} element
 * @returns {string[]} what stands before its content, and what after
 */
function generatedTextAround(element) {
  return ["::before", "::after"].map((pseudo) => {
    const text = generatedTextOf(element, pseudo);
    if (!isWorthReading(text)) return "";
    if (isOutOfSight(getComputedStyle(element, pseudo))) return "";
    return element.firstChild ? text : ` ${text} `;
  });
}

/**
 * Generated text may be a tooltip that waits for the pointer, or be meant for screen readers.
 * @param {CSSStyleDeclaration} style
 */
function isOutOfSight({ opacity, fontSize, transform, overflow, width, left }) {
  if (opacity === "0" || fontSize === "0px" || transform.startsWith("matrix(0, 0, 0,")) return true;
  return (
    (overflow !== "visible" && Number.parseFloat(width) <= 1) || Number.parseFloat(left) < -900
  );
}

/** @param {string} text */
function isWorthReading(text) {
  return /[\p{L}\p{N}\p{Sc}+\-−±*%#@!?✓✔✗✘★☆⚠]/u.test(text);
}
