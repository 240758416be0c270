// `pilotfish setup`, the help, completions and progress.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  chmodSync,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { assertLacks, assertShows, BINARY, Home } from "./support/rig.mjs";

const command = realpathSync(BINARY);
const PASSED_ON = [
  "DISPLAY WAYLAND_DISPLAY XAUTHORITY XDG_RUNTIME_DIR XDG_CURRENT_DESKTOP DBUS_SESSION_BUS_ADDRESS",
  "http_proxy https_proxy all_proxy no_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY BROWSER",
].flatMap((names) => names.split(" ").map((name) => `"${name}"`));
const FOR_CODEX = `default_tools_approval_mode = "approve"
startup_timeout_sec = 30
tool_timeout_sec = 600
env_vars = [${PASSED_ON.join(", ")}]
`;

/** A user whose whole environment is a home folder of their own. */
function newUser(t, env = {}) {
  const home = Home.for(t);
  const run = (...words) => home.run(words, { env: { HOME: home.path, ...env }, cwd: home.path });
  const path = (name) => join(home.path, name);
  const read = (name) => readFileSync(path(name), "utf8");
  return {
    home,
    run,
    path,
    read,
    write(name, content) {
      mkdirSync(dirname(path(name)), { recursive: true });
      writeFileSync(path(name), content);
    },
    /** What a file becomes, and stays when it is merged again. */
    async merged(client, before, ...flags) {
      this.write("file", before);
      const first = await run("setup", client, "--to", "file", ...flags);
      assert.equal(first.status, 0, first.text);
      const { ino } = statSync(path("file"));
      assertShows((await run("setup", client, "--to", "file", ...flags)).text, "already");
      assert.equal(statSync(path("file")).ino, ino);
      return read("file").replaceAll(command, "BINARY");
    },
  };
}

test("each client's entry is printed, and written to its file only on request", async (t) => {
  const user = newUser(t);
  const [plain, typed] = [{}, { type: "stdio" }].map((more) => ({
    pilotfish: { ...more, command, args: ["mcp"] },
  }));
  for (const [client, file, expected] of [
    ["claude-code", ".claude.json", { mcpServers: typed }],
    ["claude-desktop", ".config/Claude/claude_desktop_config.json", { mcpServers: plain }],
    ["cursor", ".cursor/mcp.json", { mcpServers: typed }],
    ["vscode", ".config/Code/User/mcp.json", { servers: typed }],
    [
      "codex",
      ".codex/config.toml",
      `[mcp_servers.pilotfish]\ncommand = "${command}"\nargs = ["mcp"]\n${FOR_CODEX}`,
    ],
  ]) {
    const { stdout, stderr } = await user.run("setup", client);
    assert.deepEqual(client === "codex" ? stdout : JSON.parse(stdout), expected);
    assertShows(stderr, user.path(file), "--write");
    assert.equal(existsSync(user.path(file)), false);
    const { data } = JSON.parse((await user.run("setup", client, "--write", "--json")).stdout);
    assert.deepEqual([data.path, data.changed, user.read(file)], [user.path(file), true, stdout]);
  }
  const unknown = await user.run("setup", "notepad");
  assert.equal(unknown.status, 2);
  assertShows(unknown.text, "claude-code", "codex");
});

test("a client's folder is found where its variable has moved it", async (t) => {
  const folder = Home.for(t).path;
  for (const [client, variable, file] of [
    ["claude-code", "CLAUDE_CONFIG_DIR", ".claude.json"],
    ["vscode", "XDG_CONFIG_HOME", "Code/User/mcp.json"],
    ["codex", "CODEX_HOME", "config.toml"],
  ]) {
    await newUser(t, { [variable]: folder }).run("setup", client, "--write");
    assertShows(readFileSync(join(folder, file), "utf8"), command);
  }
});

test("an entry names the home if the shell has moved the data folder", async (t) => {
  const { stdout } = await newUser(t, { XDG_DATA_HOME: "/data" }).run("setup", "cursor");
  assert.deepEqual(JSON.parse(stdout).mcpServers.pilotfish.env, {
    PILOTFISH_HOME: "/data/pilotfish",
  });
});

