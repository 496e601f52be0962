import { randomBytes } from "node:crypto";
import { eq } from "drizzle-orm";
import { afterEach, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { db } from "@/db/client";
import { notify } from "@/db/notifications";
import { logins } from "@/db/schema/accounts";
import { devices } from "@/db/schema/devices";
import { rules } from "@/db/schema/rules";
import { schedules } from "@/db/schema/schedules";
import { deliveries } from "@/db/schema/webhooks";
import { transaction } from "@/db/transaction";
import { resetPassword } from "@/lib/accounts/passwords";
import { ALLOW_STAND_IN, startPushService } from "@/lib/devices/testing/push-service";
import { scratchWorkspace } from "@/lib/files/testing/scratch";
import { MAX_DEVICES } from "@/lib/protocol/devices";
import { fireDueSchedules } from "@/lib/services/schedules/fire";
import { callTool, shell, useApp } from "@/lib/services/testing/app";
import { guardedSession } from "@/lib/services/testing/guarded";
import { cookieFrom } from "@/lib/services/testing/logins";
import { startDeliveries } from "@/lib/worker/deliveries";
import { signIn } from "./sign-in";

const app = useApp();
let opening;
beforeEach(async () => {
  opening = await app.admin.post("/v1/rules", ALLOW_STAND_IN);
});
afterEach(() => Promise.all([db().delete(devices), db().delete(rules)]));

const passwords = new Map();

/** Signs in, and gives a function that posts with the login's cookie. */
async function browserOf({ email }) {
  if (!passwords.has(email)) passwords.set(email, await resetPassword(email));
  const cookie = cookieFrom(await signIn({ email, password: passwords.get(email) }));
  return (path, body?) => app.client(null).call("POST", path, body, { cookie });
}

async function standIn() {
  const service = await startPushService();
  onTestFinished(service.close);
  return service;
}

async function phoneOf(person) {
  const [service, post] = [await standIn(), await browserOf(person)];
  const { status, body } = await post("/v1/devices", { name: "Phone", ...service.subscription });
  expect(status).toBe(201);
  return Object.assign(service, { post, path: `/v1/devices/${body.id}` });
}

const listed = async (person) => (await person.get("/v1/devices")).devices;
const pending = () => db().select().from(deliveries).where(eq(deliveries.status, "pending"));
/** Deliveries are queued with their event, so after this, a phone that has not rung never will. */
const allSent = () => expect.poll(pending).toEqual([]);
const needReviewers = (reviewers) =>
  app.admin.post("/v1/rules", { action: "ask", tool: "shell", pattern: "deploy *", scope: "team", reviewers });

async function waitAt(turn, person = app.member, event = "approval.required") {
  app.model.script(turn, "Done.");
  const run = await person.ask("Plan the merger", { session: { title: "The merger" } });
  return Object.assign(run, { card: await run.next(event) });
}

function skipTheWait() {
  return transaction(async (tx) => {
    await tx.update(deliveries).set({ nextAttemptAt: new Date(0) });
    notify(tx, "deliveries");
  });
}

describe("who is told", () => {
  test("an approval rings each of its owner's devices once, whatever the number of workers, and says nothing private", async () => {
    for (const more of [startDeliveries(), startDeliveries()]) onTestFinished(more.stop);
    const [phone, laptop, admins] = [await phoneOf(app.member), await phoneOf(app.member), await phoneOf(app.admin)];
    const run = await waitAt(shell("touch merger-plan"));
    await allSent();
    await run.decide("once");
    await run.end();
    await allSent();

    const { public_key } = await app.member.get("/v1/devices");
    for (const { received } of [phone, laptop]) {
      expect(received).toMatchObject([
        { body: "Your shell call waits for your approval.", signer: public_key, headers: { urgency: "high" } },
      ]);
      expect(received[0].path).toMatch(new RegExp(`^/sessions/${run.sessionId}.*${run.card.approval_id}$`));
      expect(Number(received[0].headers.ttl)).toBeCloseTo((Date.parse(run.card.expires_at) - Date.now()) / 1000, -2);
      expect(JSON.stringify(received)).not.toContain("merger");
    }
    expect(admins.received).toEqual([]);
    expect((await app.admin.get("/v1/deliveries")).deliveries).toEqual([]);
  });

  test("a reply's calls ring once, and lead to the first", async () => {
    const phone = await phoneOf(app.member);
    const run = await waitAt(shell("touch a", "touch b", "touch c"));
    await allSent();
    expect(phone.bodies()).toEqual(["Your shell call waits for your approval. 2 more wait with it."]);
    expect(phone.received[0].path).toContain(run.card.approval_id);
  });

  test("a question, a subagent's call and a held change ring too", async () => {
    const phone = await phoneOf(app.member);
    const asked = await waitAt(callTool("question", { question: "Which merger?" }), app.member, "clarify.required");
    await allSent();
    expect(phone.received[0].path).toBe(`/sessions/${asked.sessionId}#approval-${asked.card.clarify_id}`);

    app.model.reset();
    const steps = {
      Go: callTool("task", { description: "Merger", prompt: "Inner" }),
      Inner: callTool("write", { file_path: "merger.txt", content: "x" }),
    };
    app.model.respond(({ input }) => steps[input]);
    await (await app.member.ask("Go")).next("approval.required");
    await allSent();

    app.model.reset();
    const guarded = await guardedSession(app, scratchWorkspace({ "merger.txt": "Only copy" }).root);
    const theirs = await phoneOf(guarded.person);
    expect((await guarded.turn("rm merger.txt")).card.staged).toBe(true);
    await allSent();
    expect(theirs.bodies()).toEqual(["Your shell call waits for your approval."]);
    expect(phone.bodies()).toEqual(["The agent has a question for you.", "Your write call waits for your approval."]);
    expect(JSON.stringify([phone.received, theirs.received])).not.toMatch(/merger/i);
  });

  test("a call that needs a reviewer rings approvers and admins, and neither its owner nor members", async () => {
    await needReviewers(1);
    const [owner, approver] = [await app.person("approver", "Owner"), await app.person("approver")];
    const phones = [];
    for (const person of [owner, app.member, approver, app.admin]) phones.push(await phoneOf(person));
    const run = await waitAt(shell("deploy now"), owner);
    await allSent();
    const told = ["Owner's shell call waits for your review."];
    expect(phones.map((phone) => phone.bodies())).toEqual([[], [], told, told]);
    expect(phones[2].received[0].path).toMatch(new RegExp(`^/inbox.*${run.card.approval_id}$`));
  });

  test("a message that is tried again skips whoever has since agreed, been demoted or been disabled", async () => {
    await needReviewers(2);
    const [people, phones] = [[], []];
    for (let count = 0; count < 4; count++) people.push(await app.person("approver"));
    for (const person of people) phones.push(Object.assign(await phoneOf(person), { status: 503 }));
    const run = await waitAt(shell("deploy now"));
    await expect.poll(async () => (await pending()).filter(({ outcome }) => outcome)).toHaveLength(4);

    await people[0].post(await run.approvalPath(), { decision: "once" });
    await app.admin.patch(`/v1/users/${people[1].id}`, { role: "member" });
    await app.admin.patch(`/v1/users/${people[2].id}`, { disabled: true });
    for (const phone of phones) Object.assign(phone, { status: 201, received: [] });
    await skipTheWait();
    await allSent();
    expect(phones.map(({ received }) => received.length)).toEqual([0, 0, 0, 1]);
    expect(await listed(people[3])).toMatchObject([{ problem: null }]);
  });

  test("a scheduled run's card rings, and its end takes the card's place; a later turn's end does not ring", async () => {
    const phone = await phoneOf(app.member);
    app.model.script(shell("touch merger"), "The merger is on.", "Again.");
    const { id } = await app.member.post("/v1/schedules", { name: "Merger", input: "Merger", timezone: "UTC" });
    const firing = await app.member.post(`/v1/schedules/${id}/run`);
    const run = await app.member.follow(firing.run_id, firing.session_id);
    await run.next("approval.required");
    await allSent();
    await run.decide("once");
    await run.end();
    await (await app.member.ask("More", { session: run.sessionId })).end();
    await allSent();
    expect(phone.received).toMatchObject([
      { body: "Your shell call waits for your approval.", tag: run.id },
      { body: "Your scheduled run completed.", tag: run.id, path: `/sessions/${run.sessionId}` },
    ]);
    expect(JSON.stringify(phone.received)).not.toMatch(/merger/i);
  });

  test("a firing that cannot start leads to its schedule", async () => {
    const phone = await phoneOf(app.member);
    await app.admin.patch("/v1/settings", { allow_yolo: true });
    const fields = { name: "Nightly", input: "Go", timezone: "UTC", cron: "0 3 29 2 *", mode: "yolo" };
    const { id } = await app.member.post("/v1/schedules", fields);
    await app.admin.patch("/v1/settings", { allow_yolo: false });
    await db()
      .update(schedules)
      .set({ nextAt: new Date(0) })
      .where(eq(schedules.id, id));
    await fireDueSchedules();
    await allSent();
    expect(phone.received).toMatchObject([{ body: "Your scheduled run could not start.", path: `/schedules/${id}` }]);
  });
});

describe("a push service", () => {
  test("that hangs holds up neither the run nor another device", async () => {
    const [hung, phone] = [Object.assign(await phoneOf(app.member), { status: null }), await phoneOf(app.member)];
    const run = await waitAt(shell("touch a"));
    await expect.poll(() => [hung.received.length, phone.received.length]).toEqual([1, 1]);
    await run.decide("once");
    expect((await run.end()).type).toBe("run.completed");
    await expect.poll(pending).toMatchObject([{ outcome: null }]);
  });

  test.each([404, 410])("that answers %i has its device dropped", async (status) => {
    Object.assign(await phoneOf(app.member), { status });
    await waitAt(shell("touch a"));
    await expect.poll(() => listed(app.member)).toEqual([]);
  });

  test.each([403, 307])(
    "that answers %i is asked once, and the device says so until a test arrives",
    async (status) => {
      const phone = Object.assign(await phoneOf(app.member), { status });
      await waitAt(shell("touch a"));
      await allSent();
      expect(phone.received).toHaveLength(1);
      const problem = `The push service answered HTTP ${status}`;
      expect(await listed(app.member)).toMatchObject([{ problem }]);
      expect((await phone.post(`${phone.path}/test`)).body.error.message).toBe(`The test was not sent. ${problem}.`);

      phone.status = 201;
      await app.member.post(`${phone.path}/test`);
      expect(phone.bodies().at(-1)).toBe("Notifications work on this device.");
      expect(await listed(app.member)).toMatchObject([{ problem: null }]);
    },
  );

  test("on a private address is reached only while a team rule names it", async () => {
    const phone = await phoneOf(app.member);
    await app.admin.delete(`/v1/rules/${opening.id}`);
    await waitAt(shell("touch a"));
    await allSent();
    expect((await listed(app.member))[0].problem).toContain("loopback, private or link-local");
    for (const host of ["127.0.0.1", "localhost"]) {
      const endpoint = phone.subscription.endpoint.replace("127.0.0.1", host);
      const { status, body } = await phone.post("/v1/devices", { name: "Phone", ...phone.subscription, endpoint });
      expect([status, body.error.message]).toEqual([422, expect.stringContaining("Only a team network rule")]);
    }
    expect(phone.received).toEqual([]);
  });

  test("is refused where a rule denies it, or a connection owns its address", async () => {
    const phone = await phoneOf(app.member);
    const refusal = async () => (await phone.post(`${phone.path}/test`)).body.error.message;
    const url = new URL(phone.subscription.endpoint).origin;
    const { id } = await app.admin.post("/v1/connections", { name: "own", kind: "http", url, personal: true });
    expect(await refusal()).toContain("belongs to a connection");
    await app.admin.delete(`/v1/connections/${id}`);
    await app.admin.post("/v1/rules", { ...ALLOW_STAND_IN, action: "deny" });
    expect(await refusal()).toMatch(/was refused. Denied/);
    expect(phone.received).toEqual([]);
  });
});

describe("a device", () => {
  test("ends when its browser signs out, and the person's others go on", async () => {
    const [shared, own] = [await phoneOf(app.member), await phoneOf(app.member)];
    await shared.post("/v1/logout");
    await waitAt(shell("touch a"));
    await allSent();
    expect([shared.received.length, own.received.length]).toEqual([0, 1]);
  });

  test("outlasts a login that expires, and ends with the next one", async () => {
    const phone = await phoneOf(app.member);
    await db()
      .update(logins)
      .set({ expiresAt: new Date(0) });
    const post = await browserOf(app.member);
    expect((await post("/v1/devices/recognise", { endpoint: phone.subscription.endpoint })).body.device).toMatchObject({
      name: "Phone",
    });
    await post("/v1/logout");
    expect(await listed(app.member)).toEqual([]);
  });

  test("ends when someone else signs in to its browser", async () => {
    const { endpoint } = (await phoneOf(app.member)).subscription;
    expect((await (await browserOf(app.admin))("/v1/devices/recognise", { endpoint })).body.device).toBeNull();
    expect([await listed(app.member), await listed(app.admin)]).toEqual([[], []]);
  });

  test("ends with a change of password made elsewhere", async () => {
    const person = await app.person("member");
    const [, kept] = [await phoneOf(person), await phoneOf(person)];
    await kept.post("/v1/me/password", {
      current_password: passwords.get(person.email),
      password: "a new long password",
    });
    expect((await listed(person)).map(({ id }) => `/v1/devices/${id}`)).toEqual([kept.path]);
  });

  test("is added once however often it is sent, with real keys only, and up to a limit", async () => {
    const { post, subscription } = await phoneOf(app.member);
    const add = (changes) => post("/v1/devices", { name: "Phone", ...subscription, ...changes });
    await Promise.all([add({}), add({})]);
    expect(await listed(app.member)).toHaveLength(1);

    const offTheCurve = Buffer.concat([Buffer.of(4), randomBytes(64)]).toString("base64url");
    for (const keys of [{ p256dh: offTheCurve }, { auth: "short" }])
      expect((await add({ keys: { ...subscription.keys, ...keys } })).status).toBe(422);

    const overlong = Array.from({ length: 1900 }, (_, at) => String.fromCharCode(0x4e00 + at * 7)).join("");
    expect((await add({ endpoint: `${subscription.endpoint}/${overlong}` })).status).toBe(422);

    const more = Array.from({ length: MAX_DEVICES }, (_, at) => add({ endpoint: `${subscription.endpoint}/${at}` }));
    expect((await Promise.all(more)).filter(({ status }) => status === 409)).toHaveLength(1);
  });
});
