import { createECDH, generateKeyPairSync, webcrypto } from "node:crypto";
import { isIP } from "node:net";
import { createSecureContext, type SecureContext } from "node:tls";
import { deriveKey } from "@/lib/base/secrets";
import { singleton } from "@/lib/base/singleton";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const NAME = "CN=Holdpoint connections";
const DAY_MS = 86_400_000;

const daysFromNow = (days: number): Date => new Date(Date.now() + days * DAY_MS);

/** Derived from the installation's secret, so every process has the same one and there is nothing more to back up. */
async function authorityKeys(): Promise<{ privateKey: CryptoKey; publicKey: CryptoKey }> {
  const secret = deriveKey("certificate authority");
  const curve = createECDH("prime256v1");
  curve.setPrivateKey(secret);
  const point = curve.getPublicKey();
  const [x, y, d] = [point.subarray(1, 33), point.subarray(33), secret].map((bytes) => bytes.toString("base64url"));
  const jwk = { kty: "EC", crv: "P-256", x, y };
  return {
    privateKey: (await webcrypto.subtle.importKey("jwk", { ...jwk, d }, ALGORITHM, false, ["sign"])) as CryptoKey,
    publicKey: (await webcrypto.subtle.importKey("jwk", jwk, ALGORITHM, true, ["verify"])) as CryptoKey,
  };
}

/** Loaded on first use, so that an installation without connections does not pay for the library. */
const authority = singleton("certificate authority", async () => {
  await import("reflect-metadata");
  const x509 = await import("@peculiar/x509");
  const keys = await authorityKeys();
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    name: NAME,
    notBefore: daysFromNow(-1),
    notAfter: daysFromNow(3650),
    signingAlgorithm: ALGORITHM,
    keys,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  return { x509, keys, pem: certificate.toString("pem") };
});

/** What sandboxes trust. Nothing outside one needs to. */
export async function authorityCertificate(): Promise<string> {
  return (await authority()).pem;
}

/** A key and a certificate for one host name or address, as PEM. */
async function issueCertificate(host: string): Promise<{ key: string; cert: string }> {
  const { x509, keys } = await authority();
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const certificate = await x509.X509CertificateGenerator.create({
    subject: "CN=Holdpoint connection",
    issuer: NAME,
    notBefore: daysFromNow(-1),
    notAfter: daysFromNow(30),
    signingAlgorithm: ALGORITHM,
    publicKey: new Uint8Array(publicKey.export({ type: "spki", format: "der" })),
    signingKey: keys.privateKey,
    extensions: [
      new x509.SubjectAlternativeNameExtension([{ type: isIP(host) ? "ip" : "dns", value: host }]),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      await x509.AuthorityKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  return { key: privateKey.export({ type: "pkcs8", format: "pem" }).toString(), cert: certificate.toString("pem") };
}

const issued = singleton("issued certificates", () => new Map<string, { context: SecureContext; renewAt: Date }>());

/** With this, the proxy answers as the host. */
export async function identityOf(host: string): Promise<SecureContext> {
  const known = issued().get(host);
  if (known && known.renewAt > new Date()) return known.context;
  const context = createSecureContext(await issueCertificate(host));
  issued().set(host, { context, renewAt: daysFromNow(7) });
  return context;
}