test("an entry starts the server with the options and the home that setup was given", async (t) => {
  const home = Home.for(t);
  const user = newUser(t, { PILOTFISH_HOME: home.path, PILOTFISH_PORT: "0" });
  const hosts = ["--allow-host", "a.test,b.test", "--block-host", ""];
  const { stdout } = await user.run(
    "--session",
    "work",
    "setup",
    "cursor",
    "--tools=wolffish",
    ...hosts,
  );
  const entry = JSON.parse(stdout).mcpServers.pilotfish;
  const agent = await home.connect(
    new StdioClientTransport({ ...entry, env: { ...entry.env, HOME: user.home.path } }),
  );
  assert.equal((await agent.client.listTools()).tools[0].name, "ext_navigate");
  await agent.do("commands");
  const { options } = await home.http("PUT", "/v1/sessions/work", {});
  assert.deepEqual(options.allow_hosts, ["a.test", "b.test"]);
});

test("JSON keeps its comments, order, indentation, line ends and byte-order mark", async (t) => {
  const user = newUser(t);
  const around = (added) =>
    `\ufeff// Mine\n{\n\t"z": 1.50,\n\t"servers": {\n\t\t"é": { "command": "a" }, // why\n${added}\t},\n\t"a": [],\n}`.replaceAll(
      "\n",
      "\r\n",
    );
  const entry = `\t\t"pilotfish": {\n\t\t\t"type": "stdio",\n\t\t\t"command": "BINARY",\n\t\t\t"args": ["mcp"]\n\t\t},\n`;
  assert.equal(await user.merged("vscode", around("")), around(entry));

  const expected = { mcpServers: { pilotfish: { command: "BINARY", args: ["mcp"] } } };
  const twice = '{"mcpServers": {"a": {}}, "mcpServers": {}}';
  const remote = '{"mcpServers": {"pilotfish": {"type": "http", "url": "http://a.test"}}}';
  for (const before of ["", " \n", "{}", '{"mcpServers": null}', twice, remote]) {
    assert.deepEqual(JSON.parse(await user.merged("claude-desktop", before)), expected, before);
  }
});

test("an earlier entry is brought up to date, and keeps what the user added", async (t) => {
  const user = newUser(t, { PILOTFISH_PORT: "24000" });
  const json = (program, args, port) =>
    `{"mcpServers": {"pilotfish": {"command": "${program}" /* mine */, "args": ${args}, "env": {"A": "1", "PILOTFISH_PORT": "${port}"}}, "b": {}}}`;
  assert.equal(
    await user.merged("claude-desktop", json("old", "[]", 1), "--browser", "extension"),
    json("BINARY", '["mcp", "--browser", "extension"]', 24000),
  );
  const toml = (program, port) =>
    `[mcp_servers.pilotfish]\r\ncommand = "${program}" # mine\r\nargs = [ 'mcp' ]\r\n${FOR_CODEX.replaceAll("\n", "\r\n")}env = { A = "1", PILOTFISH_PORT = "${port}" }\r\n\r\n[b]\r\n`;
  assert.equal(await user.merged("codex", toml("old", 1)), toml("BINARY", 24000));
});

test("Codex's entry keeps the user's own approval mode, time limits and variables", async (t) => {
  const user = newUser(t);
  assertShows((await user.run("setup", "codex", "--write")).text, "does not ask", '"prompt"');
  const own = `[mcp_servers.pilotfish]
default_tools_approval_mode = "prompt"
startup_timeout_ms = 5000
tool_timeout_sec = 90.5
env_vars = ["MINE", { name = "DISPLAY" }`;
  assert.equal(
    await user.merged("codex", `${own}]\n`),
    `${own}, ${PASSED_ON.slice(1).join(", ")}]\ncommand = "BINARY"\nargs = ["mcp"]\n`,
  );
  user.write("file", `${own}]\n`);
  assertLacks((await user.run("setup", "codex", "--to", "file")).text, "does not ask");
});

test("an entry and a skill outlive a package runner's cache, and an upgrade replaces their copy", async (t) => {
  const user = newUser(t);
  const env = { HOME: user.home.path, PILOTFISH_HOME: user.home.path, PILOTFISH_PORT: "0" };
  const [cached, kept] = [".npm/_npx/0a1b/pilotfish", "bin/pilotfish"].map(user.path);
  mkdirSync(dirname(cached), { recursive: true });
  copyFileSync(BINARY, cached);
  const run = (...words) => execFileSync(cached, words, { env, encoding: "utf8" });
  assertShows(run("setup", "cursor", "--write"), "package cache", kept);
  const entry = JSON.parse(user.read(".cursor/mcp.json")).mcpServers.pilotfish;
  assert.equal(entry.command, kept);
  const earlier = await user.home.connect(new StdioClientTransport(entry));

  // Another version, while the earlier one runs.
  appendFileSync(cached, "0.2");
  run("skill", "install");
  assert.equal(statSync(kept).size, statSync(cached).size);
  assertShows(user.read(".claude/skills/pilotfish/SKILL.md"), `type \`${kept}\``);
  rmSync(user.path(".npm"), { recursive: true });
  for (const agent of [earlier, await user.home.connect(new StdioClientTransport(entry))]) {
    assertShows(await agent.do("commands"), "browser_ask_user");
  }
  assert.deepEqual(readdirSync(dirname(kept)), ["pilotfish"]);
});

