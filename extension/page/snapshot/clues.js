// What a person knows a nameless thing by: its text, icon, colour or shape, or else its markup.

const ICON_PREFIX =
  /^(?:.*[-_])?(?:[a-z]*icons?|ico|fa|bi|mdi|ti|ri|pi|ph|la|bx|lucide|feather)[-_]+(.+)$/i;
const ICON_MODIFIER =
  /^(fw|\d+x[sl]?|x[sl]|s|m|l|sm|md|lg|small|medium|large|solid|regular|light|brands|spin|root|only|left|right|button|btn|wrap(per)?|container|outlined?|svg|icon|\d+)$/i;
const LEAST_LARGE_IMAGE = 150 * 100;
const SHAPE_NAMES = new Map(Object.entries({ rect: "rectangle", polyline: "line", path: "shape" }));

/**
 * @param {Element} element
 * @param {boolean} [showsText] whether its text, though hidden from assistive tools, says what it is
 */
function hintOf(element, showsText) {
  const text = showsText && element instanceof HTMLElement ? collapse(element.innerText) : "";
  if (hasWords(text)) return clip(text, 50);
  const isField = element.matches("input,select,textarea") || isEditor(element);
  const seen = isField ? "" : text || appearanceOf(element);
  const names = seen ? ["name", "id", "href"] : ["name", "id", "href", "data-testid", "class"];
  for (const attribute of names) {
    // Later classes come and go with the focus.
    const value =
      attribute === "class" && isEditor(element)
        ? element.classList[0]
        : collapse(element.getAttribute(attribute));
    const leadsNowhere = attribute === "href" && /^(#$|javascript:)/.test(value);
    if (value && !leadsNowhere) return collapse(`${seen} ${attribute}=${clip(value, 50)}`);
  }
  return seen || undefined;
}

/** @param {Element} element */
function appearanceOf(element) {
  const inner = element.getElementsByTagName("*");
  if (inner.length > 20) return "";
  const parts = [element, ...inner].filter((part) =>
    part.checkVisibility({ visibilityProperty: true }),
  );
  const icon = parts.values().filter(isGraphic).map(iconNameOf).find(Boolean);
  if (icon) return `icon=${icon}`;
  const isDrawing = element instanceof SVGElement && !(element instanceof SVGSVGElement);
  const shape = isDrawing && parts.find((part) => part instanceof SVGGeometryElement);
  if (shape) return shapeOf(shape);
  if (parts.some(isGraphic) || element.textContent?.trim() || element.querySelector(CONTROL_CSS))
    return "";
  const colour = parts.map(swatchColourOf).findLast(Boolean);
  // A switch has a colour for its state, and a backdrop is no swatch.
  const isSwatch = colour && roleOf(element) !== "switch" && element.clientWidth < 200;
  return isSwatch ? `colour=${colourName(colour)}` : "";
}

/**
 * A picture, or an element with no text that CSS draws one in.
 * @param {Element} element
 */
function isGraphic(element) {
  if (element.matches("svg,img")) return true;
  if (element instanceof SVGElement || element.firstElementChild || ownTextOf(element))
    return false;
  const style = getComputedStyle(element);
  return (
    element.localName === "i" ||
    /url/.test(style.backgroundImage + style.maskImage) ||
    getComputedStyle(element, "::before").content !== "none"
  );
}

/**
 * Icon sets name their icons in an attribute, a sprite's id, a class or a file.
 * @param {Element} icon
 */
function iconNameOf(icon) {
  const bare = (/** @type {string} */ name) => ICON_PREFIX.exec(name)?.[1] ?? name;
  const classes = [...icon.classList];
  const style = getComputedStyle(icon);
  const address = icon.getAttribute("src") ?? style.backgroundImage + style.maskImage;
  const file = address.includes("data:") ? "" : /([\w-]+)\.\w{3,4}(?:[?#"]|$)/.exec(address)?.[1];
  const names = [
    icon.getAttribute("data-icon") ?? icon.getAttribute("data-lucide"),
    bare(icon.querySelector("use")?.href.baseVal.split("#")[1] ?? ""),
    /^(\w+)Icon$/.exec(icon.getAttribute("data-testid") ?? "")?.[1],
    // A name in mixed case is that of a variant, such as a size.
    ...classes.map((name) => ICON_PREFIX.exec(name)?.[1].replace(/.*[A-Z].*/, "")),
    ...classes.map((name) => /-([a-z]+)Icon$/.exec(name)?.[1]),
    // As in `class="glyph glyph-plus"`, and `class="plus icon"`.
    ...classes.map((name) => {
      const family = classes.find((other) => name.startsWith(`${other}-`));
      return family && icon.matches("i,svg,span:empty")
        ? name.slice(family.length + 1).replace(/.*[A-Z].*/, "")
        : "";
    }),
    classes.includes("icon") ? classes.filter((name) => !ICON_MODIFIER.test(name)).join(" ") : "",
    file,
  ];
  return clip(names.find((name) => name && !ICON_MODIFIER.test(name)) ?? "", 30);
}

/** @param {Element} shape */
function shapeOf(shape) {
  const { fill, stroke } = getComputedStyle(shape);
  const isLine = shape.localName === "line";
  const colour = [isLine ? "" : fill, stroke].find((paint) => /^(rgb|ok|color)/.test(paint));
  const name = SHAPE_NAMES.get(shape.localName) ?? shape.localName;
  return `shape=${colour ? `${colourName(colour)} ` : ""}${name}${placeInDiagram(shape)}`;
}

/**
 * Where a shape lies to the caption of its group, which tells a box's ports from each other.
 * @param {Element} shape
 */
function placeInDiagram(shape) {
  const groups = lineageOf(parentOf(shape))
    .slice(0, 3)
    .filter((step) => step.localName === "g");
  const group = groups.find((step) => hasWords(step.textContent ?? ""));
  const texts = group && group.childElementCount < 30 ? [...group.querySelectorAll("text")] : [];
  const caption = texts.find((text) => hasWords(text.textContent ?? ""));
  if (!caption || texts.length > 3) return "";
  const [own, words] = [shape, caption].map((part) => part.getBoundingClientRect());
  const sides = {
    "left of": own.right <= words.left + 2,
    "right of": own.left >= words.right - 2,
    above: own.bottom <= words.top,
    below: own.top >= words.bottom,
  };
  const side = Object.entries(sides).find(([, holds]) => holds)?.[0] ?? "around";
  return `, ${side} ${clip(collapse(caption.textContent), 24)}`;
}

/**
 * The colour of a blank patch, unless it is only the grey of a plain button.
 * @param {Element} element
 */
function swatchColourOf(element) {
  const colour = visibleColour(getComputedStyle(element).backgroundColor);
  if (!colour) return "";
  const isPlain = element.localName === "button" && /grey|white/.test(colourName(colour));
  return isPlain && !element.getAttribute("style")?.includes("background") ? "" : colour;
}

/**
 * A picture that is large enough to matter, though its author gave it no text.
 * @param {Element} element
 * @returns {Line | undefined}
 */
function unnamedImageLineOf(element) {
  if (!(element instanceof HTMLImageElement) || element.hasAttribute("alt")) return undefined;
  const { width, height } = element;
  if (width * height < LEAST_LARGE_IMAGE) return undefined;
  const file = element.src.startsWith("http") && URL.parse(element.src)?.pathname.split("/").at(-1);
  const hint = file ? `src=${clip(file, 50)}` : undefined;
  return {
    element,
    depth: 0,
    role: "img",
    name: "",
    hint,
    hasRef: true,
    look: `${width}x${height}`,
  };
}
