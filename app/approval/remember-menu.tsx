import { Ban, CheckCheck, ChevronDown } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { Button } from "@/app/ui/button";
import { Menu, MenuItem, MenuSeparator } from "@/app/ui/menu";
import { type ApprovalRequest, type Decision, type DecisionBody, isDenial } from "@/lib/protocol/approvals";
import { RuleText } from "./rule-text";

interface Offer {
  label: string;
  decision: Decision;
  scope?: "team";
}

const OFFERS: Offer[] = [
  { decision: "session", label: "Approve for this session" },
  { decision: "always_command", label: "Always approve exactly this" },
  { decision: "always_prefix", label: "Always approve anything like this" },
  { decision: "deny_always", label: "Always deny" },
  { decision: "deny_always", scope: "team", label: "Always deny for the whole team" },
];

interface RememberMenuProps {
  request: ApprovalRequest;
  isAdmin: boolean;
  disabled: boolean;
  onDecide(body: Pick<DecisionBody, "decision" | "scope">): void;
}

/** The decisions that save a rule, each with the very rules it would save. */
export function RememberMenu({ request, isAdmin, disabled, onDecide }: RememberMenuProps): ReactNode {
  const offers = OFFERS.filter(({ decision, scope }) => request.choices.includes(decision) && (isAdmin || !scope));
  if (offers.length === 0) return null;
  const trigger = (
    <Button variant="ghost" disabled={disabled} className="px-2.5">
      Remember
      <ChevronDown aria-hidden />
    </Button>
  );

  return (
    <Menu trigger={trigger} align="start">
      {offers.map(({ label, decision, scope }, index) => (
        <Fragment key={label}>
          {index > 0 && isDenial(decision) && !scope && <MenuSeparator />}
          <MenuItem
            icon={isDenial(decision) ? Ban : CheckCheck}
            danger={isDenial(decision)}
            onSelect={() => onDecide({ decision, scope })}
            hint={request.remembers[decision]?.map((rule) => (
              <span key={`${rule.tool} ${rule.pattern}`} className="mt-0.5 block">
                <RuleText rule={{ ...rule, scope: scope ?? rule.scope }} inView={request.command} />
              </span>
            ))}
          >
            {label}
          </MenuItem>
        </Fragment>
      ))}
    </Menu>
  );
}
