import { RadioGroup, Select, Slider, Switch, ToggleGroup } from "radix-ui";
import { COLOURS, FRUITS, GROUPED, labelled, SIZES } from "./data.mjs";
import { show } from "./model.jsx";

const STYLE = `
  [role=listbox] { background: white; border: 1px solid }
  [data-state=checked], [data-state=on] { background: lightblue }
  .slider { position: relative; display: flex; width: 300px; height: 20px; background: #ddd; margin: 8px }
  [role=slider] { display: block; width: 16px; height: 20px; background: blue }
  [role=switch], .radio { width: 24px; height: 16px }`;

const items = (options) =>
  options.map(({ label, value, options: inner }) =>
    inner ? (
      <Select.Group key={label}>
        <Select.Label>{label}</Select.Label> {items(inner)}
      </Select.Group>
    ) : (
      <Select.Item key={value} value={value}>
        <Select.ItemText>{label}</Select.ItemText> <Select.ItemIndicator>✓</Select.ItemIndicator>
      </Select.Item>
    ),
  );

function Picker({ label, options, ...props }) {
  return (
    <Select.Root {...props}>
      <Select.Trigger aria-label={label}>
        <Select.Value placeholder="Choose" /> <Select.Icon />
      </Select.Trigger>
      <Select.Portal>
        <Select.Content>
          <Select.Viewport>{items(options)}</Select.Viewport>
        </Select.Content>
      </Select.Portal>
    </Select.Root>
  );
}

function Form({ state, set }) {
  const bind = (key) => ({ value: state[key] ?? "", onValueChange: set(key) });
  return (
    <form style={{ marginTop: 120 }} onSubmit={(event) => event.preventDefault()}>
      <style>{STYLE}</style>
      <Picker label="Fruit" options={labelled(FRUITS)} {...bind("fruit")} />
      <Picker label="Town" options={GROUPED} {...bind("town")} />
      <ToggleGroup.Root type="multiple" aria-label="Colours" {...bind("colours")}>
        {labelled(COLOURS).map(({ label, value }) => (
          <ToggleGroup.Item key={value} value={value}>
            {label}
          </ToggleGroup.Item>
        ))}
      </ToggleGroup.Root>
      <Slider.Root
        className="slider"
        step={5}
        value={[state.volume]}
        onValueChange={([value]) => set("volume")(value)}
      >
        <Slider.Track /> <Slider.Thumb aria-label="Volume" />
      </Slider.Root>
      <Slider.Root className="slider" id="price" {...bind("price")}>
        <Slider.Track /> <Slider.Thumb /> <Slider.Thumb />
      </Slider.Root>
      <Slider.Root
        className="slider"
        max={100000}
        step={10}
        value={[state.budget]}
        onValueChange={([value]) => set("budget")(value)}
      >
        <Slider.Track /> <Slider.Thumb aria-label="Budget" />
      </Slider.Root>
      <label htmlFor="alerts">Alerts</label>
      <Switch.Root id="alerts" checked={state.alerts} onCheckedChange={set("alerts")} />
      <RadioGroup.Root aria-label="Size" {...bind("size")}>
        {labelled(SIZES).map(({ label, value }) => (
          <span key={value}>
            <RadioGroup.Item className="radio" id={value} value={value} />
            <label htmlFor={value}>{label}</label>
          </span>
        ))}
      </RadioGroup.Root>
    </form>
  );
}

show(Form, {
  fruit: "apple",
  town: null,
  colours: ["black"],
  volume: 10,
  price: [10, 20],
  budget: 0,
  alerts: false,
  size: "small",
});
