import { useSyncExternalStore } from "react";

const never = (): (() => void) => () => {};

/** False until the page's scripts have taken over, before which a click would do nothing. */
export function useHydrated(): boolean {
  return useSyncExternalStore(
    never,
    () => true,
    () => false,
  );
}
