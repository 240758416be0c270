// A model on loopback that says what its test tells it to. It speaks Anthropic's Messages API and
// OpenAI's Responses API. It is also the client's proxy, and refuses and notes every other address.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { until } from "../support/rig.mjs";

export async function startModel(test, api) {
  const [turns, strays] = [[], []];
  const server = createServer(async (request, response) => {
    const text = Buffer.concat(await request.toArray()).toString();
    const isOwn = request.url.startsWith("/");
    if (!isOwn) strays.push(request.url);
    if (!isOwn || request.url.split("?")[0] !== api.path) return response.writeHead(404).end();
    const body = JSON.parse(text);
    const send = (events) => {
      response.writeHead(200, { "content-type": "text/event-stream" });
      response.end(
        events.map((it) => `event: ${it.type}\ndata: ${JSON.stringify(it)}\n\n`).join(""),
      );
    };
    if (api.isAside(body)) send(api.say("Nothing."));
    else turns.push({ body, send });
  });
  server.on("connect", (request, socket) => {
    strays.push(request.url);
    socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => server.close().closeAllConnections());

  let answered = 0;
  const turn = async () => {
    await until(() => turns.length > answered);
    return turns[answered];
  };
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    strays,
    /** The request that the client is waiting on. */
    request: async () => (await turn()).body,
    /** Calls any tool of the client's, and returns `{text, images}` as the next request has them. */
    async use(name, input, meanwhile) {
      const [{ send }, id] = [await turn(), `call_${answered++}`];
      send(api.use(id, name, input));
      await meanwhile;
      const result = api.resultOf((await turn()).body, id);
      assert.ok(result, `the client sent no result of ${name}`);
      return result;
    },
    /** The same for one of Pilotfish's tools. The result is looked for once `meanwhile` is over. */
    call(name, input, meanwhile) {
      return this.use(...api.wayTo(`mcp__pilotfish__${name}`, input), meanwhile);
    },
    async finish(words) {
      (await turn()).send(api.say(words));
      answered++;
    },
  };
}

const textOf = (blocks) => blocks.flatMap((block) => block.text ?? []).join("\n");
const asBlocks = (content) => (typeof content === "string" ? [{ text: content }] : content);

export const MESSAGES = {
  path: "/v1/messages",
  /** Such as the request for a conversation's title. */
  isAside: (body) => !body.tools?.length,
  say: (text) => message({ type: "text", text: "" }, { type: "text_delta", text }, "end_turn"),
  wayTo: (name, input) => [name, input],
  use: (id, name, input) =>
    message(
      { type: "tool_use", id, name, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(input) },
      "tool_use",
    ),
  resultOf(body, id) {
    const all = body.messages.flatMap(({ content }) => asBlocks(content));
    const blocks = asBlocks(all.find((block) => block.tool_use_id === id)?.content);
    const images = blocks?.filter(({ type }) => type === "image");
    return (
      blocks && {
        text: textOf(blocks),
        images: images.map(({ source }) => Buffer.from(source.data, "base64")),
      }
    );
  },
};

function message(block, delta, reason) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const id = `msg_${crypto.randomUUID()}`;
  return [
    {
      type: "message_start",
      message: { id, type: "message", role: "assistant", model: "scripted", content: [], usage },
    },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: reason }, usage },
    { type: "message_stop" },
  ];
}

export const RESPONSES = {
  path: "/v1/responses",
  isAside: () => false,
  say: (text) =>
    response({ type: "message", role: "assistant", content: [{ type: "output_text", text }] }),
  /** Codex gives its default model one tool, which runs a script that calls the others. */
  wayTo: (name, input) => [
    "exec",
    `const { content } = await tools.${name}(${JSON.stringify(input)});
    for (const block of content) block.type === "image" ? image(block) : text(block.text);`,
  ],
  use: (id, name, script) =>
    response({
      type: "custom_tool_call",
      call_id: id,
      name,
      input: `// @exec: {"yield_time_ms": 120000}\n${script}`,
    }),
  resultOf(body, id) {
    const item = body.input.find(
      (it) => it.type === "custom_tool_call_output" && it.call_id === id,
    );
    const blocks = asBlocks(item?.output);
    const images = blocks?.filter(({ type }) => type === "input_image");
    return (
      blocks && {
        text: textOf(blocks),
        images: images.map((it) => Buffer.from(it.image_url.split(",")[1], "base64")),
      }
    );
  },
};

function response(item) {
  const id = `resp_${crypto.randomUUID()}`;
  return [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id } },
  ];
}
