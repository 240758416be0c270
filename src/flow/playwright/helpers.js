// What an exported test may call. It gets those that it needs, so none has an empty line.

import { expect } from "@playwright/test";

/** A whole text, whatever its case and spacing. A regular expression among its parts stays one. */
export function like(...parts) {
  const escaped = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replace(/\s+/g, "\\s+");
  const body = parts.map((part) => part.source ?? escaped(part)).join("");
  return new RegExp(`^[\\s\\p{Co}]*${body}[\\s:*\\p{Co}]*$`, "iu");
}

/** The only one of these controls that has these texts around it. */
export async function within(controls, ...levels) {
  const placesOf = (all, levels) => {
    const roles = {
      MAIN: "main",
      NAV: "navigation",
      HEADER: "banner",
      FOOTER: "contentinfo",
      ASIDE: "complementary",
      SEARCH: "search",
    };
    const textsIn = (holder) =>
      [holder, ...holder.querySelectorAll("*")].flatMap((element) => {
        const own = [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE);
        const isPart = /\p{L}/u.test(
          element.nextSibling?.data ?? element.previousSibling?.data ?? "",
        );
        const role = element.role ?? roles[element.tagName];
        const texts = isPart ? [] : [element.textContent, own.map(({ data }) => data).join("")];
        return [...texts, element.ariaLabel, element.value, role];
      });
    return levels
      .reduce((left, sources) => {
        const patterns = sources.map((source) => new RegExp(source, "iu"));
        return left.filter((control) => {
          const isOwn = (holder) =>
            holder && left.every((it) => it === control || !holder.contains(it));
          const isRow = (holder) => sources === levels[0] && holder.matches("tr,li,[role=row]");
          const texts = [];
          let holder = control;
          while (
            isOwn(holder.parentElement) &&
            !(isRow(holder) && holder.innerText !== control.innerText)
          )
            holder = holder.parentElement;
          for (let before = holder.previousSibling; before; before = before.previousSibling) {
            if (left.some((other) => before.contains(other))) break;
            if (!isRow(holder) && !before.firstElementChild) texts.push(before.textContent);
          }
          texts.push(...textsIn(holder));
          return patterns.every((pattern) => texts.some((text) => pattern.test(text ?? "")));
        });
      }, all)
      .map((control) => all.indexOf(control));
  };
  const sources = levels.map((patterns) => patterns.map(({ source }) => source));
  let places;
  const look = async () => (places = await controls.evaluateAll(placesOf, sources));
  await expect.poll(look, { message: `${controls} within ${levels}` }).toHaveLength(1);
  return controls.nth(places[0]);
}

