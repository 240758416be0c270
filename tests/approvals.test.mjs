// Who is asked, through what, and how long an answer lasts.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { assertLacks, assertShows, BINARY, Home, until } from "./support/rig.mjs";
import { startSite } from "./support/site.mjs";

const site = await startSite();
const home = new Home({ PILOTFISH_APPROVE: "" });
home.configure('defaults: {ask: always, vision: "off"}');
const agent = await home.mcpWithUser("--session", "default");
const { user } = agent;
after(async () => {
  site.close();
  await home.remove();
});

const loadsOf = (url) => site.requests.filter(({ path }) => url.endsWith(path)).length;
const COUNTER = "<button onclick='this.textContent++'>0</button>";

test("the user sees the command, its arguments, the site and the reason, and once is once", async () => {
  const url = site.page(COUNTER);
  user.answers.push("once", "no");
  await agent.do("navigate", { url });
  assertShows(await agent.fails("denied", "ext_navigate", { url }), "Denied by user: ");
  assert.equal(loadsOf(url), 1);
  assert.equal(user.asked.length, 2);
  assertShows(
    user.asked[0],
    "browser_navigate",
    `{"url":"${url}"}`,
    `Site: ${site.origin}`,
    "asks before every command",
  );
  await agent.do("screenshot");
  assert.equal(user.asked.splice(0).length, 2);
});

test("each step of a batch is asked about, and a no stops it", async () => {
  const [first, second] = [site.page("One"), site.page("Two")];
  user.answers.push("once", "no");
  const steps = [first, second].map((url) => ({ command: "navigate", params: { url } }));
  assertShows(await agent.fails("denied", "batch", { steps }), "stopped at step 2 of 2");
  assert.deepEqual([loadsOf(first), loadsOf(second), user.asked.splice(0).length], [1, 0, 2]);
});

test("the wait for the user does not count against a deadline, and has its own", async () => {
  home.configure("defaults: {ask: always}\napprovals: {timeout_seconds: 1}");
  const url = site.page("Late");
  let withdrawn;
  user.answers.push((signal) => {
    withdrawn = once(signal, "abort");
    return withdrawn.then(() => "once");
  });
  assertShows(await agent.fails("unanswered", "navigate", { url }), "within 1 s", "--approve all");
  await withdrawn;
  assert.equal(loadsOf(url), 0);

  // The question outlasts a whole command that runs into the same deadline.
  home.configure('defaults: {ask: always, vision: "off"}\nbrowser: {timeout_seconds: 2}');
  const hang = ["--session", "default", "--approve", "all", "evaluate", "new Promise(() => {})"];
  user.answers.push(async () => {
    assertShows((await home.cli(...hang)).text, "error timeout");
    return "once";
  });
  await agent.do("batch", { steps: [{ command: "get_url" }] });
  home.configure('defaults: {ask: always, vision: "off"}');
  user.asked.length = 0;
});

test("with nobody to ask it is refused, and --approve answers for one process", async () => {
  const url = site.page("Alone");
  const alone = await home.cli("navigate", url);
  assert.equal(alone.status, 3);
  assertShows(alone.text, "error unanswered", "nobody to ask", "--approve all");
  const none = await home.cli("--approve", "none", "navigate", url);
  assert.deepEqual([none.status, loadsOf(url)], [3, 0]);
  assert.equal((await home.cli("--approve", "all", "navigate", url)).status, 0);
  assert.deepEqual([(await home.cli("navigate", url)).status, loadsOf(url)], [3, 1]);
  const foxxy = await home.cli("--tools", "foxxycode", "--approve", "none", "navigate", url);
  assert.equal(foxxy.text, "error: permission denied by user");
});

test("a terminal is asked", async () => {
  const url = site.page("Typed");
  const atTerminal = async (line) => {
    const terminal = spawn("script", ["-qec", `"$PILOTFISH" navigate ${url}`, "/dev/null"], {
      env: { ...home.env, PILOTFISH: BINARY },
    });
    let shown = "";
    terminal.stdout.on("data", (text) => (shown += text));
    await until(() => shown.includes("Allow it?"));
    terminal.stdin.write(`${line}\n`);
    assertShows(shown, "browser_navigate", site.origin);
    return (await once(terminal, "close"))[0];
  };
  assert.deepEqual([await atTerminal(""), loadsOf(url)], [3, 0]);
  assert.deepEqual([await atTerminal("o"), loadsOf(url)], [0, 1]);
});

