import { sql } from "drizzle-orm";
import { users } from "@/db/schema/accounts";
import { gates } from "@/db/schema/sessions";

/**
 * Joins a gate to the people whom it waits for now. The owner of a call that needs reviewers is not among them, since
 * nothing that they can do lets it go ahead.
 */
export const gateWaitsForUser = sql`(
  ${gates.status} = 'open' and ${gates.expiresAt} > now() and not ${users.disabled} and
  case when ${gates.reviewers} = 0 then ${users.id} = ${gates.userId}
  else ${users.id} <> ${gates.userId}
    and (${users.role} = 'admin' or (${users.role} = 'approver' and not ${gates.adminReview}))
    and strpos(${gates.agreed}::text, '"id":"' || ${users.id} || '"') = 0
  end)`;
