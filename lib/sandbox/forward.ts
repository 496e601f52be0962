import { connect, type Server, type Socket } from "node:net";
import { setTimeout as pause } from "node:timers/promises";
import { codeOf, messageOf } from "@/lib/base/plain-error";
import type { Variables } from "./environment";
import { listenInside } from "./network";

const FORWARD_HOST = "127.0.0.1";
const MAX_CONNECTIONS = 256;
const CONNECT_SECONDS = 10;
const RECHECK_MS = 2000;
const FLUSH_MS = 5000;

/** An address outside that one command reaches through a port of its own. */
export interface Forward {
  /** Of the variables that say where the port is. */
  prefix: string;
  host: string;
  port: number;
  /** Asked every few seconds, since a command may run for longer than its leave lasts. */
  isStillAllowed(): Promise<boolean>;
  onFailure(cause: string): void;
  /** The server has taken a connection, so from here the command may have had an effect on it. */
  onReached(): void;
}

export function addressVariables({ prefix, host, port }: Pick<Forward, "prefix" | "host" | "port">): Variables {
  return { [`${prefix}_HOST`]: host, [`${prefix}_PORT`]: String(port) };
}

/** A listening port in a sandbox's network, whose connections are passed on unread. */
export class ForwardedPort {
  readonly port: number;
  readonly #sockets = new Set<Socket>();
  /** Each settles once the server has been given all that its client sent. */
  readonly #sending = new Set<Promise<void>>();
  readonly #recheck: NodeJS.Timeout;

  /** `enter` is the command prefix that enters the network. */
  static async open(forwards: Forward[], enter: string[]): Promise<ForwardedPort[]> {
    const listeners = forwards.length > 0 ? await listenInside(enter, forwards.length) : [];
    return forwards.map((forward, index) => new ForwardedPort(forward, listeners[index] as Server));
  }

  private constructor(
    private readonly forward: Forward,
    private readonly listener: Server,
  ) {
    this.port = (listener.address() as { port: number }).port;
    listener.maxConnections = MAX_CONNECTIONS;
    listener.on("connection", (client) => this.#relay(client));
    this.#recheck = setInterval(async () => {
      if (await forward.isStillAllowed()) return;
      forward.onFailure("it has been removed, moved or closed to this session's owner");
      this.close();
    }, RECHECK_MS);
  }

  get variables(): Variables {
    return addressVariables({ prefix: this.forward.prefix, host: FORWARD_HOST, port: this.port });
  }

  #relay(client: Socket): void {
    const { host, port, onFailure, onReached } = this.forward;
    const server = connect({ host, port, allowHalfOpen: true, noDelay: true, keepAlive: true });
    client.allowHalfOpen = true;
    client.setNoDelay();
    server.setTimeout(CONNECT_SECONDS * 1000, () => server.destroy(new Error(`no answer in ${CONNECT_SECONDS} s`)));
    server.once("connect", () => server.setTimeout(0)).once("connect", onReached);
    server.on("error", (error) => {
      onFailure(messageOf(error) || String(codeOf(error)));
      client.resetAndDestroy();
    });
    // What the client sent before it went away still goes out.
    client.on("error", () => server.destroySoon());
    for (const socket of [client, server]) this.#sockets.add(socket.once("close", () => this.#sockets.delete(socket)));
    const sent = new Promise<void>((resolve) => server.once("finish", resolve).once("close", resolve));
    this.#sending.add(sent);
    void sent.then(() => this.#sending.delete(sent));
    client.pipe(server).pipe(client);
  }

  /** A command may end as soon as it has written, while its last bytes are still on their way. */
  async flush(signal: AbortSignal): Promise<void> {
    const limit = pause(FLUSH_MS, null, { signal, ref: false }).catch(() => {});
    await Promise.race([Promise.all(this.#sending), limit]);
  }

  close(): void {
    clearInterval(this.#recheck);
    this.listener.close();
    for (const socket of this.#sockets) socket.destroy();
  }
}
