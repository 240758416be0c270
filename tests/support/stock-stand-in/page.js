// The stand-in's commands in a page. Each reports success without looking at what came of it.

/** It is injected by itself, so it uses nothing from outside. */
export async function inPage(command, params) {
  const all = (selector) => {
    if (!selector.startsWith("text=")) return [...document.querySelectorAll(selector)];
    const reads = (each) => each.textContent.trim() === selector.slice(5);
    return [...document.body.querySelectorAll("*")].filter(reads).slice(-1);
  };
  const one = (selector = params.selector) => {
    const [first] = all(selector);
    if (!first) throw new Error(`Element not found: ${selector}`);
    return first;
  };
  const describe = (element, names = params.attributes ?? ["id", "type", "name", "value"]) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    const present = names.filter((name) => element.hasAttribute(name));
    return {
      tag: element.localName,
      text: element.textContent.trim().slice(0, 200),
      attributes: Object.fromEntries(present.map((name) => [name, element.getAttribute(name)])),
      rect: { x, y, width, height },
    };
  };
  const raise = (element, Kind, types, details) => {
    for (const type of types)
      element.dispatchEvent(new Kind(type, { bubbles: true, cancelable: true, ...details }));
  };
  const assign = (field, value) => {
    field[field.isContentEditable ? "textContent" : "value"] = value;
    raise(field, Event, ["input", "change"]);
  };
  const glide = (element) => element.scrollIntoView({ behavior: "smooth", block: "center" });
  const CLICK = ["mousedown", "mouseup", "click"];

  const commands = {
    // The point is taken before the scrolling has ended.
    aim() {
      if (!params.selector) return { x: params.x, y: params.y };
      glide(one());
      const { x, y, width, height } = one().getBoundingClientRect();
      return { x: x + width / 2, y: y + height / 2, isLink: Boolean(one().closest("a")) };
    },
    mouse_click() {
      const { x, y } = commands.aim();
      raise(document.elementFromPoint(x, y) ?? document.body, MouseEvent, CLICK);
      return { success: true, x, y, trusted: false };
    },
    click: () => raise(one(), MouseEvent, CLICK),
    hover: () => raise(one(), MouseEvent, ["mouseover"]),
    focus: () => one().focus(),
    keypress: () => raise(document.activeElement, KeyboardEvent, ["keydown", "keyup"], params),
    type: () => assign(one(), (params.clearFirst ? "" : (one().value ?? "")) + params.text),
    set_value: () => assign(one(), params.value),
    select: () => assign(one(), params.value),
    submit_form: () => one().closest("form").requestSubmit(),
    scroll() {
      if (params.selector) return glide(one());
      const top = (params.amount ?? 300) * (params.direction === "up" ? -1 : 1);
      scrollBy({ top, behavior: "smooth" });
    },
    back: () => history.back(),
    forward: () => history.forward(),
    clipboard_write() {
      if (!document.hasFocus()) throw new Error("Document is not focused.");
      document.body.dataset.copied = params.text;
    },
    get_value: () => ({ value: one().value ?? "", type: one().type ?? one().localName }),
    read_page: () => ({ content: one(params.selector ?? "body").textContent, url: location.href }),
    query_selector: () => ({
      elements: all(params.selector)
        .slice(0, params.limit ?? 20)
        .map((each) => describe(each)),
    }),
    element_from_point() {
      const element = document.elementFromPoint(params.x, params.y);
      return element ? { found: true, ...describe(element) } : { found: false };
    },
    // What a hidden ancestor hides counts as visible.
    wait_for: () => ({ found: all(params.selector).length > 0, elapsed: 0 }),
  };
  try {
    if (!commands[command]) throw new Error(`Unknown command: browser_${command}`);
    return { data: commands[command]() ?? { success: true } };
  } catch (error) {
    return { error: error.message };
  }
}
