import $ from "jquery";
import attach from "select2";
import "select2/dist/css/select2.css";
import { COLOURS, FRUITS, GROUPED, labelled, optionTags, SIZES, searchFruits } from "./data.mjs";

attach(window, $);
const transport = ({ data }, done) =>
  void searchFruits(data.term).then((found) =>
    done({ results: found.map(({ label, value }) => ({ id: value, text: label })) }),
  );
const fields = {
  Fruit: ["", labelled(FRUITS), {}],
  Colours: ["multiple", labelled(COLOURS), {}],
  Town: ["", GROUPED, {}],
  Search: ["", [], { ajax: { transport, delay: 100 }, minimumInputLength: 2 }],
  Tags: ["multiple", labelled(["old"]), { tags: true }],
  Size: ["", labelled(SIZES), { minimumResultsForSearch: -1 }],
};
for (const [label, [kind, options, settings]] of Object.entries(fields)) {
  const id = label.toLowerCase();
  $("#host").append(
    `<p><label for=${id}>${label}</label> <select id=${id} ${kind}>${optionTags(options, ["black", "old"])}</select>`,
  );
  $(`#${id}`).select2({ width: "300px", ...settings });
}
window.model = () =>
  Object.fromEntries(
    [...document.querySelectorAll("select")].map((select) => {
      const ids = $(select)
        .select2("data")
        .map(({ id }) => id);
      return [select.id, select.multiple ? ids : (ids[0] ?? null)];
    }),
  );
