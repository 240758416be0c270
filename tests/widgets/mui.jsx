import * as Mui from "@mui/material";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import { DatePicker } from "@mui/x-date-pickers/DatePicker";
import { LocalizationProvider } from "@mui/x-date-pickers/LocalizationProvider";
import { COLOURS, FRUITS, GROUPED, SIZES } from "./data.mjs";
import { show } from "./model.jsx";

const items = (names) =>
  names.map((name) => (
    <Mui.MenuItem key={name} value={name.toLowerCase()}>
      {name}
    </Mui.MenuItem>
  ));
const TOWNS = GROUPED.flatMap(({ label, options }) =>
  options.map((town) => ({ ...town, land: label })),
);

function Form({ state, set }) {
  const bind = (key) => ({ value: state[key], onChange: ({ target }) => set(key)(target.value) });
  const bindSecond = (key) => ({ value: state[key], onChange: (_, value) => set(key)(value) });
  const input = (label) => (props) => <Mui.TextField {...props} size="small" label={label} />;
  return (
    <Mui.Stack spacing={1} sx={{ width: 400, margin: 2 }}>
      <Mui.TextField size="small" label="Name" {...bind("name")} />
      <Mui.TextField size="small" label="Fruit" select {...bind("fruit")}>
        {items(FRUITS)}
      </Mui.TextField>
      <Mui.TextField
        size="small"
        label="Colours"
        select
        slotProps={{ select: { multiple: true } }}
        {...bind("colours")}
      >
        {items(COLOURS)}
      </Mui.TextField>
      <Mui.Autocomplete
        options={TOWNS}
        groupBy={({ land }) => land}
        getOptionKey={({ value }) => value}
        onChange={(_, town) => set("town")(town?.value)}
        renderInput={input("Town")}
      />
      <Mui.Autocomplete
        options={FRUITS}
        defaultValue="Plum"
        onChange={(_, name) => set("search")(name?.toLowerCase())}
        renderInput={input("Search")}
      />
      <Mui.Autocomplete
        multiple
        freeSolo
        options={[]}
        {...bindSecond("tags")}
        renderInput={input("Tags")}
      />
      <Mui.Slider
        aria-label="Volume"
        step={5}
        defaultValue={10}
        onChangeCommitted={(_, value) => set("volume")(value)}
      />
      <Mui.Slider id="price" {...bindSecond("price")} />
      <Mui.Rating id="rating" {...bindSecond("rating")} />
      <LocalizationProvider dateAdapter={AdapterDayjs}>
        <DatePicker label="Day" onChange={(day) => set("day")(day?.format("YYYY-MM-DD"))} />
      </LocalizationProvider>
      <Mui.FormControlLabel
        label="Alerts"
        control={<Mui.Switch checked={state.alerts} onChange={(_, on) => set("alerts")(on)} />}
      />
      <Mui.RadioGroup row aria-label="Size" {...bind("size")}>
        {SIZES.map((name) => (
          <Mui.FormControlLabel
            key={name}
            label={name}
            value={name.toLowerCase()}
            control={<Mui.Radio />}
          />
        ))}
      </Mui.RadioGroup>
    </Mui.Stack>
  );
}

show(Form, {
  name: "",
  fruit: "apple",
  colours: ["black"],
  town: null,
  search: "plum",
  tags: ["old"],
  volume: 10,
  price: [10, 20],
  rating: 1,
  day: null,
  alerts: false,
  size: "small",
});
