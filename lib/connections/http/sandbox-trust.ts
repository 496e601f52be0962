import { createHash, randomUUID, X509Certificate } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { homePath } from "@/lib/base/config";
import { addedRoots, serverRoots } from "@/lib/base/network/roots";
import { singleton } from "@/lib/base/singleton";
import type { Variables } from "@/lib/sandbox/environment";
import { authorityCertificate } from "./authority";

export const TRUST_IN_SANDBOX = "/sandbox/trust";

const BUNDLE_VARIABLES =
  "SSL_CERT_FILE CURL_CA_BUNDLE GIT_SSL_CAINFO REQUESTS_CA_BUNDLE PIP_CERT CARGO_HTTP_CAINFO AWS_CA_BUNDLE".split(" ");

/** These make a sandbox's programs trust the installation's authority, as well as the usual ones. */
export const TRUST_VARIABLES: Variables = {
  ...Object.fromEntries(BUNDLE_VARIABLES.map((name) => [name, `${TRUST_IN_SANDBOX}/bundle.pem`])),
  NODE_EXTRA_CA_CERTS: `${TRUST_IN_SANDBOX}/added.pem`,
  // Built with GnuTLS, wget reads none of the above.
  WGETRC: `${TRUST_IN_SANDBOX}/wgetrc`,
  JAVA_TOOL_OPTIONS: `-Djavax.net.ssl.trustStore=${TRUST_IN_SANDBOX}/java.jks`,
};

/** Java reads no PEM bundle. This is its JKS format with only trusted certificates, and the usual password. */
function javaKeyStore(certificates: string[]): Buffer {
  const number = (value: number, bytes: number): Buffer =>
    Buffer.from(value.toString(16).padStart(bytes * 2, "0"), "hex");
  const text = (value: string): Buffer[] => [number(value.length, 2), Buffer.from(value)];
  const entries = certificates.flatMap((pem, place) => {
    const { raw } = new X509Certificate(pem);
    return [number(2, 4), ...text(`root${place}`), number(0, 8), ...text("X.509"), number(raw.length, 4), raw];
  });
  const store = Buffer.concat([number(0xfeedfeed, 4), number(2, 4), number(certificates.length, 4), ...entries]);
  const checksum = createHash("sha1").update(Buffer.from("changeit", "utf16le").swap16()).update("Mighty Aphrodite");
  return Buffer.concat([store, checksum.update(store).digest()]);
}

async function writeTrustFiles(folder: string): Promise<void> {
  const own = await authorityCertificate();
  const all = [own, ...serverRoots()];
  const files = {
    "bundle.pem": `${all.join("\n")}\n`,
    "added.pem": `${[own, ...addedRoots()].join("\n")}\n`,
    wgetrc: `ca_certificate = ${TRUST_IN_SANDBOX}/bundle.pem\n`,
    "java.jks": javaKeyStore(all),
  };
  await mkdir(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    // Other processes' commands may be reading it.
    const draft = `${folder}/.${randomUUID()}`;
    await writeFile(draft, content);
    await rename(draft, join(folder, name));
  }
}

const written = singleton("trust files", () => new Set<string>());

/** The folder to show at TRUST_IN_SANDBOX. Each process writes it afresh, since the server's authorities may change. */
export async function trustFolder(): Promise<string> {
  const folder = homePath("trust");
  if (!written().has(folder) || !existsSync(folder)) await writeTrustFiles(folder);
  written().add(folder);
  return folder;
}
