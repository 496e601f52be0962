import type { CallArguments, Mode, Role } from "@/lib/protocol/common";
import type { ConnectionKind } from "@/lib/protocol/connections";
import type { Reviewers, RuleAction, RuleSummary, VerdictSource } from "@/lib/protocol/rules";

export interface PolicyCall {
  tool: string;
  arguments: CallArguments;
}

export interface PolicyRule extends RuleSummary {
  /** Drafts have none. */
  id?: string;
  reviewers?: Reviewers;
  expiresAt?: Date | null;
}

export interface PolicyConnection {
  name: string;
  kind: ConnectionKind;
  url: string;
  reviewers: Reviewers;
}

/** The repository that a session's clone came from. */
export interface PolicyOrigin {
  address: string;
  /** The name of the connection that leads there, if the person may use one. */
  connection: string | null;
  startBranch: string | null;
  /** Where a pull request's commits go, unless it names a branch. */
  ownBranch: string;
}

export interface PolicyScript {
  path: string;
  text: string;
}

export interface PolicyContext {
  /** Indexed on first use, so an array must not change once it has been judged against. */
  rules: readonly PolicyRule[];
  mode: Mode;
  /** Newest last. */
  recentCalls: readonly (PolicyCall & { output: string })[];
  sandboxed: boolean;
  /** Other people work in the same folder. */
  sharesFiles?: boolean;
  role: Role;
  membersMayAllowHosts: boolean;
  /** Those that the person may use. */
  connections: readonly PolicyConnection[];
  origin?: PolicyOrigin;
  /** The absolute names of the workspace. */
  workspaceRoots: readonly string[];
  /** Those of a line's `pathsInDoubt` that are in the workspace. */
  existingPaths?: ReadonlySet<string>;
  /** For each of a line's `clonesInDoubt`, the remotes that lead through a connection. */
  connectedRemotes?: ReadonlyMap<string, readonly string[]>;
  /** The shell scripts that a command with `use` runs. */
  scripts?: readonly PolicyScript[];
  now: Date;
}

export interface Span {
  start: number;
  end: number;
}

export interface Verdict {
  verdict: RuleAction;
  source: VerdictSource;
  reason: string;
  rule: PolicyRule | null;
  /** What rules could allow to cover the call and its like: one for each uncovered part, or none. */
  prefixes: string[];
  /** Names the danger, when the call is dangerous. */
  patternKey: string | null;
  description: string;
  reviewers: Reviewers;
  /** Only an admin may review. */
  adminReview: boolean;
  /** The whole call changes nothing, so it may run with the workspace read-only and no network. */
  readOnly: boolean;
  /** What the call changes in the workspace is judged before it lands. */
  staged: boolean;
  /** The stretches of a shell command that are at issue. */
  highlights: Span[];
  /** The stretches that make it dangerous. */
  dangers?: Span[];
  /** The stored rules that took part in the verdict. */
  ruleIds: string[];
}
