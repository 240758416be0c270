// Fields, while the browser refuses one DevTools method after another.

import { OUT, onPage, sweep, WROTE_ANYTHING, wrote } from "../sweep/sweep.mjs";

const FIELD = "<input id=field value=Old>";
const IS_EDITED = "field.value !== 'Old'";

sweep(
  "filling",
  "fill",
  onPage(FIELD, { selector: "#field", text: "New" }, "field.value === 'New'", IS_EDITED),
);

sweep(
  "typing",
  "type",
  onPage(FIELD, { selector: "#field", text: "er" }, "field.value === 'Older'", IS_EDITED),
);

const SIZES = "<select id=size><option>S<option>L</select>";

sweep("choosing", "select", onPage(SIZES, { selector: "#size", value: "L" }, "size.value === 'L'"));

sweep(
  "filling and sending a form",
  "fill_form",
  onPage(
    `${OUT}<form onsubmit="out.append(field.value, gift.checked); return false">
      ${FIELD}<input id=gift type=checkbox><button>Send</button></form>`,
    {
      fields: [
        { selector: "#field", value: "New" },
        { selector: "#gift", value: "true" },
      ],
      submit: true,
    },
    wrote("Newtrue"),
    WROTE_ANYTHING,
  ),
);

sweep(
  "an upload",
  "file_upload",
  onPage(
    `${OUT}<input id=file type=file onchange="out.append(this.files[0].name)">`,
    { selector: "#file", files: [{ name: "a.txt", content: "YQ==" }] },
    wrote("a.txt"),
    WROTE_ANYTHING,
  ),
);
