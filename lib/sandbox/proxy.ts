import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse, STATUS_CODES, request as send } from "node:http";
import { connect, type LookupFunction, type Server } from "node:net";
import type { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import { messageOf } from "@/lib/base/plain-error";
import { type HostGuard, HostRefused, hostOf } from "./host-guard";

export const PROXY_PORT = 61080;
const MAX_CONNECTIONS = 512;
const RECHECK_MS = 2000;
const HOP_HEADERS = ["proxy-authorization", "proxy-connection", "connection", "keep-alive"];
// Git sends its login only once it is challenged.
const REFUSAL_HEADERS = {
  "content-type": "text/plain",
  connection: "close",
  "proxy-authenticate": 'Basic realm="Holdpoint"',
};

/** One command's use of the proxy. */
interface Client {
  guard: HostGuard;
  /** Each open connection, with the host it leads to. */
  connections: Map<Duplex, string>;
}

interface Destination {
  host: string;
  port: number;
  lookup: LookupFunction;
}

class LoginNeeded extends Error {}

/** The only way out of a sandbox. Commands that share one are told apart by the login in their proxy address. */
export class EgressProxy {
  readonly #clients = new Map<string, Client>();

  constructor(listener: Server) {
    const http = createServer({ requestTimeout: 0 });
    http.on("request", (request, response) => {
      this.#forward(request, response).catch((error: unknown) => {
        if (response.headersSent) response.destroy();
        else response.writeHead(statusOf(error), REFUSAL_HEADERS).end(explain(error));
      });
    });
    http.on("connect", (request, socket, head) => {
      socket.on("error", () => socket.destroy());
      this.#tunnel(request, socket, head).catch((error: unknown) => socket.resume().end(rawRefusal(error)));
    });
    listener.maxConnections = MAX_CONNECTIONS;
    listener.on("connection", (socket) => http.emit("connection", socket));
  }

  open(guard: HostGuard): { url: string; close(): void } {
    const login = `sandbox:${randomUUID()}`;
    const key = Buffer.from(login).toString("base64");
    const client: Client = { guard, connections: new Map() };
    const recheck = setInterval(() => cutRefused(client), RECHECK_MS);
    this.#clients.set(key, client);
    const close = (): void => {
      clearInterval(recheck);
      this.#clients.delete(key);
      for (const socket of client.connections.keys()) socket.destroy();
    };
    return { url: `http://${login}@127.0.0.1:${PROXY_PORT}`, close };
  }

  async #admit(request: IncomingMessage, url: URL): Promise<Destination> {
    const client = this.#clients.get(request.headers["proxy-authorization"]?.replace(/^basic /i, "") ?? "");
    if (!client) throw new LoginNeeded("Use the whole address in $HTTPS_PROXY, with its user and password.");
    const { socket } = request;
    const host = hostOf(url);
    if (!client.connections.has(socket)) socket.once("close", () => client.connections.delete(socket));
    client.connections.set(socket, host);
    const lookup = await client.guard.admit(host);
    if (socket.destroyed) throw new Error("The command has gone.");
    return { host, port: Number(url.port || 80), lookup };
  }

  async #forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = new URL(request.url ?? "");
    if (url.protocol !== "http:") throw new Error(`Use CONNECT for ${url.protocol} addresses.`);
    const destination = await this.#admit(request, url);
    const headers = { ...endToEnd(request), host: url.host };
    const outgoing = send({
      ...destination,
      method: request.method,
      path: url.pathname + url.search,
      headers,
      agent: false,
    });
    outgoing.on("error", () => request.unpipe(outgoing));
    response.once("close", () => outgoing.destroy());
    request.pipe(outgoing);
    const [answer] = (await once(outgoing, "response")) as [IncomingMessage];
    await pipeline(answer, response.writeHead(answer.statusCode ?? 502, endToEnd(answer)));
  }

  async #tunnel(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    const outgoing = connect(await this.#admit(request, new URL(`http://${request.url}`)));
    socket.once("close", () => outgoing.destroy());
    await once(outgoing, "connect");
    outgoing.on("error", () => socket.destroy());
    socket.write("HTTP/1.1 200 Connection Established\r\n\r\n");
    outgoing.write(head);
    socket.pipe(outgoing).pipe(socket);
  }
}

/** A deny rule also ends connections that were open before it. */
function cutRefused({ guard, connections }: Client): void {
  for (const host of new Set(connections.values())) {
    guard.check(host).catch((error: unknown) => {
      if (!(error instanceof HostRefused)) return;
      for (const [socket, leadsTo] of connections) if (leadsTo === host) socket.destroy();
    });
  }
}

function endToEnd(message: IncomingMessage): IncomingMessage["headers"] {
  return Object.fromEntries(Object.entries(message.headers).filter(([name]) => !HOP_HEADERS.includes(name)));
}

function statusOf(error: unknown): number {
  if (error instanceof LoginNeeded) return 407;
  return error instanceof HostRefused ? 403 : 502;
}

function explain(error: unknown): string {
  return `Holdpoint's proxy: ${messageOf(error) || "The host does not answer."}\n`;
}

function rawRefusal(error: unknown): string {
  const status = statusOf(error);
  const body = explain(error);
  const headers = Object.entries({ ...REFUSAL_HEADERS, "content-length": Buffer.byteLength(body) });
  return [`HTTP/1.1 ${status} ${STATUS_CODES[status]}`, ...headers.map((pair) => pair.join(": ")), "", body].join(
    "\r\n",
  );
}
