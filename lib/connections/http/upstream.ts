import { createReadStream } from "node:fs";
import { Agent, type ClientRequest, type IncomingMessage, request } from "node:http";
import type { Socket } from "node:net";
import { type Duplex, pipeline, type Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { addressed } from "@/lib/base/network/sockets";
import { codeOf, PlainError } from "@/lib/base/plain-error";
import { credentialHeaders } from "@/lib/connections/secrets";
import type { Credential } from "@/lib/protocol/connections";
import { maskChunks, maskValues } from "@/lib/sandbox/secret-mask";
import { dial } from "./dial";
import { endToEnd, type Headers, secretsIn } from "./headers";

const SILENCE_SECONDS = 60;
/** A shorter answer is read whole, so that it can keep a Content-Length after masking. */
const MAX_BUFFERED_BYTES = 1024 * 1024;

export type Body = Buffer | { path: string; length: number };

export interface Outgoing {
  method: string;
  url: URL;
  headers: Headers;
  body: Body;
}

export interface AnswerHead {
  status: number;
  headers: Headers;
}

/** With the credential masked wherever the server echoed it. */
export interface Answer extends AnswerHead {
  body: AsyncIterable<Buffer> | Buffer[];
  /** The socket, when the server agreed to an upgrade. */
  upgraded?: Duplex;
}

/** Keeps sockets open between one command's reads. */
export class ReadPool {
  readonly #agents = new Map<string, Agent>();
  readonly #closed = new AbortController();

  agentFor(url: URL): Agent {
    const createConnection = (_options: unknown, done: (error: unknown, socket?: Socket) => void): void =>
      void dial(url, this.#closed.signal).then((socket) => done(null, socket), done);
    const agent = this.#agents.get(url.origin) ?? Object.assign(new Agent({ keepAlive: true }), { createConnection });
    this.#agents.set(url.origin, agent);
    return agent;
  }

  close(): void {
    this.#closed.abort();
    for (const agent of this.#agents.values()) agent.destroy();
  }
}

/**
 * Sends a request with the credential added. A write takes no `pool`: on a socket of its own, a failure is either
 * NotSent or leaves the outcome unknown, and is never just a kept socket that had gone stale.
 */
export async function send(
  outgoing: Outgoing,
  credential: Credential,
  signal: AbortSignal,
  pool?: ReadPool,
): Promise<Answer> {
  const { method, url, body } = outgoing;
  const length = body.length > 0 || /^(POST|PUT|PATCH)$/.test(method) ? { "content-length": body.length } : {};
  const headers = { ...outgoing.headers, ...credentialHeaders(credential), ...length, host: url.host };
  const socket = pool ? undefined : await dial(url, signal);
  const route = socket ? { createConnection: () => socket } : { agent: pool?.agentFor(url) };
  const sending = request({ ...route, method, ...addressed(url, headers), signal });
  try {
    const [response, upgraded] = await exchange(sending, body);
    // A read may be a slow stream, and its command's timeout bounds it.
    if (pool) sending.setTimeout(0);
    upgraded?.setTimeout(0);
    return { ...(await masked(response, outgoing, secretsIn(credential))), upgraded };
  } catch (error) {
    if (sending.reusedSocket && codeOf(error) === "ECONNRESET") return send(outgoing, credential, signal, pool);
    throw error;
  }
}

function exchange(sending: ClientRequest, body: Body): Promise<[IncomingMessage, Socket?]> {
  return new Promise((resolve, reject) => {
    let answer: IncomingMessage | undefined;
    sending.setTimeout(SILENCE_SECONDS * 1000, () =>
      (answer ?? sending).destroy(new PlainError(`the server was silent for ${SILENCE_SECONDS} s`)),
    );
    sending.on("error", reject);
    sending.once("response", (response) => {
      answer = response;
      resolve([response]);
    });
    sending.once("upgrade", (response, socket, head) => {
      socket.on("error", () => socket.destroy()).unshift(head);
      resolve([response, socket]);
    });
    if (Buffer.isBuffer(body)) sending.end(body);
    else pipeline(createReadStream(body.path), sending, () => {});
  });
}

async function masked(response: IncomingMessage, { method, url }: Outgoing, secrets: string[]): Promise<Answer> {
  const status = response.statusCode ?? 502;
  const mask = (value: string): string => maskValues(value, secrets);
  const headers: Headers = Object.fromEntries(
    Object.entries(endToEnd(response.headers)).map(([name, value]) => [
      name,
      typeof value === "string" ? mask(value) : value.map(mask),
    ]),
  );
  if (status === 101) return { status, headers: { ...headers, upgrade: response.headers.upgrade ?? "" }, body: [] };
  // Git's packs are checksummed, so a mask would break them, and they hold no echo.
  const isPack =
    url.pathname.endsWith("/git-upload-pack") && headers["content-type"] === "application/x-git-upload-pack-result";
  const hasNoBody = method === "HEAD" || status === 204 || status === 304;
  if (isPack || hasNoBody || secrets.length === 0) return { status, headers, body: response };

  const { "content-length": length, "content-encoding": encoding, ...others } = headers;
  const body = maskChunks(decoded(response, String(encoding ?? "identity")), secrets);
  if (encoding || !(Number(length) <= MAX_BUFFERED_BYTES)) return { status, headers: others, body };
  const whole = await buffer(body);
  return { status, headers: { ...others, "content-length": String(whole.length) }, body: [whole] };
}

/** Some servers compress unasked, which would hide an echo. */
function decoded(response: IncomingMessage, encoding: string): Readable {
  if (/^identity$/i.test(encoding)) return response;
  return pipeline(response, /^br$/i.test(encoding) ? createBrotliDecompress() : createUnzip(), () => {});
}
