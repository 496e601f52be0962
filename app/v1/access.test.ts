import { hashPassword } from "better-auth/crypto";
import { expect, test } from "vitest";
import { transaction } from "@/db/transaction";
import { storePassword } from "@/lib/accounts/passwords";
import { useApp } from "@/lib/services/testing/app";
import { ROUTES } from "./route-table";
import { makeWorld, PASSWORD } from "./testing/world";

const app = useApp();

const YES = "yes";
// What the owner of the things named gets, then another member, an approver, an admin, a stranger with a made-up
// token, and nobody. Each audience has a second row for when the session is shared with the team.
const AUDIENCES = {
  open: [[YES, YES, YES, YES, YES, YES]],
  signedIn: [[YES, YES, YES, YES, 401, 401]],
  admin: [[403, 403, 403, YES, 401, 401]],
  // Or a token that an admin made for someone could hide the notice that tells them of it.
  browserOnly: [[403, 403, 403, 403, 401, 401]],
  ownOnly: [[YES, 404, 404, 404, 401, 401]],
  ownerOrAdmin: [[YES, 404, 404, YES, 401, 401]],
  reader: [
    [YES, 404, 404, 404, 401, 401],
    [YES, YES, YES, YES, 401, 401],
  ],
  writer: [
    [YES, 404, 404, 404, 401, 401],
    [YES, 403, 403, 403, 401, 401],
  ],
  stopper: [
    [YES, 404, 404, YES, 401, 401],
    [YES, 403, 403, YES, 401, 401],
  ],
};

const TABLE = {
  open: "GET /health, POST /triggers/:secret",
  signedIn: `GET /openapi.json, POST /sessions, GET /sessions, GET /activity, GET /approvals, POST /files, GET /rules,
    POST /rules, GET /rules/export, POST /rules/import, GET /rules/packs, POST /rules/packs, POST /policy/check,
    POST /policy/backtest, GET /me, PATCH /me, GET /people, GET /workspaces/:id,
    POST /me/password, POST /logout, GET /tokens, POST /tokens,
    GET /models, GET /usage, GET /workspaces, GET /connections, PUT /connections/:id/credential,
    DELETE /connections/:id/credential, GET /memory, POST /memory, GET /skills, POST /skills, POST /skills/upload,
    GET /mcp/sign-ins, POST /mcp/servers/:id/sign-in,
    DELETE /mcp/servers/:id/sign-in, GET /schedules, POST /schedules, GET /schedules/times, GET /devices`,
  admin: `GET /metrics, GET /audit, GET /audit/verify, GET /audit/export, GET /users, POST /users, PATCH /users/:id,
    GET /invitations, POST /invitations, DELETE /invitations/:id, GET /sso, PUT /sso, PATCH /sso,
    DELETE /sso, GET /storage, GET /settings,
    PATCH /settings, GET /providers, POST /providers, POST /providers/test, PATCH /providers/:id, DELETE /providers/:id,
    GET /usage/team, POST /workspaces, PATCH /workspaces/:id, DELETE /workspaces/:id, GET /mcp/servers,
    POST /mcp/servers, PATCH /mcp/servers/:id, POST /mcp/servers/:id/check, DELETE /mcp/servers/:id, GET /webhooks,
    POST /webhooks, PATCH /webhooks/:id, DELETE /webhooks/:id, POST /webhooks/:id/test, GET /deliveries,
    POST /connections, PATCH /connections/:id, DELETE /connections/:id, POST /connections/:id/test`,
  browserOnly: "POST /me/notices/seen, POST /devices, POST /devices/recognise",
  ownOnly: `GET /files, GET /skills/:id, GET /skills/:id/zip, PATCH /skills/:id, DELETE /skills/:id,
    PATCH /memory/:id, DELETE /memory/:id,
    GET /schedules/:id, PATCH /schedules/:id, DELETE /schedules/:id, POST /schedules/:id/run,
    GET /schedules/:id/history, POST /schedules/:id/trigger, DELETE /schedules/:id/trigger,
    GET /workspaces/:id/files, GET /workspaces/:id/files/content, POST /workspaces/:id/files,
    DELETE /workspaces/:id/files,
    DELETE /devices/:id, POST /devices/:id/test`,
  ownerOrAdmin: "GET /rules/:id, PATCH /rules/:id, DELETE /rules/:id, DELETE /tokens/:id",
  reader: `GET /sessions/:id, GET /runs/:id, GET /runs/:id/events, GET /sessions/:id/events, GET /sessions/:id/export,
    GET /sessions/:id/transcript, GET /files/:id, GET /sessions/:id/artifacts, GET /sessions/:id/artifacts/zip,
    GET /sessions/:id/files, GET /sessions/:id/outputs/:output, GET /sessions/:id/changes,
    GET /sessions/:id/changes/:run, GET /sessions/:id/changes/:run/diff, GET /sessions/:id/patch,
    GET /sessions/:id/patch/summary, POST /sessions/:id/fork, GET /approvals/:id,
    GET /runs/:id/approvals/:approval/files, GET /runs/:id/approvals/:approval/diff, GET /sessions/:id/jobs`,
  writer: `PATCH /sessions/:id, DELETE /sessions/:id, POST /sessions/:id/retry, POST /sessions/:id/undo,
    POST /sessions/:id/compact, POST /sessions/:id/runs, POST /runs/:id/input, POST /runs/:id/approvals/:approval,
    POST /runs/:id/clarifications/:question, POST /sessions/:id/changes/:run/restore,
    POST /sessions/:id/restores/:restore/undo, POST /sessions/:id/pull-request, POST /sessions/:id/jobs/:job/stop`,
  stopper: "POST /runs/:id/stop",
};

