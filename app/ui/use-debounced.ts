import { useEffect, useState } from "react";

const TYPING_PAUSE_MS = 200;

/** The value once it has stopped changing for a moment. Null until the first pause. */
export function useDebounced<Value extends object | string>(value: Value): Value | null {
  const [settled, setSettled] = useState<Value | null>(null);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}
