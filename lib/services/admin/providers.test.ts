import { afterEach, describe, expect, test } from "vitest";
import { db } from "@/db/client";
import { providers } from "@/db/schema/models";
import { setVariables } from "@/lib/base/config";
import { hold, startScriptedServer } from "@/lib/model/testing/scripted-server";
import { callTool, shell, useApp } from "@/lib/services/testing/app";

const NO_VARIABLES = { OPENAI_BASE_URL: "", OPENAI_API_KEY: "", HOLDPOINT_MODEL: "" };
const KEY = "a-private-provider-key";
const app = useApp(NO_VARIABLES);

const fields = (name: string, ...models: string[]) => ({
  name,
  base_url: app.model.url,
  models: models.map((model) => ({ name: model })),
});
const add = (name: string, ...models: string[]) =>
  app.admin.post("/v1/providers", { ...fields(name, ...models), api_key: KEY });
const modelIds = async () => (await app.member.get("/v1/models")).map(({ id }: { id: string }) => id);

/** The request that a run makes, with this model or the default. */
async function requestWith(model?: string) {
  app.model.script("Hi");
  expect((await (await app.member.ask("Hello", { model })).end()).type).toBe("run.completed");
  return app.model.requests.at(-1);
}

async function refusalOfRun(model?: string) {
  const { id } = await app.member.post("/v1/sessions", {});
  return app.member.call("POST", `/v1/sessions/${id}/runs`, { input: "Hello", model });
}

afterEach(async () => {
  setVariables(NO_VARIABLES);
  for (const { id } of (await app.admin.get("/v1/providers")).providers) await app.admin.delete(`/v1/providers/${id}`);
});

describe("choosing a model", () => {
  test("with none connected, a run is refused and the tour does not stand in", async () => {
    expect(await modelIds()).toEqual([]);
    const refusal = await refusalOfRun();
    expect([refusal.status, refusal.body.error.message]).toEqual([
      422,
      expect.stringContaining("No model is connected"),
    ]);
  });

  test("variables that lack a model say so", async () => {
    setVariables({ OPENAI_BASE_URL: app.model.url });
    expect((await refusalOfRun()).body.error.message).toContain("OPENAI_BASE_URL is set, but HOLDPOINT_MODEL is not");
  });

  test("an unknown model is refused, with those that exist", async () => {
    await add("Gateway", "small", "large");
    expect((await refusalOfRun("medium")).body.error.message).toContain("Choose one of: small, large.");
  });

  test("the default is the model from variables, else the chosen one, else the oldest", async () => {
    const { id } = await add("Gateway", "small", "large");
    expect((await requestWith())?.model).toBe("small");
    await app.admin.patch("/v1/settings", { default_model: "large" });
    expect((await requestWith())?.model).toBe("large");
    setVariables(app.model.variables);
    expect((await requestWith())?.model).toBe("scripted");
    expect(await app.member.get("/v1/models")).toMatchObject([
      { id: "scripted", provider: new URL(app.model.url).host, context_window: 128_000, default: true },
      { id: "small", provider: "Gateway", default: false },
      { id: "large" },
    ]);

    await app.admin.patch(`/v1/providers/${id}`, { models: [{ name: "small" }] });
    expect((await app.admin.get("/v1/settings")).default_model).toBeNull();
  });

  test("a namesake takes a longer id, and ids outlast renaming and removal", async () => {
    const first = await add("First", "small");
    const second = await add("Second", "small", "tour");
    expect(await modelIds()).toEqual(["small", "Second/small", "Second/tour"]);
    expect((await requestWith("First/small"))?.model).toBe("small");

    await app.admin.delete(`/v1/providers/${first.id}`);
    await app.admin.patch(`/v1/providers/${second.id}`, { name: "Renamed", models: [{ name: "small" }] });
    expect(await modelIds()).toEqual(["Second/small"]);
  });

  test("the model from variables does not hide a stored namesake, or lend it its key", async () => {
    await app.admin.post("/v1/providers", fields("Local", "scripted"));
    setVariables(app.model.variables);
    expect(await modelIds()).toEqual(["scripted", "Local/scripted"]);
    expect((await requestWith("scripted"))?.headers.authorization).toBe("Bearer scripted-key");
    expect((await requestWith("Local/scripted"))?.headers).not.toHaveProperty("authorization");
  });
});

