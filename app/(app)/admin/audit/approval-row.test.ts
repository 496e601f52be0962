import { expect, test } from "vitest";
import { approvalRowOf } from "./approval-row";

const [owner, first, second] = ["Member", "Approver", "Admin"].map((name) => ({ id: crypto.randomUUID(), name }));
const ruleTo = (action) => ({ action, tool: "shell", pattern: "make", exact: false, scope: "team" });
const rowOf = (actor, details) =>
  approvalRowOf(
    { action: "approval.decided", actor, tool: "shell", command: "make", details: { owner_id: owner.id, ...details } },
    [owner],
  );

test("an approval names all who agreed, and a denial only who denied", () => {
  const details = { agreed: [first, second], rule: ruleTo("ask"), asked_because: "A rule asks.", comment: "Fine" };
  expect(rowOf(second, { ...details, decision: "once" })).toMatchObject({
    outcome: "Approved",
    by: ["Approver", "Admin"],
    rule: ruleTo("ask"),
    notes: ["“Fine”"],
  });
  expect(rowOf(second, { agreed: [first], decision: "deny" })).toMatchObject({ outcome: "Denied", by: ["Admin"] });
});

test("a settled approval names the rule or the reason that settled it, and nobody", () => {
  const details = { agreed: [first], rule: ruleTo("ask"), comment: "The mode allows it." };
  expect(rowOf(null, { ...details, decision: "deny", settled_by: ruleTo("deny") })).toMatchObject({
    rule: ruleTo("deny"),
    notes: [],
  });
  expect(rowOf(null, { ...details, decision: "once" })).toMatchObject({
    by: [],
    rule: null,
    notes: ["The mode allows it."],
  });
});

test("an edited approval from the first release is shown under the command that ran", () => {
  expect(rowOf(owner, { decision: "once", edited_arguments: { command: "make test" } })).toMatchObject({
    owner: "Member",
    command: "make test",
    editedFrom: "make",
  });
});

test("a held change leads with what it would lose, and with no rule says why it asked", () => {
  const effects = { summary: "Deletes `a.csv`", files: [{ path: "a.csv", change: "deleted" }], more: 0 };
  const { notes } = rowOf(owner, { effects, decision: "once", asked_because: "It loses work." });
  expect(notes).toEqual(["Deletes `a.csv`", "It loses work."]);
});
