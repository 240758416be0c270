// Acts at random on a library's page, and judges each reply by what the product does not look at:
// the library's model, and the pixels.

import assert from "node:assert/strict";
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { PNG } from "pngjs";
import { modelOf, VALUES } from "./libraries.mjs";

/** A page is loaded afresh after this many actions, so that a fault has a short history. */
const ACTIONS_IN_A_VISIT = 12;
const KEYS = [
  "Tab",
  "Escape",
  "ArrowDown",
  "ArrowRight",
  "Enter",
  "Space",
  "Control+a",
  "Control+b",
];
const NO_VALUES = ["Quagga", "Paris", "Lem", "-7", "2030-02-30"];
const FREE_TEXT_KEYS = ["name", "note", "story", "tags"];
/** Smoothing may draw the same thing a shade apart. */
const [LEAST_SHADE, LEAST_PIXELS] = [24, 12];

/** Runs in the page: ends its animations, and gives the boxes that the focus may have redrawn. */
async function calmPage() {
  if (!window.calm) {
    window.calm = document.head.appendChild(document.createElement("style"));
    calm.textContent = "* { caret-color: transparent !important; outline: none !important }";
  }
  for (let round = 0; round < 3; round++) {
    for (const animation of document.getAnimations()) {
      if (Number.isFinite(animation.effect.getComputedTiming().endTime)) animation.finish();
      else animation.cancel();
    }
    await new Promise(requestAnimationFrame);
  }
  const focused = document.activeElement;
  let frame = focused;
  // A field's frame and its floating label show its focus too.
  const isTight = (outer) =>
    outer !== document.body && outer.offsetHeight <= Math.max(focused.offsetHeight ?? 0, 56) + 14;
  while (frame !== document.body && isTight(frame.parentElement)) frame = frame.parentElement;
  window.seenElements ??= [];
  if (!seenElements.includes(focused)) seenElements.push(focused);
  const box = frame === document.body ? null : frame.getBoundingClientRect().toJSON();
  return {
    focus: `${seenElements.indexOf(focused)} ${focused.matches(":focus-visible")} ${document.querySelectorAll("[data-focus-visible], .Mui-focusVisible").length}`,
    box,
  };
}

async function look(agent) {
  const { focus, box } = await agent.value(`(${calmPage})()`);
  const { images } = await agent.call("screenshot", { format: "png" });
  return { focus, box, png: Buffer.from(images[0].data, "base64") };
}

function countChangedPixels(before, after) {
  if (before.png.equals(after.png)) return 0;
  const [one, other] = [before, after].map(({ png }) => PNG.sync.read(png));
  const masks = before.focus === after.focus ? [] : [before.box, after.box].filter(Boolean);
  const isMasked = (x, y) =>
    masks.some(
      (box) => x > box.left - 14 && x < box.right + 14 && y > box.top - 14 && y < box.bottom + 14,
    );
  let count = 0;
  for (let at = 0; at < one.data.length; at += 4) {
    const shade = Math.max(
      ...[0, 1, 2].map((part) => Math.abs(one.data[at + part] - other.data[at + part])),
    );
    if (shade > LEAST_SHADE && !isMasked((at / 4) % one.width, Math.floor(at / 4 / one.width)))
      count++;
  }
  return count;
}

/** Returns the command, and for a fill the field's key and what its model must then hold. */
async function chooseAction(agent, dice, selectors) {
  const keys = Object.keys(selectors);
  const roll = dice.below(10);
  if (roll < 3 && keys.length > 0) {
    const key = dice.pick(keys);
    const isBad = dice.oneIn(5) && !FREE_TEXT_KEYS.includes(key);
    const [text, held] = isBad ? [dice.pick(NO_VALUES)] : dice.pick(VALUES[key]);
    return { name: "fill", args: { selector: selectors[key], text, timeout: 300 }, key, held };
  }
  const refs = roll < 8 ? (await agent.do("snapshot")).match(/(?<=^ *)@e\d+/gm) : null;
  if (!refs) return { name: "keypress", args: { key: dice.pick(KEYS) } };
  const args = { selector: dice.pick(refs), timeout: 300 };
  // With the pointer there already, both pictures have the same hover.
  const { text } = await agent.call("hover", args);
  return { name: "click", args, isPreviewed: /^~/m.test(text) };
}

/** Returns what is untrue of one action's reply. */
async function judge(agent, { name, args, key, held, isPreviewed }) {
  const [before, picture] = [await modelOf(agent), name === "fill" ? undefined : await look(agent)];
  const { text, isError } = await agent.call(name, args);
  const after = await modelOf(agent);
  const verdict = (fault) => ({ text, isError, fault });
  if (key && !isError && !isDeepStrictEqual(after[key], held))
    return verdict(`it succeeded, and the model has ${JSON.stringify(after[key])}`);
  if (!/^nothing changed/m.test(text)) return verdict();
  // Stars light up under the pointer, and then look the same once they are clicked.
  if (!isPreviewed && !isDeepStrictEqual(before, after))
    return verdict(`the model is now ${JSON.stringify(after)}`);
  const now = await look(agent);
  const count = countChangedPixels(picture, now);
  if (count < LEAST_PIXELS) return { ...verdict(), isCompared: true };
  const folder = mkdtempSync(join(tmpdir(), "pilotfish-explorer-"));
  for (const [file, { png }] of Object.entries({ before: picture, after: now }))
    writeFileSync(join(folder, `${file}.png`), png);
  return verdict(`${count} pixels changed; see ${folder}`);
}

/** Returns how many actions there were of each kind. */
export async function explore(agent, { url, selectors, dice, actions }) {
  const [faults, counts] = [[], { actions, set: 0, errors: 0, compared: 0 }];
  let history = [];
  for (let done = 0; done < actions; done++) {
    if (history.length % ACTIONS_IN_A_VISIT === 0) {
      await agent.do("navigate", { url });
      history = [];
    }
    const action = await chooseAction(agent, dice, selectors);
    const { text, isError, isCompared, fault } = await judge(agent, action);
    history.push(`${action.name} ${JSON.stringify(action.args)}: ${text.split("\n")[0]}`);
    counts.set += Number(action.name === "fill" && !isError);
    counts.errors += Number(isError);
    counts.compared += Number(isCompared === true);
    if (process.env.TEST_VERBOSE) console.log(history.at(-1));
    if (!fault) continue;
    faults.push(`${history.join("\n")}\n${text}\nBut ${fault}`);
    history = [];
  }
  assert.ok(faults.length === 0, `${faults.length} untrue replies:\n\n${faults.join("\n\n")}`);
  return counts;
}
