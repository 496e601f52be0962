import { SearchX } from "lucide-react";
import Form from "next/form";
import Link from "next/link";
import type { ReactNode } from "react";
import { currentAdmin } from "@/app/current-actor";
import { Badge } from "@/app/ui/badge";
import { Input } from "@/app/ui/field";
import { EmptyState, Page, Section } from "@/app/ui/sections";
import { Table } from "@/app/ui/table";
import { Time } from "@/app/ui/time";
import { formatCost } from "@/lib/protocol/cost";
import { type User, usersQuery } from "@/lib/protocol/users";
import { listInvitations } from "@/lib/services/accounts/invitations";
import { listUsers } from "@/lib/services/accounts/users";
import { AddPeople } from "./add-people";
import { Invitations } from "./invitations";
import { ROLES } from "./roles";
import { UserActions } from "./user-actions";

export const metadata = { title: "Users" };

const SHOWN = 500;

export default async function UsersPage({
  searchParams,
}: {
  searchParams: Promise<Record<string, unknown>>;
}): Promise<ReactNode> {
  const actor = await currentAdmin();
  const q = usersQuery.shape.q.safeParse((await searchParams).q).data;
  const [{ users, next_cursor }, { invitations }] = await Promise.all([
    listUsers(actor, { q, limit: SHOWN }),
    listInvitations(actor, { limit: SHOWN }),
  ]);

  return (
    <Page title="Users" description="Who can sign in, and what each may do." actions={<AddPeople />}>
      {invitations.length > 0 && <Invitations invitations={invitations} />}
      <Section
        title="People"
        description={next_cursor && `These are the newest ${SHOWN}. Search to find the others.`}
        actions={
          <Form action="/admin/users">
            <Input
              type="search"
              name="q"
              defaultValue={q}
              maxLength={200}
              aria-label="Search people"
              placeholder="Search by name or email"
              className="w-60"
            />
          </Form>
        }
      >
        {users.length === 0 ? (
          <EmptyState
            icon={SearchX}
            title="Nobody matches"
            action={
              <Link href="/admin/users" className="link">
                Show everyone
              </Link>
            }
          />
        ) : (
          <Table
            label="People"
            rows={users}
            rowKey={(user) => user.id}
            columns={[
              { header: "Name", cell: (user) => <UserName user={user} isSelf={user.id === actor.id} /> },
              {
                header: "Email",
                className: "text-muted wrap-anywhere",
                cell: (user) => (user.built_in ? "Set by HOLDPOINT_API_KEY" : user.email),
              },
              { header: "Role", cell: (user) => ROLES[user.role].label },
              { header: "Added", className: "text-muted", cell: (user) => <Time value={user.created_at} /> },
              {
                header: "Actions",
                actions: true,
                cell: (user) => <UserActions user={user} isSelf={user.id === actor.id} />,
              },
            ]}
          />
        )}
      </Section>
    </Page>
  );
}

function UserName({ user, isSelf }: { user: User; isSelf: boolean }): ReactNode {
  return (
    <span className="flex flex-wrap items-center gap-x-2">
      <span className="font-medium wrap-anywhere">{user.name}</span>
      {isSelf && <Badge tone="accent">You</Badge>}
      {user.built_in && <Badge>Built in</Badge>}
      {user.monthly_budget !== null && <Badge>{formatCost(user.monthly_budget)} a month</Badge>}
      {user.disabled && <Badge tone="danger">Disabled</Badge>}
    </span>
  );
}
