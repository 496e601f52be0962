import type { ReactNode } from "react";
import { currentActor } from "@/app/current-actor";
import { RulesPage, type RulesPageProps } from "./rules-page";

export const metadata = { title: "Rules" };

export default async function OwnRulesPage({ searchParams }: Pick<RulesPageProps, "searchParams">): Promise<ReactNode> {
  return (
    <RulesPage
      actor={await currentActor()}
      searchParams={searchParams}
      path="/rules"
      title="Rules"
      description="What the agent may do for you without asking, and what it may never do. A deny wins over an ask, and an ask over an allow."
      owner="me"
      tabs={[
        { scope: "user", label: "Yours", empty: "Choose “Remember” on an approval card, or add a rule here." },
        { scope: "team", label: "Team", empty: "Rules that an admin adds hold for everyone, and appear here." },
        {
          scope: "session",
          label: "For one session",
          empty: "Calls that you allow for a session appear here until it is deleted.",
        },
      ]}
    />
  );
}
