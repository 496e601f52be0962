import { mkdir } from "node:fs/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport, StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import {
  type CallToolResult,
  CallToolResultSchema,
  ErrorCode,
  McpError,
  ToolListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { log } from "@/lib/base/log";
import { MASK } from "@/lib/base/mask";
import { networkVariables, proxyLogins } from "@/lib/base/network/proxy";
import { codeOf, messageOf, PlainError } from "@/lib/base/plain-error";
import { VERSION } from "@/lib/base/version";
import { type CallArguments, LIMITS } from "@/lib/protocol/common";
import { accessToken } from "./access-token";
import { firstPart, listTools } from "./listing";
import { type Listing, mcpFolder, openSecrets, type PersonalServer } from "./servers";

const CONNECT_SECONDS = 30;
const PING_MS = 2000;
const MAX_INSTRUCTIONS = 4000;
const STDERR_CHARS = 2000;
/** Shorter values, such as `true` or a port, would mask ordinary text. */
const MIN_SECRET_LENGTH = 8;

/** One connection to one server. This module loads the SDK, so import it only when a server is used. */
export class McpClient {
  readonly #client = new Client({ name: "holdpoint", version: VERSION });
  readonly #server: PersonalServer;
  readonly #onListing: (listing: Listing) => Promise<void>;
  readonly #tokens = new Set<string>();
  readonly #secrets: Record<string, string>;
  #stderr = "";
  #calls = 0;
  #asksForOAuth = false;
  #isStale = false;
  #reading: Promise<unknown> = Promise.resolve();
  #closing: Promise<void> | undefined;

  /** `onListing` gets the tools on connecting, and again whenever the server says that they have changed. */
  constructor(server: PersonalServer, onListing: (listing: Listing) => Promise<void>) {
    this.#onListing = onListing;
    this.#server = server;
    this.#secrets = openSecrets(server);
    this.#client.setNotificationHandler(ToolListChangedNotificationSchema, () => this.#followChange());
    // Over HTTP nothing else says that a server died in the middle of a call.
    this.#client.onerror = () => {
      if (this.#calls && server.connection.transport === "http") void this.#closeIfGone();
    };
  }

