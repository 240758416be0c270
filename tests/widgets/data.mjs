// The options that the pages offer.

export const FRUITS = ["Apple", "Banana", "Cherry", "Lemon", "Lemon grass", "Plum"];
export const COLOURS = ["Red", "Green", "Blue", "Black"];
export const SIZES = ["Small", "Medium", "Large"];
export const TOWNS = { France: ["Lyon", "Paris"], Texas: ["Austin", "Paris"] };
export const PARTS = Array.from({ length: 300 }, (_, at) => `Part ${at + 1}`);

export const labelled = (names) => names.map((label) => ({ label, value: label.toLowerCase() }));

export const GROUPED = Object.entries(TOWNS).map(([label, towns]) => ({
  label,
  options: towns.map((town) => ({ label: town, value: `${town}/${label}` })),
}));

/** As a server would answer a search. */
export async function searchFruits(text) {
  await fetch("/slow?ms=30");
  return labelled(FRUITS.filter((name) => text && name.toLowerCase().includes(text.toLowerCase())));
}

export const optionTags = (options, chosen = []) =>
  options
    .map(({ label, value, options: inner }) =>
      inner
        ? `<optgroup label="${label}">${optionTags(inner, chosen)}</optgroup>`
        : `<option value="${value}" ${chosen.includes(value) ? "selected" : ""}>${label}</option>`,
    )
    .join("");
