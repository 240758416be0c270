// Random commands that overlap in three tabs, among cancellations, pauses and closing tabs.
// `TEST_SEED` chooses other ones.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Dice } from "../support/dice.mjs";
import { agentWithLogin, controlsFor, openTab } from "../support/overlap.mjs";
import { useRig } from "../support/rig.mjs";
import { Tap } from "../support/tap.mjs";

const SEED = Number(process.env.TEST_SEED ?? 1);
const [ROUNDS, COMMANDS_IN_A_ROUND, MOST_UNANSWERED] = [4, 30, 8];
const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

const tap = new Tap();
const rig = await useRig([], tap);
await rig.open("Start");
const agent = await agentWithLogin(rig);

/** For each kind of action: its controls, and the command that works them. */
const ACTIONS = {
  click: (n) => [`<button id=a${n} onclick=tell(${n})>B</button>`, "click", { selector: `#a${n}` }],
  slowClick: (n) => [
    `<button id=a${n} onclick="tell(${n}); fetch('/slow?ms=60')">S</button>`,
    "click",
    { selector: `#a${n}` },
  ],
  fill: (n) => [`<input id=a${n} oninput=tell(${n})>`, "fill", { selector: `#a${n}`, text: "7" }],
  key: (n, letter) => [
    `<script>keys.Key${letter} = ${n}</script>`,
    "keypress",
    { key: `Shift+${letter}` },
  ],
  drag: (n) => [
    `<b id=a${n}>From</b><b id=z${n} onmouseup="pressed === a${n} && tell(${n})">To</b>`,
    "drag_drop",
    { sourceSelector: `#a${n}`, targetSelector: `#z${n}` },
  ],
  nativeDrag: (n) => [
    `<b id=a${n} draggable=true>From</b>
      <b id=z${n} ondragover="return false" ondrop=tell(${n})>To</b>`,
    "drag_drop",
    { sourceSelector: `#a${n}`, targetSelector: `#z${n}` },
  ],
};
const READS = [
  ["snapshot"],
  ["read_page"],
  ["find", { text: "From" }],
  ["screenshot"],
  ["get_url"],
];

/** It tells the server of each action before it goes on, so the record outlasts its tab. */
const pageFor = (log, controls) => `
  <style>b, input, button { display: inline-block; width: 60px; height: 40px; user-select: none }</style>
  <p id=count>0</p><script>
    function tell(what) {
      count.textContent++;
      const request = new XMLHttpRequest();
      request.open("POST", "${log}", false);
      request.send(what);
    }
    const [keys, down] = [{}, new Set()];
    const press = (name) => down.has(name) ? tell(name + " was still down") : down.add(name);
    let pressed;
    onmousedown = ({ target }) => { pressed = target; press("mouse") };
    onmouseup = ondragend = () => { down.delete("mouse") };
    onkeyup = ({ code }) => { down.delete(code) };
    onkeydown = (event) => {
      if (event.code) press(event.code);
      if (event.code in keys) { event.preventDefault(); tell(keys[event.code]) }
    };
  </script>${controls.join("")}`;

/** A round's commands. Tabs are numbered from 0 until they are open, and the last is current. */
function plan(dice) {
  const [controls, commands, letters] = [[], [], [...LETTERS]];
  let [open, current] = [[0, 1, 2], 2];
  const act = (tab) => {
    const kind = dice.pick(Object.keys(ACTIONS).filter((it) => it !== "key" || letters.length));
    const number = controls.length;
    const [html, name, args] = ACTIONS[kind](number, kind === "key" && letters.pop());
    controls.push(html);
    return { name, args, tab, number, namesTab: tab !== current || dice.oneIn(2) };
  };
  const next = () => {
    const [tab, roll] = [dice.pick(open), dice.below(30)];
    if (roll < 2) {
      current = tab;
      return { name: "tab_switch", tab, namesTab: true };
    }
    if (roll < 3 && open.length > 1) {
      open = open.filter((each) => each !== tab);
      if (current === tab) current = open.at(-1);
      return { name: "tab_close", tab, namesTab: true };
    }
    if (roll < 5 && open.length < 3)
      return { ...act([0, 1, 2].find((each) => !open.includes(each))), isTooLate: true };
    const cancelAfter = dice.oneIn(4) ? 1 + dice.below(16) : undefined;
    if (roll < 10) {
      const [name, args] = dice.pick(READS);
      return { name, args, tab, namesTab: true, cancelAfter };
    }
    if (roll < 14) {
      const steps = [act(tab), act(dice.pick(open)), act(tab)];
      return { name: "batch", tab, steps, cancelAfter };
    }
    return { ...act(tab), cancelAfter };
  };
  while (commands.length < COMMANDS_IN_A_ROUND)
    commands.push({ ...next(), togglesPause: dice.oneIn(8), isAwaited: dice.oneIn(8) });
  return { controls, commands, open };
}