  /** Close the client even if this fails. */
  async connect(signal?: AbortSignal): Promise<void> {
    const deadline = AbortSignal.timeout(CONNECT_SECONDS * 1000);
    const ended = signal ? AbortSignal.any([signal, deadline]) : deadline;
    try {
      await whileLive(ended, async (signal) => {
        const transport = await this.#transport();
        signal.throwIfAborted();
        await this.#client.connect(transport);
        const first = this.#reading.then(() => this.#readListing(signal));
        this.#reading = first.catch(() => undefined);
        await first;
      });
    } catch (error) {
      throw new PlainError(deadline.aborted ? `It did not answer in ${CONNECT_SECONDS} s.` : this.#explain(error));
    }
  }

  /** Sends the call once. Whatever goes wrong after that, it is not sent again. */
  async call(name: string, args: CallArguments, signal: AbortSignal): Promise<CallToolResult> {
    const timeout = this.#server.timeoutSeconds * 1000;
    const request = { method: "tools/call", params: { name, arguments: args } } as const;
    this.#calls += 1;
    try {
      const result = await whileLive(signal, (signal) =>
        this.#client.request(request, CallToolResultSchema, { signal, timeout }),
      );
      // If the call changed the tools, the model's next step should have the new ones.
      await whileLive(signal, () => this.#reading).catch(() => undefined);
      return result;
    } catch (error) {
      if (isRefusal(error)) return { isError: true, content: [{ type: "text", text: error.message }] };
      throw new PlainError(this.#explain(error));
    } finally {
      this.#calls -= 1;
    }
  }

  /** Any answer counts, even a refusal. */
  isAlive(signal?: AbortSignal): Promise<boolean> {
    const ping = (signal?: AbortSignal) => this.#client.ping({ signal, timeout: PING_MS });
    return (signal ? whileLive(signal, ping) : ping()).then(() => true, isRefusal);
  }

  /** Hides this server's own secrets, also where JSON has escaped them. */
  mask(text: string): string {
    return [...Object.values(this.#secrets), ...this.#tokens, ...proxyLogins()]
      .flatMap((value) => [value, value.replace(/^(?:Bearer|Basic|token) /i, ""), JSON.stringify(value).slice(1, -1)])
      .filter((value) => value.length >= MIN_SECRET_LENGTH)
      .reduce((result, value) => result.replaceAll(value, MASK), text);
  }

  /** Every caller waits for the same ending, which for a stubborn process takes seconds. */
  close(): Promise<void> {
    this.#closing ??= this.#disconnect();
    return this.#closing;
  }

  async #disconnect(): Promise<void> {
    const { transport } = this.#client;
    if (transport instanceof StreamableHTTPClientTransport) {
      await whileLive(AbortSignal.timeout(PING_MS), () => transport.terminateSession()).catch(() => undefined);
    }
    await this.#client.close();
  }

  async #closeIfGone(): Promise<void> {
    this.#client.onerror = undefined;
    if (!(await this.isAlive())) await this.#client.close();
  }

  async #transport(): Promise<StdioClientTransport | StreamableHTTPClientTransport> {
    const { connection } = this.#server;
    if (connection.transport === "http") {
      return new StreamableHTTPClientTransport(new URL(connection.url), {
        requestInit: { headers: this.#secrets },
        fetch: (url, init) => this.#fetch(url, init),
      });
    }
    const cwd = mcpFolder(this.#server);
    await mkdir(cwd, { recursive: true, mode: 0o700 });
    // To `env` the SDK adds only HOME, LOGNAME, PATH, SHELL, TERM and USER.
    const transport = new StdioClientTransport({
      command: connection.command,
      args: connection.args,
      env: { ...networkVariables(), ...this.#secrets },
      cwd,
      stderr: "pipe",
      maxBufferSize: LIMITS.storedOutputBytes,
    });
    transport.stderr?.on("data", (chunk: Buffer) => {
      this.#stderr = this.mask(this.#stderr + chunk.toString()).slice(-STDERR_CHARS);
    });
    return transport;
  }

  /** A request that is refused for its token has not been acted on, so it is safe to send again with a new one. */
  async #fetch(url: string | URL, init?: RequestInit): Promise<Response> {
    if (!this.#server.oauth) {
      const response = await fetch(url, init);
      this.#asksForOAuth = /resource_metadata=/.test(response.headers.get("www-authenticate") ?? "");
      return response;
    }
    const send = (token: string): Promise<Response> => {
      this.#tokens.add(token);
      const headers = new Headers(init?.headers);
      headers.set("authorization", `Bearer ${token}`);
      return fetch(url, { ...init, headers });
    };
    const token = await accessToken(this.#server);
    const response = await send(token);
    if (response.status !== 401) return response;
    await response.body?.cancel();
    return send(await accessToken(this.#server, token));
  }

  async #readListing(signal: AbortSignal): Promise<void> {
    const tools = await listTools(this.#client, signal);
    const instructions = firstPart(this.mask(this.#client.getInstructions() ?? ""), MAX_INSTRUCTIONS);
    await this.#onListing({ tools, instructions });
  }

  /** However many changes are announced while the list is being read, it is read once more. */
  #followChange(): void {
    if (this.#isStale) return;
    this.#isStale = true;
    this.#reading = this.#reading
      .then(() => {
        this.#isStale = false;
        return whileLive(AbortSignal.timeout(CONNECT_SECONDS * 1000), (signal) => this.#readListing(signal));
      })
      .catch((error: unknown) => log().debug({ error }, "an MCP server's changed tools were not read"));
  }

  #adviceOnAccess(): string {
    if (this.#server.oauth) return "The account that signed in may lack access, or a scope that an admin can add.";
    return this.#asksForOAuth
      ? "It offers OAuth: edit it to have each person sign in, or check its headers."
      : "Check its headers.";
  }

  #explain(error: unknown): string {
    const { connection, timeoutSeconds } = this.#server;
    const code = codeOf(error);
    if (error instanceof McpError && error.code === ErrorCode.RequestTimeout) {
      return `It did not answer in ${timeoutSeconds} s.`;
    }
    if (error instanceof McpError && error.code === ErrorCode.ConnectionClosed) {
      const lastWords = this.#stderr.trim();
      return lastWords ? `It stopped, and last wrote:\n${lastWords}` : "It closed the connection.";
    }
    if (error instanceof StreamableHTTPError && error.code && error.code > 0) {
      const hint = error.code === 401 || error.code === 403 ? ` ${this.#adviceOnAccess()}` : "";
      return `It answered HTTP ${error.code}.${hint}`;
    }
    if (code && connection.transport === "stdio") {
      return code === "ENOENT"
        ? "The command was not found. Give its full path."
        : `It could not be started (${code}).`;
    }
    return code ? `It could not be reached (${code}).` : this.mask(messageOf(error)).slice(0, STDERR_CHARS);
  }
}

/** The server answered, and said no. */
function isRefusal(error: unknown): error is McpError {
  return (
    error instanceof McpError && error.code !== ErrorCode.ConnectionClosed && error.code !== ErrorCode.RequestTimeout
  );
}

/**
 * Rejects as soon as `signal` fires. The work gets a signal that is unhooked afterwards, because the SDK never
 * removes its listeners and would tell the server to cancel requests that ended long ago.
 */
async function whileLive<T>(signal: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  const scoped = new AbortController();
  const forward = (): void => scoped.abort(signal.reason);
  const aborted = new Promise<never>((_, reject) =>
    scoped.signal.addEventListener("abort", () => reject(signal.reason)),
  );
  signal.addEventListener("abort", forward);
  try {
    return await Promise.race([aborted, work(scoped.signal)]);
  } finally {
    signal.removeEventListener("abort", forward);
  }
}
