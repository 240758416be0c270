// Selectors. They are parsed here, not in the hub, so that the runtime can answer on its own.

/**
 * @typedef {{kind: "css" | "text" | "label", value: string}
 *   | {kind: "role", role: string, value?: string}
 *   | {kind: "query", value?: undefined, find: () => Element[]}} Selector
 *
 * @typedef {object} Matches
 * @property {Element[]} elements those that fit best
 * @property {number} fit 2 for a whole name, 1 for a part of one
 */

const MOST_CANDIDATES = 8;
const FIELD_CSS = `input,select,textarea,fieldset,button[id],label button,[contenteditable],[aria-label],[aria-labelledby]`;

/**
 * @param {string} written
 * @returns {Selector}
 * @throws {SyntaxError}
 */
function parseSelector(written) {
  const source = inOwnSpelling(written);
  const find = parseQuery(source);
  if (find) return { kind: "query", find };
  const [, kind, rest] = /^(text|label|role)\s*=(.*)$/s.exec(source) ?? [];
  if (kind === "text" || kind === "label") {
    const value = comparable(unquote(rest.trim()));
    if (!value) throw new SyntaxError(`it has nothing after ${kind}=`);
    return { kind, value };
  }
  if (kind === "role") {
    const [, role, name] = /^\s*([a-z]+)\s*(?:\[\s*name\s*=(.*)\]\s*)?$/is.exec(rest) ?? [];
    if (!role) throw new SyntaxError('a role is written as role=button[name="Save"]');
    return { kind, role: role.toLowerCase(), value: name && comparable(unquote(name.trim())) };
  }
  try {
    document.createDocumentFragment().querySelector(source);
  } catch {
    throw new SyntaxError("it is not valid CSS");
  }
  return { kind: "css", value: source };
}

/**
 * Within quotes a name is written as a snapshot shows it.
 * @param {string} text
 */
