import { PlainError } from "@/lib/base/plain-error";
import { openPullRequest } from "@/lib/connections/git/forge";
import { OutcomeUnknown } from "@/lib/connections/http/ask";
import { describeSecrets } from "@/lib/protocol/files";
import { type PullRequestArguments, pullRequestBody } from "@/lib/protocol/outgoing";
import { defineTool, type ToolResult } from "@/lib/tools/tool";
import { type Proposal, withProposal } from "./proposal";

/** What a person approves: this commit, on this branch, into that one. */
const pinOf = ({ shown, branch }: Proposal): string => JSON.stringify([shown.pushed.to, branch, shown.base]);

function commitsOf({ shown: { pushed } }: Proposal): string {
  return `${pushed.commit_count} ${pushed.commit_count === 1 ? "commit" : "commits"}, up to ${pushed.to?.slice(0, 10)},`;
}

const isPushed = ({ shown: { pushed } }: Proposal): boolean => pushed.from === pushed.to;

/** A result, since the message of what is thrown gives way to Stop's own. */
function failure(error: unknown, before = ""): ToolResult {
  if (!(error instanceof PlainError)) throw error;
  const details = error instanceof OutcomeUnknown ? { outcome_unknown: true } : {};
  return { output: before + error.message, failed: true, details };
}

async function carryOut(proposal: Proposal, { title, body }: PullRequestArguments): Promise<ToolResult> {
  const { shown, branch: head, api } = proposal;
  await proposal.push();
  const leftOut = shown.uncommitted > 0 ? " Uncommitted changes were left out." : "";
  const pushed = isPushed(proposal)
    ? `The branch ${head} already had its ${commitsOf(proposal)} so nothing was pushed.${leftOut}`
    : `Pushed ${commitsOf(proposal)} to the branch ${head}.${leftOut}`;
  if (!api || !shown.base) return { output: `${pushed} This repository has no pull requests, so that is all.` };
  try {
    const url = await openPullRequest(api.forge, { title, body, head, base: shown.base }, api.access);
    if (!url) return { output: `${pushed} Its pull request was open already, and has them.` };
    return { output: `${pushed} Opened ${url}`, details: { url } };
  } catch (error) {
    return failure(error, `${pushed} Then a pull request was asked for. `);
  }
}

export const pullRequestTool = defineTool({
  name: "pull_request",
  description:
    "Pushes the commits at the workspace's HEAD to a branch and opens a pull request, after one approval. Commit first; there is no need to push. Call it again to add later commits.",
  schema: pullRequestBody,
  checksApprovedBase: true,
  preview: ({ branch }, context) =>
    withProposal(branch, context, async (proposal) => {
      const { shown } = proposal;
      const opens = shown.base ? `, and opens a pull request into ${shown.base}` : "";
      const carries = shown.pushed.secrets ? `. It carries ${describeSecrets(shown.pushed.secrets)}` : "";
      const summary = isPushed(proposal)
        ? `Opens a pull request for ${commitsOf(proposal)} from ${proposal.branch} into ${shown.base}${carries}`
        : `Pushes ${commitsOf(proposal)} to ${proposal.branch}${opens}${carries}`;
      return { base: pinOf(proposal), effects: { summary, proposed: shown } };
    }),
  run: (args, context) =>
    withProposal(args.branch, context, async (proposal) => {
      const { secrets } = proposal.shown.pushed;
      if (secrets && context.approvedBase === null) {
        throw new PlainError(
          `Nothing was pushed: the commits carry ${describeSecrets(secrets)}, which no rule allows. Take it out of every commit. If it is meant to go, use git push, which asks a person.`,
        );
      }
      const hasMoved = context.approvedBase !== null && context.approvedBase !== pinOf(proposal);
      return hasMoved ? { output: "", askAgain: true } : carryOut(proposal, args).catch(failure);
    }),
});
