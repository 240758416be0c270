// Whole applications on loopback, each with data of its own. scripts/check-flows installs them.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { until } from "../support/rig.mjs";
import { closedPort } from "../support/site.mjs";

export const PASSWORD = "tide-Pool-77!";

async function serve(t, folder, [program, ...words], origin, env) {
  const server = spawn(program, words, { cwd: folder, env, stdio: "ignore" });
  t.after(async () => {
    server.kill("SIGKILL");
    await once(server, "exit");
    rmSync(folder, { recursive: true });
  });
  await until(() => fetch(origin).then(Boolean, () => false));
}

/** Its administrator is called admin. `query` runs Python in the project. */
export async function startDjango(t) {
  const folder = mkdtempSync(join(tmpdir(), "pilotfish-django-"));
  const env = { ...process.env, DJANGO_SUPERUSER_PASSWORD: PASSWORD };
  const python = (...words) =>
    execFileSync("python", words, { cwd: folder, env, encoding: "utf8" });
  python("-m", "django", "startproject", "reef", ".");
  python("manage.py", "migrate");
  python("manage.py", "createsuperuser", "--noinput", "--username=admin", "--email=a@example.com");
  const host = `127.0.0.1:${await closedPort()}`;
  await serve(
    t,
    folder,
    ["python", "manage.py", "runserver", "--noreload", host],
    `http://${host}`,
  );
  const query = (code) => python("manage.py", "shell", "-v0", "-c", code).trim();
  return { origin: `http://${host}`, query };
}

/** Its user is called kim. */
export async function startGitea(t) {
  const folder = mkdtempSync(join(tmpdir(), "pilotfish-gitea-"));
  const port = await closedPort();
  const origin = `http://127.0.0.1:${port}`;
  mkdirSync(join(folder, "custom/conf"), { recursive: true });
  const settings = `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${origin}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
`;
  writeFileSync(join(folder, "custom/conf/app.ini"), settings);
  const env = { ...process.env, GITEA_WORK_DIR: folder, HOME: folder };
  const gitea = (...words) => execFileSync("gitea", words, { cwd: folder, env, stdio: "ignore" });
  gitea("migrate");
  const user = ["--username=kim", `--password=${PASSWORD}`, "--email=kim@example.com"];
  gitea("admin", "user", "create", ...user, "--must-change-password=false");
  await serve(t, folder, ["gitea", "web"], origin, env);
  const headers = { authorization: `Basic ${btoa(`kim:${PASSWORD}`)}` };
  const query = async (path) => (await fetch(`${origin}/api/v1${path}`, { headers })).json();
  return { origin, query };
}
