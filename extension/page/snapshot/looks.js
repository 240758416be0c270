// How an element is painted.

/**
 * @typedef {Record<string, string>} Look each aspect is empty where there is nothing to see
 * @typedef {Map<Element, Record<string, string>>} Destinations where running animations will end
 */

/** Stands for a value that an animation keeps changing. It is equal to any other. */
const IN_MOTION = "~";
const BORDER_SIDES = ["Bottom", "Left", "Top", "Right"];

/**
 * A look is taken as it will be once its transitions are over, so that nothing waits for them.
 * @param {boolean} trustsAll false to trust only values that are spelt as they will be afterwards
 * @returns {Destinations}
 */
function animationDestinations(trustsAll) {
  /** @type {Destinations} */
  const destinations = new Map();
  for (const animation of [...observedRoots()].flatMap((root) => root.getAnimations())) {
    const { effect } = animation;
    if (!(effect instanceof KeyframeEffect) || !effect.target) continue;
    if (animation.playState !== "running") continue;
    const stays =
      animation instanceof CSSTransition || /forwards|both/.test(`${effect.getTiming().fill}`);
    const values = destinations.get(effect.target) ?? {};
    destinations.set(effect.target, values);
    for (const [name, value] of effect.getKeyframes().flatMap(Object.entries)) {
      const isKnown =
        stays && isFiniteAndRunning(animation) && (trustsAll || /color|opacity/i.test(name));
      values[(effect.pseudoElement ?? "") + name] = isKnown ? String(value) : IN_MOTION;
    }
  }
  return destinations;
}

/** @param {Element} element */
function ownTextOf(element) {
  let text = "";
  for (let child = element.firstChild; child; child = child.nextSibling) {
    if (child instanceof Text) text += child.data;
  }
  return /\S/.test(text) ? text : "";
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Record<string, string>} [destination]
 * @returns {Look}
 */
function lookOf(element, style, destination) {
  const read = styleReader(style, destination, "");
  /** @type {Look} */
  const look = {
    background: visibleColour(read("backgroundColor")),
    border: borderOf(style, read),
    shadow: read("boxShadow"),
    outline: style.outlineStyle === "none" || element.matches(":focus") ? "" : style.outline,
    picture: read("backgroundImage") + read("maskImage") + sourceOf(element),
    opacity: read("opacity"),
    transform: read("transform") + read("rotate") + read("scale"),
    filter: read("filter"),
    before: pseudoLookOf(element, "::before", destination),
    after: pseudoLookOf(element, "::after", destination),
    text: ownTextOf(element),
    marker: element.localName === "li" ? read("listStyleType") : "",
  };
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  if (isField) look.entry = `${hashOf(element.value)} ${element.type}`;
  if (look.text || isField) Object.assign(look, letteringOf(style, read));
  if (element instanceof SVGGeometryElement || element instanceof SVGUseElement) {
    look.fill = visibleColour(read("fill"));
    look.stroke = visibleColour(read("stroke"));
  }
  if (element instanceof HTMLMediaElement) look.playing = element.paused ? "" : "playing";
  return look;
}

/**
 * @param {CSSStyleDeclaration} style
 * @param {(name: string) => string} read
 * @returns {Look}
 */
function letteringOf(style, read) {
  return {
    colour: read("color"),
    weight: read("fontWeight"),
    slant: style.fontStyle,
    decoration: style.textDecorationLine,
    size: read("fontSize"),
    font: style.fontFamily,
    alignment: style.textAlign,
  };
}

/**
 * @param {CSSStyleDeclaration} style
 * @param {Record<string, string> | undefined} destination
 * @param {string} pseudo
 * @returns {(name: string) => string}
 */
function styleReader(style, destination, pseudo) {
  return (name) => {
    const value = destination?.[pseudo + name] ?? Reflect.get(style, name);
    return value === "none" ? "" : value;
  };
}

/**
 * @param {CSSStyleDeclaration} style
 * @param {(name: string) => string} read
 */
function borderOf(style, read) {
  if (style.borderWidth === "0px") return "";
  const sides = BORDER_SIDES.map((side) => {
    const [width, colour] = [read(`border${side}Width`), read(`border${side}Color`)];
    return width === "0px" || isTransparent(colour) ? "" : `${colour};${width}`;
  });
  return sides.some(Boolean) ? sides.join("|") : "";
}

/** @param {Element} element */
function sourceOf(element) {
  if (element instanceof SVGUseElement) return element.href.baseVal;
  if (element instanceof SVGGeometryElement)
    return element.getAttribute("d") ?? element.getAttribute("points") ?? element.localName;
  return element instanceof HTMLImageElement ? element.src + element.srcset : "";
}

/**
 * @param {Element} element
 * @param {string} pseudo
 * @param {Record<string, string>} [destination]
 */
function pseudoLookOf(element, pseudo, destination) {
  if (element instanceof SVGElement) return "";
  const style = getComputedStyle(element, pseudo);
  if (style.content === "none" || style.display === "none" || style.visibility !== "visible")
    return "";
  const read = styleReader(style, destination, pseudo);
  const paint = [
    /^"\s*"$/.test(style.content) ? "" : style.content + read("color"),
    visibleColour(read("backgroundColor")),
    read("backgroundImage") + read("maskImage") + read("boxShadow"),
    borderOf(style, read),
  ].join("");
  if (!paint || read("opacity") === "0") return "";
  return [style.content, paint, read("opacity"), read("transform"), read("left")].join("\n");
}

/** @param {Look} look */
function paintsSomething({ background, border, shadow, picture, before, after, text, marker }) {
  return Boolean(background || border || shadow || picture || before || after || text || marker);
}

/**
 * @param {Look} look
 * @param {Look} other
 */
function differingAspects(look, other) {
  const moves = (/** @type {string} */ value) =>
    value.includes(IN_MOTION) && !value.includes("://");
  return Object.keys(look).filter((aspect) => {
    const [one, two] = [look[aspect], other[aspect]];
    if (two === undefined || one === two) return false;
    return aspect === "text" || !(moves(one) || moves(two));
  });
}
