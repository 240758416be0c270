// How all that is on the screen is painted, at one moment.

const MOST_SCENE_ELEMENTS = 1500;
const MOST_SAMPLED_CANVASES = 4;
const SAMPLE_SIZE = 192;

/**
 * @typedef {object} Painted
 * @property {Look} look
 * @property {DOMRect} box
 * @property {Point} scrolled
 *
 * @typedef {object} Scene
 * @property {Map<Element, Painted>} painted in the page's order
 * @property {Map<Element, Element | null>} parents as they were, of hidden elements too
 * @property {Map<HTMLInputElement, boolean>} ticks of hidden boxes too, which may restyle others
 * @property {Destinations} destinations
 */

/**
 * @param {boolean} isAfter whether it ends the action
 * @param {Element[]} roots
 * @returns {Scene}
 */
function captureScene(isAfter, roots = [document.documentElement ?? pageRoot()]) {
  /** @type {Scene} */
  const scene = {
    painted: new Map(),
    parents: new Map(),
    ticks: new Map(),
    destinations: animationDestinations(isAfter),
  };
  const screen = { width: innerWidth, height: innerHeight };
  const stack = roots.toReversed();
  for (const root of roots) scene.parents.set(root, parentOf(root));
  for (let element = stack.pop(); element; element = stack.pop()) {
    if (scene.painted.size >= MOST_SCENE_ELEMENTS) break;
    if (element instanceof HTMLInputElement) scene.ticks.set(element, element.checked);
    if (!notePainted(element, scene, screen)) continue;
    const children = childrenOf(element);
    for (const child of (children.length > 400 ? nearViewport(children, 0) : children).reverse()) {
      if (!(child instanceof Element) || UNRENDERED_TAGS.has(child.localName)) continue;
      scene.parents.set(child, element);
      stack.push(child);
    }
  }
  return scene;
}

/**
 * @param {Element} element
 * @param {Scene} scene
 * @param {{width: number, height: number}} screen
 * @returns {boolean} whether its content may be on the screen
 */
function notePainted(element, { painted, parents, destinations }, screen) {
  const box = element.getBoundingClientRect();
  const hasArea = box.width > 0 && box.height > 0;
  if (hasArea && (box.top >= screen.height || box.left >= screen.width || box.right <= 0))
    return false;
  // A block that is as high as the screen may hold all of a long page.
  if (hasArea && box.bottom <= 0) return box.top + element.scrollHeight > 0;
  const style = getComputedStyle(element);
  if (!element.checkVisibility()) return style.display === "contents";
  inheritDestination(element, style, parents.get(element), destinations);
  const destination = destinations.get(element);
  if ((destination?.opacity ?? style.opacity) === "0") return false;
  const clips = style.overflow !== "visible";
  // The page's own overflow is the viewport's, and an application may place all its parts freely.
  const isPage = element === document.body || element === document.documentElement;
  if (clips && !isPage && (box.width <= 1 || box.height <= 1)) return holdsFixedChild(element);
  if ((destination?.visibility ?? style.visibility) !== "visible") return true;
  if (box.width < 16 && box.height > 8 && box.height < 60 && isDrawnCaret(element, box))
    return false;
  const scrolled = clips ? { x: element.scrollLeft, y: element.scrollTop } : { x: 0, y: 0 };
  painted.set(element, { look: lookOf(element, style, destination), box, scrolled });
  return element.localName !== "select";
}

/**
 * Editors and terminals draw a caret of their own.
 * @param {Element} element
 * @param {DOMRect} box
 */
function isDrawnCaret(element, box) {
  if (/(^|[-_ ])cursor($|[-_ ](?!pointer|default))/.test(element.getAttribute("class") ?? ""))
    return true;
  return box.width <= 2 && !element.firstChild && getComputedStyle(element).position === "absolute";
}

/**
 * Text and icons follow the colour of what is around them on its way.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Element | null | undefined} parent
 * @param {Destinations} destinations
 */
function inheritDestination(element, style, parent, destinations) {
  const outer = parent && destinations.get(parent);
  if (!outer) return;
  const around = getComputedStyle(parent);
  const inherited = /** @type {const} */ (["color", "fill", "stroke"]).flatMap((name) => {
    const source = outer[name] && style[name] === around[name] ? name : "color";
    return outer[source] && style[name] === around[source] ? [[name, outer[source]]] : [];
  });
  if (inherited.length > 0)
    destinations.set(element, { ...Object.fromEntries(inherited), ...destinations.get(element) });
}

/**
 * A number for the picture of each large canvas, or `undefined` where scripts cannot have it: the
 * canvas holds another site's image, or WebGL has given its picture away.
 * @param {Scene} scene
 */
function sampleCanvases({ painted }) {
  const canvases = [...painted.keys()].filter((element) => element instanceof HTMLCanvasElement);
  const largest = canvases.sort((a, b) => b.width * b.height - a.width * a.height);
  return new Map(
    largest.slice(0, MOST_SAMPLED_CANVASES).map((each) => [each, digestOfCanvas(each)]),
  );
}

/** @param {HTMLCanvasElement} canvas */
function digestOfCanvas(canvas) {
  if (canvas.width === 0 || canvas.height === 0) return 0;
  const sample = new OffscreenCanvas(SAMPLE_SIZE, SAMPLE_SIZE);
  const context = sample.getContext("2d", { willReadFrequently: true });
  if (!context) return undefined;
  try {
    context.imageSmoothingQuality = "medium";
    context.drawImage(canvas, 0, 0, SAMPLE_SIZE, SAMPLE_SIZE);
    const pixels = new Uint32Array(
      context.getImageData(0, 0, SAMPLE_SIZE, SAMPLE_SIZE).data.buffer,
    );
    // What WebGL leaves behind is clear or black.
    if (pixels.every((pixel) => pixel << 8 === 0 && pixel === pixels[0])) return undefined;
    return pixels.reduce((digest, pixel) => (Math.imul(digest, 31) + pixel) | 0, 0);
  } catch {
    return undefined;
  }
}