describe("keys", () => {
  test("a key reaches its provider, and is in no answer, row or audit entry", async () => {
    const created = await add("Gateway", "small");
    expect((await requestWith())?.headers.authorization).toBe(`Bearer ${KEY}`);
    const audit = await app.admin.get("/v1/audit");
    expect(audit.entries).toContainEqual(expect.objectContaining({ action: "provider.created" }));
    const everything = [created, audit, await app.admin.get("/v1/providers"), await db().select().from(providers)];
    expect(JSON.stringify(everything)).not.toContain(KEY);
  });

  test("a key is kept, replaced or removed as asked", async () => {
    const { id } = await add("Gateway", "small");
    const sentAfter = async (changes: object) => {
      await app.admin.patch(`/v1/providers/${id}`, changes);
      return (await requestWith())?.headers.authorization;
    };
    expect(await sentAfter({ api: "responses" })).toBe(`Bearer ${KEY}`);
    expect(await sentAfter({ api_key: " replaced\n" })).toBe("Bearer replaced");
    expect(await sentAfter({ api_key: null })).toBeUndefined();
  });

  test("a stored key is not sent to another server", async () => {
    const { id } = await add("Gateway", "small");
    const other = await startScriptedServer();
    const moved = await app.admin.call("PATCH", `/v1/providers/${id}`, { base_url: other.url });
    const tested = await app.admin.call("POST", "/v1/providers/test", { base_url: other.url, provider_id: id });
    await other.close();
    expect([moved.status, tested.status]).toEqual([422, 422]);
    expect(moved.body.error.message).toContain("Enter the API key again");
  });
});

describe("testing a connection", () => {
  test("lists the server's models, with their windows where it tells them", async () => {
    const { id } = await add("Gateway", "small");
    app.model.requiredKey = KEY;
    app.model.served = [
      { id: "vllm", max_model_len: 8192 },
      { id: "models/gemini-pro" },
      { id: "a/b", context_length: 200_000 },
    ];
    const pasted = `${app.model.url}/chat/completions/`;
    expect((await app.admin.post("/v1/providers/test", { base_url: pasted, provider_id: id })).models).toEqual([
      { name: "a/b", context_window: 200_000 },
      { name: "gemini-pro", context_window: null },
      { name: "vllm", context_window: 8192 },
    ]);
  });

  test("finds the window that llama.cpp or Ollama was started with", async () => {
    const meta = { n_ctx: 8192, n_ctx_train: 131_072 };
    app.model.served = [{ id: "gguf", meta }, { id: "idle:latest" }, { id: "loaded:latest" }];
    app.model.loaded = [{ name: "loaded:latest", context_length: 4096 }];
    const { models } = await app.admin.post("/v1/providers/test", { base_url: app.model.url });
    expect(models.map(({ context_window }) => context_window)).toEqual([8192, null, 4096]);
  });

  test("asks in the protocol that is given", async () => {
    app.model.served = [{ id: "claude", max_input_tokens: 1_000_000 }];
    app.model.requiredKey = KEY;
    const body = { base_url: `${app.model.url}/messages`, api: "anthropic", api_key: KEY };
    expect((await app.admin.post("/v1/providers/test", body)).models).toEqual([
      { name: "claude", context_window: 1_000_000 },
    ]);
  });

  test("says what to change", async () => {
    const failure = async (body: object) => (await app.admin.call("POST", "/v1/providers/test", body)).body.error;
    const withoutVersion = new URL(app.model.url).origin;
    expect(await failure({ base_url: withoutVersion })).toMatchObject({
      code: "upstream",
      message: expect.stringContaining("ends in /v1"),
    });
    app.model.requiredKey = KEY;
    expect((await failure({ base_url: app.model.url })).message).toContain("needs an API key");
  });
});

test.each([
  [{ base_url: "ftp://models.example.com" }, "base_url"],
  [{ base_url: "not an address" }, "base_url"],
  [{ base_url: "https://user:secret@models.example.com/v1" }, "password"],
  [{ api_key: "two words" }, "api_key"],
  [{ name: " " }, "name"],
  [{ models: [] }, "at least one"],
  [{ models: [{ name: "a" }, { name: "a" }] }, "once"],
  [{ models: [{ name: "a\0" }] }, "control characters"],
  [{ models: [{ name: "a", context_window: 5 }] }, "context_window"],
  [{ models: [{ name: "a", context_window: 8000, max_output_tokens: 8000 }] }, "less than the context window"],
  [{ stall_seconds: 0 }, "stall_seconds"],
])("%j is refused", async (bad, cause) => {
  const { status, body } = await app.admin.call("POST", "/v1/providers", { ...fields("Gateway", "small"), ...bad });
  expect([status, body.error.message]).toEqual([422, expect.stringContaining(cause)]);
});

