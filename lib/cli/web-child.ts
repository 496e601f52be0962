import { setVariables } from "@/lib/base/config";
import { exit, exitWithError, serve } from "./lifetime";
import { prepareWebServer, type WebMode } from "./web-server";

// The channel closes however the parent ends, kill -9 included.
if (!process.connected) process.exit(0);
process.on("disconnect", () => exit(0));

await serve(async () => {
  const listen = await prepareWebServer(process.argv[2] as WebMode);
  // Node holds a message until something listens for it.
  process.once("message", (variables: Record<string, string>) => {
    setVariables(variables);
    listen().then(() => process.send?.("listening"), exitWithError);
  });
}).catch(exitWithError);
