import { onTestFinished } from "vitest";
import { db } from "@/db/client";
import { devices } from "@/db/schema/devices";
import { startOidcProvider } from "@/lib/accounts/testing/oidc-provider";
import { ALLOW_STAND_IN, startPushService } from "@/lib/devices/testing/push-service";
import { serveProtected } from "@/lib/mcp/testing/protected-server";
import { callTool, shell } from "@/lib/services/testing/app";
import { makeRepository } from "@/lib/services/testing/repository";

export const PASSWORD = "a password to keep";

const TURNS = {
  "Start it": [callTool("shell", { command: "true", run_in_background: true })],
  "Make it": [shell("echo report > a.txt; seq 100000"), callTool("attach_file", { file_path: "a.txt" })],
  "Write it": [callTool("write", { file_path: "a.txt", content: "report\n" })],
  "Hold it": [shell("mv uploads/a.txt ."), shell("rm a.txt")],
  "Go on": [{ calls: [...shell("touch b").calls, ...callTool("question", { question: "Which?" }).calls] }],
};

const unique = () => `n${crypto.randomUUID().slice(0, 8)}`;

function uploadOf(name, text = "text") {
  const form = new FormData();
  form.set("file", new File([text], name));
  return form;
}

/** The bodies that cannot be `{}`. Everything that Holdpoint would contact is a server of this test. */
const bodiesFor = ({ model, provider, repository, mcp }) => ({
  "POST /v1/sessions/:id/runs": { input: "Hello" },
  "POST /v1/runs/:id/input": { input: "Hello" },
  "POST /v1/runs/:id/approvals/:approval": { decision: "deny" },
  "POST /v1/runs/:id/clarifications/:question": { response: "This" },
  "POST /v1/rules": { action: "deny", tool: "shell", pattern: unique() },
  "PATCH /v1/rules/:id": { note: "Why" },
  "POST /v1/rules/import": { text: `deny shell ${unique()}` },
  "POST /v1/rules/packs": { name: "publishing" },
  "POST /v1/skills": { name: unique(), description: "For tests", instructions: "Do it." },
  "POST /v1/memory": { text: unique() },
  "PATCH /v1/memory/:id": { text: unique() },
  "POST /v1/policy/check": { tool: "shell", arguments: { command: "ls" } },
  "POST /v1/policy/backtest": { rules: [{ action: "deny", tool: "shell", pattern: "ls" }] },
  "POST /v1/me/password": { current_password: PASSWORD, password: PASSWORD },
  "POST /v1/users": { email: `${unique()}@example.com`, name: "New member", role: "member" },
  "PATCH /v1/users/:id": { name: "Renamed" },
  "POST /v1/tokens": { name: "Script" },
  "POST /v1/invitations": { email: `${unique()}@example.com` },
  "PUT /v1/sso": { ...provider.client, allowed_domains: [] },
  "POST /v1/providers": { name: unique(), base_url: model.url, models: [{ name: unique() }] },
  "POST /v1/providers/test": { base_url: model.url },
  "POST /v1/workspaces": { name: unique(), git_url: repository.path },
  "POST /v1/connections": { name: unique(), kind: "http", url: model.url, personal: true },
  "PUT /v1/connections/:id/credential": { headers: { "X-Key": "a key of my own" } },
  "POST /v1/mcp/servers": { name: unique(), connection: mcp.connection, oauth: {} },
  "POST /v1/sessions/:id/pull-request": { title: "Mend it" },
  "POST /v1/devices": { name: "Phone", endpoint: model.url, keys: { p256dh: "", auth: "" } },
  "POST /v1/devices/recognise": { endpoint: model.url },
  "POST /v1/webhooks": { name: "Hook", url: model.url },
  "POST /v1/schedules": { name: "Report", input: "Hello", timezone: "UTC" },
});

/**
 * Makes the things that routes name, as they are needed, for one test. They are owned by `app.member` or made by
 * `app.admin`.
 */
