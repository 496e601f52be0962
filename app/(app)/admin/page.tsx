import Link from "next/link";
import { type ReactNode, Suspense } from "react";
import { currentAdmin } from "@/app/current-actor";
import { Page } from "@/app/ui/sections";
import { teamUsage } from "@/lib/services/admin/usage";
import { Charts } from "./overview/charts";
import { MissingPackages } from "./overview/missing-packages";
import { Tables } from "./overview/tables";
import { Totals } from "./overview/totals";

export const metadata = { title: "Overview" };

const PERIODS = [7, 30, 90];

interface Props {
  searchParams: Promise<{ days?: string }>;
}

export default async function OverviewPage({ searchParams }: Props): Promise<ReactNode> {
  const asked = Number((await searchParams).days);
  const days = PERIODS.includes(asked) ? asked : 30;
  const admin = await currentAdmin();
  const report = await teamUsage(admin, { days });

  return (
    <Page
      title="Overview"
      description="What the team spends, and how long its approvals wait. Days are UTC."
      actions={<PeriodChoice current={days} />}
    >
      <div className="flex flex-col gap-4">
        <Suspense>
          <MissingPackages admin={admin} />
        </Suspense>
        <Totals {...report} />
        <Charts days={report.days} />
      </div>
      <Tables people={report.people} models={report.models} />
    </Page>
  );
}

function PeriodChoice({ current }: { current: number }): ReactNode {
  return (
    <nav aria-label="Period" className="flex rounded-lg bg-hover p-0.5">
      {PERIODS.map((days) => (
        <Link
          key={days}
          href={`/admin?days=${days}`}
          aria-current={days === current}
          className="rounded-md px-3 py-1.5 font-medium text-muted hover:text-ink aria-[current=true]:bg-surface aria-[current=true]:text-ink aria-[current=true]:shadow-card"
        >
          {days} days
        </Link>
      ))}
    </nav>
  );
}
