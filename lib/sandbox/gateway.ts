import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { type SecureContext, TLSSocket } from "node:tls";
import { codeOf } from "@/lib/base/plain-error";
import { singleton } from "@/lib/base/singleton";
import type { Variables } from "./environment";

/** A command's way to its `http` connections. The proxy hands it their requests, and never a blind tunnel. */
export interface Gateway {
  origins: URL[];
  variables: Variables;
  identityOf(host: string): Promise<SecureContext>;
  /** Answers whatever happens. `origin` is where the command asked the proxy to go. */
  handle(request: IncomingMessage, response: ServerResponse, origin: URL): void;
}

const tunnels = new WeakMap<Duplex, { gateway: Gateway; origin: URL }>();

const server = singleton("gateway server", () =>
  createServer({ requestTimeout: 0, keepAliveTimeout: 60_000 }, (request, response) => {
    const tunnel = tunnels.get(request.socket);
    tunnel?.gateway.handle(request, response, tunnel.origin);
  }).on("clientError", refuseUnreadable),
);

/** Node's own 400 has no body, so curl would print nothing, and an agent would take that for an empty answer. */
export function refuseUnreadable(error: Error, socket: Duplex): void {
  if (!codeOf(error)?.startsWith("HPE_") || !socket.writable) return void socket.destroy();
  const advice = codeOf(error) === "HPE_INVALID_URL" ? " Percent-encode what is not ASCII in the address." : "";
  const text = `Holdpoint: This was not sent, because it is not valid HTTP (${error.message}).${advice}\n`;
  socket.end(
    `HTTP/1.1 400 Bad Request\r\nconnection: close\r\ncontent-length: ${Buffer.byteLength(text)}\r\n\r\n${text}`,
  );
}

/** Reads requests from an open tunnel, ending TLS first if there is an `identity` to do it with. */
export function serveTunnel(socket: Duplex, gateway: Gateway, origin: URL, identity: SecureContext | null): void {
  const plain = identity
    ? new TLSSocket(socket as TLSSocket, { isServer: true, secureContext: identity, ALPNProtocols: ["http/1.1"] })
    : socket;
  tunnels.set(plain, { gateway, origin });
  server().emit("connection", plain);
}
