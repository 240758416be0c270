import * as Aria from "react-aria-components";
import { COLOURS, FRUITS, GROUPED, PARTS, SIZES } from "./data.mjs";
import { show } from "./model.jsx";

const STYLE = `
  .react-aria-Popover { background: white; border: 1px solid; min-width: 160px }
  .react-aria-ListBox { max-height: 200px; overflow: auto }
  [data-selected] { font-weight: bold; color: blue }
  .react-aria-SliderTrack { position: relative; width: 300px; height: 20px; background: #ddd; margin-left: 10px }
  .react-aria-SliderThumb { top: 10px; width: 16px; height: 16px; background: blue }
  .react-aria-Checkbox, .react-aria-Radio, .react-aria-Switch { position: relative; margin-right: 8px }`;

const items = (names) =>
  names.map((name) => (
    <Aria.ListBoxItem key={name} id={name.toLowerCase()}>
      {name}
    </Aria.ListBoxItem>
  ));

function Select({ label, children, ...props }) {
  return (
    <Aria.Select {...props}>
      <Aria.Label>{label}</Aria.Label>
      <Aria.Button>
        <Aria.SelectValue /> <span aria-hidden="true">▼</span>
      </Aria.Button>
      <Aria.Popover>{children}</Aria.Popover>
    </Aria.Select>
  );
}

function Slider({ label, ...props }) {
  return (
    <Aria.Slider {...props}>
      <Aria.Label>{label}</Aria.Label> <Aria.SliderOutput />
      <Aria.SliderTrack>
        {({ state }) =>
          [...state.values.keys()].map((at) => <Aria.SliderThumb key={at} index={at} />)
        }
      </Aria.SliderTrack>
    </Aria.Slider>
  );
}

function Form({ state, set }) {
  const bind = (key) => ({ value: state[key], onChange: set(key) });
  return (
    <>
      <style>{STYLE}</style>
      <Aria.TextField {...bind("name")}>
        <Aria.Label>Name</Aria.Label> <Aria.Input />
      </Aria.TextField>
      <Select label="Fruit" {...bind("fruit")}>
        <Aria.ListBox>{items(FRUITS)}</Aria.ListBox>
      </Select>
      <Select label="Colours" selectionMode="multiple" {...bind("colours")}>
        <Aria.ListBox>{items(COLOURS)}</Aria.ListBox>
      </Select>
      <Select label="Town" {...bind("town")}>
        <Aria.ListBox>
          {GROUPED.map(({ label, options }) => (
            <Aria.ListBoxSection key={label}>
              <Aria.Header>{label}</Aria.Header>
              {options.map((town) => (
                <Aria.ListBoxItem key={town.value} id={town.value}>
                  {town.label}
                </Aria.ListBoxItem>
              ))}
            </Aria.ListBoxSection>
          ))}
        </Aria.ListBox>
      </Select>
      <Select label="Part" {...bind("part")}>
        <Aria.Virtualizer layout={Aria.ListLayout} layoutOptions={{ rowHeight: 20 }}>
          <Aria.ListBox>{items(PARTS)}</Aria.ListBox>
        </Aria.Virtualizer>
      </Select>
      <Aria.ComboBox selectedKey={state.search} onSelectionChange={set("search")}>
        <Aria.Label>Search</Aria.Label> <Aria.Input /> <Aria.Button>▼</Aria.Button>
        <Aria.Popover>
          <Aria.ListBox>{items(FRUITS)}</Aria.ListBox>
        </Aria.Popover>
      </Aria.ComboBox>
      <Slider label="Volume" step={5} defaultValue={10} onChangeEnd={set("volume")} />
      <Slider label="Price" {...bind("price")} />
      <Aria.NumberField minValue={0} maxValue={50} {...bind("count")}>
        <Aria.Label>Count</Aria.Label>
        <Aria.Group>
          <Aria.Button slot="decrement">-</Aria.Button> <Aria.Input />
          <Aria.Button slot="increment">+</Aria.Button>
        </Aria.Group>
      </Aria.NumberField>
      <Aria.DateField onChange={(date) => set("day")(date?.toString())}>
        <Aria.Label>Day</Aria.Label>
        <Aria.DateInput>{(segment) => <Aria.DateSegment segment={segment} />}</Aria.DateInput>
      </Aria.DateField>
      <Aria.Switch isSelected={state.alerts} onChange={set("alerts")}>
        Alerts
      </Aria.Switch>
      <Aria.RadioGroup {...bind("size")}>
        <Aria.Label>Size</Aria.Label>
        {SIZES.map((name) => (
          <Aria.Radio key={name} value={name.toLowerCase()}>
            {name}
          </Aria.Radio>
        ))}
      </Aria.RadioGroup>
    </>
  );
}

show(Form, {
  name: "",
  fruit: "apple",
  colours: ["black"],
  town: null,
  part: null,
  search: "plum",
  volume: 10,
  price: [10, 20],
  count: 1,
  day: null,
  alerts: false,
  size: "small",
});
