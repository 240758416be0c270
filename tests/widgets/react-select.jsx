import Select from "react-select";
import AsyncSelect from "react-select/async";
import CreatableSelect from "react-select/creatable";
import { COLOURS, FRUITS, GROUPED, labelled, SIZES, searchFruits } from "./data.mjs";
import { show } from "./model.jsx";

function Form({ set }) {
  const bind = (key) => ({
    inputId: key,
    onChange: (chosen) =>
      set(key)(Array.isArray(chosen) ? chosen.map(({ value }) => value) : chosen?.value),
  });
  const fields = {
    Fruit: (
      <Select
        options={labelled(FRUITS)}
        defaultValue={labelled(["Apple"])}
        isClearable
        {...bind("fruit")}
      />
    ),
    Colours: (
      <Select
        isMulti
        options={labelled(COLOURS)}
        defaultValue={labelled(["Black"])}
        {...bind("colours")}
      />
    ),
    Town: <Select options={GROUPED} menuPortalTarget={document.body} {...bind("town")} />,
    Search: <AsyncSelect loadOptions={searchFruits} {...bind("search")} />,
    Tags: <CreatableSelect isMulti defaultValue={labelled(["old"])} {...bind("tags")} />,
    Size: <Select options={labelled(SIZES)} isSearchable={false} {...bind("size")} />,
  };
  return Object.entries(fields).map(([label, field]) => (
    <div key={label} style={{ width: 400 }}>
      <label htmlFor={label.toLowerCase()}>{label}</label> {field}
    </div>
  ));
}

show(Form, {
  fruit: "apple",
  colours: ["black"],
  town: null,
  search: null,
  tags: ["old"],
  size: null,
});
