import { shell } from "@/e2e/testing/chat";
import { buildRelease, FIRST_RELEASE } from "@/e2e/testing/earlier-release";
import { expect, test } from "@/e2e/testing/fixtures";
import { Installation } from "@/e2e/testing/installation";
import { expectBelongings, putToUse } from "@/e2e/testing/used-installation";

let old: Installation;

test.describe.configure({ timeout: 20 * 60_000 });
test.beforeEach(async ({ model }) => {
  old = await Installation.create(model.variables, buildRelease(FIRST_RELEASE));
  await old.start();
});
test.afterEach(() => old.remove());

test("its home opens whole in this release, even after a crash", async ({ model }) => {
  const belongings = await putToUse(old, model);
  await old.stop("SIGKILL");
  old.program = undefined;
  await old.start();
  expect(await old.api.get("/v1/schedules")).toMatchObject({ schedules: [] });
  await expectBelongings(old, model, belongings);
});

/** Every key of a JSON value, with the path to it. Items of a list share their path. */
function pathsIn(value, path = "") {
  if (Array.isArray(value)) return value.flatMap((item) => pathsIn(item, `${path}[]`));
  if (value === null || typeof value !== "object") return [path];
  return Object.entries(value).flatMap(([key, inner]) => [`${path}.${key}`, ...pathsIn(inner, `${path}.${key}`)]);
}

/** What an API description promises: routes, parameters, fields and the words that a field may hold. */
function promisesIn(api) {
  function* ofSchema(schema, path, within = []) {
    if (!schema || within.includes(schema.$ref)) return;
    if (schema.$ref)
      yield* ofSchema(api.components.schemas[schema.$ref.split("/").at(-1)], path, [...within, schema.$ref]);
    yield path;
    for (const word of schema.enum ?? [schema.const ?? []].flat()) yield `${path}=${word}`;
    for (const name of schema.required ?? []) yield `${path}.${name} is required`;
    for (const choice of schema.anyOf ?? schema.oneOf ?? []) yield* ofSchema(choice, path, within);
    for (const [name, inner] of Object.entries(schema.properties ?? {}))
      yield* ofSchema(inner, `${path}.${name}`, within);
    yield* ofSchema(schema.items, `${path}[]`, within);
  }
  const ofContent = ({ content = {} } = {}, path) =>
    Object.entries(content).flatMap(([type, { schema }]) => [...ofSchema(schema, `${path} ${type} `)]);
  return Object.entries(api.paths).flatMap(([path, methods]) =>
    Object.entries(methods).flatMap(([method, { parameters = [], requestBody, responses }]) => [
      ...parameters.flatMap(({ name, schema }) => [...ofSchema(schema, `${method} ${path} takes ${name}`)]),
      ...ofContent(requestBody, `${method} ${path} takes`),
      ...Object.entries(responses).flatMap(([status, answer]) =>
        ofContent(answer, `${method} ${path} gives ${status}`),
      ),
    ]),
  );
}

test("its routes and fields are all still there, and no request needs more", async ({ server }) => {
  const [before, now] = await Promise.all(
    [old, server].map(async ({ api }) => new Set(promisesIn(await api.get("/v1/openapi.json")))),
  );
  const isDemand = (line) => / takes .* is required$/.test(line);
  const hadPlace = (line) => before.has(line.replace(/\.\w+ is required$/, ""));
  expect(before.size).toBeGreaterThan(1000);
  expect([...before].filter((line) => !isDemand(line) && !now.has(line))).toEqual([]);
  expect([...now].filter((line) => isDemand(line) && hadPlace(line) && !before.has(line))).toEqual([]);
});

const TURN = [
  shell("ls"),
  { calls: [{ name: "write", arguments: { file_path: "a.txt", content: "a\n" } }] },
  shell("touch b.txt"),
  shell("rm -rf a.txt"),
  { calls: [{ name: "attach_file", arguments: { file_path: "b.txt" } }] },
];

async function play({ api }, mode) {
  await api.patch("/v1/settings", { allow_yolo: true });
  const run = await api.ask("Go", { session: { mode } });
  const events = [];
  for await (const event of run) {
    events.push(event);
    if (event.type !== "approval.required") continue;
    const decision = event.data.command.startsWith("rm") ? "deny" : "once";
    await api.post(`/v1/runs/${run.id}/approvals/${event.data.approval_id}`, { decision });
  }
  // How text is cut into pieces depends on timing.
  return events.filter(({ type }) => !/delta|progress/.test(type));
}

test("a turn has the same events in each of its modes, with all of their fields", async ({ server, model }) => {
  model.respond(({ step }) => TURN[step] ?? "Done.");
  for (const mode of ["default", "auto", "plan", "yolo"]) {
    const [before, now] = [await play(old, mode), await play(server, mode)];
    const outline = (events) => events.map(({ type, data }) => [type, data.name, data.status, data.decision].join(" "));
    expect(outline(now), mode).toEqual(outline(before));
    expect(before.at(-1).type).toBe("run.completed");
    for (const [index, event] of before.entries())
      expect(pathsIn(now[index])).toEqual(expect.arrayContaining(pathsIn(event)));
  }
});
