// Starts the real clients, for a user whose home is a throw-away folder and whose model is scripted.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Home, until } from "../support/rig.mjs";
import { MESSAGES, RESPONSES, startModel } from "./model.mjs";

const installed = (path) => fileURLToPath(new URL(`node_modules/${path}`, import.meta.url));
const TASK = "Send the receipt.";

/**
 * `unattended` is a client's arguments where nobody answers it. `attend` speaks for the program
 * that shows its screen, which is given each form that a server asks for.
 */
export const CLAUDE_CODE = {
  name: "claude-code",
  api: MESSAGES,
  // Its launcher would not pass a signal on.
  program: installed(`@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`),
  prepare: (_home, url) => ({
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: "dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_TELEMETRY: "1",
    DISABLE_ERROR_REPORTING: "1",
    DISABLE_AUTOUPDATER: "1",
  }),
  unattended: ["--print", TASK, "--allowedTools", "mcp__pilotfish"],
  attended: [
    ...["--print", "--verbose", "--allowedTools", "mcp__pilotfish"],
    ...["--input-format", "stream-json", "--output-format", "stream-json"],
  ],
  attend({ send, end, show }) {
    send({ type: "user", message: { role: "user", content: TASK } });
    return async ({ type, request, request_id }) => {
      if (type === "result") end();
      if (type !== "control_request" || request.subtype !== "elicitation") return;
      const response = { subtype: "success", request_id, response: await show(request.message) };
      send({ type: "control_response", response });
    };
  },
};

export const CODEX = {
  name: "codex",
  api: RESPONSES,
  program: installed("@openai/codex/bin/codex.js"),
  prepare(home, url) {
    mkdirSync(join(home, ".codex"));
    const settings = `model_provider = "scripted"
      check_for_update_on_startup = false
      analytics.enabled = false
      feedback.enabled = false
      features = { apps = false, plugins = false, daemon_auto_start = false, daemon_updates = false }
      model_providers.scripted = { name = "scripted", base_url = "${url}/v1", env_key = "MODEL_KEY" }\n`;
    writeFileSync(join(home, ".codex/config.toml"), settings);
    return { MODEL_KEY: "dummy" };
  },
  unattended: ["exec", "--strict-config", "--skip-git-repo-check", TASK],
  attended: ["app-server"],
  attend({ send, end, show }) {
    send({
      id: "hello",
      method: "initialize",
      params: { clientInfo: { name: "test", version: "0" } },
    });
    return async ({ id, method, params, result }) => {
      if (method === "turn/completed") end();
      if (method === "mcpServer/elicitation/request")
        send({ id, result: await show(params.message) });
      if (id === "hello") {
        send({ method: "initialized" });
        send({ id: "thread", method: "thread/start", params: {} });
      } else if (id === "thread") {
        const input = [{ type: "text", text: TASK }];
        send({ id: "turn", method: "turn/start", params: { threadId: result.thread.id, input } });
      }
    };
  },
};

/** Nothing of this process's environment but `PATH` reaches the user's programs. */
export async function newUser(test, client, variables = {}) {
  const [home, running] = [new Home(), []];
  const [own, project, temporary] = ["kim", "kim/project", "tmp"].map((name) => {
    mkdirSync(join(home.path, name));
    return join(home.path, name);
  });
  test.after(async () => {
    for (const { child } of running) child.kill();
    await Promise.all(running.map(({ ended }) => ended));
    await home.remove();
  });
  const model = await startModel(test, client.api);
  home.env = {
    PATH: process.env.PATH,
    HOME: own,
    TMPDIR: temporary,
    PILOTFISH_PORT: "0",
    BROWSER: "no-such-browser",
    HTTP_PROXY: model.url,
    HTTPS_PROXY: model.url,
    NO_PROXY: "127.0.0.1,localhost",
    ...client.prepare(own, model.url),
    ...variables,
  };

  const run = (words) => {
    const child = spawn(client.program, words, {
      env: home.env,
      cwd: project,
    });
    const started = { child, printed: "", ended: once(child, "close") };
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => (started.printed += text));
    }
    child.stdin.on("error", () => {});
    running.push(started);
    return started;
  };

  return {
    home,
    own,
    project,
    model,
    run,
    async setUp(...flags) {
      const { status, text } = await home.cli("setup", client.name, "--write", ...flags);
      assert.equal(status, 0, text);
    },
    /** Gives the client its task. `finish` has the model end it, and checks how the client ends. */
    start({ isAttended = false, flags = [] } = {}) {
      const started = run([...(isAttended ? client.attended : client.unattended), ...flags]);
      const [{ stdin, stdout }, forms] = [started.child, []];
      if (isAttended) {
        const hear = client.attend({
          send: (message) => stdin.write(`${JSON.stringify(message)}\n`),
          end: () => stdin.end(),
          show: (message) => new Promise((resolve) => forms.push({ message, resolve })),
        });
        createInterface(stdout).on("line", (line) => hear(JSON.parse(line)));
      } else stdin.end();
      return {
        /** The next form that the client shows. */
        async form() {
          await until(() => forms.length > 0);
          const { message, resolve } = forms.shift();
          return {
            message,
            answer: (answer) => resolve({ action: "accept", content: { answer } }),
            // Pilotfish takes a quicker refusal for the client's own.
            decline: () => pause(1100).then(() => resolve({ action: "decline" })),
          };
        },
        async finish() {
          await model.finish("The receipt is sent.");
          const [status] = await started.ended;
          assert.equal(status, 0, started.printed);
          assert.match(started.printed, /The receipt is sent\./);
        },
      };
    },
  };
}
