// What the transcript page is told and may ask, without a browser to show it.

import assert from "node:assert/strict";
import WebSocket from "ws";
import { until } from "./rig.mjs";

/** It stays open until the test ends. `sessions` and `questions` are kept up to date. */
export async function openScreen(test, home, given) {
  const link = new URL(given ?? (await home.json("transcript", "--no-open")).data.url);
  const socket = new WebSocket(`ws://${link.host}/transcript/socket`, { origin: link.origin });
  test.after(() => socket.close());
  const [answers, answered] = [new Map(), new Set()];
  const screen = {
    async ask(ask, params) {
      const id = answers.size + 1;
      answers.set(id, undefined);
      socket.send(JSON.stringify({ id, ask, ...params }));
      await until(() => answers.get(id));
      assert.equal(answers.get(id).error, undefined);
      return answers.get(id).data;
    },
    /** The first that has not been answered from here. */
    async question(kind) {
      const find = () =>
        screen.questions.find(
          (each) => !answered.has(each.id) && each.kind === (kind ?? each.kind),
        );
      await until(find);
      return find();
    },
    async answer(answer, kind) {
      const { id } = await screen.question(kind);
      answered.add(id);
      assert.equal(await screen.ask("answer", { question: id, answer }), true);
    },
  };
  const key = new URLSearchParams(link.hash.slice(1)).get("key");
  socket.on("open", () => socket.send(JSON.stringify({ key })));
  socket.on("message", (text) => {
    const { id, news, sessions, questions, ...answer } = JSON.parse(text);
    if (news === "overview") Object.assign(screen, { sessions, questions });
    if (!news) answers.set(id, answer);
  });
  await until(() => screen.sessions);
  return screen;
}
