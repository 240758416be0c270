// A job is recorded once on each application, and then replayed with other inputs. What counts is
// what the application has stored.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Project, startShop } from "../support/flows.mjs";
import { Home, refOf } from "../support/rig.mjs";
import { PASSWORD, startDjango, startGitea } from "./servers.mjs";

const RUNS = [...Array(Number(process.env.TEST_RUNS ?? 20)).keys()];
const form = (fields) =>
  JSON.stringify(Object.entries(fields).map(([selector, value]) => ({ selector, value })));
const given = (inputs) => Object.entries(inputs).map(([name, value]) => `--input=${name}=${value}`);

async function replay(project, origin, rows, more = {}) {
  console.log(project.read("job.yaml"));
  const lines = [Object.keys(rows[0]), ...rows.map(Object.values)];
  project.write("rows.csv", lines.map((cells) => cells.join(";")).join("\r\n"));
  const words = ["job.yaml", "--inputs=rows.csv", "--ephemeral", `--base-url=${origin}`];
  const { stdout } = await project.cli("--json", "flow", "run", ...words, ...given(more));
  const { data, text } = JSON.parse(stdout);
  console.log(text);
  assert.deepEqual(
    data.runs.map(({ state, error }) => error?.message ?? state),
    rows.map(() => "passed"),
  );
  return data.runs.map(({ outputs }) => outputs);
}

async function assertExportPasses(project, inputs) {
  const { hasPassed, text } = await project.playwright("job.yaml", inputs);
  assert.ok(hasPassed, `${text}\n${project.read("job.spec.js")}`);
}

test("the demo's shop", async (t) => {
  const home = Home.for(t);
  const project = new Project(t, home);
  const page = await project.do("navigate", await startShop(t, home));
  await project.do("click", refOf(page, 'button "Only necessary"'));
  const added = await project.do("click", refOf(page, 'button "Add to cart"', 1));
  await project.do("click", refOf(added, 'link "Cart'));
  const fields = { "label=Email": "kim@example.com", "label=Shipping": "Courier" };
  await project.do(
    "fill-form",
    form({ ...fields, "label=Card number": "4".repeat(16) }),
    "--submit",
  );
  await project.do("read-page", "main");
  const used = { product: "Anglerfish lamp", email: "kim@example.com", shipping: "Courier" };
  await project.do("flow", "save", "job.yaml", ...given(used));

  const rows = RUNS.map((run) => ({
    product: ["Kelp rope", "Coral hook", "Tide clock"][run % 3],
    email: `diver${run}@example.com`,
    shipping: ["Post", "Courier"][run % 2],
  }));
  const outputs = await replay(project, await startShop(t, home), rows);
  for (const [at, { product, email, shipping }] of rows.entries()) {
    assert.match(outputs[at].text, new RegExp(`${product}.*${shipping}.*${email}`, "is"));
  }
  await assertExportPasses(project, rows[0]);
});

test("the Django admin", async (t) => {
  const project = new Project(t, Home.for(t));
  const first = await startDjango(t);
  await project.do("navigate", `${first.origin}/admin/`);
  const login = form({ "label=Username": "admin", "label=Password": PASSWORD });
  const index = await project.do("fill-form", login, "--submit");
  await project.do("click", refOf(index.slice(index.indexOf('"Users')), 'link "Add"'));
  const user = {
    "#id_username": "lee",
    "#id_password1": "kelp-Bed-9",
    "#id_password2": "kelp-Bed-9",
  };
  await project.do("fill-form", form(user), "--submit");
  await project.do("fill", "label=Email address", "lee@example.com");
  await project.do("click", "label=Staff status");
  await project.do("click", 'role=button[name="Save"]');
  await project.do("fill", "#searchbar", "lee", "--submit");
  await project.do("read-table", "#result_list");
  await project.do("click", '#result_list a:text-is("lee")');
  await project.do("fill", "label=Last name", "Osei", "--submit");
  const used = { admin: "admin", user: "lee", email: "lee@example.com", surname: "Osei" };
  const passwords = { password: PASSWORD, new_password: "kelp-Bed-9" };
  await project.do("flow", "save", "job.yaml", ...given({ ...used, ...passwords }));

  const fresh = await startDjango(t);
  // Each name is the start of the one before it.
  const rows = RUNS.map((run) => ({
    user: `diver${"x".repeat(RUNS.length - run)}`,
    email: `d${run}@example.com`,
    surname: `O'Neil ${run}`,
  }));
  await replay(project, fresh.origin, rows, passwords);
  const users = "User.objects.filter(is_staff=True, is_superuser=False).order_by('id')";
  assert.deepEqual(
    fresh.query(`for it in ${users}: print(it.username, it.email, it.last_name)`).split("\n"),
    rows.map((row) => Object.values(row).join(" ")),
  );
  await assertExportPasses(project, { ...rows[0], ...passwords });
  assert.equal(first.query(`print(${users}.last().last_name)`), rows[0].surname);
});

test("Gitea", async (t) => {
  const project = new Project(t, Home.for(t));
  const first = await startGitea(t);
  await project.do("navigate", `${first.origin}/user/login`);
  await project.do("fill-form", form({ "#user_name": "kim", "#password": PASSWORD }), "--submit");
  await project.do("navigate", `${first.origin}/repo/create`);
  await project.do("fill", "label=Repository Name", "kelp");
  await project.do("select", ".dropdown:has(input[name=issue_labels])", "Default");
  await project.do("click", 'role=button[name="Create Repository"]');
  await project.do("click", 'a[href="/kim/kelp/issues"]');
  await project.do("click", "text=New Issue");
  await project.do("fill", "#issue_title", "The rope frays");
  await project.do("fill", "textarea[name=content]", "Seen at low tide.");
  await project.do("click", 'role=button[name="Create Issue"]');
  await project.do("click", 'a[href="/kim/kelp/issues"]');
  await project.do("click", "text=The rope frays");
  await project.do("fill", "#comment-form textarea", "Mended today.");
  await project.do("click", "#status-button");
  const used = { repo: "kelp", title: "The rope frays", comment: "Mended today." };
  await project.do("flow", "save", "job.yaml", ...given(used));

  const fresh = await startGitea(t);
  const rows = RUNS.map((run) => ({
    repo: `reef-${run}`,
    title: `Lamp ${run} is dark (again)`,
    comment: `Bulb ${run} is new.`,
  }));
  await replay(project, fresh.origin, rows, { password: PASSWORD });
  for (const { repo, title, comment } of rows) {
    const issues = await fresh.query(`/repos/kim/${repo}/issues?state=all`);
    const comments = await fresh.query(`/repos/kim/${repo}/issues/1/comments`);
    assert.deepEqual(
      [
        ...issues.map((issue) => `${issue.state} ${issue.title}`),
        ...comments.map(({ body }) => body),
      ],
      [`closed ${title}`, comment],
    );
  }
  await assertExportPasses(project, { ...rows[0], password: PASSWORD });
  assert.equal((await first.query(`/repos/kim/${rows[0].repo}/issues/1`)).state, "closed");
});