test("a subcommand's help leaves the global options to their own page, and still takes them", async (t) => {
  const user = newUser(t);
  const [overview, page] = [await user.run("--help"), await user.run("help", "options")];
  const listed = /Global options:\n(.*?), --help/s.exec(overview.stdout)[1].split(/,\s+/);
  assert.ok(listed.length > 15);
  assert.deepEqual(
    page.stdout.match(/(?<=^ +)--[a-z-]+/gm),
    listed.map((flag) => flag.trim()),
  );
  assertShows(overview.stdout, "pilotfish help options");

  user.write("SKILL.md", "---\ntools: [{name: mine, executable: sh}]\n---\n");
  for (const line of ["click --help", "mcp -h", "flow run --help", "help setup", "mine --help"]) {
    const { stdout } = await user.home.cli(...line.split(" "));
    assertShows(stdout, "Usage: pilotfish", "pilotfish help options");
    assert.doesNotMatch(stdout, /^ +--(session|proxy)\b/m);
  }
  for (const line of ["--json secret list", "secret --json list", "secret list --json"]) {
    assert.equal(JSON.parse((await user.run(...line.split(" "))).stdout).success, true);
  }
  assertShows((await user.run("back", "--sesion", "a")).text, "--session");
});

test("TOML keeps every byte, in each way of writing the servers", async (t) => {
  const user = newUser(t);
  const entry = `[mcp_servers.pilotfish]\ncommand = "BINARY"\nargs = ["mcp"]\n${FOR_CODEX}`;
  const tables = `\ufeffmodel = 'a' # mine\r\n[mcp_servers.b]\r\ncommand = "b"\r\n[c]\r\n# d = 1`;
  assert.equal(
    await user.merged("codex", tables),
    tables + `\n\n${entry}`.replaceAll("\n", "\r\n"),
  );
  const dotted = `mcp_servers.b.command = "b"\n`;
  assert.equal(await user.merged("codex", dotted), `${dotted}\n${entry}`);
  assert.match(
    await user.merged("codex", `mcp_servers = { b = { command = "b" } }\n`),
    /^mcp_servers = { b = { command = "b" } ?, pilotfish = { command = "BINARY", args = \["mcp"\], .*"BROWSER"\] } }\n$/,
  );
  assert.equal(
    await user.merged("codex", `[mcp_servers.pilotfish]\nurl = "http://a.test"\n`),
    entry,
  );
});

test("a file that cannot be understood is left alone, and the error says where", async (t) => {
  const user = newUser(t);
  for (const [client, before, cause] of [
    ["cursor", '{\n  "key": "hidden"\n  "b": 2\n}', "line 2"],
    ["cursor", '{\n  "a": {},\n  "key": hidden\n}', "line 3"],
    ["cursor", "[]", "no JSON object"],
    ["cursor", '{"mcpServers": []}', '"mcpServers" is not an object'],
    ["cursor", Buffer.from("\ufeff{}", "utf16le"), "Save it as UTF-8"],
    ["codex", 'a = 1\n\nkey = "hidden\n', "line 3"],
    ["codex", "mcp_servers = 1", "mcp_servers is not a table"],
  ]) {
    user.write("file", before);
    const { status, text } = await user.run("setup", client, "--to", "file");
    assert.equal(status, 1, text);
    assertShows(text, "not changed", user.path("file"), cause);
    assert.doesNotMatch(text, /hidden/);
    assert.deepEqual(readFileSync(user.path("file")), Buffer.from(before));
  }
});