test("a provider's name is used once", async () => {
  await add("Gateway", "small");
  expect((await app.admin.call("POST", "/v1/providers", fields("Gateway", "large"))).status).toBe(409);
  expect(await modelIds()).toEqual(["small"]);
});

test("only an admin manages providers", async () => {
  const { id } = await add("Gateway", "small");
  const approver = await app.person("approver");
  const answers = await Promise.all([
    approver.call("GET", "/v1/providers"),
    approver.call("POST", "/v1/providers", fields("Mine", "large")),
    approver.call("POST", "/v1/providers/test", { base_url: app.model.url }),
    approver.call("PATCH", `/v1/providers/${id}`, { name: "Mine" }),
    approver.call("DELETE", `/v1/providers/${id}`),
  ]);
  expect(answers.map(({ status }) => status)).toEqual([403, 403, 403, 403, 403]);
});

test("cached input is counted for the run, the session and the person", async () => {
  await add("Gateway", "small");
  const person = await app.person("member");
  app.model.script(
    { ...callTool("glob", { pattern: "*" }), usage: { input: 100, output: 1, cached: 30 } },
    { text: "Done", usage: { input: 120, output: 2, cached: 100 } },
  );
  const run = await person.ask("Hello");
  const usage = { input_tokens: 220, output_tokens: 3, total_tokens: 223, cached_input_tokens: 130 };
  expect((await run.end()).data.usage).toEqual(usage);
  expect((await person.get(`/v1/sessions/${run.sessionId}`)).usage).toEqual(usage);
  expect((await person.get("/v1/usage")).models).toEqual([{ id: "small", usage, cost: null, unpriced_tokens: 223 }]);
});

test("a provider's silence limit and a model's output limit reach its requests, and can be cleared", async () => {
  const models = [{ name: "small", max_output_tokens: 900 }];
  const { id } = await app.admin.post("/v1/providers", { ...fields("Gateway"), models, stall_seconds: 1 });
  expect(await app.admin.patch(`/v1/providers/${id}`, { name: "Renamed" })).toMatchObject({ models, stall_seconds: 1 });
  app.model.script({ before: hold() });
  app.model.respond(() => "Hi");
  const run = await app.member.ask("Hello");
  await run.end();
  expect(run.all("notice")[0].text).toContain("sent nothing for 1 s");
  expect(app.model.requests[0].body.max_tokens).toBe(900);

  const cleared = await app.admin.patch(`/v1/providers/${id}`, { ...fields("Gateway", "small"), stall_seconds: null });
  expect(cleared).toMatchObject({ models: [{ max_output_tokens: null }], stall_seconds: null });
});

test("Claude's thinking outlasts an approval wait and a restart", async () => {
  await app.admin.post("/v1/providers", { ...fields("Anthropic", "claude"), api: "anthropic" });
  app.model.script({ reasoning: "Hmm", ...shell("touch made") }, "Done");
  const run = await app.member.ask("Make a file", { session: { mode: "default", effort: "high" } });
  await run.next("approval.required");
  await app.stopWorker();
  await app.startWorker();
  await run.decide("once");
  expect((await run.end()).type).toBe("run.completed");
  const [, said, result] = app.model.requests[1].body.messages;
  expect(said.content).toMatchObject([{ type: "thinking", thinking: "Hmm", signature: "SG1t" }, { type: "tool_use" }]);
  expect(result.content).toMatchObject([{ type: "tool_result", cache_control: { type: "ephemeral" } }]);
});

test("a new provider at Anthropic's host speaks its protocol, and one on the compatible layer stays there", async () => {
  const at = (name, api?) =>
    app.admin.post("/v1/providers", { ...fields(name, name), base_url: "https://api.anthropic.com/v1", api });
  const [fresh, old] = [await at("new"), await at("old", "chat")];
  expect([fresh.api, (await app.admin.patch(`/v1/providers/${old.id}`, { name: "Kept" })).api]).toEqual([
    "anthropic",
    "chat",
  ]);
});
