import { createECDH } from "node:crypto";
import { config } from "@/lib/base/config";
import { deriveKey } from "@/lib/base/secrets";

/** What this installation signs its pushes with. It comes from the secret file, which every process and backup has. */
export function vapidDetails(): { subject: string; publicKey: string; privateKey: string } {
  const privateKey = deriveKey("web push");
  const curve = createECDH("prime256v1");
  curve.setPrivateKey(privateKey);
  const { protocol, origin, hostname } = new URL(config().HOLDPOINT_URL);
  return {
    // Push services take only these two kinds of contact.
    subject: protocol === "https:" ? origin : `mailto:holdpoint@${hostname}`,
    publicKey: curve.getPublicKey("base64url"),
    privateKey: privateKey.toString("base64url"),
  };
}
