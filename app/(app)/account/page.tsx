import type { ReactNode } from "react";
import { currentActor } from "@/app/current-actor";
import { Badge } from "@/app/ui/badge";
import { formatCount, plural } from "@/app/ui/format";
import { Card, Page, Section } from "@/app/ui/sections";
import { Time } from "@/app/ui/time";
import { getAccount } from "@/lib/services/accounts/account";
import { listDevices } from "@/lib/services/accounts/devices";
import { listMcpSignIns } from "@/lib/services/accounts/mcp-sign-ins";
import { listTokens } from "@/lib/services/accounts/tokens";
import { listConnections } from "@/lib/services/admin/connections";
import { ownUsage } from "@/lib/services/admin/usage";
import { BudgetLine } from "./budget";
import { Credentials } from "./credentials";
import { Devices } from "./devices";
import { InstructionsForm } from "./instructions-form";
import { McpSignIns } from "./mcp-sign-ins";
import { PasswordForm } from "./password-form";
import { Tokens } from "./tokens";

export const metadata = { title: "Account" };

export default async function AccountPage({
  searchParams,
}: {
  searchParams: Promise<{ sign_in?: string }>;
}): Promise<ReactNode> {
  const actor = await currentActor();
  const [account, { tokens }, { usage, approvals }, { connections }, { servers }, { sign_in }] = await Promise.all([
    getAccount(actor),
    listTokens(actor, { limit: 1000 }),
    ownUsage(actor, { days: 30 }),
    listConnections(actor, { limit: 1000 }),
    listMcpSignIns(actor),
    searchParams,
  ]);
  const personal = connections.filter((one) => one.personal).sort((a, b) => a.name.localeCompare(b.name));

  return (
    <Page title="Account" narrow>
      <Card className="flex items-start justify-between gap-4">
        <div className="min-w-0 wrap-anywhere">
          <p className="font-medium">{account.name}</p>
          <p className="text-muted">{account.email}</p>
          <p className="mt-2 text-[0.8125rem] text-muted">
            Last 30 days: {formatCount(usage.total_tokens)} model tokens, {plural(approvals.asked, "approval")} asked
            for
          </p>
          <BudgetLine {...account.budget} />
        </div>
        <Badge tone="accent" className="capitalize">
          {account.role}
        </Badge>
      </Card>
      {account.notices.length > 0 && (
        <Section
          title="Access given by others"
          description="If you did not expect one of these, revoke the token or change your password."
        >
          <Card className="p-0 sm:p-0">
            <ul className="divide-y">
              {account.notices.map(({ id, text, created_at }) => (
                <li key={id} className="flex items-baseline justify-between gap-4 px-4 py-2.5">
                  <span className="min-w-0 wrap-anywhere">{text}</span>
                  <Time value={created_at} className="text-muted" />
                </li>
              ))}
            </ul>
          </Card>
        </Section>
      )}
      <Section title="How the agent works for you" description="It reads this in each of your sessions.">
        <Card>
          <InstructionsForm text={account.instructions} />
        </Card>
      </Section>
      {personal.length > 0 && <Credentials connections={personal} />}
      {servers.length > 0 && <McpSignIns servers={servers} isStale={sign_in === "stale"} />}
      <Tokens
        ownerId={account.id}
        tokens={tokens}
        description="A token lets a script use the API as you, with all that you may do."
      />
      <Section title="Password">
        <Card>
          {account.has_password ? (
            <PasswordForm email={account.email} />
          ) : (
            <p className="text-muted">You sign in through single sign-on, and have no password here.</p>
          )}
        </Card>
      </Section>
      {/* Last, because it grows once the browser has said what it can do. */}
      <Devices initial={await listDevices(actor)} />
    </Page>
  );
}
