import { once } from "node:events";
import { exit, exitWithError, serve } from "./lifetime";
import { prepareWebServer, type WebMode } from "./web-server";

// The channel closes however the parent ends, kill -9 included.
const orphaned = new AbortController();
process.on("disconnect", () => {
  orphaned.abort();
  void exit(0);
});
const told = once(process, "message", { signal: orphaned.signal });
told.catch(() => {});

await serve(async () => {
  const listen = await prepareWebServer(process.argv[2] as WebMode);
  await told;
  await listen();
  process.send?.("listening");
}).catch(exitWithError);