function unquote(text) {
  return /^(["'])(.*)\1$/s.exec(text)?.[2].replace(/\\(["'\\])/g, "$1") ?? text;
}

/**
 * What a selector finds in this frame. Hidden elements count only if none is visible.
 * @param {string} source
 */
function matchSelector(source) {
  /** @type {Selector} */
  let selector;
  try {
    selector = parseSelector(source);
  } catch (error) {
    return { invalid: /** @type {SyntaxError} */ (error).message };
  }
  const { elements, fit, visible } = bestMatches(selector);
  return {
    fit,
    visible,
    // Several equal texts are read from the first; several equal controls need a choice.
    isChoice: selector.kind !== "css" && elements.some((element) => isControl(element)),
    count: elements.length,
    candidates: elements.slice(0, MOST_CANDIDATES).map(publishCandidate),
  };
}

/** @param {Element} element */
function publishCandidate(element) {
  const line = summaryOf(element);
  return { ...publish(line), place: wordsFor(contextOf(element, line.name).texts) };
}

/**
 * @param {Selector} selector
 * @returns {Matches & {visible: boolean}}
 */
function bestMatches(selector) {
  if (selector.kind === "css") {
    /** @type {Element[]} */
    let hidden = [];
    for (const match of queryDeep(selector.value)) {
      const element = (match.matches(CODE_INPUT_CSS) && codeEditorFor(match)) || match;
      if (isReachable(element)) return { elements: [element], fit: 2, visible: true };
      if (hidden.length === 0) hidden = [element];
    }
    return { elements: hidden, fit: 2, visible: false };
  }

  if (selector.kind === "query") {
    const all = selector.find();
    const shown = all.filter(isReachable);
    return {
      elements: distinct(shown.length > 0 ? shown : all),
      fit: 2,
      visible: shown.length > 0,
    };
  }

  const tied = namedElements(selector);
  const named = selector.kind === "label" ? withCaptioned(tied, selector.value) : tied;
  const visible = named.filter(({ element }) => isReachable(element));
  if (selector.kind === "text" && !visible.some(({ name }) => name === selector.value))
    visible.push(...controlsLabelled(selector.value));
  const modal = visible.length > 1 ? openModal() : undefined;
  const inModal = visible.filter(({ element }) => modal && encloses(modal, element));
  const pool = visible.length > 0 ? visible : named;
  const fitOf = (/** @type {{name: string}} */ { name }) =>
    selector.value === undefined ||
    name.replace(/\s*[:*]+$/, "") === selector.value ||
    name === selector.value
      ? 2
      : 1;
  const fit = pool.some((match) => fitOf(match) === 2) ? 2 : 1;

  const best = pool.filter((match) => fitOf(match) === fit);
  const front = best.filter((match) => inModal.includes(match));
  const all = [...new Set((front.length > 0 ? front : best).map((match) => match.element))];
  const elements = selector.kind === "label" ? distinctFields(all) : all;
  const controls = elements.filter((element) => isControl(element));
  return {
    elements: distinct(controls.length > 0 ? controls : elements),
    fit,
    visible: pool === visible,
  };
}

/**
 * Links with one name and one address are the same choice.
 * @param {Element[]} elements
 */
function distinct(elements) {
  const addressOf = (/** @type {Element} */ link) =>
    /^(#|javascript:|$)/.test(link.getAttribute("href") ?? "") ? null : link.getAttribute("href");
  const address = elements.length > 1 && addressOf(elements[0]);
  return address && elements.every((link) => addressOf(link) === address)
    ? [elements[0]]
    : elements;
}

/** @param {Element} element */
function isReachable(element) {
  return isShown(element) || isShown(surfaceOf(element));
}

/**
 * @param {Exclude<Selector, {kind: "query"}>} selector
 * @returns {{element: Element, name: string}[]}
 */
function namedElements(selector) {
  const needle = selector.value ?? "";
  if (selector.kind === "text") return elementsWithText(needle);
  const pool =
    selector.kind === "role"
      ? [...queryDeep(CONTROL_ROLES.has(selector.role) ? CONTROL_CSS : "*")].filter(
          (element) => roleOf(element) === selector.role,
        )
      : [...queryDeep(FIELD_CSS)].filter(
          (field) => field.localName !== "button" || givenNameOf(field),
        );
  return pool
    .map((match) => {
      const element = codeEditorFor(match) ?? match;
      const role = roleOf(element);
      const byText = role === "row" || role === "listitem" || MESSAGE_ROLES.has(role);
      return { element, name: nameOf(element, byText ? "clickable" : role).toLowerCase() };
    })
    .filter(({ name }) => name.includes(needle));
}

/**
 * The innermost elements that hold the text, each replaced by the control that it is part of.
 * @param {string} needle
 */
function elementsWithText(needle) {
  const squeeze = (/** @type {string | null} */ text) =>
    (text ?? "").replace(/\s+/g, "").toLowerCase();
  const squeezed = squeeze(needle);
  /** @type {{element: Element, name: string}[]} */
  const found = [];

  /** @param {ParentNode} parent */
  const search = (parent) => {
    const before = found.length;
    for (let child = parent.firstElementChild; child; child = child.nextElementSibling) {
      if (UNRENDERED_TAGS.has(child.localName) || child.localName === "textarea") continue;
      if (!squeeze(child.textContent).includes(squeezed) || search(child)) continue;
      const isSeen = child.checkVisibility({ visibilityProperty: true });
      const name = comparable(
        isSeen && child instanceof HTMLElement ? child.innerText : child.textContent,
      );
      const exact = squeeze(name) === squeezed;
      if (name.includes(needle) || exact)
        found.push({ element: child, name: exact ? needle : name });
    }
    return found.length > before;
  };
  /** @param {ParentNode} scope */
  const searchDeep = (scope) => {
    search(scope);
    for (const root of shadowRootsIn(scope)) searchDeep(root);
  };
  searchDeep(document);

  for (const element of queryDeep("input[type=submit],input[type=button],input[type=reset]")) {
    const name = nameOf(element, "button").toLowerCase();
    if (name.includes(needle)) found.push({ element, name });
  }
  return found.map(({ element, name }) => ({ element: controlAround(element), name }));
}

/**
 * The visible controls that a snapshot shows under this whole name, though it is not their text.
 * @param {string} name
 */
function controlsLabelled(name) {
  const labelled = [...queryDeep("[aria-label],[aria-labelledby],[title],[alt]")].filter(
    (element) =>
      element.hasAttribute("aria-labelledby") ||
      ["aria-label", "title", "alt"].some(
        (each) => comparable(element.getAttribute(each)) === name,
      ),
  );
  return labelled
    .map(controlAround)
    .filter((element) => comparable(nameOf(element, shownRoleOf(element))) === name)
    .filter((element) => isControl(element) && isReachable(element))
    .map((element) => ({ element, name }));
}

/** @param {Element} element */
function controlAround(element) {
  for (const step of lineageOf(element).slice(0, 5)) {
    if (step instanceof HTMLLabelElement && step.control) return step.control;
    if (isControl(step, roleOf(step)) && !isEditor(step)) return step;
  }
  return element;
}

/**
 * What a ref stands for now.
 * @param {number} id
 */
function matchRef(id) {
  const followed = followRef(id);
  if (followed instanceof Element) {
    const line = { ...publishSummary(followed), handle: [...refOwner, id] };
    return { visible: isReachable(followed), count: 1, candidates: [line] };
  }
  const { was, now, removed } = followed;
  const place = wordsFor(was.context);
  return {
    retired: { was: { role: was.role || "text", name: was.name, place }, removed },
    candidates: now.slice(0, MOST_CANDIDATES).map(publishCandidate),
  };
}
