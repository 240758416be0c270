// Runs a command once to learn which DevTools methods it uses, and then once more for each of them
// with that method failing. Each reply is held against what the page and the server really did.

import assert from "node:assert/strict";
import { test } from "node:test";
import { openTab } from "../support/overlap.mjs";
import { useRig } from "../support/rig.mjs";
import { Tap } from "../support/tap.mjs";

export const tap = new Tap();
export const rig = await useRig(undefined, tap);
await rig.open("Start");

/** In every page, for the command that comes next. */
export const PROBE = `<button id=probe style="position: fixed; top: 0; right: 0"
  onclick="this.textContent++">0</button>`;

const SAYS_NOTHING_WAS_DONE = /^error \w+: not |nothing was done/im;
const ADMITS_A_GAP = /not (shown|read|searched)|left out|could not|cannot be|not answer/;
/** More than this many input events, as in a drag, are failed only all at once. */
const MOST_SINGLE_INPUTS = 4;

/** Each handler writes here, so that "nothing changed" would be false. */
export const OUT = "<p id=out></p>";
export const WROTE_ANYTHING = "out.textContent";
export const wrote = (text) => `out.textContent === "${text}"`;

export const listTabs = async () =>
  (await rig.http("tabs_list", {})).data.tabs.filter((tab) => tab.wolffish);

/** Leaves one tab, which is new if the last trial may have spoilt the old one. */
async function tidyUp(isSpoilt) {
  const tabs = await listTabs();
  const isReplaced = isSpoilt || tabs.length === 0;
  if (isReplaced) await openTab(rig, PROBE);
  for (const { id } of tabs.slice(isReplaced ? 0 : 1)) await rig.do("tab_close", { tabId: id });
}

function failuresFor(calls, { isCoarse }) {
  const methods = calls.map(({ method }) => method);
  return [...new Set(methods)].flatMap((method) => {
    const count = methods.filter((each) => each === method).length;
    const isEach =
      method === "Runtime.callFunctionOn" ||
      (method.startsWith("Input.dispatch") && count <= MOST_SINGLE_INPUTS);
    const singles = Array.from(
      { length: isEach && !isCoarse && count > 1 ? count : 0 },
      (_, at) => at + 1,
    );
    return [undefined, ...singles].map((nth) => [method, nth]);
  });
}

/** A page that is never told to go on holds its command until the deadline, so that is short. */
async function callFailing(failure, call) {
  if (!failure) return call();
  rig.setDeadline(6);
  tap.fail(...failure);
  return call().finally(() => {
    tap.mend();
    rig.setDeadline(30);
  });
}

function judge({ text, isError, images }, { isDone, isBegun = isDone }, { shows = [], hasImage }) {
  // A load that the reply names as pending may have ended since.
  if (isBegun && !/^pending: navigation/m.test(text))
    assert.doesNotMatch(text, /^nothing changed/m, "something did change");
  if (isError) {
    if (isBegun) assert.doesNotMatch(text, SAYS_NOTHING_WAS_DONE, "something was done");
    return;
  }
  assert.notEqual(isDone, false, "it did not have its effect");
  for (const words of shows)
    assert.ok(text.includes(words) || ADMITS_A_GAP.test(text), `"${words}" is silently missing`);
  if (hasImage) assert.equal(images.length, 1, "there is no picture");
}

async function assertNextCommandWorks(agent) {
  const clicks = () => rig.value("Number(probe.textContent)");
  const earlier = await clicks();
  const { text, isError } = await agent.call("click", { selector: "#probe" });
  assert.ok(!isError && !text.includes("nothing changed"), `the next click gave: ${text}`);
  assert.equal(await clicks(), earlier + 1, `the next click gave: ${text}`);
}

/**
 * `prepare()` sets the scene, and returns the command's `args` and `observe()`. That tells whether
 * the effect `isDone`, and if it can be partial whether it `isBegun`. A read has no effect, and
 * names the words that it `shows`. One that `isCoarse` fails only all calls of a method at once.
 */
export function sweep(what, command, prepare, expected = {}) {
  test(`${what} is an error or still true, whichever method fails`, async (t) => {
    const agent = (await expected.agent?.()) ?? rig.agent;
    let reply;
    const attempt = async (failure) => {
      reply = undefined;
      const { args, observe = () => ({}) } = await prepare();
      const start = tap.calls.length;
      reply = await callFailing(failure, () => agent.call(command, args));
      const calls = tap.calls.slice(start);
      judge(reply, await observe(), expected);
      await assertNextCommandWorks(agent);
      return calls;
    };

    await tidyUp(true);
    const failures = failuresFor(await attempt(), expected);
    assert.equal(reply.isError, false, reply.text);
    const faults = [];
    let isSpoilt = false;
    for (const failure of failures) {
      await tidyUp(isSpoilt);
      isSpoilt = await attempt(failure).then(
        () => false,
        ({ message }) => {
          const [method, nth] = failure;
          faults.push(`${method}, call ${nth ?? "1 and on"}: ${message}\n${reply?.text}`);
          return true;
        },
      );
    }
    t.diagnostic(
      `${failures.length} failures of ${new Set(failures.map(([it]) => it)).size} methods`,
    );
    assert.ok(faults.length === 0, faults.join("\n\n"));
  });
}

/** A scene of one page. `done` and `begun` are expressions in it. */
export const onPage =
  (html, args, done, begun = done) =>
  async () => {
    await rig.open(PROBE + html);
    const observe = async () => {
      const [isDone, isBegun] = await rig.value(`[Boolean(${done}), Boolean(${begun})]`);
      return { isDone, isBegun };
    };
    return { args, observe: done && observe };
  };