export async function makeWorld(app, { shared } = { shared: false }) {
  const { member, admin, model } = app;
  const [provider, repository] = [await startOidcProvider(model.url), makeRepository({ "README.md": "Hello.\n" })];
  onTestFinished(() => provider.close());
  const mcp = await serveProtected();
  onTestFinished(mcp.close);
  model.respond(({ input, step }) => TURNS[input.split("\n")[0]]?.[step] ?? "Done.");

  const bodyOf = (name) => bodiesFor({ model, provider, repository, mcp })[name] ?? {};
  const create = async (person, path) => (await person.post(path, bodyOf(`POST ${path}`))).id;
  const workspace_id = await create(admin, "/v1/workspaces");
  const ask = async (input, session, attachments?) => {
    const run = await member.ask(input, { session, attachments });
    await member.patch(`/v1/sessions/${run.sessionId}`, { shared });
    return run;
  };

  // Each gives ids by the word that comes before them in a path.
  const fullTurn = async () => {
    const run = await ask("Make it", { mode: "auto", workspace_id });
    await run.end();
    return {
      sessions: run.sessionId,
      changes: run.id,
      outputs: run.all("tool.completed")[0].details.output_id,
      files: run.all("artifact.created")[0].id,
    };
  };
  const shortTurn = async () => {
    const run = await ask("Write it", { mode: "auto" });
    await run.end();
    return { sessions: run.sessionId, changes: run.id };
  };
  const restoredTurn = async () => {
    const { sessions, changes } = await shortTurn();
    const { restore_id } = await member.post(`/v1/sessions/${sessions}/changes/${changes}/restore`, {});
    return { sessions, restores: restore_id };
  };
  const waitingRun = async () => {
    const run = await ask("Go on", {});
    return {
      runs: run.id,
      approvals: (await run.next("approval.required")).approval_id,
      clarifications: (await run.next("clarify.required")).clarify_id,
    };
  };
  const heldRun = async () => {
    const { id } = await member.post("/v1/files", uploadOf("a.txt"));
    const run = await ask("Hold it", { mode: "guarded" }, [id]);
    return { runs: run.id, approvals: (await run.next("approval.required")).approval_id };
  };
  const jobTurn = async () => {
    const run = await ask("Start it", { mode: "auto" });
    await run.end();
    return { sessions: run.sessionId, jobs: run.all("job.started")[0].job_id };
  };
  const project = async () => {
    const { id } = await member.post("/v1/workspaces", { name: unique(), project: true });
    await member.post(`/v1/workspaces/${id}/files`, uploadOf("a.txt"));
    return { workspaces: id };
  };
  const trigger = async () => {
    const { url } = await member.post(`/v1/schedules/${await create(member, "/v1/schedules")}/trigger`);
    return { triggers: url.split("/").at(-1) };
  };
  const device = async () => {
    const rule = await admin.post("/v1/rules", ALLOW_STAND_IN);
    onTestFinished(() => admin.raw("DELETE", `/v1/rules/${rule.id}`));
    const { subscription, close } = await startPushService();
    onTestFinished(close);
    const [{ id }] = await db()
      .insert(devices)
      .values({ ...subscription, name: "Phone", userId: member.id })
      .returning();
    return { devices: id };
  };
  const makers = {
    devices: device,
    triggers: trigger,
    jobs: jobTurn,
    sessions: shortTurn,
    files: fullTurn,
    restores: restoredTurn,
    runs: waitingRun,
    approvals: waitingRun,
  };
  const plain = (person, path) => {
    const kind = path.split("/").at(-1);
    makers[kind] = async () => ({ [kind]: await create(person, path) });
  };
  for (const path of ["rules", "tokens", "skills", "memory", "schedules"]) plain(member, `/v1/${path}`);
  for (const path of ["users", "invitations", "providers", "workspaces", "connections", "webhooks", "mcp/servers"])
    plain(admin, `/v1/${path}`);

  const made = new Map();
  const makerFor = ({ method, path }) => {
    if (path.endsWith("/pull-request")) return fullTurn;
    if (path.startsWith("/v1/workspaces/:id/files")) return project;
    if (path.includes("/:approval/")) return heldRun;
    const make = [...path.matchAll(/(\w+)\/:/g)].map(([, kind]) => makers[kind]).findLast(Boolean);
    // Reading uses nothing up, so one costly session with everything in it serves all of it.
    return make === shortTurn && method === "GET" ? fullTurn : make;
  };

  return {
    /** A request to a route that succeeds for whoever is allowed to make it. */
    async exampleOf({ method, path, body, query, consumes }) {
      const make = makerFor({ method, path });
      if (make && !made.has(make)) made.set(make, await make());
      const search = query?.safeParse({}).error ? "?path=a.txt&cron=@daily&timezone=UTC" : "";
      return {
        path: path.replace(/(\w+)\/:\w+/g, (_match, kind) => `${kind}/${made.get(make)[kind]}`) + search,
        body: consumes
          ? uploadOf("SKILL.md", `---\nname: ${unique()}\ndescription: For tests\n---\n`)
          : body && bodyOf(`${method} ${path}`),
      };
    },

    /** Says that a request has changed what the route names, so that the next example names a new one. */
    useUp(route) {
      made.delete(makerFor(route));
    },
  };
}
