import type { ReactNode } from "react";
import { RulesPage, type RulesPageProps } from "@/app/(app)/rules/rules-page";
import { currentAdmin } from "@/app/current-actor";

export const metadata = { title: "Team rules" };

export default async function TeamRulesPage({
  searchParams,
}: Pick<RulesPageProps, "searchParams">): Promise<ReactNode> {
  return (
    <RulesPage
      actor={await currentAdmin()}
      searchParams={searchParams}
      path="/admin/rules"
      title="Team rules"
      description="They hold for everyone, in every mode, from the moment you save. No personal rule can lift a team deny or ask."
      owner="anyone"
      tabs={[
        { scope: "team", label: "Team", empty: "Add a rule, or begin with a starter pack." },
        {
          scope: "user",
          label: "Personal",
          empty: "People's own rules appear here, to revoke or promote to the team.",
        },
      ]}
    />
  );
}
