// The pointer, keys and dialogs, while the browser refuses one DevTools method after another.

import { OUT, onPage, PROBE, rig, sweep, WROTE_ANYTHING, wrote } from "../sweep/sweep.mjs";

sweep(
  "a click",
  "click",
  onPage(
    `${OUT}<button id=go onclick="out.append('Clicked')">Go</button>`,
    { selector: "#go" },
    wrote("Clicked"),
    WROTE_ANYTHING,
  ),
);

sweep(
  "hovering",
  "hover",
  onPage(
    `${OUT}<p id=go onmouseenter="out.textContent = 'Tip'" style="margin: 200px">Go</p>`,
    { selector: "#go" },
    wrote("Tip"),
  ),
);

sweep(
  "a key",
  "keypress",
  onPage(
    `${OUT}<script>onkeydown = ({ key }) => out.append(key)</script>`,
    { key: "Enter" },
    wrote("Enter"),
    WROTE_ANYTHING,
  ),
);

sweep(
  "scrolling",
  "scroll",
  onPage(
    `<p style="height: 400px">Top<p style="height: 3000px">Below`,
    { direction: "down", amount: 300 },
    "scrollY === 300",
    "scrollY",
  ),
);

sweep(
  "a drag",
  "drag_drop",
  onPage(
    `<p id=card draggable=true>Card</p>
      <p id=zone ondragover="return false" ondrop="out.append('Dropped')">Zone</p>${OUT}`,
    { sourceSelector: "#card", targetSelector: "#zone" },
    wrote("Dropped"),
    WROTE_ANYTHING,
  ),
);

sweep("answering a dialog", "dialog", async () => {
  await rig.open(`${PROBE}${OUT}<button id=go onclick="out.append(confirm('Sure?'))">Go</button>`);
  await rig.do("click", { selector: "#go" });
  const observe = async () => {
    // One that is still open is dismissed, and the page then has "false".
    await rig.call("dialog", { accept: false });
    return { isDone: await rig.value(wrote("true")) };
  };
  return { args: { accept: true }, observe };
});
