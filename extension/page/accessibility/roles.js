// Roles, after https://www.w3.org/TR/html-aam-1.0/, with Chromium's choices where that is silent.

const CONTROL_ROLES = wordSet(`
  button link checkbox radio switch textbox searchbox spinbutton combobox slider option tab
  menuitem menuitemcheckbox menuitemradio treeitem clickable`);

const LANDMARK_ROLES = wordSet(
  "main navigation banner contentinfo complementary search region form",
);

const GROUP_ROLES = wordSet(`
  dialog alertdialog article table grid treegrid tablist tabpanel menu menubar listbox tree toolbar
  radiogroup group alert status log tooltip`);

const CELL_ROLES = wordSet("cell gridcell columnheader rowheader");

const OTHER_ROLES = wordSet(`
  heading img row cell gridcell columnheader rowheader list listitem progressbar meter`);

/** @type {Map<string, string>} */
const TAG_ROLES = new Map(
  Object.entries({
    article: "article",
    aside: "complementary",
    audio: "audio",
    button: "button",
    canvas: "canvas",
    dialog: "dialog",
    fieldset: "group",
    form: "form",
    frame: "iframe",
    h1: "heading",
    h2: "heading",
    h3: "heading",
    h4: "heading",
    h5: "heading",
    h6: "heading",
    iframe: "iframe",
    img: "img",
    li: "listitem",
    main: "main",
    meter: "meter",
    nav: "navigation",
    ol: "list",
    option: "option",
    output: "status",
    progress: "progressbar",
    search: "search",
    section: "region",
    summary: "button",
    svg: "img",
    table: "table",
    td: "cell",
    textarea: "textbox",
    th: "columnheader",
    tr: "row",
    ul: "list",
    video: "video",
  }),
);

/** @type {Map<string, string>} */
const INPUT_ROLES = new Map(
  Object.entries({
    button: "button",
    checkbox: "checkbox",
    file: "button",
    hidden: "",
    image: "button",
    number: "spinbutton",
    radio: "radio",
    range: "slider",
    reset: "button",
    search: "searchbox",
    submit: "button",
  }),
);

const HEADING_CSS = "h1,h2,h3,h4,h5,h6,[role=heading]";

const CODE_EDITOR_CSS = ".CodeMirror,.cm-editor,.monaco-editor[data-uri],.ace_editor";

/** Elements that may be controls; `roleOf` has the last word. */
const CONTROL_CSS = `a[href],area,button,input,select,textarea,summary,[role],[contenteditable],
  [onclick],[tabindex],${CODE_EDITOR_CSS}`;

/**
 * The element's role, or "" for a mere wrapper.
 * @param {Element} element
 */
function roleOf(element) {
  const native = nativeRoleOf(element);
  const declared = element.getAttribute("role");
  if (!declared || native === "iframe") return native;
  for (const role of declared.toLowerCase().split(/\s+/)) {
    if (role === "none" || role === "presentation") return CONTROL_ROLES.has(native) ? native : "";
    if (role === "image") return "img";
    if ([CONTROL_ROLES, LANDMARK_ROLES, GROUP_ROLES, OTHER_ROLES].some((set) => set.has(role))) {
      return role;
    }
  }
  return native;
}

/** @param {Element} element */
function nativeRoleOf(element) {
  const tag = element.localName;
  if (tag === "a" || tag === "area") return element.hasAttribute("href") ? "link" : "";
  if (element instanceof HTMLInputElement) {
    return element.list ? "combobox" : (INPUT_ROLES.get(element.type) ?? "textbox");
  }
  if (element instanceof HTMLSelectElement) {
    return element.multiple || element.size > 1 ? "listbox" : "combobox";
  }
  if (tag === "header" || tag === "footer") {
    if (element.parentElement?.closest("article,aside,main,nav,section,dialog")) return "";
    return tag === "header" ? "banner" : "contentinfo";
  }
  return isEditor(element) || isCodeEditor(element) ? "textbox" : (TAG_ROLES.get(tag) ?? "");
}

/**
 * The outermost element of an editable area.
 * @param {Element} element
 * @returns {boolean}
 */
function isEditor(element) {
  if (!element.hasAttribute("contenteditable") && element !== document.body) return false;
  return (
    element instanceof HTMLElement &&
    element.isContentEditable &&
    !element.parentElement?.isContentEditable
  );
}

/**
 * Like `roleOf`, and a wrapper that acts as a control is "clickable".
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function shownRoleOf(element, style = getComputedStyle(element)) {
  const role = roleOf(element);
  const mayBeClickable =
    role === "" || role === "listitem" || role === "img" || CELL_ROLES.has(role);
  if (!mayBeClickable || !looksClickable(element, style)) return role;
  if (role !== "") return "clickable";
  // A web component that is nothing but a button.
  const inner = [...(shadowOf(element)?.children ?? [])].filter(
    (child) => child.localName !== "style",
  );
  if (inner.length === 1 && inner[0].localName === "button" && element.hasAttribute("tabindex"))
    return "button";
  return element.localName === "a" ? "link" : "clickable";
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function looksClickable(element, style) {
  if (element === document.body || element === document.documentElement) return false;
  if (element instanceof HTMLLabelElement && element.control) return false;
  const isDivider =
    element.matches("[role=separator],li[role=presentation]") && !element.textContent?.trim();
  return !isDivider && invitesClicks(element, style) && !onlyWrapsControl(element);
}

/** @param {Element} element */
function onlyWrapsControl(element) {
  const inner = element.querySelector("a[href],button");
  return inner !== null && collapse(inner.textContent) === collapse(element.textContent);
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function invitesClicks(element, style) {
  if (element.hasAttribute("onclick") || element.getAttribute("draggable") === "true") return true;
  if (isWorkedByListener(element)) return true;
  if (element.matches("[aria-haspopup]:not([aria-haspopup=false])")) return true;
  // Scrollers and code blocks are also made focusable, for the keyboard's sake.
  const isTabStop = element.getAttribute("tabindex") === "0" && !element.matches("pre,code");
  if (isTabStop && isBrief(element, 60) && boxesOf(element).length > 0) return true;
  return startsPointerCursor(element, style);
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function startsPointerCursor(element, style) {
  if (style.cursor !== "pointer") return false;
  const parent = parentOf(element);
  return !parent || getComputedStyle(parent).cursor !== "pointer";
}

/**
 * @param {Element} element
 * @param {string} role
 */
function isControl(element, role = shownRoleOf(element)) {
  return CONTROL_ROLES.has(role) || element instanceof HTMLSelectElement;
}

/** @param {Element} element */
function headingLevelOf(element) {
  return Number(element.getAttribute("aria-level") ?? element.localName[1]) || 2;
}