test("a client of revision 2026-07-28 repeats the call with the answer, and no step runs twice", async (t) => {
  const server = spawn(BINARY, ["mcp", "--session", "default"], { env: home.env });
  t.after(() => server.stdin.end());
  const replies = createInterface(server.stdout)[Symbol.asyncIterator]();
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": { name: "test", version: "0" },
    "io.modelcontextprotocol/clientCapabilities": { elicitation: { form: {} } },
  };
  const urls = [site.page("First"), site.page("Second")];
  const steps = urls.map((url) => ({ command: "navigate", params: { url } }));
  let id = 0;
  const call = async (requestState, answer) => {
    const inputResponses = answer && { question: { action: "accept", content: { answer } } };
    const params = {
      _meta,
      name: "browser_batch",
      arguments: { steps },
      requestState,
      inputResponses,
    };
    server.stdin.write(
      `${JSON.stringify({ jsonrpc: "2.0", id: ++id, method: "tools/call", params })}\n`,
    );
    const { result, error } = JSON.parse((await replies.next()).value);
    return result ?? error;
  };

  const first = await call();
  assert.equal(first.resultType, "input_required");
  assertShows(first.inputRequests.question.params.message, urls[0]);
  assertShows((await call("made up", "once")).message, "error unanswered");
  assert.deepEqual(urls.map(loadsOf), [0, 0]);
  const second = await call(first.requestState, "once");
  assertShows(second.inputRequests.question.params.message, urls[1]);
  assert.equal((await call(second.requestState, "once")).isError, false);
  assert.equal((await call(second.requestState, "once")).code, -32602);
  assert.deepEqual(urls.map(loadsOf), [1, 1]);
});

test("the token alone approves nothing, and the user key does", async () => {
  const url = site.page("Token");
  const { port, token } = home.hub();
  const route = "/v1/sessions/default";
  const statuses = [
    await home.http("POST", `${route}/commands/navigate?approve=all`, { url }),
    await home.http("PUT", route, { approve: "all" }),
    await home.http("POST", "/v1/questions/any", { answer: "once" }),
    await home.http("POST", `${route}/resume`),
    await home.http("PUT", route, { ask: "risky" }),
  ].map(({ status }) => status);
  assert.deepEqual(statuses, [403, 400, 403, 403, 403]);
  const unasked = await home.http("POST", `${route}/commands/navigate?ask=risky`, { url });
  assert.equal(unasked.error.code, "unanswered");

  const overHttp = (headers) => {
    const requestInit = { headers: { authorization: `Bearer ${token}`, ...headers } };
    const address = new URL(`http://127.0.0.1:${port}/mcp`);
    const transport = new StreamableHTTPClientTransport(address, { requestInit });
    return home.connect(transport, { asked: [], answers: ["once"] });
  };
  const byItself = await overHttp({});
  await byItself.fails("unanswered", "navigate", { url });
  assert.deepEqual([byItself.user.asked, loadsOf(url)], [[], 0]);
  await (await overHttp({ "pilotfish-user-key": home.userKey() })).do("navigate", { url });
  assert.equal(loadsOf(url), 1);
});

test("always holds for fifty actions and a restart, for one site, until it is revoked", async () => {
  const url = site.page(COUNTER);
  user.answers.push("always");
  await agent.do("navigate", { url });
  for (let click = 0; click < 50; click++) await agent.do("click", { selector: "button" });
  assert.equal(await agent.value("document.body.innerText"), "50");
  await home.cli("stop");
  await agent.do("navigate", { url });
  assert.equal(user.asked.length, 1);
  await agent.fails("denied", "navigate", { url: site.crossSitePage("Other") });
  assert.equal(user.asked.length, 2);

  assertShows((await home.cli("approvals")).text, `${site.origin}  every_command`);
  assert.equal((await home.cli("approvals", "revoke", "example.com")).status, 1);
  assertShows((await home.cli("approvals", "revoke", site.origin)).text, "revoked 1 approval");
  assertLacks((await home.cli("approvals", "list")).text, site.origin);
  await agent.fails("denied", "click", { selector: "button" });
  assert.equal(user.asked.splice(0).length, 3);
});

test("a hand-over waits for done, tells what changed, and turns the defaults on", async () => {
  home.configure('defaults: {vision: "off"}');
  const code = site.gate("/code");
  const page = `<p id=state>Signed out</p>
    <script>fetch("/code").then(async (r) => { state.textContent = await r.text(); fetch("/seen") })</script>`;
  await agent.do("navigate", { url: site.page(page), waitUntil: "domcontentloaded" });
  assert.equal(await agent.value("document.cookie"), "");
  assertShows((await home.cli("ask-user", "Sign in")).text, "error unanswered", "nobody to ask");
  assert.equal(await agent.value("document.cookie"), "");

  user.answers.push(async () => {
    code.open("Signed in as Kim");
    await until(() => loadsOf("/seen") === 1);
    return "done";
  });
  const reply = await agent.do("ask_user", { message: "Please sign in" });
  assertShows(reply, "the user is done", "Signed in as Kim");
  assertShows(user.asked[0], "Please sign in", site.origin);
  await agent.fails("denied", "ask_user", { message: "Once more" });

  await home.cli("stop");
  await agent.fails("blocked", "evaluate", { expression: "document.cookie" });
  await agent.fails("denied", "evaluate", { expression: "1" });
});
