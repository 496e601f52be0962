import { useEffect, useMemo, useRef } from "react";
import useSWR, { useSWRConfig } from "swr";
import { type AnswerOf, api, type JsonSignature, messageOf, type RequestOf } from "./api";
import { useReconnect } from "./use-reconnect";

/** The routes that change nothing, and so are safe to call again. */
type Read = (JsonSignature & `GET ${string}`) | "POST /v1/policy/check";

interface Outcome<Data> {
  data?: Data;
  error?: string;
}

export interface Loaded<Data> extends Outcome<Data> {
  loading: boolean;
  /** What is shown stays until the new answer comes. Never rejects. */
  reload(): Promise<unknown>;
  /** Shows a change at once, then reloads. */
  update(change: (data: Data | undefined) => Data): void;
}

interface Options {
  /** Reloads whenever this is a different value. */
  reloadOn?: unknown;
  /** Shows the last request's answer until the new one's comes, as a search box does. */
  keepPrevious?: boolean;
  /** Keeps the data when a reload fails. Otherwise the error replaces it. */
  keepOnError?: boolean;
}

/** Reads a route when the component mounts and whenever the request changes. A null request reads nothing. */
export function useApi<S extends Read>(
  signature: S,
  request: RequestOf<S> | null,
  options?: Options,
): Loaded<AnswerOf<S>> {
  return useLoaded(JSON.stringify([signature, request]), request && (() => api(signature, request)), options);
}

let keysMade = 0;

/** `useApi` for a read that is not JSON. `name` must change whenever `load` would read something else. */
export function useLoaded<Data>(
  name: string,
  load: (() => Promise<Data>) | null,
  { reloadOn, keepPrevious = false, keepOnError = false }: Options = {},
): Loaded<Data> {
  // A key is never used twice: the agent changes files at any time, so an answer cached earlier may be wrong by now.
  const key = useMemo(() => `${++keysMade} ${name}`, [name]);
  const { cache } = useSWRConfig();
  useEffect(() => () => cache.delete(key), [cache, key]);

  // A failure is returned, not thrown, so that SWR neither retries it nor lets a late one replace a newer answer.
  const failure = (error: unknown): Outcome<Data> => ({
    error: messageOf(error),
    data: keepOnError ? cache.get(key)?.data?.data : undefined,
  });
  const {
    data: outcome,
    isValidating,
    mutate,
  } = useSWR<Outcome<Data>>(load && key, load && (() => load().then((data) => ({ data }), failure)), {
    revalidateOnFocus: false,
    revalidateOnReconnect: false,
    keepPreviousData: keepPrevious,
  });

  useReconnect(outcome?.error, () => void mutate());

  const last = useRef({ key, reloadOn });
  useEffect(() => {
    // SWR loads a new key by itself.
    if (last.current.key === key && last.current.reloadOn !== reloadOn) void mutate();
    last.current = { key, reloadOn };
  }, [key, reloadOn, mutate]);

  return {
    ...outcome,
    loading: isValidating,
    reload: () => mutate(),
    update: (change) => void mutate((known) => ({ data: change(known?.data) })),
  };
}
