import { callTool, shell } from "@/lib/services/testing/app";

/** One of everything that a route can name, owned by `app.member` or made by `app.admin`. */
export async function makeWorld(app) {
  const { member, admin, model } = app;
  model.script(shell("echo report > a.txt; seq 100000"), callTool("attach_file", { file_path: "a.txt" }), "Done.");
  const done = await member.ask("Make it", { session: { mode: "auto" } });
  await done.end();
  const sessionPath = `/v1/sessions/${done.sessionId}`;
  const restore = await member.post(`${sessionPath}/changes/${done.id}/restore`, {});
  await member.patch(sessionPath, { mode: "default" });
  model.script({ calls: [...shell("touch b").calls, ...callTool("question", { question: "Which?" }).calls] });
  const live = await member.ask("Go on", { session: done.sessionId });

  const unique = () => `n${crypto.randomUUID().slice(0, 8)}`;
  // Everything that Holdpoint would contact is the scripted server.
  const bodies = () => ({
    "POST /v1/sessions/:id/runs": { input: "Hello" },
    "POST /v1/runs/:id/input": { input: "Hello" },
    "POST /v1/runs/:id/approvals/:approval": { decision: "deny" },
    "POST /v1/runs/:id/clarifications/:question": { response: "This" },
    "POST /v1/rules": { action: "deny", tool: "shell", pattern: unique() },
    "PATCH /v1/rules/:id": { note: "Why" },
    "POST /v1/rules/import": { text: `deny shell ${unique()}` },
    "POST /v1/rules/packs": { name: "publishing" },
    "POST /v1/policy/check": { tool: "shell", arguments: { command: "ls" } },
    "POST /v1/policy/backtest": { rules: [{ action: "deny", tool: "shell", pattern: "ls" }] },
    "POST /v1/me/password": { current_password: "not the password", password: "another password" },
    "POST /v1/users": { email: `${unique()}@example.com`, name: "New member", role: "member" },
    "PATCH /v1/users/:id": { name: "Renamed" },
    "POST /v1/tokens": { name: "Script" },
    "POST /v1/invitations": { email: `${unique()}@example.com` },
    "PUT /v1/sso": { issuer: model.url, client_id: "a", client_secret: "b", allowed_domains: [] },
    "POST /v1/providers": { name: unique(), base_url: model.url, models: [{ name: unique() }] },
    "POST /v1/providers/test": { base_url: model.url },
    "POST /v1/workspaces": { name: unique(), git_url: `${model.url}/repository.git` },
    "POST /v1/mcp/servers": { name: unique(), connection: { transport: "http", url: model.url } },
    "POST /v1/webhooks": { name: "Hook", url: model.url },
  });
  const create = async (person, path) => (await person.post(path, bodies()[`POST ${path}`])).id;
  const ids = {
    sessions: done.sessionId,
    runs: live.id,
    changes: done.id,
    restores: restore.restore_id,
    outputs: done.all("tool.completed")[0].details.output_id,
    files: done.all("artifact.created")[0].id,
    approvals: (await live.next("approval.required")).approval_id,
    clarifications: (await live.next("clarify.required")).clarify_id,
    rules: await create(member, "/v1/rules"),
    tokens: await create(member, "/v1/tokens"),
    servers: await create(admin, "/v1/mcp/servers"),
  };
  for (const kind of ["users", "invitations", "providers", "workspaces", "webhooks"])
    ids[kind] = await create(admin, `/v1/${kind}`);

  /** A well-formed request to a route. */
  return function exampleOf({ method, path, body, query, consumes }) {
    const upload = new FormData();
    upload.set("file", new File(["text"], "notes.txt"));
    const search = query?.safeParse({}).error ? "?path=a.txt" : "";
    return {
      path: path.replace(/(\w+)\/:\w+/g, (_match, kind) => `${kind}/${ids[kind]}`) + search,
      body: consumes ? upload : body && (bodies()[`${method} ${path}`] ?? {}),
    };
  };
}
