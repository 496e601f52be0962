import { config } from "@/lib/base/config";
import type { Person } from "@/lib/protocol/common";
import type { Delivery, DeliveryFacts, WebhookFormat } from "@/lib/protocol/webhooks";

export interface Message {
  type: Delivery["type"];
  facts: DeliveryFacts;
  user: Person;
  createdAt: Date;
}

export function renderMessage(format: WebhookFormat, message: Message): string {
  const { type, facts, user, createdAt } = message;
  const url = config().HOLDPOINT_URL + pathTo(facts);
  const summary = summarise(message);
  if (format === "json") return JSON.stringify({ type, timestamp: createdAt, data: { summary, url, user, ...facts } });

  const label = type === "approval.waiting" ? "Review it" : "Open Holdpoint";
  return JSON.stringify((format === "teams" ? forTeams : forSlack)(summary, label, url));
}

function forSlack(summary: string, label: string, url: string): object {
  return {
    text: `${escapeForSlack(summary)} <${url}|${label}>`,
    blocks: [
      { type: "section", text: { type: "plain_text", text: escapeForSlack(summary), emoji: false } },
      { type: "section", text: { type: "mrkdwn", text: `<${url}|${label}>` } },
    ],
    unfurl_links: false,
  };
}

/** An Adaptive Card. Its TextBlock would read a name as Markdown, and a TextRun does not. */
function forTeams(summary: string, label: string, url: string): object {
  const content = {
    $schema: "http://adaptivecards.io/schemas/adaptive-card.json",
    type: "AdaptiveCard",
    version: "1.2",
    body: [{ type: "RichTextBlock", inlines: [{ type: "TextRun", text: summary }] }],
    actions: [{ type: "Action.OpenUrl", title: label, url }],
  };
  return {
    type: "message",
    attachments: [{ contentType: "application/vnd.microsoft.card.adaptive", contentUrl: null, content }],
  };
}

/** Reviewers cannot open someone else's session, so their link leads to the inbox. */
export function pathTo({ session_id, approval_id, reviewers }: DeliveryFacts): string {
  if (!session_id) return "/admin/webhooks";
  if (!approval_id) return `/sessions/${session_id}`;
  return `${reviewers ? "/inbox" : `/sessions/${session_id}`}#approval-${approval_id}`;
}

function summarise({ type, facts, user }: Message): string {
  const call = facts.tool ? `${facts.tool} call` : "call";
  switch (type) {
    case "approval.waiting": {
      const { reviewers, changes } = facts;
      const whom = reviewers ? (reviewers === 1 ? "a reviewer" : `${reviewers} reviewers`) : "their approval";
      if (!changes) return `${user.name}'s ${call} waits for ${whom}.`;
      const files = `${changes.files.toLocaleString("en")} ${changes.files === 1 ? "file" : "files"}`;
      return `${user.name}'s ${call} would change ${files}, and waits for ${whom}.`;
    }
    case "run.ended":
      return `${user.name}'s run ${facts.status ?? "ended"}.`;
    case "rule.denied": {
      const rule = facts.rule?.pattern ? `The team rule "${facts.rule.pattern.slice(0, 200)}"` : "A rule";
      return `${rule} denied ${user.name}'s ${call}.`;
    }
    case "webhook.test":
      return `${user.name} sent this test from Holdpoint.`;
  }
}

/** These three are Slack's control characters: unescaped, a name could ping a channel or forge a link. */
function escapeForSlack(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
