// Which elements get a line of their own in a snapshot, and which are read as one line.

const NEEDS_NAME_ROLES = wordSet("region form group");
const MESSAGE_ROLES = wordSet("alert status tooltip");
const STRUCTURE_TAGS = wordSet(
  "h1 h2 h3 h4 h5 h6 table ul ol dl pre form fieldset nav dialog output iframe",
);

/**
 * The line that stands over a landmark, group or scroller; none for a mere wrapper.
 * @param {Element} element
 * @param {string} role
 * @param {boolean} scrollable
 * @returns {Line | undefined}
 */
function headerOf(element, role, scrollable) {
  if ((role === "row" || CELL_ROLES.has(role)) && isInGrid(element))
    return { element, depth: 0, role, name: "", hasRef: true, states: statesOf(element, role) };
  const groups = LANDMARK_ROLES.has(role) || GROUP_ROLES.has(role);
  if (!groups && !scrollable) return undefined;
  const name = groups ? nameOf(element, role) : "";
  const takesClicks = GROUP_ROLES.has(role) && isClickableGroup(element, role);
  if (!scrollable && !takesClicks && !name && NEEDS_NAME_ROLES.has(role)) return undefined;
  const shortfall = shortfallOf(element, role, scrollable);
  return {
    element,
    depth: 0,
    role: groups ? role : "group",
    name,
    hasRef: scrollable || takesClicks || shortfall !== undefined,
    isPartial: shortfall !== undefined || undefined,
    states: [...(scrollable ? ["scrollable"] : []), ...(shortfall ? [shortfall] : [])],
  };
}

/**
 * Pages give a group's role to the button that opens it, and make whole cards clickable.
 * @param {Element} element
 * @param {string} role
 */
function isClickableGroup(element, role) {
  if (element.matches(DIALOG_CSS)) return false;
  if (element.getAttribute("tabindex") === "0" && (role === "menu" || role === "listbox")) {
    const items = element.querySelectorAll("[role^=menuitem],[role=option]");
    if (!items.values().some((item) => item.checkVisibility({ visibilityProperty: true })))
      return true;
  }
  if (element.hasAttribute("onclick") || startsPointerCursor(element, getComputedStyle(element)))
    return true;
  return isWorkedByListener(element);
}

/**
 * A clickable wrapper that is only the visible box of one checkbox, star or button.
 * @param {Element} element
 */
function onlyFramesControl(element) {
  const controls = element
    .querySelectorAll(CONTROL_CSS)
    .values()
    .filter((part) => isControl(part, roleOf(part)));
  const [control, another] = controls.take(2);
  if (!control || another || !(isToggle(control) || roleOf(control) === "button")) return false;
  const { pointerEvents, visibility } = getComputedStyle(control);
  return (
    pointerEvents !== "none" &&
    visibility === "visible" &&
    collapse(control.textContent) === collapse(element.textContent) &&
    control.getBoundingClientRect().width * 2 > element.getBoundingClientRect().width
  );
}

/**
 * Whether a control has parts that take clicks of their own.
 * @param {Element} control
 */
function holdsListeningParts(control) {
  const parts = control.getElementsByTagName("*");
  if (parts.length === 0 || parts.item(200)) return false;
  return [...parts].some((part) => isListeningPart(part, control));
}

/**
 * @param {Element} part
 * @param {Element} control
 */
function isListeningPart(part, control) {
  const isItem = part.localName === "li" && listeningElements.has(part.parentElement ?? part);
  if (!isItem && !listeningElements.has(part)) return false;
  return isWorkedByListener(part) && !fills(part, control);
}

/**
 * Whether a block reads best as one line, with its controls below it.
 * @param {Element} element
 * @param {string} role
 * @param {CSSStyleDeclaration} style
 */
function isOneLine(element, role, style) {
  if (role === "heading") return true;
  if (role === "row" || MESSAGE_ROLES.has(role)) return isBrief(element, 500);
  if (role === "listitem") return isBrief(element, 200);
  const isStrip = role === "" && style.display === "flex" && style.flexDirection === "row";
  return isStrip && isBrief(element, 100);
}

/**
 * Whether an element holds little text and no structure. Stops reading at the limit.
 * @param {Element} element
 * @param {number} limit
 */
function isBrief(element, limit) {
  let length = 0;
  let elements = 0;
  const stack = childrenOf(element);
  for (let node = stack.pop(); node; node = stack.pop()) {
    if (node instanceof Text) length += node.data.trim().length;
    if (node instanceof Element && !node.matches("svg,select,style,script")) {
      const role = node.getAttribute("role") ?? "";
      const groups = GROUP_ROLES.has(role) || LANDMARK_ROLES.has(role) || role === "row";
      if (groups || STRUCTURE_TAGS.has(node.localName) || ++elements > limit) return false;
      for (const child of childrenOf(node)) stack.push(child);
    }
    if (length > limit) return false;
  }
  return true;
}

/**
 * Whether a control shows text that neither its name nor its value holds.
 * @param {Line} line
 */
function saysMoreThanItsName({ element, name, role }) {
  if (!NAMED_BY_CONTENT.has(role)) return false;
  if (name.endsWith("…") && name.length >= LONGEST_NAME - 1) return true;
  if (!element.matches("[aria-label],[aria-labelledby]")) return false;
  const text = comparable(contentOf(element));
  return hasWords(text) && !name.toLowerCase().includes(text);
}

/**
 * Styled checkboxes, radios and file pickers hide the input and leave its label to be clicked.
 * @param {Element} control
 */
function isOperatedByLabel(control) {
  return control.matches("input[type=checkbox],input[type=radio],input[type=file]");
}

/**
 * A heading's link to its own anchor leads nowhere.
 * @param {Element} link
 */
function pointsToItself(link) {
  const anchor = link.closest("[id]")?.getAttribute("id");
  return typeof anchor === "string" && link.getAttribute("href") === `#${anchor}`;
}

/**
 * Most links are named by their text, which then need not be gathered again.
 * @param {Line} line
 */
function textOfLink({ element, name }) {
  const isItsText =
    name === collapse(element.textContent) &&
    !element.matches("[aria-label],[aria-labelledby],[title]");
  return isItsText ? name : contentOf(element);
}
