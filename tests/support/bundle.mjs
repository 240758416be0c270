// Pages that are built from npm's packages.

import { randomUUID } from "node:crypto";
import { build } from "esbuild";

/** Serves a page that runs a module, with its styles. Returns the page's URL. */
export async function bundledPage(site, html, contents) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: process.cwd(), loader: "jsx" },
    bundle: true,
    write: false,
    outdir: "out",
    jsx: "automatic",
    logLevel: "error",
    loader: { ".ttf": "dataurl" },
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
