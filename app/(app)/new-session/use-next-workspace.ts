import { useDraft } from "@/app/(app)/composer/use-draft";
import { useViewer } from "@/app/(app)/shell/shell";

/** The id of the workspace in which the person's next session starts, or "" for a private folder. */
export function useNextWorkspace(): [string, (id: string) => void] {
  return useDraft(`new:${useViewer().id}:workspace`);
}
