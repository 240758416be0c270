// A real hub as the suite needs it: with the suite's tools, and behind a proxy that has the keys.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { openSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";

const BINARY = resolve(process.env.CARGO_TARGET_DIR ?? "target", "debug/pilotfish");

const tool = (name, script = "echo {}", parameters = {}) => ({
  name,
  description: "A tool that the conformance suite calls.",
  executable: "sh",
  args: ["-c", script],
  parameters,
});

/** A user's own tools. Those that must ask for input do so because they need approval. */
const SKILL = {
  confirm_patterns: [
    { pattern: "elicitation|input_required", reason: "The suite wants to be asked" },
  ],
  tools: [
    tool("test_simple_text", `echo '"A simple text"'`),
    tool("test_error_handling", "echo It always fails >&2; exit 1"),
    tool("test_tool_with_progress", "sleep 3; echo {}"),
    tool("test_reconnection"),
    tool("test_elicitation", undefined, { message: {} }),
    tool("test_streaming_elicitation"),
    tool("test_input_required_result_elicitation"),
    tool("test_input_required_result_request_state"),
    tool("test_input_required_result_tampered_state"),
    tool("test_trigger_tool_change", "echo Edited. >> SKILL.md; echo {}"),
    tool("test_custom_headers", undefined, {
      value: { raw: { type: "string", "x-mcp-header": "Value" } },
    }),
  ],
};

/** A user's tool cannot return an image, so a real command stands in. */
const withScreenshot = (words) => words.replace("test_image_content", "browser_screenshot");

export async function startHub(home) {
  writeFileSync(join(home, "SKILL.md"), `---\n${JSON.stringify(SKILL)}\n---\nFor the suite.\n`);
  const env = { PATH: process.env.PATH, HOME: home, PILOTFISH_HOME: home, PILOTFISH_PORT: "0" };
  const log = openSync(join(home, "hub.log"), "a");
  const hub = spawn(BINARY, ["serve"], { env, stdio: ["ignore", "pipe", log] });
  const ended = once(hub, "close");
  await Promise.race([once(hub.stdout, "data"), ended]);
  const read = (name) => JSON.parse(readFileSync(join(home, name), "utf8"));
  const [{ port, token }, { key }] = [read("hub.json"), read("user-key.json")];

  // The suite can send no token. Host and Origin go through as they came.
  const proxy = createServer(async (incoming, outgoing) => {
    const body = withScreenshot(await text(incoming));
    const { "content-length": _, ...headers } = incoming.headers;
    if (headers["mcp-name"]) headers["mcp-name"] = withScreenshot(headers["mcp-name"]);
    Object.assign(headers, { authorization: `Bearer ${token}`, "pilotfish-user-key": key });
    const { method, url: path } = incoming;
    const forwarded = request({ host: "127.0.0.1", port, method, path, headers }, (answer) => {
      outgoing.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.pipe(outgoing);
    });
    outgoing.on("close", () => forwarded.destroy());
    forwarded.on("error", () => outgoing.destroy()).end(body);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${proxy.address().port}/mcp`,
    async stop() {
      proxy.close().closeAllConnections();
      hub.kill();
      await ended;
    },
  };
}
