// The MCP bundle, which Claude Desktop installs when the file is opened.

import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { PROGRAM } from "./names.mjs";
import { writeLicences } from "./release.mjs";
import { copyProgram, IS_WINDOWS, mcpb, ROOT, write } from "./tools.mjs";

/** A variable that the client fills in. */
const variable = (/** @type {string} */ name) => `\${${name}}`;

/** @type {import("./main.mjs").Packer} */
export function packBundle(release, stage, out) {
  const { version, description, license, keywords, platform } = release;
  const entry = `server/${PROGRAM}`;
  const program = `${variable("__dirname")}/${entry}`;
  // Claude Desktop has unpacked bundles without their files' modes (modelcontextprotocol/mcpb#294).
  const script = '[ -x "$0" ] || chmod u+x "$0"; exec "$0" "$@"';
  const [command, ...args] = IS_WINDOWS
    ? [program, "mcp"]
    : ["/bin/sh", "-c", script, program, "mcp"];

  copyProgram(release.binary, join(stage, entry));
  copyFileSync(join(ROOT, "extension/icons/128.png"), join(stage, "icon.png"));
  writeLicences(release, stage);
  write(join(stage, "manifest.json"), {
    manifest_version: "0.3",
    name: "pilotfish",
    display_name: "Pilotfish",
    version,
    description,
    author: { name: "The Pilotfish authors" },
    repository: release.repository && { type: "git", url: release.repository },
    license,
    keywords,
    icon: "icon.png",
    server: {
      type: "binary",
      entry_point: entry,
      mcp_config: { command, args, env: { PILOTFISH_BROWSER: variable("user_config.browser") } },
    },
    tools_generated: true,
    user_config: {
      browser: {
        type: "string",
        title: "Browser",
        description:
          'Leave "managed" for a browser that Pilotfish starts. Enter "extension" for your own, ' +
          "once its Pilotfish extension is paired.",
        default: "managed",
        required: true,
      },
    },
    compatibility: { platforms: [platform.os] },
  });
  // It validates the manifest first.
  mcpb("pack", stage, join(out, `pilotfish-${version}-${platform.target}.mcpb`));
}
