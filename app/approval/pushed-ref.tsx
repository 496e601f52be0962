import type { ReactNode } from "react";
import { Badge } from "@/app/ui/badge";
import { CodeText } from "@/app/ui/code";
import { plural } from "@/app/ui/format";
import { Notice } from "@/app/ui/notice";
import { describeSecrets } from "@/lib/protocol/files";
import { branchOf, type PushedRef } from "@/lib/protocol/outgoing";

const CHANGES = {
  create: { tone: "ok", label: "New" },
  fast_forward: { tone: "neutral", label: "Fast-forward" },
  force: { tone: "danger", label: "Forced" },
  delete: { tone: "danger", label: "Deleted" },
  unproven: { tone: "danger", label: "May be forced" },
} as const;

const LIST = "flex flex-col gap-1 border-t px-3.5 py-2.5";

const short = (id = ""): string => (/^0*$/.test(id) ? "" : id.slice(0, 8));

/** One branch or tag of a push, with its commits and diffstat. */
export function PushedRefView({ pushed }: { pushed: PushedRef }): ReactNode {
  const { ref, change, from, to, commits = [], commit_count = 0, files = [], diffstat, secrets } = pushed;
  const unlisted = Number.parseInt(diffstat ?? "", 10) - files.length;
  return (
    <div
      data-at-issue={CHANGES[change].tone === "danger" || undefined}
      className="overflow-hidden rounded-xl border bg-sunken text-[0.8125rem]"
    >
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1 px-3.5 py-2.5">
        <code className="min-w-0 text-sm font-medium wrap-anywhere">
          <CodeText code={branchOf(ref)} reveal />
        </code>
        <Badge tone={CHANGES[change].tone}>{to && from === to ? "Already pushed" : CHANGES[change].label}</Badge>
        <code className="ml-auto text-xs text-muted">
          {[...new Set([short(from), short(to)])].filter(Boolean).join(" → ")}
        </code>
      </div>
      {commits.length > 0 && (
        <ul aria-label="Commits" className={LIST}>
          {commits.map(({ id, subject, author }) => (
            <li key={id} className="flex items-baseline gap-2.5">
              <code className="text-xs text-muted">{short(id)}</code>
              <span className="min-w-0 flex-1 wrap-anywhere">
                <CodeText code={subject} reveal />
              </span>
              <span className="max-w-[30%] truncate text-xs text-muted max-sm:hidden">{author}</span>
            </li>
          ))}
          {commit_count > commits.length && (
            <li className="text-muted">and {plural(commit_count - commits.length, "older commit")}</li>
          )}
        </ul>
      )}
      {change !== "delete" && (
        <ul aria-label="Files" className={LIST}>
          {files.map(({ path, added, removed }) => (
            <li key={path} className="flex items-baseline gap-2">
              <code className="min-w-0 flex-1 wrap-anywhere">
                <CodeText code={path} reveal />
              </code>
              {added === null && <span className="text-xs text-muted">binary</span>}
              {Boolean(added) && <code className="text-xs text-ok">+{added}</code>}
              {Boolean(removed) && <code className="text-xs text-danger">−{removed}</code>}
            </li>
          ))}
          {unlisted > 0 && <li className="text-muted">and {plural(unlisted, "more file")}</li>}
          <li className="text-muted">
            {diffstat ?? "Its files cannot be listed: the commit that it builds on is not at hand."}
          </li>
        </ul>
      )}
      {secrets && (
        <Notice tone="danger" title={`These commits carry ${describeSecrets(secrets)}`} className="rounded-none">
          Whoever can read the repository will be able to read it, even if a later commit takes it out.
        </Notice>
      )}
    </div>
  );
}
