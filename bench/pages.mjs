// The pages that every tool works on: plain markup, with nothing in it for any one tool.

export const VIEWPORT = { width: 1280, height: 720 };

/** @param {string} title @param {string} body */
function page(title, body) {
  return `<html lang="en"><meta charset="utf-8"><title>${title}</title>
    <style>
      body { font: 16px/1.4 sans-serif; margin: 1rem 2rem }
      nav ul { display: flex; flex-wrap: wrap; gap: 0 1rem; list-style: none; padding: 0 }
      label { display: block; margin: 0.5rem 0 }
    </style>${body}`;
}

const BASKET = `<button id="add">Add to basket</button>
  <p id="basket">Items in basket: 0</p>
  <script>
    let count = 0;
    document.getElementById("add").addEventListener("click", () => {
      document.getElementById("basket").textContent = "Items in basket: " + ++count;
    });
  </script>`;

export const BASKET_BUTTON = "Add to basket";

/** What a page with a basket says after so many clicks. @param {number} clicks */
export const basketText = (clicks) => `Items in basket: ${clicks}`;

export const PRODUCT_NAME = "Enamel mug";

export const PRODUCT_PAGE = page(
  PRODUCT_NAME,
  `<main><h1>${PRODUCT_NAME}</h1><p>Holds 350 ml. Safe on a camp stove.</p>${BASKET}</main>`,
);

const DEPARTMENTS = `Home News Offers Tents Tarps Hammocks Stoves Cookware Lanterns Torches Boots
  Sandals Socks Jackets Fleeces Trousers Gloves Hats Rucksacks Maps Compasses Ropes Harnesses
  Helmets Kayaks Paddles Bicycles Skis Books Gifts Repairs Rentals Courses Shops Delivery Returns
  Careers Press Privacy Contact`.split(/\s+/);

export const FORM_FIELDS = [
  { name: "name", label: "Full name", value: "Kim Larsen" },
  { name: "email", label: "Email", value: "kim@example.com" },
  { name: "street", label: "Street", value: "12 Harbour Road" },
  { name: "town", label: "Town", value: "Whitby" },
  { name: "postcode", label: "Postcode", value: "YO21 3PU" },
];

export const FORM_BUTTON = "Send request";

/** @param {string} action Where the form is posted. The page shows the answer. */
export function formPage(action) {
  const links = DEPARTMENTS.map((name) => `<li><a href="/${name.toLowerCase()}">${name}</a></li>`);
  const fields = FORM_FIELDS.map(
    ({ name, label }) => `<label>${label} <input name="${name}"></label>`,
  );
  return page(
    "Request a catalogue",
    `<nav><ul>${links.join("")}</ul></nav>
    <main>
      <h1>Request a catalogue</h1>
      <form action="${action}">${fields.join("")}<button>${FORM_BUTTON}</button></form>
      <p id="result"></p>
    </main>
    <script>
      document.querySelector("form").addEventListener("submit", async (event) => {
        event.preventDefault();
        const body = new URLSearchParams(new FormData(event.target));
        const response = await fetch(event.target.action, { method: "POST", body });
        document.getElementById("result").textContent = await response.text();
      });
    </script>`,
  );
}

/** The answer repeats every value, so it shows that each field was set. @param {string[]} values */
export const confirmation = (values) => `We will write to ${values.join(", ")}.`;

export const VEC_TITLE = "Vec in std::vec";

export const LISTING_TITLE = "All products";
export const LAST_PRODUCT = "Brass sextant";

const ELEMENTS_IN_A_CARD = 10;

/** A list of products under a basket. @param {number} elements About how many it has. */
export function listingPage(elements) {
  const count = elements / ELEMENTS_IN_A_CARD;
  const cards = Array.from({ length: count }, (_, index) => {
    const kind = DEPARTMENTS[index % DEPARTMENTS.length];
    const name = index === count - 1 ? LAST_PRODUCT : `${kind} model ${index + 1}`;
    return `<article>
      <h2><a href="/products/${index + 1}">${name}</a></h2>
      <p>In stock at <b>${(index % 9) + 2} shops</b> for <span>£${(index % 90) + 10}</span></p>
      <div><label><input type="checkbox"> Compare</label><button>Save</button></div>
    </article>`;
  });
  return page(LISTING_TITLE, `<main><h1>${LISTING_TITLE}</h1>${BASKET}${cards.join("")}</main>`);
}
