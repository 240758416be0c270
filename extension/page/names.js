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
      label.getAttribute("aria-label") ||
      (label.checkVisibility() ? contentOf(label, element) : label.textContent),
  );
  return collapse(texts.join(" "));
}

/**
 * @param {Element} element
 * @returns {HTMLLabelElement[]}
 */
function labelsOf(element) {
  return "labels" in element && element.labels instanceof NodeList
    ? [.../** @type {NodeListOf<HTMLLabelElement>} */ (element.labels)]
    : [];
}

/** @param {Element} element */
function nativeNameOf(element) {
  if (isCodeEditor(element)) return codeEditorNameOf(element);
  const labels = labelsOf(element).map((label) => contentOf(label, element));
  const labelled = collapse(labels.join(" "));
  if (labelled) return labelled;
  if (element instanceof HTMLInputElement) {
    if (element.type === "image") return collapse(element.alt) || "Submit";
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
 * @param {Element} [named] the control being named, which does not name itself
 */
function contentOf(element, named) {
  let text = "";
  /** @type {(Node | string)[]} */
  const stack = childrenOf(element).reverse();
  while (stack.length > 0 && text.length <= LONGEST_NAME * 2) {
    const node = stack.pop();
    if (typeof node === "string") text += node;
    else if (node instanceof Text) text += node.data.replace(/\s+/g, " ");
    else if (node instanceof Element && node !== named) pushNameParts(node, stack);
  }
  return collapse(text) || generatedTextOf(element);
}

/**
 * @param {Element} element
 * @param {(Node | string)[]} stack
 */
function pushNameParts(element, stack) {
  if (UNRENDERED_TAGS.has(element.localName)) return;
  if (element.getAttribute("aria-hidden") === "true") return;
  if (element.matches("input,select,textarea,[role=group],[role=menu]")) return;
  const style = getComputedStyle(element);
  if (style.display === "none" || style.visibility !== "visible") return;

  const isPicture = element instanceof HTMLImageElement || element instanceof SVGSVGElement;
  const label = element.getAttribute("aria-label") || (isPicture ? nameOf(element, "img") : "");
  if (label) {
    stack.push(` ${label} `);
    return;
  }
  const flows = style.display === "inline" || style.display === "contents";
  const gap = flows && element.localName !== "br" ? "" : " ";
  stack.push(gap);
  for (const child of childrenOf(element).reverse()) stack.push(child);
  stack.push(gap);
}

/**
 * Text that CSS puts before or after an element, less icon-font glyphs.
 * @param {Element} element
 */
function generatedTextOf(element) {
  const parts = ["::before", "::after"].map(
    (pseudo) => /^"(.*)"$/.exec(getComputedStyle(element, pseudo).content)?.[1] ?? "",
  );
  return collapse(parts.join(" ").replace(/\p{Co}/gu, ""));
}
