import { singleton } from "@/lib/base/singleton";

// Apart from the streams themselves, so that the server around Next loads no database client of its own.

export const openSinks = singleton("open streams", () => new Set<{ close(): void }>());

/** An open stream would keep the web server from shutting down. Its client resumes elsewhere. */
export function closeAllStreams(): void {
  for (const sink of openSinks()) sink.close();
}
