// Roles and names are those of Chromium's accessibility tree.

import assert from "node:assert/strict";
import { test } from "node:test";
import { compareControls } from "./support/accessibility.mjs";
import { Home } from "./support/rig.mjs";
import { startSite } from "./support/site.mjs";
import { install, UserBrowser } from "./support/user-browser.mjs";

const CONTROLS = `<style>.before::before { content: "Go " } .after::after { content: " now" } .alt::before { content: "★" / "Starred " }
.counted::after { content: " " attr(data-count) } .upper { text-transform: uppercase } .sr { position: absolute; width: 1px; height: 1px; overflow: hidden; clip: rect(0 0 0 0) }
svg, img { width: 16px; height: 16px }</style>
<button>Plain</button> <button aria-label="Close">x</button> <button title="Only a title"></button>
<button title="Tip">Text over title</button> <button class="before after">there</button>
<button class="alt">mail</button> <button class="counted" data-count="3">Inbox</button>
<button><span class="before">on</span></button> <button class="upper">shout</button>
<button><img alt="Print"></button> <button><img title="Titled picture"></button> <button><img alt=""> Decorated</button>
<button><svg><title>Drawn</title></svg></button> <button><svg aria-hidden="true"><title>No</title></svg>Beside</button>
<button><span class="sr">For readers</span></button> <button>Shown<span hidden> not</span></button>
<button><div>Two</div><div>blocks</div></button> <button><b>One</b><i>word</i></button> <button>Line<br>break</button>
<button><span title="Inner title"></span></button> <button><span aria-label="Inner label">x</span> after</button>
<button><span aria-labelledby="first">x</span></button> <button aria-label=" ">Blank label</button>
<span id="first">First</span> <span id="second" hidden>Second <b>part</b></span> <img id="picture" alt="Pictured">
<button aria-labelledby="first second">x</button> <button id="self" aria-labelledby="self first">Delete</button>
<button aria-labelledby="none">Broken reference</button> <button aria-labelledby="picture"></button>
<input id="amount" value="5" aria-label="Amount"> <button aria-labelledby="first amount"></button>
<input type="submit"> <input type="reset"> <input type="button" value="Valued"> <input type="image" alt="Image button">
<input type="image" title="Image title"> <input type="button" title="Button title">
<label>Wrapped <input></label> <label for="for">For</label><input id="for"> <label for="for">twice</label>
<input placeholder="Placeholder"> <input title="Title" placeholder="Loses"> <input type="search" aria-label="Search">
<label><input type="checkbox"> Repeat <input type="number" value="3" aria-label="Times"> times</label>
<label><input type="radio"> Every <select aria-label="Unit"><option>day<option selected>week</select></label>
<label>Country <select><option>Peru</select></label> <select multiple aria-label="Tags"><option>a</select>
<label>Notes <textarea>text</textarea></label> <label>Volume <input type="range"></label> <label>Secret <input type="password"></label>
<label>Day <input type="date"></label> <label>Hour <input type="time"></label> <label>Tint <input type="color"></label>
<label>Papers <input type="file"></label> <label>Town <input list="towns"></label><datalist id="towns"><option>Lima</datalist>
<label>Required <span aria-hidden="true">*</span><input></label> <label aria-label="Labelled label" for="other">x</label><input id="other">
<a onclick="void 0">Link by its listener</a>
<a href="#a">Link</a> <a href="#b"><h3>Card</h3><p>and its text</p></a> <a href="#c" role="button">Link as button</a>
<a href="#d" role="doc-noteref">1</a> <a href="#e" role="none">Still a link</a> <a href="#f"><code>a</code>::<wbr>b</a>
<details><summary>More</summary></details> <div contenteditable role="textbox" aria-label="Editor"></div>
<div role="tablist"><div role="tab">Tab</div></div> <div role="switch" aria-checked="true">Switch</div>
<div role="menu"><div role="menuitem">Item</div><div role="menuitemcheckbox">Tick</div></div>
<div role="listbox" aria-label="List"><div role="option">Option</div></div> <div role="combobox" aria-label="Combo" tabindex="0">Chosen</div>
<ul role="tree"><li role="treeitem">Branch<ul role="group"><li role="treeitem">Leaf</ul></ul>
<div role="slider" aria-label="Slider" aria-valuenow="1">|</div> <div role="unknown button">Fallback role</div>
<div><template shadowrootmode="open"><button><slot></slot> inside</button></template>Slotted</div>`;

test("every way to give a control a role and a name agrees with Chromium", async (t) => {
  const [site, home] = [await startSite(), Home.for(t)];
  t.after(() => site.close());
  const browser = await UserBrowser.for(t, await install(home));
  const agent = await home.mcp("--browser", "extension", "--vision", "off");
  await agent.do("navigate", { url: site.page(CONTROLS) });
  const { compared, differing, unlisted } = await compareControls(browser, agent);
  assert.deepEqual(differing, []);
  // A list of the page's own has no ref, since its options have.
  assert.deepEqual(
    unlisted.map(({ name }) => name),
    ["List"],
  );
  assert.ok(compared.length > 70, `only ${compared.length} were compared`);
});
