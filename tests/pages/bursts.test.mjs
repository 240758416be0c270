// A loop that writes to the DOM is watched less closely, and none of what it did is lost.

import { test } from "node:test";
import { assertLacks, assertShows, useRig } from "../support/rig.mjs";

const rig = await useRig();

const FILLER = "<div><p>Filler <a href=#>link</a></div>".repeat(600);

/** Each runs `step` 3,000 times, and `last` after the last of them. */
const LOOPS = {
  "between awaits": (step, last) => `for (let n = 1; n <= 3000; n++) { ${step}; await 0 } ${last}`,
  "from timers": (step, last) =>
    `for (let n = 1; n <= 3000; n++) setTimeout(() => { ${step}; if (n === 3000) { ${last} } })`,
};

async function clickOn(handler, html) {
  await rig.open(`<button id=go>Go</button>${html}
    <script>go.onclick = async () => { ${handler} }</script>`);
  return rig.do("click", { selector: "#go" });
}

for (const [name, loop] of Object.entries(LOOPS)) {
  test(`far from the viewport, writes ${name} and what follows them are in the reply`, async () => {
    const html = `<main>${FILLER}</main><div><p id=count>0</p><p id=end>Old</p><p id=note hidden>Note</div>`;
    const last = "count.textContent = 'Counted'; end.firstChild.data = 'New'; note.hidden = false";
    const reply = await clickOn(loop("count.textContent = n", last), html);
    assertShows(reply, '+ "Counted"', '+ "New"', '+ "Note"');
  });

  test(`so is a change in the midst of many elements that are written ${name}`, async () => {
    const html = `<main>${FILLER}</main><div id=cells>${"<p>0</p>".repeat(10)}<p id=note hidden>Note</p><p id=end>Old</div>`;
    const last = "note.hidden = false; end.firstChild.data = 'New'";
    const reply = await clickOn(loop("cells.children[n % 10].title = n", last), html);
    assertShows(reply, '+ "Note"', '+ "New"');
  });

  test(`a password that is uncovered after writes ${name} stays hidden`, async () => {
    const work = loop("holder.textContent = n", "holder.append(field); field.type = 'text'");
    const reply = await clickOn(
      `const field = Object.assign(document.createElement("input"), { type: "password", value: "hunter2", ariaLabel: "Word" });
      shelf.append(field); ${work}`,
      "<div id=shelf></div><div id=holder></div>",
    );
    assertShows(reply, 'textbox "Word"');
    assertLacks(reply, "hunter2");
  });
}

for (const [name, markup, meanwhile] of [
  ["marked as one", "<p role=status>Saved", "for (let n = 0; n < 15; n++) await redraw()"],
  ["that stays through a pause", "<p>Saved", "await sleep(500)"],
]) {
  test(`a message ${name} is told, though it passed while the page redrew much`, async () => {
    const reply = await clickOn(
      `const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
      const redraw = () => { rows.innerHTML = "<hr>".repeat(200); return sleep(20) };
      await redraw(); toast.innerHTML = "${markup}"; ${meanwhile}; toast.innerHTML = ""`,
      "<div id=toast></div><div id=rows></div>",
    );
    assertShows(reply, '"Saved" (gone again)');
  });
}
