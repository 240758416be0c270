// Elements and the page as the wire protocol describes them.

/**
 * @typedef {object} ElementFacts
 * @property {string} tag
 * @property {string} text
 * @property {Record<string, string>} attributes
 * @property {Box} rect
 * @property {number[]} handle
 */

const USUAL_ATTRIBUTES = [...wordSet("id class href src type name value role aria-label")];
const CONTROL_ATTRIBUTES = [
  ...wordSet("id name type href value placeholder aria-label title role"),
];
const INTERACTIVE_CSS = `a[href],button,input:not([type=hidden]),textarea,select,summary,label[for],
  [onclick],[tabindex]:not([tabindex="-1"]),[role=button],[role=link],[role=tab],[role=menuitem],
  [role=checkbox],[role=radio],[role=switch]`;
const PASSWORD_MASK = "********";

/**
 * @param {Element} element
 * @param {string} name
 */
function attributeOf(element, name) {
  const value = element.getAttribute(name);
  return value && name.toLowerCase() === "value" && isPassword(element) ? PASSWORD_MASK : value;
}

/**
 * @param {Element} element
 * @param {string[]} names
 * @param {string} text
 * @returns {ElementFacts}
 */
function factsOf(element, names, text) {
  const present = names.filter((name) => element.hasAttribute(name));
  return {
    tag: element.localName,
    text,
    attributes: Object.fromEntries(present.map((name) => [name, attributeOf(element, name) ?? ""])),
    rect: plainBox(element.getBoundingClientRect()),
    handle: handleOf(element),
  };
}

/**
 * Every match of a selector, hidden ones too, or the element of a ref.
 * @param {string | number} wanted
 * @param {string[] | null} names
 * @param {number} limit
 */
function queryElements(wanted, names, limit) {
  const matches = () => {
    if (typeof wanted === "number") return [elementOf(wanted)];
    const selector = parseSelector(wanted);
    return selector.kind === "css"
      ? [...queryDeep(selector.value)]
      : bestMatches(selector).elements;
  };
  return matches()
    .slice(0, limit)
    .map((element) =>
      factsOf(element, names ?? USUAL_ATTRIBUTES, clip((element.textContent ?? "").trim(), 200)),
    );
}

/** @param {Point} point */
function elementsAtPoint(point) {
  const element = elementAt(point);
  const names = [...USUAL_ATTRIBUTES, "placeholder", "title"];
  return element ? [factsOf(element, names, clip(collapse(element.textContent), 200))] : [];
}

/**
 * @param {number | null} id the container
 * @param {number} limit
 */
function interactiveElements(id, limit) {
  const found = [];
  for (const element of queryDeep(INTERACTIVE_CSS, id === null ? document : elementOf(id))) {
    if (found.length >= limit) break;
    const { width, height } = element.getBoundingClientRect();
    if (width < 1 || height < 1 || !isShown(element)) continue;
    const [label, placeholder, title] = ["aria-label", "placeholder", "title"].map((name) =>
      element.getAttribute(name),
    );
    const texts = [element.textContent, label, placeholder, heldValueOf(element), title];
    const text = clip(texts.map(collapse).find(Boolean) ?? "", 120);
    const names = CONTROL_ATTRIBUTES.filter((name) => element.getAttribute(name));
    found.push({ ...factsOf(element, names, text), role: element.getAttribute("role") ?? "" });
  }
  return found;
}

/**
 * @param {number} id
 * @param {string[]} names
 */
function attributesOf(id, names) {
  return Object.fromEntries(names.map((name) => [name, attributeOf(elementOf(id), name)]));
}

/** @param {Element} element */
function heldValueOf(element) {
  if (isEditor(element) || isCodeEditor(element)) return textIn(element);
  const value = Reflect.get(element, "value");
  if (typeof value !== "string") return "";
  return value && isPassword(element) ? PASSWORD_MASK : value;
}

/** @param {number} id */
function valueOfField(id) {
  const element = elementOf(id);
  const type = Reflect.get(element, "type");
  return {
    value: heldValueOf(element),
    type: (typeof type === "string" && type) || element.localName,
  };
}

function pageInfo() {
  const attribute = (/** @type {Element | null} */ element, /** @type {string} */ name) =>
    element?.getAttribute(name) ?? "";
  const address = (/** @type {Element | null} */ element, /** @type {string} */ name) =>
    (element && URL.parse(attribute(element, name), document.baseURI)?.href) ?? "";
  const fieldOf = (/** @type {Element} */ field) => ({
    name: attribute(field, "name"),
    type: String(Reflect.get(field, "type")),
    id: attribute(field, "id"),
  });
  return {
    url: location.href,
    title: document.title,
    description: attribute(document.querySelector("meta[name=description]"), "content"),
    favicon: address(document.querySelector("link[rel~=icon][href]"), "href"),
    lang: attribute(document.documentElement, "lang"),
    links: [...queryDeep("a[href]")].slice(0, 100).map((link) => ({
      href: address(link, "href"),
      text: clip(collapse(link.textContent), 100),
    })),
    headings: [...queryDeep("h1,h2,h3,h4,h5,h6")].map((heading) => ({
      level: Number(heading.localName[1]),
      text: collapse(heading.textContent),
    })),
    forms: [...queryDeep("form")].map((form) => ({
      action: address(form, "action"),
      method: (attribute(form, "method") || "get").toUpperCase(),
      fields: [...form.querySelectorAll("input,select,textarea")].map(fieldOf),
    })),
  };
}

/**
 * The controls to mark in a screenshot, each with its box.
 * @param {boolean} inView only those that are on the screen and not covered
 */
function shownControls(inView) {
  const children = inView ? childrenInSight() : undefined;
  const lines = new Walker(pageRoot(), { children }).take(LONGEST_REGION);
  return lines.flatMap((line) => {
    const surface = surfaceOf(line.element);
    if (!line.hasRef || !isControl(line.element, line.role) || (inView && !isOnTop(surface)))
      return [];
    const rect = plainBox(boxesOf(surface)[0] ?? surface.getBoundingClientRect());
    return [{ node: publish({ ...line, depth: 0 }), rect }];
  });
}