/** Gives a field of any kind its value. */
export async function set(field, value) {
  const kindOf = (it) => {
    if (it.matches("select")) return "select";
    if (it.matches("[type=checkbox],[type=radio],[role=checkbox],[role=radio],[role=switch]"))
      return "box";
    if (it.querySelector("[type=radio],[role=radio]")) return "group";
    if (!it.matches(":read-write,[type=range],[type=color]")) return "list";
    return it.role === "combobox" ? "search" : "text";
  };
  const kind = await field.evaluate(kindOf);
  if (kind === "select") return field.selectOption(value);
  if (kind === "box") return field.setChecked(/^(true|on|yes|1)$/i.test(value));
  if (kind === "group") return field.getByRole("radio", { name: like(value) }).check();
  if (kind === "text") return field.fill(value);
  const page = field.page();
  for (const name of [value].flat()) {
    // A widget may lay a part of its own over the one that was named.
    await field.click({ force: true });
    if (kind === "search") await field.fill(name);
    const ways = [like(name), like(name, /\s*[(,].*/)].flatMap((pattern) => [
      page.getByRole("option", { name: pattern }).filter({ visible: true }),
      page.getByText(pattern).filter({ visible: true }),
    ]);
    await ways
      .reduce((all, way) => all.or(way))
      .first()
      .waitFor();
    const counts = await Promise.all(ways.map((way) => way.count()));
    await ways[counts.findIndex(Boolean)].last().click();
  }
}

/** Sends a field's form by its button, or else by Enter. */
export async function submit(field) {
  const buttons = field.locator("xpath=ancestor::form").locator("button:not([type]),[type=submit]");
  await ((await buttons.first().isVisible()) ? buttons.first().click() : field.press("Enter"));
}

/** Clicks a control unless it is in a state already, such as "expanded" or "not pressed". */
export async function bringTo(control, state) {
  const isIn = (element, state) => {
    const name = state.replace("not ", "").replace("collapsed", "expanded");
    const value =
      element.getAttribute(`aria-${name}`) ?? String(element.parentElement.open ?? false);
    return (value !== "false") === (name === state);
  };
  const element = await control.elementHandle();
  if (!(await element.evaluate(isIn, state))) await element.click();
  await expect.poll(() => element.evaluate(isIn, state), { message: state }).toBe(true);
}

/** Gives files to an input, or to the button that opens one. */
export async function upload(target, files) {
  if (await target.evaluate((it) => it.type === "file")) return target.setInputFiles(files);
  const [chooser] = await Promise.all([target.page().waitForEvent("filechooser"), target.click()]);
  await chooser.setFiles(files);
}

/** Waits until the page has a line, a cell or a name that fits, or until it has none. */
export async function shows(page, pattern, isWanted = true) {
  const hasText = ([source, withValues]) => {
    const texts = [...document.querySelectorAll("body, body *")].flatMap((element) => {
      if (!element.checkVisibility()) return [];
      const own = [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE);
      const text = element.childElementCount < 12 ? element.innerText : "";
      return [
        text,
        own.map(({ data }) => data).join(""),
        element.ariaLabel,
        withValues ? element.value : "",
      ];
    });
    return texts.some((text) => new RegExp(source, "iu").test(text ?? ""));
  };
  const inFrame = (frame) =>
    frame.evaluate(hasText, [pattern.source, isWanted]).catch(() => !isWanted);
  const look = async () => (await Promise.all(page.frames().map(inFrame))).includes(true);
  await expect.poll(look, { message: `the page shows ${pattern}` }).toBe(isWanted);
}

/** Waits for an address in this tab or a new one, and returns that tab. */
export async function tabAt(page, pattern) {
  const isThere = (tab) => {
    const { origin, pathname, search, hash } = new URL(tab.url() || "about:blank");
    const paths = [pathname, pathname.replace(/\/$/, ""), `${pathname}/`];
    const ends = ["", search, hash.split("?")[0]];
    return paths.some((path) => ends.some((end) => pattern.test(decodeURI(origin + path + end))));
  };
  const find = () => [page, page.context().pages().at(-1)].find(isThere);
  await expect.poll(() => (find() ? true : page.url()), { message: `at ${pattern}` }).toBe(true);
  await find().waitForLoadState();
  return find();
}

/** An input as text within a script's string. */
export function inScript(text) {
  const escaped = (unit) => `\\u{${unit.codePointAt(0).toString(16)}}`;
  return /^\d*$/.test(text) ? text : text.replace(/[^a-z\d ]/giu, escaped);
}

/** The frame that has this title, name or path. */
export async function frameOf(page, pattern) {
  const namesOf = (it) => [it.title, it.ariaLabel, it.name, URL.parse(it.src)?.pathname, ""];
  let found;
  const look = async () => {
    for (const frame of page.frames().slice(1)) {
      const names = await (await frame.frameElement()).evaluate(namesOf);
      if (names.some((name) => pattern.test(name ?? "\0"))) found ??= frame;
    }
    return found;
  };
  await expect.poll(look, { message: `a frame ${pattern}` }).toBeTruthy();
  return found;
}

/** Answers the requests that fit a glob. With no answer it ends that mock, and with no glob all. */
export async function mock(context, glob, answer) {
  context.mocks ??= new Map();
  for (const [other, fits] of context.mocks)
    if (other === (glob ?? other)) await context.unroute(fits);
  if (!answer) return;
  const decoded = (text) =>
    text.replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex"));
  let depth = 0;
  const source = decoded(glob).replace(/[^\w\s]/g, (sign) => {
    depth += (sign === "{") - (sign === "}");
    return { "*": ".*", "{": "(?:", "}": ")", ",": depth ? "|" : "," }[sign] ?? `\\${sign}`;
  });
  const start = /^\*|:\/\//.test(glob) ? "" : glob.startsWith("/") ? "[a-z]+://[^/]*" : "[^?]*/";
  const pattern = new RegExp(`^${start}${source}/?$`, "s");
  const fits = (url) => pattern.test(decoded(url.href.split(glob.includes("?") ? "#" : /[?#]/)[0]));
  const { status, headers, body, abort, delay = 0, times } = answer;
  const type = answer.type ?? (body?.trimStart().startsWith("<") ? "text/html" : "text/plain");
  const respond = async (route) => {
    await new Promise((resolve) => setTimeout(resolve, delay));
    if (abort) return route.abort();
    if ((status ?? headers ?? body) === undefined) return route.continue();
    const all = { "content-type": `${type}; charset=utf-8`, ...headers };
    return route.fulfill({ status, headers: all, body: body ?? "" });
  };
  context.mocks.set(glob, fits);
  await context.route(fits, respond, { times });
}

/** An input that has no default. */
export function required(variable) {
  if (process.env[variable] === undefined) throw new Error(`Set ${variable}.`);
  return process.env[variable];
}
