import type { CallArguments } from "@/lib/protocol/common";
import type { Effects } from "@/lib/protocol/effects";
import { describeSettled, settledChanges } from "./changes";
import type { CallItem, Item } from "./items";
import { describeAnswer, describeOutcome, subjectOf } from "./words";

/** Text that must read as typed, on one line. */
function literal(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>&~|#]/g, "\\$&");
}

/** The fence is longer than any run of backticks inside it. */
function fenced(text: string, language = "text"): string {
  const longest = (text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text.replace(/\n$/, "")}\n${fence}`;
}

function effectBlocks(label: string, { summary, files = [], more }: Effects): string[] {
  // Names are code already, and hold no backtick.
  const sentence = summary.split(/(`[^`\n]+`)/).map((piece, place) => (place % 2 ? piece : literal(piece)));
  const lines = files.map(({ path, change, issue }) => `- ${literal(path)}: ${change}${issue ? ` (${issue})` : ""}`);
  if (more) lines.push(`- and ${more.toLocaleString("en")} more`);
  const diffs = files.map(({ diff }) => (diff ? fenced(diff, "diff") : ""));
  return [`**${label}:** ${sentence.join("")}`, lines.join("\n"), ...diffs];
}

function settledBlocks(call: CallItem): string[] {
  const settled = settledChanges(call);
  if (!settled) return [];
  if (!settled.landed) return [`*${describeSettled(settled)}.*`];
  const isListedAbove = call.approvals.some(({ request }) => request.staged);
  return effectBlocks("Landed", isListedAbove ? { summary: settled.effects.summary } : settled.effects);
}

/** What a call was about and, if `whole`, each of its other arguments. */
function argumentBlocks(name: string, args: CallArguments, whole: boolean): string[] {
  const subject = subjectOf({ name, arguments: args });
  if (!subject) return [fenced(JSON.stringify(args, null, 2))];
  const others = Object.entries(whole ? args : {}).filter(([, value]) => value !== subject && value !== null);
  return [
    fenced(subject, name === "shell" ? "bash" : "text"),
    ...others.flatMap(([key, value]) => [
      `${literal(key)}:`,
      fenced(typeof value === "string" ? value : JSON.stringify(value, null, 2)),
    ]),
  ];
}

function callBlocks(call: CallItem): string[] {
  if (call.question) {
    const { question } = call.question.request;
    return [`**Question:** ${literal(question)}`, `**Answer:** ${literal(describeAnswer(call.question))}`];
  }
  const decisions = call.approvals.flatMap(({ request: { effects, staged, tool, arguments: proposed }, outcome }) => {
    const wasEdited = outcome?.status === "decided" && outcome.arguments;
    const comment = outcome?.status === "decided" && outcome.comment ? `: ${outcome.comment}` : "";
    return [
      ...(wasEdited ? ["**Before it was edited:**", ...argumentBlocks(tool, proposed, true)] : []),
      ...(effects ? effectBlocks(staged ? "Held" : "Effect", effects) : []),
      `> ${literal(outcome ? describeOutcome(outcome) + comment : "Waiting for a decision")}`,
    ];
  });
  return [
    `**Tool ${literal(call.name)}** (${call.status})`,
    // A call that did not go through has no result to show what it held.
    ...argumentBlocks(call.name, call.arguments, call.status !== "ok"),
    ...decisions,
    ...settledBlocks(call),
    call.details.diff ? fenced(call.details.diff, "diff") : call.output && fenced(call.output),
  ];
}

function quoted(blocks: string[]): string {
  const filled = blocks.filter(Boolean);
  return filled.length > 0 ? filled.join("\n\n").replace(/^/gm, "> ") : "";
}

function blocksOf(item: Item, ownerName: string): string[] {
  switch (item.kind) {
    case "user": {
      const uploads = item.attachments.map(({ filename }) => `Uploaded ${literal(filename)}`);
      return [`## ${literal(ownerName)}`, item.text, ...uploads, "## Agent"];
    }
    case "assistant":
      return [
        item.reasoning && `> **Reasoning**\n>\n${item.reasoning.replace(/^/gm, "> ")}`,
        item.text,
        item.text && item.status === "interrupted" ? "*This message was cut short.*" : "",
      ];
    case "call":
      return [...callBlocks(item), quoted(item.steps.flatMap((step) => blocksOf(step, ownerName)))];
    case "artifact":
      return [`**Attached** ${literal(item.artifact.filename)} (${item.artifact.byte_size} bytes)`];
    case "changes":
      return [`*Files changed: ${item.count + item.notKept}*`];
    case "marker":
      return [`*${literal(item.text.trim())}*`];
    case "failure":
      return [`**The run failed:** ${literal(item.error)}`];
  }
}

/** An item at a time, since a long session's text is large. */
export function* toMarkdown(title: string, ownerName: string, items: Item[]): Generator<string> {
  yield `# ${literal(title)}\n`;
  for (const item of items) {
    const blocks = blocksOf(item, ownerName).filter(Boolean);
    if (blocks.length > 0) yield `\n${blocks.join("\n\n")}\n`;
  }
}
