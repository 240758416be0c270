// One node of the page as the agent sees it. The hub turns these into text.

/**
 * @typedef {object} Line
 * @property {Element} element the control, or the block that holds the text
 * @property {number} depth
 * @property {string} role "" for prose
 * @property {string} name
 * @property {boolean} [hasRef]
 * @property {number} [part] which of its block's runs of prose this is
 * @property {string} [value]
 * @property {string[]} [states]
 * @property {string[]} [options]
 * @property {string} [hint] a clue to a control that has no name
 * @property {string} [look] a few words on how it looks, which do not count in a comparison
 * @property {Line[]} [cells] for a grid's row
 * @property {boolean} [isPartial] a grid or list of which only some rows are drawn
 */

const LONGEST_VALUE = 300;
const MOST_OPTIONS = 25;
const TYPES_WORTH_NAMING = wordSet("date time datetime-local month week color file");

/** Stays a password when a "show password" button changes its type. */
const passwordFields = new WeakSet();

/** @param {Element} element */
function isPassword(element) {
  if (!(element instanceof HTMLInputElement)) return passwordFields.has(element);
  // A combobox asks for a new password only to keep the browser's own suggestions away.
  const purpose = element.getAttribute("role") === "combobox" ? "" : element.autocomplete;
  const isMarked = element.type === "password" || /(current|new)-password/.test(purpose);
  if (isMarked) passwordFields.add(element);
  return passwordFields.has(element);
}

/**
 * @param {Element} element
 * @param {string} role
 * @returns {Line}
 */
function lineOf(element, role = shownRoleOf(element)) {
  const name = nameOf(element, role);
  /** @type {Line} */
  const line = { element, depth: 0, role, name, hasRef: true, states: statesOf(element, role) };
  const value = isPassword(element) ? "" : shownValueOf(element, role);
  if (value) line.value = clip(value, LONGEST_VALUE);
  if (value.length > LONGEST_VALUE) line.states?.push(`(${value.length} characters)`);
  if (element instanceof HTMLSelectElement) {
    line.options = [...element.options].slice(0, MOST_OPTIONS).map(optionLabel);
    if (element.length > MOST_OPTIONS)
      line.states?.push(`(${element.length} options; its own snapshot lists all)`);
  }
  if (isCodeEditor(element)) line.states?.push("code editor");
  else if (!name && isControl(element, role))
    line.hint = hintOf(element, NAMED_BY_CONTENT.has(role));
  return line;
}

/**
 * A line for any element: one that has no name is known by its text.
 * @param {Element} element
 */
function summaryOf(element) {
  const line = lineOf(element);
  if (!line.name && !isControl(element, line.role)) line.name = clip(contentOf(element), 60);
  if (!line.role) line.role = line.name ? "text" : "element";
  if (!line.name && !isCodeEditor(element)) line.hint = hintOf(element);
  return line;
}

/** @param {HTMLOptionElement} option */
function optionLabel(option) {
  return clip(collapse(option.label), 80);
}

/**
 * @param {Element} element
 * @param {string} role
 */
function shownValueOf(element, role) {
  if (element instanceof HTMLSelectElement) {
    return [...element.selectedOptions].map(optionLabel).join(", ");
  }
  if (element instanceof HTMLInputElement) {
    if (element.type === "file") return [...(element.files ?? [])].map((f) => f.name).join(", ");
    return role === "button" || isToggle(element) ? "" : element.value;
  }
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) {
    return element.hasAttribute("value") ? `${element.value} of ${element.max}` : "";
  }
  if (element instanceof HTMLTextAreaElement || role === "textbox") return textIn(element);
  if (role === "combobox") return contentOf(element);
  return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? "";
}

/**
 * What a field or editor holds.
 * @param {Element} element
 */
function textIn(element) {
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    return element.value;
  }
  if (isCodeEditor(element)) return drawnCodeOf(element);
  // An editor keeps a line in each paragraph, pads with no-break spaces, and adds a break for its caret.
  const paragraphs = element.querySelectorAll(":scope > p");
  const isLines = paragraphs.length > 0 && paragraphs.length === element.childNodes.length;
  const texts = [...(isLines ? paragraphs : [element])].map((part) =>
    part instanceof HTMLElement ? part.innerText.replace(/\n+$/, "") : "",
  );
  return texts.join("\n").replaceAll("\u00a0", " ");
}

/** @param {Element} element */
function isToggle(element) {
  if (element instanceof HTMLInputElement) return /^(checkbox|radio)$/.test(element.type);
  return /^(checkbox|radio|switch|menuitemcheckbox|menuitemradio)$/.test(roleOf(element));
}

