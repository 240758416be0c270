// The rendered tree as plain text and as HTML.

const SPACED_TAGS = wordSet("p h1 h2 h3 h4 h5 h6 pre blockquote table");
const VOID_TAGS = wordSet("area br col hr img input source track wbr");

/** @param {Rendered} root */
function plainTextOf(root) {
  /** @type {string[]} */
  const parts = [];
  let breaksOwed = 0;
  let spaceOwed = false;
  let atLineStart = true;

  /** @param {string} text */
  const write = (text) => {
    if (breaksOwed > 0) parts.push("\n".repeat(breaksOwed));
    else if (spaceOwed && !atLineStart) parts.push(" ");
    parts.push(text);
    [breaksOwed, spaceOwed, atLineStart] = [0, false, /[\n\t]$/.test(text)];
  };

  /**
   * @param {Rendered} node
   * @param {boolean} inCell
   */
  const visit = (node, inCell) => {
    if (node.tag === "br") return write("\n");
    const isCell = node.display === "table-cell";
    const breaks = isCell || !isBlockNode(node) ? 0 : SPACED_TAGS.has(node.tag) ? 2 : 1;
    const separate = () => {
      if (inCell || node.display.startsWith("inline-")) spaceOwed = true;
      else breaksOwed = Math.max(breaksOwed, breaks);
    };
    if (breaks > 0 || node.display.startsWith("inline-")) separate();
    if (isCell && node.element.previousElementSibling) {
      spaceOwed = false;
      write("\t");
    }
    const joins = isCell ? isBrief(node.element, 200) : inCell;
    for (const child of node.children) {
      if (typeof child !== "string") visit(child, joins);
      else if (node.keepsSpaces) write(child);
      else {
        spaceOwed ||= child.startsWith(" ");
        if (child.trim()) write(child.trim());
        spaceOwed ||= child.endsWith(" ");
      }
    }
    if (breaks > 0 || node.display.startsWith("inline-")) separate();
  };
  visit(root, false);
  return parts.join("").replace(/\n{3,}/g, "\n\n");
}

/**
 * @param {Rendered} node
 * @returns {string}
 */
function innerHtmlOf(node) {
  return node.children
    .map((child) => (typeof child === "string" ? escapeHtml(child) : outerHtmlOf(child)))
    .join("");
}

/** @param {Rendered} node */
function outerHtmlOf(node) {
  if (node.tag === "slot") return innerHtmlOf(node);
  const attributes = node.element
    .getAttributeNames()
    .filter((name) => !(name === "value" && isPassword(node.element)))
    .map((name) => {
      const value = escapeHtml(node.element.getAttribute(name) ?? "");
      return ` ${name}="${value.replaceAll('"', "&quot;")}"`;
    });
  const start = `<${node.tag}${attributes.join("")}>`;
  if (VOID_TAGS.has(node.tag)) return start;
  const inner =
    node.element instanceof HTMLSelectElement ? node.element.innerHTML : innerHtmlOf(node);
  return `${start}${inner}</${node.tag}>`;
}

/** @param {string} text */
function escapeHtml(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