/** Sends them all, and gives each its `reply`, which a cancelled one lacks. */
async function play(commands, tabIds, controls) {
  const argsOf = ({ args, steps, tab, namesTab }) =>
    steps
      ? { steps: steps.map((step) => ({ command: step.name, params: argsOf(step) })) }
      : { ...args, ...(namesTab && { tabId: tabIds[tab] }) };
  const [ends, lastIn] = [[], []];
  let isPaused = false;
  const setPaused = async (wanted) => {
    if (wanted !== isPaused) await (wanted ? controls.pause() : controls.resume());
    isPaused = wanted;
  };
  for (const command of commands) {
    if (command.togglesPause) await setPaused(!isPaused);
    const canceller = new AbortController();
    const end = agent.call(command.name, argsOf(command), { signal: canceller.signal }).then(
      (reply) => Object.assign(command, { reply }),
      (error) => Object.assign(command, { failure: canceller.signal.aborted ? undefined : error }),
    );
    // Counted in calls to the browser from when its turn may have come, to strike at any point of it.
    if (command.cancelAfter) {
      Promise.resolve(lastIn[command.tab])
        .then(() => tap.afterCalls(command.cancelAfter))
        .then(() => command.reply ?? canceller.abort());
    }
    lastIn[command.tab] = end;
    ends.push(end);
    const awaited = command.isAwaited ? end : ends.at(-MOST_UNANSWERED);
    if (command.isAwaited || (awaited && !(isPaused && ends.length % MOST_UNANSWERED))) {
      await setPaused(false);
      await awaited;
    }
  }
  await setPaused(false);
  await Promise.all(ends);
}

const actionsOf = (command) =>
  (command.steps ?? [command]).filter(({ number }) => number !== undefined);

function describe(command) {
  const actions = actionsOf(command).map(({ number, tab }) => `${number} in ${tab}`);
  const outcome = command.reply?.text.split("\n")[0] ?? command.failure ?? "cancelled";
  return `${command.name} (${actions.join(", ") || `in ${command.tab}`}): ${outcome}`;
}

for (let round = 1; round <= ROUNDS; round++) {
  test(`overlapping commands keep their order and leave nothing held (seed ${SEED}, round ${round})`, async (t) => {
    const { controls, commands, open } = plan(new Dice(SEED * ROUNDS + round));
    const logs = [0, 1, 2].map((tab) => `/log-${round}-${tab}`);
    const tabIds = [];
    for (const log of logs) {
      rig.site.route(log, "");
      tabIds.push(await openTab(rig, pageFor(log, controls)));
    }
    await play(commands, tabIds, await controlsFor(t, rig.home));
    const story = commands.map(describe).join("\n");

    const stillDown = [];
    for (const tab of open) stillDown.push(...(await rig.value("[...down]", tabIds[tab])));
    for (const tab of open) await rig.do("read_page", { tabId: tabIds[tab] });
    const leftOn = tap.leftOn();
    for (const tab of open) await rig.do("tab_close", { tabId: tabIds[tab] });

    for (const [tab, log] of logs.entries()) {
      const seen = rig.site.requests.filter(({ path }) => path === log).map(({ body }) => body);
      const due = commands.flatMap((command) =>
        actionsOf(command)
          .filter((action) => action.tab === tab && !command.isTooLate)
          .map(({ number }) => String(number))
          .filter((number) => command.reply?.isError === false || seen.includes(number)),
      );
      assert.deepEqual(seen, due, `tab ${tab} saw ${seen}, and not ${due}, after:\n${story}`);
    }
    for (const command of commands) {
      assert.ifError(command.failure);
      if (!command.reply) continue;
      const code = /^error (\w+)/m.exec(command.reply.text)?.[1];
      const allowed = command.isTooLate ? ["tab_closed", "unknown_tab"] : [undefined];
      assert.ok(allowed.includes(code), `${describe(command)}\namong:\n${story}`);
    }
    assert.deepEqual([...stillDown, ...leftOn], [], `${stillDown} ${leftOn} left after:\n${story}`);
    t.diagnostic(`${commands.filter(({ reply }) => !reply).length} were cancelled`);
  });
}
