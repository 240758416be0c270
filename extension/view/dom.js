// Building the page. Strings become text nodes and attribute values here, never markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | undefined>} attributes
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) made.setAttribute(name, value);
  }
  fill(made, ...children);
  return made;
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((child) => child || []));
}

/**
 * It takes no press while it has `aria-disabled`.
 * @param {Record<string, string | undefined>} attributes
 * @param {(click: MouseEvent) => unknown} onPress
 * @param {Child[]} children
 */
export function button(attributes, onPress, ...children) {
  const made = element("button", { type: "button", ...attributes }, ...children);
  made.addEventListener("click", (click) => made.ariaDisabled === "true" || onPress(click));
  return made;
}

/**
 * Gives a parent these children. Those that it keeps are moved only if they are out of order, and
 * the focus stays where it was.
 * @param {Element} parent
 * @param {(Element | "" | false | undefined)[]} given
 */
export function arrange(parent, given) {
  const children = given.flatMap((child) => child || []);
  const [focused, wanted] = [document.activeElement, new Set(children)];
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
  if (focused instanceof HTMLElement && focused !== document.activeElement) {
    focused.focus({ preventScroll: true });
  }
}

/**
 * Calls back each time that an element comes near the visible part of the page.
 * @param {Element} target
 * @param {() => void} onNear
 */
export function whenNear(target, onNear) {
  // Not every browser has `scrollMargin`. Without it this is told a little later.
  const options = { rootMargin: "400px", scrollMargin: "400px" };
  const observer = new IntersectionObserver((entries) => {
    if (entries.some((entry) => entry.isIntersecting)) onNear();
  }, options);
  observer.observe(target);
  return observer;
}

/** @param {unknown} error */
export function causeOf(error) {
  return error instanceof Error ? error.message : String(error);
}
