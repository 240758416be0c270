import * as Ant from "antd";
import { useState } from "react";
import { COLOURS, FRUITS, GROUPED, labelled, PARTS, SIZES, searchFruits } from "./data.mjs";
import { show } from "./model.jsx";

function Form({ state, set }) {
  const [found, setFound] = useState([]);
  const bind = (key) => ({ id: key, value: state[key], onChange: set(key) });
  const fields = {
    Fruit: <Ant.Select options={labelled(FRUITS)} allowClear {...bind("fruit")} />,
    Colours: <Ant.Select mode="multiple" options={labelled(COLOURS)} {...bind("colours")} />,
    Town: <Ant.Select options={GROUPED} {...bind("town")} />,
    Part: <Ant.Select options={labelled(PARTS)} {...bind("part")} />,
    Search: (
      <Ant.Select
        options={found}
        showSearch={{ filterOption: false, onSearch: (text) => searchFruits(text).then(setFound) }}
        {...bind("search")}
      />
    ),
    Tags: <Ant.Select mode="tags" {...bind("tags")} />,
    Note: <Ant.AutoComplete options={FRUITS.map((value) => ({ value }))} {...bind("note")} />,
    Volume: <Ant.Slider step={5} {...bind("volume")} />,
    Price: <Ant.Slider range {...bind("price")} />,
    Rating: <Ant.Rate {...bind("rating")} />,
    Count: <Ant.InputNumber min={0} max={50} {...bind("count")} />,
    Day: <Ant.DatePicker id="day" onChange={(_, text) => set("day")(text)} />,
    Alerts: <Ant.Switch {...bind("alerts")} />,
    Size: (
      <Ant.Radio.Group
        optionType="button"
        options={labelled(SIZES)}
        {...bind("size")}
        onChange={({ target }) => set("size")(target.value)}
      />
    ),
  };
  return (
    <Ant.Form style={{ width: 500 }} size="small">
      {Object.entries(fields).map(([label, field]) => (
        <Ant.Form.Item key={label} label={label} htmlFor={label.toLowerCase()}>
          {field}
        </Ant.Form.Item>
      ))}
    </Ant.Form>
  );
}

show(Form, {
  fruit: "apple",
  colours: ["black"],
  town: null,
  part: null,
  search: null,
  tags: ["old"],
  note: "",
  volume: 10,
  price: [10, 20],
  rating: 1,
  count: 1,
  day: null,
  alerts: false,
  size: "small",
});
