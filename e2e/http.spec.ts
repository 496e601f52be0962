import { get, type IncomingMessage } from "node:http";
import { LIMITS } from "@/lib/protocol/common";
import { expect, test } from "./testing/fixtures";

test("a client that offers HTTP/2 is answered, also once Next has served a page", async ({ server }) => {
  await (await fetch(`${server.url}/login`)).text();
  const headers = { connection: "Upgrade, HTTP2-Settings", upgrade: "h2c", "http2-settings": "" };
  for (const path of ["/v1/health", "/login"]) {
    const response = await new Promise<IncomingMessage>((resolve, reject) =>
      get(server.url + path, { headers }, resolve).on("error", reject),
    );
    expect(response.resume().statusCode).toBe(200);
  }
});

test("an upload past the limit gets its 413", async ({ server }) => {
  const form = new FormData();
  form.set("file", new Blob([Buffer.alloc(LIMITS.uploadBytes + 2 ** 20)]), "large.bin");
  expect(await server.api.call("POST", "/v1/files", form)).toMatchObject({
    status: 413,
    body: { error: { code: "payload_too_large" } },
  });
});
