import Choices from "choices.js";
import "choices.js/public/assets/styles/choices.css";
import { COLOURS, FRUITS, GROUPED, labelled, optionTags, SIZES } from "./data.mjs";

const select = (id, options, kind = "") =>
  `<select id=${id} ${kind}>${optionTags(options, ["black"])}</select>`;
const fields = {
  Fruit: [select("fruit", labelled(FRUITS)), {}],
  Search: [select("search", labelled(FRUITS)), { renderChoiceLimit: 1 }],
  Colours: [select("colours", labelled(COLOURS), "multiple"), { removeItemButton: true }],
  Town: [select("town", GROUPED), {}],
  Tags: ["<input id=tags value=old>", { removeItemButton: true }],
  Size: [select("size", labelled(SIZES)), { searchEnabled: false, shouldSort: false }],
};
const host = document.getElementById("host");
host.style.width = "400px";
const widgets = Object.entries(fields).map(([label, [html, settings]]) => {
  const id = label.toLowerCase();
  host.insertAdjacentHTML("beforeend", `<label for=${id}>${label}</label>${html}`);
  return [id, new Choices(`#${id}`, settings)];
});
window.model = () => Object.fromEntries(widgets.map(([id, widget]) => [id, widget.getValue(true)]));
