// The rendered tree as GitHub-flavoured Markdown.

/** @type {Map<string, string>} */
const EMPHASIS_MARKS = new Map(
  Object.entries({ strong: "**", b: "**", em: "*", i: "*", del: "~~", s: "~~" }),
);

/** @param {Rendered} root */
function markdownOf(root) {
  return blocksIn([root]).join("\n\n");
}

/**
 * @param {(Rendered | string)[]} nodes
 * @returns {string[]}
 */
function blocksIn(nodes) {
  /** @type {string[]} */
  const blocks = [];
  let paragraph = "";
  const endParagraph = () => {
    const text = paragraph
      .replace(/ {2,}/g, " ")
      .replace(/ ?\n ?/g, "  \n")
      .trim();
    if (text) blocks.push(text);
    paragraph = "";
  };
  for (const node of nodes) {
    if (typeof node === "string" || !startsBlock(node)) {
      paragraph += inlineOf(node);
    } else {
      endParagraph();
      for (const block of blockOf(node)) if (block) blocks.push(block);
    }
  }
  endParagraph();
  return blocks;
}

/**
 * @param {Rendered} node
 * @returns {boolean}
 */
function startsBlock(node) {
  if (node.tag === "a" || node.tag === "img" || node.tag === "br") return isBlockNode(node);
  return isBlockNode(node) || node.children.some((c) => typeof c !== "string" && startsBlock(c));
}

/**
 * @param {Rendered} node
 * @returns {string[]}
 */
function blockOf(node) {
  const { tag, element } = node;
  if (roleOf(element) === "heading") {
    const text = oneLineOf(node.children);
    return [text && `${"#".repeat(Math.min(headingLevelOf(element), 6))} ${text}`];
  }
  if (tag === "hr") return ["---"];
  if (tag === "pre") return [codeBlockOf(node)];
  if (tag === "ul" || tag === "ol") return [listOf(node)];
  if (tag === "table") return tableOf(node);
  if (tag === "blockquote") return [blocksIn(node.children).join("\n\n").replace(/^/gm, "> ")];
  if (tag === "a" || tag === "img" || tag === "code" || EMPHASIS_MARKS.has(tag)) {
    return [collapse(inlineOf(node))];
  }
  return blocksIn(node.children);
}

/** @param {(Rendered | string)[]} nodes */
function oneLineOf(nodes) {
  return collapse(nodes.map(inlineOf).join(""));
}

/**
 * @param {Rendered | string} node
 * @returns {string}
 */
function inlineOf(node) {
  if (typeof node === "string") return node;
  const { tag, element } = node;
  if (tag === "br") return "\n";
  if (tag === "img")
    return `![${collapse(element.getAttribute("alt"))}](${addressIn(element, "src")})`;
  if (tag === "input" && isToggle(element)) return isChecked(element) ? "[x] " : "[ ] ";

  const inner = tag === "code" ? plainTextOf(node) : node.children.map(inlineOf).join("");
  const gap = node.display === "inline" || node.display === "contents" ? "" : " ";
  /** Marks go inside the spaces around the text, or they would not count. */
  const wrap = (/** @type {string} */ before, /** @type {string} */ after) =>
    gap + inner.replace(/\S(.*\S)?/s, (text) => before + collapse(text) + after) + gap;
  if (tag === "a" && element.hasAttribute("href"))
    return wrap("[", `](${addressIn(element, "href")})`);
  if (tag === "code") return inner.includes("`") ? wrap("`` ", " ``") : wrap("`", "`");
  const mark = EMPHASIS_MARKS.get(tag);
  return mark ? wrap(mark, mark) : gap + inner + gap;
}

/**
 * @param {Element} element
 * @param {string} attribute
 */
function addressIn(element, attribute) {
  const address = (element.getAttribute(attribute) ?? "").trim();
  if (address.startsWith("data:")) return clip(address, 30);
  return /[\s()]/.test(address) ? `<${address}>` : address;
}

/** @param {Rendered} node */
function codeBlockOf(node) {
  const code = plainTextOf(node).replace(/^\n+|\s+$/g, "");
  const classes = [node.element, node.element.querySelector("code")].map((e) =>
    e?.getAttribute("class"),
  );
  const language = /\blang(?:uage)?-([\w+-]+)/.exec(classes.join(" "))?.[1] ?? "";
  let fence = "```";
  while (code.includes(fence)) fence += "`";
  return `${fence}${language}\n${code}\n${fence}`;
}

/** @param {Rendered} list */
function listOf(list) {
  let number = Number(list.element.getAttribute("start") ?? 1);
  const items = list.children.map((item) => blocksIn([item]).join("\n")).filter(Boolean);
  return items
    .map((item) => {
      const marker = list.tag === "ol" ? `${number++}. ` : "- ";
      return marker + item.replaceAll("\n", `\n${" ".repeat(marker.length)}`);
    })
    .join("\n");
}

/**
 * @param {Rendered} node
 * @param {(tag: string) => boolean} wanted
 * @returns {Rendered[]}
 */
function partsOf(node, wanted) {
  return node.children.flatMap((child) => {
    if (typeof child === "string") return [];
    return wanted(child.tag) ? [child] : partsOf(child, wanted);
  });
}

/** @param {Rendered} table */
function tableOf(table) {
  // A table that holds tables or headings lays out the page; it has no columns to keep.
  if (table.element.querySelector("table,h1,h2,h3")) return blocksIn(table.children);
  const rows = partsOf(table, (tag) => tag === "tr").map((row) =>
    partsOf(row, (tag) => tag === "td" || tag === "th").flatMap((cell) => {
      const span = cell.element instanceof HTMLTableCellElement ? cell.element.colSpan : 1;
      return [oneLineOf(cell.children).replaceAll("|", "\\|"), ...Array(span - 1).fill("")];
    }),
  );
  const width = rows.reduce((widest, row) => Math.max(widest, row.length), 0);
  if (width === 0) return [];
  rows.splice(1, 0, Array(width).fill("---"));
  const lines = rows.map(
    (row) => `| ${[...row, ...Array(width - row.length).fill("")].join(" | ")} |`,
  );
  const captions = partsOf(table, (tag) => tag === "caption").map((c) => oneLineOf(c.children));
  return [...captions, lines.join("\n")];
}
