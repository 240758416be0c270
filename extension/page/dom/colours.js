// Colours in the words that a person would use.

/** @type {[number, string][]} Each name holds up to its hue. */
const HUE_NAMES = [
  [15, "red"],
  [45, "orange"],
  [70, "yellow"],
  [165, "green"],
  [195, "teal"],
  [255, "blue"],
  [305, "purple"],
  [345, "pink"],
  [360, "red"],
];

/** @type {OffscreenCanvasRenderingContext2D | null | undefined} */
let colourMixer;

/**
 * Red, green and blue from 0 to 1, as the colour looks over white.
 * @param {string} colour in any of CSS's notations
 */
function channelsOf(colour) {
  colourMixer ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!colourMixer) return [0, 0, 0];
  for (const layer of ["white", colour]) {
    colourMixer.fillStyle = layer;
    colourMixer.fillRect(0, 0, 1, 1);
  }
  return [...colourMixer.getImageData(0, 0, 1, 1).data.slice(0, 3)].map((value) => value / 255);
}

/** @param {string} colour */
function lightnessOf(colour) {
  const channels = channelsOf(colour);
  return (Math.max(...channels) + Math.min(...channels)) / 2;
}

/** @param {string} colour */
function colourName(colour) {
  const [red, green, blue] = channelsOf(colour);
  const [most, least] = [Math.max(red, green, blue), Math.min(red, green, blue)];
  const [lightness, chroma] = [(most + least) / 2, most - least];
  const shade = lightness > 0.8 ? "light " : lightness < 0.22 ? "dark " : "";
  if (chroma < 0.04 || chroma / (1 - Math.abs(2 * lightness - 1)) < 0.2) {
    return lightness > 0.985 ? "white" : lightness < 0.12 ? "black" : `${shade}grey`;
  }
  const angle = Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue);
  const hue = ((angle * 180) / Math.PI + 360) % 360;
  const name = HUE_NAMES.find(([end]) => hue <= end)?.[1];
  return name === "orange" && lightness < 0.36 ? "brown" : shade + name;
}

/**
 * A colour's name, told from another's that may have the same.
 * @param {string} colour
 * @param {string} other
 */
function colourBeside(colour, other) {
  const name = colourName(colour);
  if (!other || colourName(other) !== name) return name;
  const shade = lightnessOf(colour) < lightnessOf(other) ? "darker" : "lighter";
  return `${shade} ${name.replace(/^(light|dark) /, "")}`;
}

/** @param {string} colour */
function isTransparent(colour) {
  return /^rgba\(.*, 0\)$|\/ 0\)$/.test(colour);
}

/**
 * Whether text is too small to see, or has the colour of what is behind it.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Map<Element, string>} backdrops those found so far in this reading
 */
function blendsIn(element, style, backdrops) {
  if (!(element instanceof HTMLElement)) return false;
  if (Number.parseFloat(style.fontSize) < 2) return true;
  const { color } = style;
  if (color !== backdropOf(element, backdrops)) return false;
  return (
    style.textShadow === "none" && style.webkitTextFillColor === color && liesOnColour(element)
  );
}

/**
 * The nearest background colour.
 * @param {Element} element
 * @param {Map<Element, string>} known
 */
function backdropOf(element, known) {
  const passed = [];
  let colour = "";
  for (let /** @type {Element | null} */ step = element; step && !colour; step = parentOf(step)) {
    colour = known.get(step) ?? visibleColour(getComputedStyle(step).backgroundColor);
    passed.push(step);
  }
  colour ||= "rgb(255, 255, 255)";
  for (const step of passed) known.set(step, colour);
  return colour;
}

/**
 * Whether nothing but that colour can be behind an element.
 * @param {Element} element
 */
function liesOnColour(element) {
  for (const step of lineageOf(element)) {
    const style = getComputedStyle(step);
    if (style.backgroundImage !== "none") return false;
    if (!isTransparent(style.backgroundColor)) return true;
    // Positioned text may lie over a picture, and so may a grid's items over each other.
    if (style.position !== "static" || style.display === "grid") return false;
    if (style.colorScheme.includes("dark")) return false;
  }
  // A frame lets its parent show through.
  return window === top;
}

/** @param {string} colour */
function visibleColour(colour) {
  return isTransparent(colour) ? "" : colour;
}
