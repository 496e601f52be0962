import { eq } from "drizzle-orm";
import { beforeAll, describe, expect, test } from "vitest";
import { db } from "@/db/client";
import { logins, tokens } from "@/db/schema/accounts";
import { useTestDatabase } from "@/db/testing/database";
import { resetPassword } from "@/lib/accounts/passwords";
import { createPerson } from "@/lib/accounts/testing/people";
import { BUILT_IN_ADMIN, userById } from "@/lib/accounts/users";
import { setVariables } from "@/lib/base/config";
import { cookieFrom, whoHolds, whoSends } from "@/lib/services/testing/logins";
import { signIn } from "./sign-in";
import { createToken } from "./tokens";

useTestDatabase();

const UNAUTHORIZED = { code: "unauthorized" };

async function signedInMember() {
  const member = await createPerson("member");
  return { ...member, cookie: cookieFrom(await signIn({ ...member, password: await resetPassword(member.email) })) };
}

test("a token names its owner, with the scheme in any letter case", async () => {
  const { token, ...member } = await createPerson("member");
  expect(await whoSends({ authorization: `bEaReR  ${token}` })).toEqual(member);
  await expect(whoHolds(`${token}x`)).rejects.toMatchObject(UNAUTHORIZED);
  await expect(whoHolds("")).rejects.toMatchObject(UNAUTHORIZED);
  await expect(whoSends({})).rejects.toMatchObject(UNAUTHORIZED);
});

test("HOLDPOINT_API_KEY is an admin with a row of its own, until it is unset", async () => {
  const key = "k".repeat(24);
  setVariables({ HOLDPOINT_API_KEY: key });
  expect(await Promise.all([whoHolds(key), whoHolds(key)])).toEqual([BUILT_IN_ADMIN, BUILT_IN_ADMIN]);
  expect(await userById(db(), BUILT_IN_ADMIN.id)).toMatchObject({ role: "admin" });
  const { token } = await createToken(BUILT_IN_ADMIN, { name: "made with the key" });
  expect(await whoHolds(token)).toEqual(BUILT_IN_ADMIN);
  setVariables({ HOLDPOINT_API_KEY: "" });
  await expect(whoHolds(token)).rejects.toMatchObject(UNAUTHORIZED);
  await expect(whoHolds(key)).rejects.toMatchObject(UNAUTHORIZED);
});

test("a token expires, and makes none that outlasts it", async () => {
  const member = await createPerson("member");
  const make = (actor, expires_at?) => createToken(actor, { name: "ci", expires_at });
  const { id, token, expires_at } = await make(member, "2100-01-01T02:00:00+02:00");
  expect(expires_at).toBe("2100-01-01T00:00:00.000Z");
  const holder = await whoHolds(token);
  expect((await make(holder)).expires_at).toBe(expires_at);
  await expect(make(holder, "2100-01-02T00:00:00Z")).rejects.toThrow("no later than");
  await expect(make(member, "2000-01-01T00:00:00Z")).rejects.toThrow("in the future");
  await db()
    .update(tokens)
    .set({ expiresAt: new Date(0) })
    .where(eq(tokens.id, id));
  await expect(whoHolds(token)).rejects.toMatchObject({ ...UNAUTHORIZED, message: expect.stringContaining("expired") });
});

test("a cookie needs its signature, and expires", async () => {
  const { id, cookie } = await signedInMember();
  expect(await whoSends({ cookie })).toMatchObject({ id });
  await expect(whoSends({ cookie: cookie.replace(/\.[^.]+$/, ".other") })).rejects.toMatchObject(UNAUTHORIZED);
  await expect(whoSends({ cookie: "holdpoint.session_token=%E0%A4%A" })).rejects.toMatchObject(UNAUTHORIZED);
  await db()
    .update(logins)
    .set({ expiresAt: new Date(0) })
    .where(eq(logins.userId, id));
  await expect(whoSends({ cookie })).rejects.toMatchObject(UNAUTHORIZED);
});

test("a bad token is not rescued by a cookie, but a proxy's Basic header does no harm", async () => {
  const { id, cookie } = await signedInMember();
  await expect(whoSends({ cookie, authorization: "Bearer revoked" })).rejects.toMatchObject(UNAUTHORIZED);
  expect(await whoSends({ cookie, authorization: "Basic cHJveHk6cHJveHk=" })).toMatchObject({ id });
});

describe("behind a proxy at https://holdpoint.example.com", () => {
  let member: Awaited<ReturnType<typeof signedInMember>>;
  beforeAll(async () => {
    setVariables({ HOLDPOINT_URL: "https://holdpoint.example.com" });
    member = await signedInMember();
  });
  const send = (method: string, headers: object) =>
    whoSends({ cookie: member.cookie, host: "127.0.0.1:4820", ...headers }, method);

  test("the cookie is one that only HTTPS can set", () => {
    expect(member.cookie).toMatch(/^__Secure-/);
  });

  test.each([
    ["POST", { origin: "https://holdpoint.example.com" }],
    ["POST", { origin: "http://127.0.0.1:4820" }],
    ["POST", { origin: "http://localhost:4820", host: "localhost:4820" }],
    ["POST", { origin: "https://alias.example.com", "sec-fetch-site": "same-origin" }],
    ["POST", {}],
    ["GET", { "sec-fetch-site": "cross-site" }],
  ])("%s with %j is taken", async (method, headers) => {
    expect(await send(method, headers)).toMatchObject({ id: member.id });
  });

  test.each([
    ["POST", { origin: "https://other.example.com" }],
    ["POST", { origin: "http://127.0.0.1:3000", "sec-fetch-site": "same-site" }],
    ["DELETE", { origin: "null" }],
    ["POST", { "sec-fetch-site": "cross-site" }],
    ["GET", { origin: "https://other.example.com" }],
  ])("%s with %j is refused", async (method, headers) => {
    await expect(send(method, headers)).rejects.toMatchObject({ code: "forbidden" });
  });

  test("a token works from any origin", async () => {
    const headers = { authorization: `Bearer ${member.token}`, origin: "https://other.example.com" };
    expect(await send("POST", headers)).toMatchObject({ id: member.id });
  });
});
