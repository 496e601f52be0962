import { once } from "node:events";
import { createServer, type IncomingMessage, type Server } from "node:http";
import { type AddressInfo, connect, type Socket } from "node:net";
import { text } from "node:stream/consumers";
import { afterEach, expect, test } from "vitest";
import { apiListener } from "./api-listener";

const MIB = 2 ** 20;
let server: Server;
let socket: Socket;

async function serve(handle: (request: Request) => Promise<Response>): Promise<void> {
  server = createServer(apiListener(handle)).listen(0, "127.0.0.1");
  await once(server, "listening");
  socket = connect((server.address() as AddressInfo).port, "127.0.0.1");
}

function send(data: string | Buffer): Promise<void> {
  return new Promise((resolve, reject) => socket.write(data, (error) => (error ? reject(error) : resolve())));
}

afterEach(async () => {
  socket.destroy();
  server.closeAllConnections();
  await once(server.close(), "close");
});

test.each([
  ["close", "none"],
  ["close", "some"],
  ["keep-alive", "none"],
  ["keep-alive", "some"],
])("a client that sends everything first reads the refusal: connection %s, %s of it read", async (connection, read) => {
  await serve(async (request) => {
    if (read === "some") await request.body?.getReader().read();
    return new Response("Too large.", { status: 413 });
  });
  await send(`POST / HTTP/1.1\r\nHost: a\r\nConnection: ${connection}\r\nContent-Length: ${101 * MIB}\r\n\r\n`);
  const megabyte = Buffer.alloc(MIB);
  for (let sent = 0; sent < 101; sent++) await send(megabyte);
  expect(String(await once(socket, "data"))).toMatch(/^HTTP\/1.1 413 /);
});

test("a body arrives whole", async () => {
  await serve(async (request) => new Response(`${(await request.text()).length} characters`));
  await send(`POST / HTTP/1.0\r\nContent-Length: ${MIB}\r\n\r\n${"a".repeat(MIB)}`);
  expect(await text(socket)).toMatch(/\r\n\r\n1048576 characters$/);
});

test("half a body does not pass for a whole one when its client left before it was read", async () => {
  let read: Promise<string> | undefined;
  await serve(async (request) => {
    read = left.then(() => request.text());
    await read.catch(() => {});
    return new Response();
  });
  const left = once(server, "request").then(([incoming]: IncomingMessage[]) => {
    socket.destroy();
    return new Promise((resolve) => incoming?.on("close", resolve));
  });
  await send("POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 90\r\n\r\n{}");
  await left;
  await expect(read).rejects.toThrow("aborted");
});

test("a pipelined request is not begun before its turn", async () => {
  const steps: string[] = [];
  await serve(async ({ url }) => {
    const { pathname } = new URL(url);
    steps.push(`begin ${pathname}`);
    await new Promise(setImmediate);
    steps.push(`end ${pathname}`);
    return new Response();
  });
  await send("GET /1 HTTP/1.1\r\nHost: a\r\n\r\nGET /2 HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n");
  await text(socket);
  expect(steps).toEqual(["begin /1", "end /1", "begin /2", "end /2"]);
});

test("a request with no Host is served", async () => {
  await serve(async () => new Response("Well."));
  await send("GET /v1/health HTTP/1.0\r\n\r\n");
  expect(await text(socket)).toMatch(/^HTTP\/1.1 200 .*Well\.$/s);
});

test.each([
  ["/v1/sessions/%2e%2e", "a"],
  ["/v1/sessions/a\\b", "a"],
  ["/v1/sessions", "a b"],
])("%s on host %s gets an error of the usual shape", async (path, host) => {
  await serve(async () => new Response());
  await send(`GET ${path} HTTP/1.0\r\nHost: ${host}\r\n\r\n`);
  expect(await text(socket)).toMatch(/^HTTP\/1.1 404 .*\r\n\r\n\{"error":\{"code":"not_found","message":/s);
});
