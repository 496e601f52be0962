import { useCallback, useEffect, useState } from "react";
import { api, messageOf } from "@/app/ui/api";

export interface Loaded<T> {
  data?: T;
  error?: string;
  /** What is shown stays until the new answer comes. */
  reload(): void;
}

function getJson<T>(url: string): Promise<T> {
  return api<T>("GET", url);
}

/** `load` must not change between renders. */
export function useLoaded<T>(url: string, load: (url: string) => Promise<T> = getJson): Loaded<T> {
  const [result, setResult] = useState<{ url: string; data?: T; error?: string }>();
  const [round, setRound] = useState(0);

  // biome-ignore lint/correctness/useExhaustiveDependencies: a new round is what loads it again
  useEffect(() => {
    let wanted = true;
    load(url).then(
      (data) => wanted && setResult({ url, data }),
      (error: unknown) => wanted && setResult({ url, error: messageOf(error) }),
    );
    return () => {
      wanted = false;
    };
  }, [url, load, round]);

  const reload = useCallback(() => setRound((last) => last + 1), []);
  return { ...(result?.url === url ? result : {}), reload };
}
