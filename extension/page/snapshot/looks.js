// How an element is painted, and a few words for how two such looks differ.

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
  };
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  if (isField) look.entry = `${hashOf(element.value)} ${element.type}`;
  if (look.text || isField) {
    look.colour = read("color");
    look.weight = read("fontWeight");
    look.slant = style.fontStyle;
    look.decoration = style.textDecorationLine;
    look.size = read("fontSize");
    look.font = style.fontFamily;
    look.alignment = style.textAlign;
  }
  if (element instanceof SVGGeometryElement || element instanceof SVGUseElement) {
    look.fill = visibleColour(read("fill"));
    look.stroke = visibleColour(read("stroke"));
  }
  if (element instanceof HTMLMediaElement) look.playing = element.paused ? "" : "playing";
  return look;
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
function paintsSomething({ background, border, shadow, picture, before, after, text }) {
  return Boolean(background || border || shadow || picture || before || after || text);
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

/**
 * Page text within a state, which is otherwise in our own words.
 * @param {string} text
 */
function quoted(text) {
  return JSON.stringify(clip(collapse(text), 40));
}

/** @type {Record<string, (now: string, other: string, element: Element) => string>} */
const ASPECT_WORDS = {
  background: (now, other) => `${now ? colourBeside(now, other) : "no"} background`,
  text: (now, _, element) => (now && !isEditable(element) ? `shows ${quoted(now)}` : "other text"),
  entry: () => "other text",
  picture: (now, _, element) => (now ? iconWords(element, "another picture") : "no picture"),
  before: pseudoWords,
  after: pseudoWords,
  weight: (now, other) => (Number(now) > Number(other) ? "bold" : "not bold"),
  slant: (now) => (now === "normal" ? "not italic" : "italic"),
  decoration: (now, other) =>
    (now === "none" ? "not " : "") + (/through/.test(now + other) ? "struck out" : "underlined"),
  fill: (now, other) => `${now ? colourBeside(now, other) : "no"} fill`,
  colour: (now, other) => `${colourBeside(now, other)} text`,
  border(now, other) {
    const [sides, others] = [now.split("|"), other.split("|")];
    const at = sides.findIndex((side, at) => side && side !== others[at]);
    if (at < 0) return "no border";
    const [[colour], [earlier]] = [sides[at].split(";"), (others[at] ?? "").split(";")];
    return `${colourBeside(colour, colour === earlier ? "" : earlier)} border`;
  },
  stroke: (now, other) => `${now ? colourBeside(now, other) : "no"} outline`,
  outline: (now) => (now ? "outlined" : "no outline"),
  shadow: (now) => (now ? "shadow" : "no shadow"),
  opacity: (now, other) => (Number(now) < Number(other) ? "dimmed" : "not dimmed"),
  size: (now, other) =>
    `${Number.parseFloat(now) > Number.parseFloat(other) ? "larger" : "smaller"} text`,
  font: () => "another font",
  alignment: (now) => (/center/.test(now) ? "centred" : `aligned ${now.replace("-webkit-", "")}`),
  transform: transformWords,
  filter: (now) => (now ? "tinted or blurred" : "not tinted or blurred"),
  playing: (now) => now || "paused",
};

/**
 * @param {string} now
 * @param {string} other
 */
function transformWords(now, other) {
  const [one, two] = [now, other].map((value) => {
    try {
      return new DOMMatrix(value);
    } catch {
      return undefined;
    }
  });
  if (!one || !two) return /deg|turn/.test(now + other) ? "turned" : "moved";
  if (Math.abs(Math.atan2(one.b, one.a) - Math.atan2(two.b, two.a)) > 0.01) return "turned";
  return one.a === two.a && one.d === two.d ? "moved" : "resized";
}

/**
 * @param {string} now
 * @param {string} other
 * @param {Element} element
 */
function pseudoWords(now, other, element) {
  if (!now) return "no mark";
  const [content] = now.split("\n");
  if (other.startsWith(`${content}\n`)) return "its mark looks different";
  const [, text] = /^"([^\p{Co}"\\]+)"$/u.exec(content) ?? [];
  return text?.trim() ? `marked ${quoted(text)}` : iconWords(element, "marked");
}

/**
 * @param {Element} element
 * @param {string} otherwise
 */
function iconWords(element, otherwise) {
  const name = iconNameOf(element.closest("svg") ?? element);
  return name ? `icon ${quoted(name)}` : otherwise;
}

/** @param {Element} element */
function isEditable(element) {
  return element instanceof HTMLElement && element.isContentEditable;
}

/**
 * How a look differs from another, the most telling first.
 * @param {Element} element
 * @param {Look} look
 * @param {Look} other
 */
function contrastOf(element, look, other) {
  const aspects = differingAspects(look, other);
  return Object.keys(ASPECT_WORDS)
    .filter((aspect) => aspects.includes(aspect))
    .map((aspect) => ASPECT_WORDS[aspect](look[aspect], other[aspect], element));
}

/** @param {string[]} words */
function inFewWords(words) {
  return [...new Set(words)].slice(0, 2).join(", ");
}
