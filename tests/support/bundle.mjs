// Pages that are built from npm's packages.

import { randomUUID } from "node:crypto";
import { build } from "esbuild";

const ASSETS = [".ttf", ".woff", ".woff2", ".eot", ".svg", ".png"];

function withoutRemoteFiles(build) {
  build.onResolve({ filter: /^https?:/ }, () => ({ path: "data:,", external: true }));
}

/** Serves a page that runs a module, with its styles. Returns the page's URL. */
export async function bundledPage(site, html, contents, resolveDir = process.cwd()) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir, loader: "jsx" },
    bundle: true,
    write: false,
    outdir: "out",
    jsx: "automatic",
    logLevel: "error",
    loader: Object.fromEntries(ASSETS.map((ending) => [ending, "dataurl"])),
    // A page under test loads nothing from elsewhere.
    plugins: [{ name: "offline", setup: withoutRemoteFiles }],
    define: { "process.env.NODE_ENV": '"production"' },
  });
  const tags = outputFiles.map(({ path, text }) => {
    const isScript = path.endsWith(".js");
    const url = site.route(`/${randomUUID()}`, (_request, response) =>
      response
        .writeHead(200, {
          "content-type": `text/${isScript ? "javascript" : "css"}; charset=utf-8`,
        })
        .end(text),
    );
    return isScript
      ? `<script defer src="${url}"></script>`
      : `<link rel="stylesheet" href="${url}">`;
  });
  return site.page(tags.join("") + html);
}
