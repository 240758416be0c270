import { COLOURS, FRUITS, labelled, optionTags, SIZES } from "./data.mjs";
import $ from "./jquery-global.mjs";
import "fomantic-ui-css/semantic.js";
import "fomantic-ui-css/semantic.css";

const items = (names) =>
  labelled(names)
    .map(({ label, value }) => `<div class=item data-value="${value}">${label}</div>`)
    .join("");
const radios = labelled(SIZES).map(
  ({ label, value }, at) =>
    `<div class="ui radio checkbox"><input type=radio name=size value=${value} ${at ? "" : "checked"}><label>${label}</label></div>`,
);
const fields = {
  Fruit: `<div id=fruit class="ui selection dropdown"><input type=hidden value=apple><i class="dropdown icon"></i><div class="default text">Choose</div><div class=menu>${items(FRUITS)}</div></div>`,
  Search: `<select id=search class="ui search dropdown"><option value="">Choose</option>${optionTags(labelled(FRUITS))}</select>`,
  Colours: `<select id=colours multiple class="ui dropdown">${optionTags(labelled(COLOURS), ["black"])}</select>`,
  Tags: `<select id=tags multiple class="ui search dropdown">${optionTags(labelled(["old"]), ["old"])}</select>`,
  Volume: '<div id=volume class="ui slider"></div><p id=loudness>10</p>',
  Price: '<div id=price class="ui range slider"></div><p id=prices>10 to 20</p>',
  Rating: '<div id=rating class="ui yellow rating" data-rating=1 data-max-rating=5></div>',
  Day: '<div id=day class="ui calendar"><div class="ui input"><input placeholder=Date></div></div>',
  Alerts: '<div id=alerts class="ui toggle checkbox"><input type=checkbox><label>On</label></div>',
  Size: `<div id=size>${radios.join(" ")}</div>`,
};
const rows = Object.entries(fields).map(
  ([label, html]) => `<div class=field><label>${label}</label>${html}</div>`,
);
$("#host").html(
  `<form class="ui form" style="width: 400px; margin: 8px" onsubmit="return false">${rows.join("")}</form>`,
);
$("#fruit, #search, #colours").dropdown();
$("#tags").dropdown({ allowAdditions: true });
$("#volume").slider({
  min: 0,
  max: 100,
  step: 5,
  start: 10,
  onMove: (value) => $("#loudness").text(value),
});
$("#price").slider({
  min: 0,
  max: 100,
  start: 10,
  end: 20,
  onMove: (_, ...ends) => $("#prices").text(ends.join(" to ")),
});
$("#rating").rating();
$("#day").calendar({ type: "date" });
$(".checkbox").checkbox();

window.model = () => ({
  fruit: $("#fruit").dropdown("get value"),
  search: $("#search").val(),
  colours: $("#colours").val(),
  tags: $("#tags").val(),
  volume: $("#volume").slider("get value"),
  price: ["first", "second"].map((thumb) => $("#price").slider("get thumbValue", thumb)),
  rating: $("#rating").rating("get rating"),
  day: $("#day").calendar("get date")?.toLocaleDateString("sv") ?? null,
  alerts: $("#alerts").checkbox("is checked"),
  size: $("[name=size]:checked").val(),
});
