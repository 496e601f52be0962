import Link from "next/link";
import type { ReactNode } from "react";
import { Badge } from "@/app/ui/badge";
import { Table } from "@/app/ui/table";
import { Time } from "@/app/ui/time";
import type { Tone } from "@/app/ui/tone";
import type { Firing } from "@/lib/protocol/schedules";

const STATUSES: Record<Firing["status"], [label: string, tone: Tone]> = {
  running: ["Running", "accent"],
  waiting: ["Waiting", "hold"],
  completed: ["Done", "ok"],
  failed: ["Failed", "danger"],
  stopped: ["Stopped", "neutral"],
  skipped: ["Skipped", "neutral"],
};
const CAUSES = { schedule: "The clock", manual: "You", trigger: "Its trigger" };
const LATE_MS = 60_000;

export function FiringStatus({ firing }: { firing: Firing }): ReactNode {
  const [label, tone] = STATUSES[firing.status];
  return <Badge tone={tone}>{label}</Badge>;
}

function Cause({ firing: { cause, due_at, created_at } }: { firing: Firing }): ReactNode {
  if (!due_at || Date.parse(created_at) - Date.parse(due_at) < LATE_MS) return CAUSES[cause];
  return (
    <span>
      Catching up on <Time value={due_at} exact />
    </span>
  );
}

export function History({ firings }: { firings: Firing[] }): ReactNode {
  return (
    <Table
      label="History"
      rows={firings}
      rowKey={({ id }) => id}
      columns={[
        { header: "When", cell: ({ created_at }) => <Time value={created_at} exact /> },
        { header: "Started by", cell: (firing) => <Cause firing={firing} /> },
        {
          header: "Result",
          cell: (firing) => (
            <span className="text-muted wrap-anywhere">
              <FiringStatus firing={firing} /> {firing.reason}
            </span>
          ),
        },
        {
          header: "Session",
          actions: true,
          cell: ({ session_id }) =>
            session_id && (
              <Link
                href={`/sessions/${session_id}`}
                prefetch={false}
                className="font-medium text-accent hover:underline"
              >
                Open
              </Link>
            ),
        },
      ]}
    />
  );
}
