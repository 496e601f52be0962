import { createDecipheriv, createECDH, hkdfSync, randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { importJWK, jwtVerify } from "jose";

/** The stand-in is on loopback, which only a team rule opens. */
export const ALLOW_STAND_IN = { action: "allow", tool: "network", pattern: "127.0.0.1", scope: "team" };

/**
 * A push service with one browser behind it. It checks the signature as the service would (RFC 8292) and decrypts as
 * the browser would (RFC 8291), with none of the sending library's code.
 */
export async function startPushService() {
  const [curve, auth] = [createECDH("prime256v1"), randomBytes(16)];
  curve.generateKeys();
  const server = createServer(async (request, response) => {
    const { headers } = request;
    const message = JSON.parse(decrypt(await buffer(request), curve, auth));
    const signer = await verify(headers.authorization, `http://${headers.host}`);
    service.received.push({ ...message, headers, signer });
    if (service.status) response.writeHead(service.status, { location: "/elsewhere" }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const service = {
    /** What it answers; null to hang. */
    status: 201,
    received: [],
    bodies: () => service.received.map(({ body }) => body),
    subscription: {
      endpoint: `http://127.0.0.1:${server.address().port}/${randomUUID()}`,
      keys: { p256dh: curve.getPublicKey("base64url"), auth: auth.toString("base64url") },
    },
    close: () => server.close().closeAllConnections(),
  };
  return service;
}

/** Gives the key that signed. */
async function verify(authorization, audience) {
  const [, token, signer] = authorization.match(/^vapid t=(.+), k=(.+)$/);
  const point = Buffer.from(signer, "base64url");
  const [x, y] = [point.subarray(1, 33), point.subarray(33)].map((half) => half.toString("base64url"));
  const key = await importJWK({ kty: "EC", crv: "P-256", x, y }, "ES256");
  await jwtVerify(token, key, { audience, requiredClaims: ["exp", "sub"] });
  return signer;
}

function decrypt(body, curve, auth) {
  const [salt, senderKey, record] = [body.subarray(0, 16), body.subarray(21, 86), body.subarray(86)];
  const info = Buffer.concat([Buffer.from("WebPush: info\0"), curve.getPublicKey(), senderKey]);
  const secret = Buffer.from(hkdfSync("sha256", curve.computeSecret(senderKey), auth, info, 32));
  const derive = (what, length) => Buffer.from(hkdfSync("sha256", secret, salt, `Content-Encoding: ${what}\0`, length));
  const decipher = createDecipheriv("aes-128-gcm", derive("aes128gcm", 16), derive("nonce", 12));
  decipher.setAuthTag(record.subarray(-16));
  const padded = Buffer.concat([decipher.update(record.subarray(0, -16)), decipher.final()]);
  return padded.subarray(0, padded.lastIndexOf(2)).toString();
}