/** @param {Element} element */
function isChecked(element) {
  // A page that draws its own switch may keep only the attribute up to date.
  const isOverruled = element.matches("[role=switch][aria-checked]");
  if (element instanceof HTMLInputElement && !isOverruled) return element.checked;
  return element.getAttribute("aria-checked") === "true";
}

/** @param {Element} element */
function isDisabled(element) {
  if (element.matches(":disabled") || element.closest("[aria-disabled=true]")) return true;
  // A link cannot be disabled, so style sheets make it ignore the pointer.
  return (
    element.closest(".disabled") !== null && getComputedStyle(element).pointerEvents === "none"
  );
}

/** @param {Element} element */
function isReadOnly(element) {
  const input = (isCodeEditor(element) && codeInputOf(element)) || element;
  return input.matches(
    "input[readonly],textarea[readonly],[aria-readonly=true],.cm-content[contenteditable=false]",
  );
}

/**
 * @param {Element} element
 * @param {string} role
 */
function statesOf(element, role) {
  const states = [];
  const aria = (/** @type {string} */ name) => element.getAttribute(`aria-${name}`);
  if (isPassword(element)) states.push(textIn(element) ? "password filled" : "password");
  else if (element instanceof HTMLInputElement && TYPES_WORTH_NAMING.has(element.type))
    states.push(element.type);
  if (isToggle(element)) {
    if (aria("checked") === "mixed" || element.matches("[type=checkbox]:indeterminate")) {
      states.push("mixed");
    } else states.push(isChecked(element) ? "checked" : "unchecked");
  }
  const details = element.localName === "summary" ? element.parentElement : null;
  const expanded = details ? String(details.hasAttribute("open")) : aria("expanded");
  if (expanded) states.push(expanded === "true" ? "expanded" : "collapsed");
  if (aria("pressed") === "true") states.push("pressed");
  if (aria("selected") === "true") states.push("selected");
  if (aria("current") && aria("current") !== "false") states.push("current");
  if (!isControl(element, role)) return states;

  const popup = aria("haspopup")?.replace("true", "menu") ?? "";
  if (/^(menu|listbox|tree|grid|dialog)$/.test(popup) && role !== "combobox") {
    if (role.startsWith("menuitem")) states.push("has submenu");
    else if (!expanded) states.push(`has ${popup}`);
  }
  const order = element.closest("[aria-sort]")?.getAttribute("aria-sort");
  if (order === "ascending" || order === "descending") states.push(order);
  if (isDisabled(element)) states.push("disabled");
  if (isReadOnly(element)) states.push("readonly");
  if (element.hasAttribute("required") || aria("required") === "true") states.push("required");
  if (aria("invalid") === "true" || element.matches(":user-invalid")) states.push("invalid");
  return states;
}

/**
 * Equal for two lines that read the same.
 * @param {Line} line
 */
function wordingOf(line) {
  const cells = line.cells?.map((cell) => cell.states?.join(" "));
  return [line.role, line.name, line.value, line.states, line.options, cells].join("\u0000");
}

/**
 * A little under the length of the line as text, so that a walk never stops short of a budget.
 * @param {Line} line
 */
function lengthOf(line) {
  const words = line.role.length + line.name.length + (line.value?.length ?? 0);
  return line.depth * 2 + words + (line.hasRef ? 6 : 1);
}

/** @type {WeakMap<Element, number>} */
const elementNumbers = new WeakMap();
let lastElementNumber = 0;

/**
 * Equal for two lines in the same place of this document, whatever they say.
 * @param {Line} line
 */
function keyOf(line) {
  if (!elementNumbers.has(line.element)) elementNumbers.set(line.element, ++lastElementNumber);
  return `${refOwner[1]}.${elementNumbers.get(line.element)}.${line.part ?? 0}`;
}

/**
 * The line as the hub receives it.
 * @param {Line} line
 */
function publish(line) {
  const { cells, ...own } = line;
  return { ...publishAlone(own), cells: line.hasRef ? cells?.map(publishAlone) : undefined };
}

/** @param {Line} line */
function publishAlone(line) {
  const { element, hasRef, part: _part, ...shown } = line;
  return {
    ...shown,
    key: keyOf(line),
    handle: hasRef ? handleOf(element) : undefined,
    frame: frameIds.get(element),
    isPassword: passwordFields.has(element) || undefined,
  };
}

/** @param {Element} element */
function publishSummary(element) {
  return publish(summaryOf(element));
}
