import { useRouter } from "next/navigation";
import { useCallback, useState, useTransition } from "react";
import { messageOf } from "./api";
import { clearProblems, showProblems } from "./field-problems";
import { useReconnect } from "./use-reconnect";

export interface Action {
  /** Never rejects: resolves to whether the work succeeded. Given a form, its fields show their own problems. */
  run(work: () => Promise<unknown>, form?: HTMLFormElement | null): Promise<boolean>;
  pending: boolean;
  error: string | null;
  clearError(): void;
}

/** Tracks a request's progress and failure, and re-renders the page's server components once it succeeds. */
export function useAction({ refresh = true } = {}): Action {
  const router = useRouter();
  const [working, setWorking] = useState(false);
  const [refreshing, startRefresh] = useTransition();
  const [error, setError] = useState<string | null>(null);

  const run = useCallback(
    async (work: () => Promise<unknown>, form?: HTMLFormElement | null) => {
      setWorking(true);
      setError(null);
      if (form) clearProblems(form);
      try {
        await work();
        if (refresh) startRefresh(() => router.refresh());
        return true;
      } catch (failure) {
        setError(form ? showProblems(form, failure) : messageOf(failure));
        return false;
      } finally {
        setWorking(false);
      }
    },
    [refresh, router],
  );
  const clearError = useCallback(() => setError(null), []);
  useReconnect(error, clearError);

  return { run, pending: working || refreshing, error, clearError };
}