const audienceOf = new Map(
  Object.entries(TABLE).flatMap(([audience, list]) => list.split(/,\s+/).map((name) => [name, audience])),
);
const nameOf = ({ method, path }) => `${method} ${path.replace("/v1", "")}`;

test("the table names every route", () => {
  expect([...audienceOf.keys()].sort()).toEqual(ROUTES.map(nameOf).sort());
});

test.each([false, true])("every route answers each role as the table says (session shared: %s)", async (shared) => {
  const world = await makeWorld(app, { shared });
  const people = [app.member, await app.person("member"), await app.person("approver"), app.admin];
  const hash = await hashPassword(PASSWORD);
  for (const person of people) await transaction((tx) => storePassword(tx, person, hash));
  const callers = [...people, app.client("hp_made_up_by_a_stranger_0123456789"), app.client(null)];

  const [expected, actual] = [{}, {}];
  for (const route of ROUTES) {
    const rows = AUDIENCES[audienceOf.get(nameOf(route))];
    const row = shared ? rows.at(-1) : rows[0];
    // The refused go first, with the very request that then succeeds, so that a 404 cannot mean a wrong address.
    const order = [...callers.keys()].toSorted((a, b) => (row[a] === YES) - (row[b] === YES));
    const answers = [];
    for (const at of order) {
      answers[at] = await outcomeOf(callers[at], route, await world.exampleOf(route));
      if (answers[at] === YES && route.method !== "GET") world.useUp(route);
    }
    [expected[nameOf(route)], actual[nameOf(route)]] = [row.join(" "), answers.join(" ")];
  }
  expect(actual).toEqual(expected);
});

/** Only the route's own status of success is a yes: a conflict or a bad value can come before the check of access. */
async function outcomeOf(caller, route, { path, body }) {
  const response = await caller.raw(route.method, path, body);
  if (response.ok && route.response) {
    expect(route.response.safeParse(await response.json()).error, nameOf(route)).toBeUndefined();
  } else {
    await response.body?.cancel();
  }
  return response.status === (route.status ?? 200) ? YES : response.status;
}
