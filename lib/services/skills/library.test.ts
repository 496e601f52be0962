import { unzipSync, zipSync } from "fflate";
import { expect, it } from "vitest";
import { useApp } from "@/lib/services/testing/app";

const app = useApp();

const MAIN = Buffer.from("---\nname: report\ndescription: Makes the report\nlicense: MIT\n---\nRun it.\n");
const SCRIPT = Buffer.from("echo hello\n");
const fields = (name, scope?) => ({ name, description: "For tests", instructions: "Do it.", scope });
const namesOf = async (person) => (await person.get("/v1/skills")).skills.map(({ name }) => name);

function upload(person, bytes, query = "") {
  const form = new FormData();
  form.set("file", new File([bytes], "skill.zip"));
  return person.call("POST", `/v1/skills/upload${query}`, form);
}

it("a person's skills are theirs alone, and the team's are everyone's to read and an admin's to change", async () => {
  const { member, admin } = app;
  const own = await member.post("/v1/skills", fields("mine"));
  const team = await admin.post("/v1/skills", fields("ours", "team"));
  expect([await namesOf(member), await namesOf(admin)]).toEqual([["mine", "ours"], ["ours"]]);
  expect((await member.get(`/v1/skills/${team.id}`)).instructions).toBe("Do it.");

  const refused = [
    member.call("POST", "/v1/skills", fields("more", "team")),
    upload(member, MAIN, "?scope=team"),
    member.call("PATCH", `/v1/skills/${team.id}`, { name: "taken" }),
    member.call("DELETE", `/v1/skills/${team.id}`),
  ];
  expect((await Promise.all(refused)).map(({ status }) => status)).toEqual([403, 403, 403, 403]);

  await member.patch(`/v1/skills/${own.id}`, { instructions: "A private way." });
  await admin.delete(`/v1/skills/${team.id}`);
  const { entries } = await admin.get("/v1/audit?action=skill");
  expect(entries.map(({ action, details }) => `${action} ${details.name}`).reverse()).toEqual([
    "skill.created mine",
    "skill.created ours",
    "skill.updated mine",
    "skill.deleted ours",
  ]);
  expect(JSON.stringify(entries)).not.toContain("private way");
});

it("a name is taken once, however many ask at the same moment", async () => {
  const person = await app.person("member");
  const answers = await Promise.all([1, 2, 3].map(() => person.call("POST", "/v1/skills", fields("a"))));
  expect(answers.map(({ status }) => status).sort()).toEqual([201, 409, 409]);
  const other = await person.post("/v1/skills", fields("b"));
  expect((await person.call("PATCH", `/v1/skills/${other.id}`, { name: "a" })).status).toBe(409);
});

it("an upload replaces a skill only when told to, and an edit keeps its files and licence", async () => {
  const person = await app.person("member");
  const binary = Buffer.from([0, 255, 13, 10]);
  const { body: first } = await upload(person, zipSync({ "SKILL.md": MAIN, "old.sh": SCRIPT }));
  const next = zipSync({ "SKILL.md": MAIN, "assets/logo.bin": binary });
  expect((await upload(person, next)).status).toBe(409);
  expect((await person.get(`/v1/skills/${first.id}`)).files).toEqual(first.files);
  expect((await upload(person, next, "?replace=true")).body.id).toBe(first.id);

  await person.patch(`/v1/skills/${first.id}`, { instructions: "Run it twice." });
  const files = unzipSync(new Uint8Array(await (await person.raw("GET", `/v1/skills/${first.id}/zip`)).arrayBuffer()));
  expect(Object.keys(files)).toEqual(["report/SKILL.md", "report/assets/logo.bin"]);
  expect(Buffer.from(files["report/assets/logo.bin"])).toEqual(binary);
  expect(Buffer.from(files["report/SKILL.md"]).toString()).toContain("license: MIT\n---\n\nRun it twice.");
});

it.each([
  ["no top folder", { "SKILL.md": MAIN, "scripts/é.sh": SCRIPT }],
  ["a top folder", { report: { "SKILL.md": MAIN, scripts: { "é.sh": SCRIPT } } }],
  ["a repository around it", { "main/README.md": SCRIPT, "main/a/SKILL.md": MAIN, "main/a/scripts/é.sh": SCRIPT }],
  ["backslashes", { "report\\SKILL.md": MAIN, "report\\scripts\\é.sh": SCRIPT }],
  ["dots and lower case", { "./skill.md": MAIN, "./scripts/é.sh": SCRIPT }],
  [
    "what macOS adds",
    { "a/SKILL.md": MAIN, "a/scripts/e\u0301.sh": SCRIPT, "a/.DS_Store": SCRIPT, "__MACOSX/a/._SKILL.md": SCRIPT },
  ],
])("a zip file with %s gives the same skill", async (_what, files) => {
  expect((await upload(app.member, zipSync(files), "?replace=true")).body).toMatchObject({
    name: "report",
    instructions: "Run it.",
    files: [{ path: "scripts/é.sh", size: SCRIPT.length }],
  });
});

const beside = (files) => zipSync({ "SKILL.md": MAIN, ...files });
const flipped = Buffer.from(zipSync({ "SKILL.md": MAIN }, { level: 0 })).fill("x", 50, 51);

it.each([
  ["../up.sh leads out", beside({ "../up.sh": SCRIPT })],
  ["a/../../up.sh leads out", beside({ "a\\..\\..\\up.sh": SCRIPT })],
  ["/top.sh leads out", beside({ "/top.sh": SCRIPT })],
  ["link is a symbolic link", beside({ link: [Buffer.from("../other"), { os: 3, attrs: 0o120777 << 16 }] })],
  ["a is both a file and a folder", beside({ a: SCRIPT, "a/b": SCRIPT })],
  ["a is in the zip file twice", beside({ a: SCRIPT, "./a": SCRIPT })],
  ["more than 500 files", beside(Object.fromEntries(Array.from({ length: 500 }, (_, n) => [`f${n}`, SCRIPT])))],
  ["unpacks to more than 20 MB", beside({ zeros: [new Uint8Array(20 * 1024 * 1024), { level: 1 }] })],
  ["has no SKILL.md", zipSync({ "a.sh": SCRIPT })],
  ["one skill at a time", zipSync({ "a/SKILL.md": MAIN, "b/SKILL.md": MAIN })],
  ["is damaged", beside({}).subarray(0, 60)],
  ["SKILL.md is damaged", flipped],
  ["between two lines of ---", SCRIPT],
])("an upload is refused with: %s", async (reason, bytes) => {
  expect(await upload(app.admin, bytes)).toMatchObject({
    status: 422,
    body: { error: { message: expect.stringContaining(reason) } },
  });
});
