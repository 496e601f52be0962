import { GitFork } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ComponentProps, type ReactNode, useRef, useTransition } from "react";
import { newKey } from "@/app/(app)/composer/attempt";
import { useActivity } from "@/app/(app)/shell/activity";
import { api } from "@/app/ui/api";
import { Button } from "@/app/ui/button";
import { ErrorNotice } from "@/app/ui/notice";
import { useAction } from "@/app/ui/use-action";
import { useHydrated } from "@/app/ui/use-hydrated";
import { useChat } from "./chat-context";

/** Forks the session, at a turn or as it stands, and opens the fork. */
export function ForkButton({ runId, ...look }: { runId?: string } & ComponentProps<typeof Button>): ReactNode {
  const router = useRouter();
  const { sessionId } = useChat();
  const { put } = useActivity();
  const { run, pending, error } = useAction({ refresh: false });
  const [opening, startOpening] = useTransition();
  // A click after a lost response gets the fork that the first one made.
  const key = useRef<string>(undefined);

  async function fork(): Promise<void> {
    key.current ??= newKey();
    const made = await api("POST /v1/sessions/:id/fork", {
      params: { id: sessionId },
      body: { run_id: runId },
      headers: { "Idempotency-Key": key.current },
    });
    put(made);
    startOpening(() => router.push(`/sessions/${made.id}`));
  }

  return (
    <>
      <Button
        icon={GitFork}
        disabled={!useHydrated()}
        pending={pending || opening}
        onClick={() => run(fork)}
        {...look}
      />
      <ErrorNotice error={error} className="order-last w-full" />
    </>
  );
}
