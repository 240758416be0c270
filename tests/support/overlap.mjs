// For tests whose commands overlap: knowing that one has arrived, and the user's controls.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { WebSocket } from "ws";
import { until } from "./rig.mjs";

export const newGate = (site) => site.gate(`/gate-${randomUUID()}`);

export const hitsOf = (site, url) => site.requests.filter(({ path }) => url.endsWith(path)).length;

/** Opens a page in a new tab, which becomes the current one. Returns its id. */
export async function openTab({ site, agent }, html) {
  return Number(/opened tab (\d+)/.exec(await agent.do("tab_open", { url: site.page(html) }))[1]);
}

/** Sends a command, and returns its `reply` to come once the hub's journal has it. */
export async function arrive({ home, agent }, name, args, sender = agent) {
  const journal = join(home.path, "sessions/test/events.jsonl");
  const count = () => readFileSync(journal, "utf8").split(`"browser_${name}"`).length;
  const earlier = count();
  const reply = sender.call(name, args);
  await until(() => count() > earlier);
  return { reply };
}

/** Keeps a tab busy with a script, until the function that this returns is called. */
export async function occupy({ site, agent }, tabId) {
  const gate = newGate(site);
  const expression = `fetch("${gate.url}").then(() => 1)`;
  const reply = agent.call("evaluate", { expression, tabId });
  assert.equal(await Promise.race([gate.reached, reply]), undefined);
  return () => {
    gate.open("");
    return reply;
  };
}

/** Sends a command, and cancels it when `moment` comes. */
export async function cancelAt({ agent }, moment, name, args) {
  const canceller = new AbortController();
  const reply = agent.call(name, args, { signal: canceller.signal });
  assert.equal(await Promise.race([moment, reply]), undefined);
  canceller.abort();
  await assert.rejects(reply);
}

/** An agent in the rig's session whose user is asked. The session holds a login from then on. */
export async function agentWithLogin({ home }) {
  const agent = await home.mcpWithUser("--session", "test", "--approve", "user");
  agent.user.answers.push("done");
  await agent.do("ask_user", { message: "Please sign in" });
  agent.user.asked.length = 0;
  return agent;
}

/** The controls of the transcript page, over its socket, until the test ends. */
export async function controlsFor(test, home) {
  const link = new URL((await home.json("transcript", "--no-open")).data.url);
  const socket = new WebSocket(`ws://${link.host}/transcript/socket`, { origin: link.origin });
  const answers = new Map();
  const ask = async (request) => {
    const id = answers.size + 1;
    socket.send(JSON.stringify({ id, session: "test", ...request }));
    const { data, error } = await new Promise((answer) => answers.set(id, answer));
    assert.equal(error, undefined);
    return data;
  };
  await once(socket, "open");
  socket.send(JSON.stringify({ key: link.hash.replace("#key=", "") }));
  assert.equal(JSON.parse((await once(socket, "message"))[0]).news, "welcome");
  socket.on("message", (data) => answers.get(JSON.parse(data).id)?.(JSON.parse(data)));
  const resume = () => ask({ ask: "standing", standing: "running" });
  test.after(() => resume().finally(() => socket.close()));
  return {
    pause: () => ask({ ask: "standing", standing: "paused" }),
    resume,
    look: () => ask({ ask: "glimpse" }),
  };
}
