import { Download, ScrollText } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { currentAdmin } from "@/app/current-actor";
import { describeProblems } from "@/app/ui/api";
import { buttonClass } from "@/app/ui/button";
import { ErrorNotice } from "@/app/ui/notice";
import { EmptyState, Page } from "@/app/ui/sections";
import { Table } from "@/app/ui/table";
import { auditFilters, auditQuery } from "@/lib/protocol/audit";
import { problemsIn } from "@/lib/protocol/errors";
import { plainWords } from "@/lib/protocol/plain-words";
import { listUsers } from "@/lib/services/accounts/users";
import { listAudit } from "@/lib/services/admin/audit";
import { approvalRowOf } from "./approval-row";
import { ENTRY_COLUMNS } from "./columns";
import { Filters } from "./filters";
import { VerifyChain } from "./verify-chain";

export const metadata = { title: "Audit log" };

const PAGE_SIZE = 50;

export default async function AuditPage({
  searchParams,
}: {
  searchParams: Promise<Record<string, unknown>>;
}): Promise<ReactNode> {
  const actor = await currentAdmin();
  // A form sends its empty fields too.
  const asked = auditQuery.safeParse(
    Object.fromEntries(Object.entries(await searchParams).filter(([, value]) => value)),
    { error: plainWords },
  );
  const filters = auditFilters.parse(asked.data ?? {});
  const cursor = asked.data?.cursor;
  const [{ entries, next_cursor }, { users }] = await Promise.all([
    listAudit(actor, { ...filters, cursor, limit: PAGE_SIZE }),
    listUsers(actor, { limit: 1000 }),
  ]);
  const rows = entries.map((entry) => ({ ...entry, approval: approvalRowOf(entry, users) }));
  const query = (extra: Record<string, string> = {}): string => String(new URLSearchParams({ ...filters, ...extra }));

  return (
    <Page
      title="Audit log"
      description="Every verdict, decision and change, chained so that tampering shows."
      actions={
        <>
          <a href={`/v1/audit/export?${query({ format: "csv" })}`} className={buttonClass()}>
            <Download aria-hidden /> CSV
          </a>
          <a href={`/v1/audit/export?${query({ format: "jsonl" })}`} className={buttonClass()}>
            <Download aria-hidden /> JSON Lines
          </a>
          <VerifyChain />
        </>
      }
    >
      <div className="flex flex-col gap-4">
        <Filters key={query()} filters={filters} people={users.map(({ id, name }) => ({ id, name }))} />
        <ErrorNotice
          error={asked.error && `These filters were ignored. ${describeProblems(problemsIn(asked.error))}`}
        />
        {entries.length > 0 ? (
          <Table label="Audit entries" rows={rows} rowKey={(entry) => entry.seq} columns={ENTRY_COLUMNS} />
        ) : (
          <EmptyState icon={ScrollText} title="No entries match" />
        )}
        <nav aria-label="Pages of the log" className="flex justify-end gap-2">
          {cursor && (
            <Link href={`/admin/audit?${query()}`} className={buttonClass()}>
              Newest
            </Link>
          )}
          {next_cursor && (
            <Link href={`/admin/audit?${query({ cursor: next_cursor })}`} className={buttonClass()}>
              Older
            </Link>
          )}
        </nav>
      </div>
    </Page>
  );
}
