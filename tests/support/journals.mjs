// Journals that a test writes itself, as an earlier hub would have.

import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** The two lines of a command that succeeded. */
export function linesOf(title, timestamp = Date.now(), ending = {}) {
  const head = { version: 1, id: randomUUID(), timestamp };
  return [
    { ...head, type: "click", title, command: "browser_click", params: {} },
    { ...head, outcome: "done", duration: 12, ...ending },
  ];
}

/** A line that is a string is written as it is. Returns the session's folder. */
export function writeJournal(home, session, lines) {
  const folder = join(home.path, "sessions", session);
  mkdirSync(join(folder, "assets"), { recursive: true });
  const text = (line) => (typeof line === "string" ? line : `${JSON.stringify(line)}\n`);
  writeFileSync(join(folder, "events.jsonl"), lines.map(text).join(""));
  return folder;
}
