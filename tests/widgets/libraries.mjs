// Component libraries from npm. Each has a page whose `model()` is the library's own state.

import { bundledPage } from "../support/bundle.mjs";

const fruits = [
  ["Lemon", "lemon"],
  ["cherry", "cherry"],
  ["Lemon grass", "lemon grass"],
];

/** For each key of a model: values as a person would name them, and what the model then holds. */
export const VALUES = {
  name: [
    ["Kim", "Kim"],
    ["水 & co", "水 & co"],
  ],
  fruit: fruits,
  search: fruits,
  note: [
    ["Cherry", "Cherry"],
    ["Quince", "Quince"],
  ],
  colours: [
    ['["Red", "Blue"]', ["blue", "red"]],
    ['["Green"]', ["green"]],
    ["Blue, Black", ["black", "blue"]],
  ],
  town: [
    ["Texas > Paris", "Paris/Texas"],
    ["Lyon", "Lyon/France"],
    ["Paris (France)", "Paris/France"],
  ],
  part: [
    ["Part 60", "part 60"],
    ["Part 2", "part 2"],
  ],
  tags: [
    ['["new", "two words"]', ["new", "two words"]],
    ['["new", "last"]', ["last", "new"]],
  ],
  volume: [
    ["65", 65],
    ["5", 5],
    ["100", 100],
  ],
  price: [
    ["[40, 70]", [40, 70]],
    ["5 to 25", [5, 25]],
  ],
  budget: [
    ["73210", 73210],
    ["20", 20],
  ],
  rating: [
    ["4", 4],
    ["5", 5],
    ["2", 2],
  ],
  count: [
    ["12", 12],
    ["0", 0],
  ],
  day: [
    ["2030-01-31", "2030-01-31"],
    ["3 February 2027", "2027-02-03"],
  ],
  alerts: [
    ["true", true],
    ["false", false],
  ],
  size: [
    ["Large", "large"],
    ["medium", "medium"],
  ],
  story: [
    ["One\nTwo\nThree", ["One", "Three", "Two"]],
    ["Short", ["Short"]],
  ],
};

const byLabel = (keys) => Object.fromEntries(keys.split(" ").map((key) => [key, `label=${key}`]));
const byId = (keys) => Object.fromEntries(keys.split(" ").map((key) => [key, `#${key}`]));

/** Each library's page, and the selector of each of its fields. */
export const LIBRARIES = {
  "React Aria": [
    "react-aria.jsx",
    byLabel("name fruit colours town part search volume price count day alerts size"),
  ],
  "Ant Design": [
    "antd.jsx",
    {
      ...byLabel("fruit colours town part search tags note count day alerts"),
      ...byId("volume price rating size"),
    },
  ],
  "react-select": ["react-select.jsx", byLabel("fruit colours town search tags size")],
  Select2: ["select2.mjs", byLabel("fruit colours town search tags size")],
  "Draft.js": ["draft.jsx", byLabel("story")],
  MUI: [
    "mui.jsx",
    {
      ...byLabel("name fruit colours town search tags volume day alerts size"),
      ...byId("price rating"),
    },
  ],
  Radix: [
    "radix.jsx",
    { ...byLabel("fruit town colours volume budget alerts size"), ...byId("price") },
  ],
  "Choices.js": ["choices.mjs", byLabel("fruit search colours town tags size")],
  "Fomantic UI": [
    "fomantic.mjs",
    byId("fruit search colours tags volume price rating day alerts size"),
  ],
};

export const serve = (site, file) =>
  bundledPage(
    site,
    '<script>var global = window</script><div id="host"></div>',
    `import "./tests/widgets/${file}"`,
  );

/** The order in which several things were chosen is no part of the value. */
export async function modelOf(agent) {
  const entries = Object.entries(await agent.value("model()"));
  const isWords = (value) => Array.isArray(value) && typeof value[0] === "string";
  return Object.fromEntries(
    entries.map(([key, value]) => [key, isWords(value) ? value.toSorted() : value]),
  );
}
