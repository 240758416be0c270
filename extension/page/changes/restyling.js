// Why things look different: what an action itself restyled, as against what only followed the
// pointer or the focus, or keeps changing by itself.

const HOVER_EVENTS = "pointerover pointerout pointermove mouseover mouseout mousemove".split(" ");
const FOCUS_EVENTS = ["focus", "blur", "focusin", "focusout"];
const MOST_RESTYLED = 300;

const restyling = {
  /** @type {"idle" | "begun" | "hovering" | "pressed"} How far the action's input has got. */
  phase: "idle",
  /** @type {Event | undefined} The latest event that moved the pointer or the focus. */
  event: undefined,
  /** @type {Map<Element, Map<string, string | null>>} Attributes as they were before the action. */
  attributes: new Map(),
  /** @type {Set<Node>} What the action added, removed or ticked. */
  nodes: new Set(),
  /** @type {Set<Node>} What it added to or removed from. */
  holders: new Set(),
  /** @type {Set<Node>} What scripts changed for the pointer or the focus. */
  followers: new Set(),
  /** @type {WeakMap<Node, {count: number, at: number}>} Changes made between actions. */
  unprompted: new WeakMap(),
};

/** @param {"idle" | "begun"} phase */
function resetRestyling(phase) {
  restyling.phase = phase;
  restyling.event = undefined;
  for (const noted of [
    restyling.attributes,
    restyling.nodes,
    restyling.holders,
    restyling.followers,
  ])
    noted.clear();
  if (phase === "idle" || !runsScripts()) return;
  // Added each time, since `document.open()` drops a window's listeners.
  for (const type of [
    ...HOVER_EVENTS,
    ...FOCUS_EVENTS,
    "pointerdown",
    "keydown",
    "beforeinput",
    "change",
  ])
    addEventListener(type, noteInputPhase, { capture: true, passive: true });
}

/** @param {Event} event */
function noteInputPhase(event) {
  if (restyling.phase === "idle") return;
  endBurst();
  if (FOCUS_EVENTS.includes(event.type)) restyling.event = event;
  else if (event instanceof MouseEvent && event.type !== "pointerdown" && event.buttons === 0) {
    restyling.event = event;
    if (restyling.phase === "begun") restyling.phase = "hovering";
  } else restyling.phase = "pressed";
  const [target] = event.composedPath();
  // `:checked` restyles what is beside the box.
  if (event.type === "change" && target instanceof Element && isToggle(target))
    restyling.nodes.add(parentOf(target) ?? target);
}

/** Whether what the page changes now only follows the pointer or the focus. */
function followsAttention() {
  const { phase, event } = restyling;
  return phase === "hovering" || (event !== undefined && event.eventPhase !== Event.NONE);
}

/**
 * @param {Mutation[]} records
 * @param {unknown} cause the hook's word for what made them
 * @param {boolean} follows see `followsAttention`
 */
function noteRestyling(records, cause, follows) {
  const { phase, attributes, unprompted } = restyling;
  const now = performance.now();
  for (const record of records.slice(0, MOST_CHANGED_NODES)) {
    const { element } = record;
    if (!element) continue;
    if (phase === "idle" || cause === "repeating") {
      const last = unprompted.get(element);
      if (last?.at === now) continue;
      const count = last && now - last.at < 2000 ? last.count + 1 : 1;
      unprompted.set(element, { count: cause === "repeating" ? 3 : count, at: now });
      continue;
    }
    if (cause === "action" && !follows) unprompted.delete(element);
    if (record.attributeName === null) {
      const noted = follows ? restyling.followers : restyling.nodes;
      for (const node of record.addedNodes) noted.add(node);
      for (const node of record.removedNodes) noted.add(node);
      if (!follows) restyling.holders.add(element);
    } else if (follows) restyling.followers.add(element);
    else if (attributes.has(element) || attributes.size < MOST_RESTYLED) {
      const earlier = attributes.get(element) ?? new Map();
      if (!earlier.has(record.attributeName)) earlier.set(record.attributeName, record.oldValue);
      attributes.set(element, earlier);
    }
  }
}

/** @param {Element} element */
function isRestless(element) {
  const last = restyling.unprompted.get(element);
  return last !== undefined && last.count >= 3 && performance.now() - last.at < 2000;
}

/**
 * Words for each change of markup that the action made to an element and that bears on its look.
 * @param {Element} element
 * @param {boolean} hasFocusMoved
 */
function restylesOf(element, hasFocusMoved) {
  const isPage = element === document.body || element === document.documentElement;
  const fleeting = hasFocusMoved && !isPage ? /hover|focus/i : /hover|focus-?(visible|ring)/i;
  /** @param {string} name @param {string} marker */
  const counts = (name, marker) => {
    if (fleeting.test(name)) restyling.followers.add(element);
    return !fleeting.test(name) && stylesDependOn(element, marker);
  };
  return [...(restyling.attributes.get(element) ?? [])].flatMap(([name, before]) => {
    const now = element.getAttribute(name);
    if (now === before) return [];
    if (name === "style") return differsInSight(before ?? "", now ?? "") ? ["restyled"] : [];
    if (name !== "class") {
      const isDrawn = element instanceof SVGElement && !/^(aria-|data-|tabindex|id$)/.test(name);
      const isPlain =
        isDrawn || /^(src|srcset|hidden|open|width|height|dir|placeholder)$/.test(name);
      return isPlain || counts(name, `[${name}`) ? ["restyled"] : [];
    }
    const [had, has] = [wordSet(before ?? ""), wordSet(now ?? "")];
    return [...has.difference(had), ...had.difference(has)]
      .filter((each) => each && counts(each, `.${CSS.escape(each)}`))
      .map((each) => `${has.has(each) ? "" : "no "}class ${quoted(each)}`);
  });
}

/**
 * @param {string} before an inline style
 * @param {string} now
 */
function differsInSight(before, now) {
  const [old, current] = [before, now].map(
    (style) => new Set(style.split(";").map((part) => part.replace(/\s+/g, ""))),
  );
  return [...old.symmetricDifference(current)].some((part) => part && !UNSEEN_PROPERTY.test(part));
}

/** The elements that have the pointer or the focus in them. */
function attentionNow() {
  const hovered = [];
  for (let /** @type {Element | undefined} */ step = pageRoot(); step; ) {
    hovered.push(step);
    step = hoveredChildOf(step);
  }
  return { hovered: new Set(hovered), focused: new Set(lineageOf(focusedElement())) };
}

/**
 * @param {Element} element
 * @returns {Element | undefined}
 */
function hoveredChildOf(element) {
  const children = childrenOf(element);
  const near = children.length > 400 ? nearViewport(children, 0) : children;
  return near.filter((child) => child instanceof Element).find((child) => child.matches(":hover"));
}
