import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse, STATUS_CODES, request as send } from "node:http";
import type { Server, Socket } from "node:net";
import type { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import { hostOf, portOf } from "@/lib/base/network/address";
import { addressed, openForHttp, openTunnel } from "@/lib/base/network/sockets";
import { messageOf } from "@/lib/base/plain-error";
import { LOOPBACK_HOSTS } from "@/lib/policy/hosts";
import { dialInside } from "./dial-inside";
import { type Gateway, refuseUnreadable, serveTunnel } from "./gateway";
import { type HostGuard, HostRefused } from "./host-guard";
import { holdsConnection } from "./socket-owner";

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

const ESTABLISHED = "HTTP/1.1 200 Connection Established\r\n\r\n";

export interface Routes {
  guard: HostGuard;
  gateway?: Gateway;
  /** The names that mean the sandbox's own loopback. */
  ownHosts: string[];
  /** Forwarded ports, which are inside even where a rule opens the server's loopback. */
  ownPorts: number[];
  /** The command prefix that enters the sandbox's network. */
  enter: string[];
}

/** One command's use of the proxy. */
interface Client extends Routes {
  /** Own hosts that are led back in. Once one port or name of loopback leads out, programs send the others here too. */
  displacedHosts: string[];
  /** Of its sandbox, once that has started. */
  firstProcess?: number;
  /** Each open connection, with the host that it leads to if the network rules judge that. */
  connections: Map<Duplex, string | null>;
}

interface Access {
  url: string;
  directHosts: string[];
  /** Lets the processes of this sandbox in without the login. */
  recognise(firstProcess: number): void;
  close(): void;
}

class LoginNeeded extends Error {}

/**
 * The only way out of a sandbox. Commands that share one are told apart by the login in their proxy address. Java and
 * Chromium send none, so then it is looked up which command holds the connection.
 */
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
    http.on("clientError", refuseUnreadable);
    http.on("connect", (request, socket, head) => {
      socket.on("error", () => socket.destroy());
      this.#tunnel(request, socket, head).catch((error: unknown) => socket.resume().end(rawRefusal(error)));
    });
    listener.maxConnections = MAX_CONNECTIONS;
    listener.on("connection", (socket) => http.emit("connection", socket));
  }

  open(routes: Routes): Access {
    const login = `sandbox:${randomUUID()}`;
    const key = Buffer.from(login).toString("base64");
    const directHosts = routes.ownHosts.filter((host) => !routes.gateway?.origins.map(hostOf).includes(host));
    const displacedHosts = directHosts.length < LOOPBACK_HOSTS.length ? routes.ownHosts : [];
    const client: Client = { ...routes, displacedHosts, connections: new Map() };
    const recheck = setInterval(() => cutRefused(client), RECHECK_MS);
    this.#clients.set(key, client);
    const close = (): void => {
      clearInterval(recheck);
      this.#clients.delete(key);
      for (const socket of client.connections.keys()) socket.destroy();
    };
    const recognise = (firstProcess: number): void => {
      client.firstProcess = firstProcess;
    };
    return { url: `http://${login}@127.0.0.1:${PROXY_PORT}`, directHosts, recognise, close };
  }

  async #holderOf(socket: Socket): Promise<Client | undefined> {
    for (const client of this.#clients.values()) if (client.connections.has(socket)) return client;
    for (const [key, { firstProcess }] of this.#clients) {
      // The command may end meanwhile.
      if (firstProcess && (await holdsConnection(firstProcess, socket.remotePort ?? 0, PROXY_PORT)))
        return this.#clients.get(key);
    }
  }

  /** Finds whose request it is, and ties its socket to that command's life. */
  async #clientOf({ headers, socket }: IncomingMessage): Promise<Client> {
    const key = headers["proxy-authorization"]?.replace(/^basic /i, "");
    const client = key ? this.#clients.get(key) : await this.#holderOf(socket);
    if (!client) throw new LoginNeeded("Use the whole address in $HTTPS_PROXY, with its user and password.");
    if (!client.connections.has(socket)) socket.once("close", () => client.connections.delete(socket));
    client.connections.set(socket, null);
    return client;
  }

  async #forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const client = await this.#clientOf(request);
    const url = new URL(request.url ?? "");
    const origin = originAt(client, url);
    if (origin) return client.gateway?.handle(request, response, origin);
    if (url.protocol !== "http:") throw new Error(`Use CONNECT for ${url.protocol} addresses.`);
    const socket = await openBlindly(client, request.socket, url, openForHttp);
    const outgoing = send({
      createConnection: () => socket,
      method: request.method,
      ...addressed(url, { ...endToEnd(request), host: url.host }),
    });
    outgoing.on("error", () => request.unpipe(outgoing));
    response.once("close", () => socket.destroy());
    request.pipe(outgoing);
    const [answer] = (await once(outgoing, "response")) as [IncomingMessage];
    await pipeline(answer, response.writeHead(answer.statusCode ?? 502, endToEnd(answer)));
  }

  async #tunnel(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    const client = await this.#clientOf(request);
    const url = new URL(`http://${request.url}`);
    // The script that Holdpoint loads into Node starts talking without waiting for an answer.
    const established = request.headers["holdpoint-quiet"] ? "" : ESTABLISHED;
    const origin = originAt(client, url);
    if (origin && client.gateway) {
      const identity = origin.protocol === "https:" ? await client.gateway.identityOf(hostOf(origin)) : null;
      socket.write(established);
      socket.unshift(head);
      return serveTunnel(socket, client.gateway, origin, identity);
    }
    // A tunnel goes by HTTPS_PROXY, whatever it carries.
    const outgoing = await openBlindly(client, socket, new URL(`https://${url.hostname}:${portOf(url)}`), openTunnel);
    socket.once("close", () => outgoing.destroy());
    outgoing.on("error", () => socket.destroy());
    socket.write(established);
    outgoing.write(head);
    socket.pipe(outgoing).pipe(socket);
  }
}

/** The connection's own origin, if the address has its host and port. */
function originAt({ gateway }: Client, url: URL): URL | undefined {
  return gateway?.origins.find((origin) => hostOf(origin) === hostOf(url) && portOf(origin) === portOf(url));
}

/** A socket to a host that is no connection's, whose bytes Holdpoint does not read. */
async function openBlindly(client: Client, from: Duplex, url: URL, open: typeof openTunnel): Promise<Duplex> {
  const [host, port] = [hostOf(url), portOf(url)];
  let socket: Duplex;
  if (client.displacedHosts.includes(host) || (host === "127.0.0.1" && client.ownPorts.includes(port))) {
    socket = await dialInside(client.enter, host, port);
  } else {
    client.connections.set(from, host);
    const lookup = await client.guard.admit(url);
    if (from.destroyed) throw new Error("The command has gone.");
    const gone = new AbortController();
    const giveUp = (): void => gone.abort();
    from.once("close", giveUp);
    socket = await open(url, { lookup, signal: gone.signal }).finally(() => from.off("close", giveUp));
  }
  if (!from.destroyed) return socket;
  socket.destroy();
  throw new Error("The command has gone.");
}

/** A deny rule also ends connections that were open before it. */
function cutRefused({ guard, connections }: Client): void {
  for (const host of new Set(connections.values())) {
    if (host === null) continue;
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
