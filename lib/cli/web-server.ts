import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type next from "next";
import { config } from "@/lib/base/config";
import { log } from "@/lib/base/log";
import { routeFetch } from "@/lib/base/network/route-fetch";
import { closeAllStreams } from "@/lib/events/open-streams";
import { LENGTH_HEADER } from "@/lib/protocol/common";
import { onExit } from "./lifetime";
import { listenOnPort } from "./port";
import { sendConsoleToLog } from "./terminal";

export type WebMode = "production" | "development";

/** Longer than nginx's own, so that the proxy never sends a request down a connection that is closing. */
const KEEP_ALIVE_MS = 75_000;
/** Enough for the largest upload on a slow line. */
const REQUEST_TIMEOUT_MS = 30 * 60_000;
/** A stream writes a heartbeat more often than this unless its client has stopped reading. */
const STALLED_STREAM_MS = 30_000;
const API_PATH = /^\/v1(\/|\?|$)/;
const PLAIN_PATH = /^(\/[\w-][\w.-]*)+$/;
const STREAM_PATH = /^\/v1\/(activity|.*\/events)$/;
const DRAIN_MS = 2000;

/** Loads the web app, and gives the function that opens it to requests. */
export async function prepareWebServer(mode: WebMode): Promise<() => Promise<void>> {
  routeFetch();
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: REQUEST_TIMEOUT_MS });
  const app = await loadApp(mode, server);
  const handle = app.getRequestHandler();
  server.on("request", async (request, response) => {
    // A pipelined response is not told that its client has gone, so it must hold nothing until its turn.
    if (!response.socket) await new Promise((resolve) => response.once("socket", resolve));
    restorePublicHost(request);
    if (API_PATH.test(request.url ?? "")) prepareApiRequest(request, response);
    handle(request, response).catch((error: unknown) => {
      log().error({ error }, "a request failed");
      response.destroy();
    });
  });
  return async () => {
    await listenOnPort(server);
    onExit(() => drain(server));
  };
}

/** What the route handler cannot do for itself, because it never sees the connection or the raw address. */
function prepareApiRequest(request: IncomingMessage, response: ServerResponse): void {
  const [path = ""] = (request.url ?? "").split("?");
  if (STREAM_PATH.test(path)) response.setTimeout(STALLED_STREAM_MS, () => response.destroy());
  const setHeader = response.setHeader.bind(response);
  response.setHeader = (name, value) => setHeader(name === LENGTH_HEADER ? "content-length" : name, value);
  // HTTP/1.0 closes the connection without saying so.
  if (!response.shouldKeepAlive) request.headers.connection = "close";
  // Next would answer an odd path with a redirect or a page. Escaped, it gets the API's own 404.
  if (!PLAIN_PATH.test(path)) request.url = `/v1/${encodeURIComponent(path.slice("/v1".length))}`;
}

async function loadApp(mode: WebMode, server: Server): Promise<ReturnType<typeof next>> {
  const dev = mode === "development";
  // From the bundle: the checkout is above it, and the built app is beside it.
  const dir = fileURLToPath(new URL(dev ? ".." : "web", import.meta.url));
  Object.assign(process.env, { NODE_ENV: mode, NEXT_TELEMETRY_DISABLED: "1" });
  process.chdir(dir);
  if (!dev) {
    sendConsoleToLog();
    // How Next's own standalone server hands over the configuration that the build used.
    const built = JSON.parse(readFileSync(join(dir, ".next", "required-server-files.json"), "utf8"));
    process.env.__NEXT_PRIVATE_STANDALONE_CONFIG = JSON.stringify(built.config);
  }
  const load = createRequire(join(dir, "index.js"));
  const createApp: typeof next = load("next");
  // Next takes over the upgrades of the server it is given, and only reloading needs one. Left alone, Node answers
  // a client that offers HTTP/2, as Java's does, in HTTP/1.1; Next would hang up on it.
  const httpServer = dev ? server : createServer();
  const app = createApp({ dev, dir, httpServer, hostname: config().HOLDPOINT_HOST, port: config().PORT });
  await app.prepare();
  if (dev) onExit(() => app.close());
  // Next would load it at the first request. Now it loads while the database starts.
  else await load("./.next/server/app/v1/[[...path]]/route.js").routeModule.ensureUserland();
  return app;
}

/** Next refuses a server action whose Origin is not its Host, and most proxies rewrite Host unless told not to. */
function restorePublicHost({ headers }: IncomingMessage): void {
  if (headers.origin === config().HOLDPOINT_URL) headers["x-forwarded-host"] = new URL(headers.origin).host;
}

async function drain(server: Server): Promise<void> {
  const closed = once(server.close(), "close");
  closeAllStreams();
  const idle = setInterval(() => server.closeIdleConnections(), 20);
  const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
  await closed;
  clearInterval(idle);
  clearTimeout(deadline);
}