test("links and permissions stay, and a read-only file is not replaced", async (t) => {
  const user = newUser(t);
  user.write("dotfiles/claude.json", "{}");
  chmodSync(user.path("dotfiles/claude.json"), 0o640);
  symlinkSync("dotfiles/claude.json", user.path(".claude.json"));
  symlinkSync("dotfiles/new.json", user.path("dangling"));
  await user.run("setup", "claude-code", "--write");
  await user.run("setup", "claude-code", "--to", "dangling");
  for (const link of [".claude.json", "dangling"]) {
    assert.ok(lstatSync(user.path(link)).isSymbolicLink());
    assertShows(user.read(link), command);
  }
  assert.equal(statSync(user.path(".claude.json")).mode & 0o777, 0o640);
  assert.deepEqual(readdirSync(user.path("dotfiles")), ["claude.json", "new.json"]);

  chmodSync(user.path(".claude.json"), 0o444);
  const { text } = await user.run("setup", "claude-code", "--write", "--vision", "off");
  assertShows(text, "not changed", "read-only");
  assert.doesNotMatch(user.read(".claude.json"), /vision/);
});

test("the overview names every subcommand that bash completes, and a command's help has examples", async (t) => {
  const user = newUser(t);
  user.write("completions", (await user.run("completions", "bash")).stdout);
  const complete = (...words) => {
    const script = `source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
      _pilotfish pilotfish "\${@: -1}" "\${@: -2:1}"; echo "\${COMPREPLY[@]}"`;
    const given = ["-c", script, user.path("completions"), "pilotfish", ...words];
    return execFileSync("bash", given, { encoding: "utf8" }).trim().split(" ");
  };
  assert.deepEqual(complete("read"), ["read-page", "read-table"]);
  assert.deepEqual(complete("read-page", "--max"), ["--max-chars"]);
  assert.deepEqual(complete("setup", "claude"), ["claude-code", "claude-desktop"]);
  assert.deepEqual(complete("mcp", "--vision", "a"), ["auto", "always"]);

  const overview = (await user.run("--help")).stdout.split(/[\s,]+/);
  const words = complete("").filter((word) => !["help", "-h", "-V"].includes(word));
  assert.ok(words.length > 80);
  assert.deepEqual(
    words.filter((word) => !overview.includes(word)),
    [],
  );
  assert.match((await user.run("click", "--help")).stdout, /Examples:\n {2}pilotfish click @e9\n/);
  for (const shell of ["zsh", "fish", "powershell", "elvish"]) {
    assertShows((await user.run("completions", shell)).stdout, "read-page", "max-chars");
  }
});

test("a long wait shows progress only on a terminal, and never over a question", async (t) => {
  const home = Home.for(t, { PILOTFISH_APPROVE: "user", TERM: "xterm", PILOTFISH: BINARY });
  // Each call lasts until the test lets it end.
  const tool = (name) =>
    `{name: ${name}, executable: sh, args: [-c, "until [ -e go ]; do sleep 0.05; done; echo 7"]}`;
  const asks = "confirm_patterns: [{pattern: asks, reason: To be sure}]";
  writeFileSync(
    join(home.path, "SKILL.md"),
    `---\n${asks}\ntools: [${tool("slow")}, ${tool("asks")}]\n---\n`,
  );
  home.configure("browser: {timeout_seconds: 120}");
  const atTerminal = (line) => {
    const child = spawn("script", ["-qec", `"$PILOTFISH" ${line}`, "/dev/null"], { env: home.env });
    const terminal = { child, shown: "", closed: once(child, "close") };
    child.stdout.setEncoding("utf8").on("data", (text) => (terminal.shown += text));
    terminal.shows = async (pattern) => {
      while (!pattern.test(terminal.shown)) await once(child.stdout, "data");
    };
    return terminal;
  };
  const asked = atTerminal("asks");
  await asked.shows(/Allow it\?.*\[n\] /);
  const piped = home.cli("slow", "--session", "piped");
  const slow = atTerminal("slow --session slow");
  await slow.shows(/slow has run for [2-9] s/);
  assert.match(asked.shown, /\[n\] $/);
  asked.child.stdin.write("o\n");
  await asked.shows(/\[n\] o\r\n.*asks has run for/s);

  writeFileSync(join(home.path, "go"), "");
  await Promise.all([asked.closed, slow.closed]);
  assert.ok(slow.shown.endsWith("\r\u001b[2Kresult: 7\r\n"), JSON.stringify(slow.shown));
  const { stdout, stderr } = await piped;
  assert.deepEqual([stdout, stderr], ["result: 7\n", ""]);
});
