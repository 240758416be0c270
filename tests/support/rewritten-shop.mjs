// One shop, written anew for each seed: other ids, classes, wrappers, banners, orders and rows.

import { Dice } from "./dice.mjs";

export const LAYOUTS = ["table", "list", "cards", "strips", "panels"];
export const PRODUCTS = ["Lamp", "Kelp rope", "Coral hook", "Tide clock", "Net 2"];

const LOOKALIKES = [
  (name) => `${name} oil`,
  (name) => `Desk ${name}`,
  (name) => `${name} (old)`,
  (name) => `${name} 2`,
  (name) => `${name}, large`,
  (name) => `${name}s`,
  (name) => `<mark>${name}</mark> shade`,
  (name) => `<b>${name}</b> kit`,
];

const SCRIPT = `<script>
  const tell = (what, row) => fetch("/did", { method: "POST", body: JSON.stringify([what, row.name]) });
  const say = (text) => (document.querySelector("[role=status]").textContent = text);
  const box = document.querySelector("dialog");
  function count(row, field) {
    tell("count " + field.value, row);
  }
  function ask(row) {
    tell("ask", row);
    box.querySelector("h2").textContent = "Order " + row.name + "?";
    box.querySelector("button").onclick = async () => {
      await tell("order", row);
      box.close();
      say("Order " + (1000 + Math.floor(Math.random() * 9000)) + " is placed for " + row.name);
    };
    box.showModal();
  }
</script>`;

/** Without a seed it is the page on which a flow is recorded. */
export function shop(layout, wanted, seed) {
  const dice = new Dice(seed ?? 0);
  const may = (count) => seed !== undefined && dice.oneIn(count);
  const word = () => `c${dice.below(1e9).toString(36)}`;
  const classes = {};
  const named = (name) => {
    classes[name] ??= seed === undefined ? name : word();
    return `class="${classes[name]}"${may(2) ? ` id="${word()}"` : ""}`;
  };
  // A template wraps all rows alike, and a script may wrap any one.
  const habits = {};
  const wrap = (part, html, tag = "div") => {
    habits[part] ??= may(3) ? 1 + dice.below(2) : 0;
    const depth = habits[part] + Number(may(12));
    return `<${tag} ${named(`${part}-wrap`)}>`.repeat(depth) + html + `</${tag}>`.repeat(depth);
  };

  let rows = PRODUCTS.filter((name) => name === wanted || !may(3)).map((html) => ({ html }));
  for (const make of LOOKALIKES) if (may(4)) rows.push({ html: make(wanted) });
  if (may(4)) rows.push({ html: "Bulb", kind: wanted });
  const own = rows.find(({ html }) => html === wanted);
  const fate =
    seed === undefined ? "" : dice.pick(["removed", "sold out", "doubled", ..."       "]);
  if (fate === "removed") rows = rows.filter((row) => row !== own);
  if (fate === "sold out") own.isSoldOut = true;
  if (fate === "doubled") rows.push({ html: wanted });
  // A search may leave a single row.
  if (may(8)) rows = [...rows.filter(({ html }) => html === wanted), ...rows.slice(-1)];
  rows = [...new Set(rows)];
  if (seed !== undefined)
    rows = rows
      .map((row) => [dice.below(1000), row])
      .sort(([a], [b]) => a - b)
      .map(([, row]) => row);

  const draw = ({ html, kind = dice.pick(["Gear", "Light"]), isSoldOut }) => {
    const row = `{ name: '${html.replace(/<.*?>/g, "")}' }`;
    const [name, price] = [wrap("name", html, "span"), `$${1 + dice.below(90)}`];
    const controls = isSoldOut
      ? "<span>Sold out</span>"
      : wrap(
          "field",
          `<input type=number aria-label=Quantity value=1 onchange="count(${row}, this)">`,
          "span",
        ) + wrap("button", `<button ${named("buy")} onclick="ask(${row})">Order</button>`, "span");
    const parts = `<span ${named("kind")}>${kind}</span> <span ${named("price")}>${price}</span>`;
    return {
      table: () =>
        `<tr ${named("row")}><td>${name}<td>${kind}<td>${price}<td>${wrap("cell", controls)}`,
      list: () =>
        `<li ${named("item")}>${wrap("inner", `<span ${named("title")}>${name}</span> ${parts} ${controls}`)}</li>`,
      cards: () =>
        wrap(
          "card",
          `<div ${named("card")}><h3>${name}</h3>${wrap("body", `<p>${parts}</p><div>${controls}</div>`)}</div>`,
        ),
      strips: () =>
        wrap(
          "strip",
          `<div ${named("strip")}><span ${named("title")}>${name}</span> ${parts} ${controls}</div>`,
        ),
      panels: () =>
        wrap(
          "panel",
          `<div ${named("panel")}><div ${named("title")}>${name}</div><div>${parts} ${controls}</div></div>`,
        ),
    }[layout]();
  };
  const all = rows.map(draw).join("\n");
  const list =
    {
      table: `<table><thead><tr><th>Name<th>Kind<th>Price<th></thead><tbody>${all}</table>`,
      list: `<ul>${all}</ul>`,
    }[layout] ?? `<div ${named("products")}>${all}</div>`;
  const banners = [
    `<div role=alert>We are closed on ${1 + dice.below(28)} May.</div>`,
    `<aside><h2>${wanted}</h2><p>Read about it in our magazine.</p><a href="/story">More</a></aside>`,
    `<div ${named("promo")}><b>Sale</b> <button>Order the catalogue</button></div>`,
  ];
  const top = banners.filter(() => may(3)).join("");
  const main = `<main><h1>Reef Supplies</h1>${may(2) ? top : ""}${wrap("list", list)}<p role=status></p></main>`;
  const dialog = `<dialog ${named("modal")}>${wrap("dialog", "<h2></h2><button>Order</button> <button>Cancel</button>")}</dialog>`;
  const style = `<style>.${classes.title} { font-weight: bold } input { width: 4em }</style>`;
  return {
    html: `<!doctype html>${style}${may(2) ? top : ""}${wrap("page", main)}${dialog}${SCRIPT}`,
    isPossible: fate.trim() === "",
  };
}
