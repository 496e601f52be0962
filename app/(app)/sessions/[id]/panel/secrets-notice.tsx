import type { ReactNode } from "react";
import { DownloadLink } from "@/app/(app)/files/panel-parts";
import type { PreviewedFile } from "@/app/(app)/files/viewers/viewer";
import { useChat } from "@/app/(app)/sessions/[id]/chat-context";
import { refusal } from "@/app/ui/api";
import { Notice } from "@/app/ui/notice";
import { useLoaded } from "@/app/ui/use-api";
import { describeSecrets, SECRETS_HEADER } from "@/lib/protocol/files";

async function secretsAt(url: string): Promise<{ names: string[]; isMasked: boolean }> {
  const response = await fetch(url, { headers: { Range: "bytes=0-0" }, cache: "no-store" });
  if (response.status !== 409)
    return { names: response.headers.get(SECRETS_HEADER)?.split(", ") ?? [], isMasked: true };
  const { secrets = [] }: { secrets?: string[] } = refusal(response.status, await response.json()).details ?? {};
  return { names: secrets, isMasked: false };
}

/** Says why the preview in `children` is not the file as the agent left it, or stands in its place. */
export function SecretsNotice({ file, children }: { file: PreviewedFile; children: ReactNode }): ReactNode {
  const { isOwner } = useChat();
  const { data } = useLoaded(file.url, file.size > 0 ? () => secretsAt(file.url) : null);
  // An artifact was masked for good, so only a workspace's file has an original.
  const original = isOwner && !file.artifactId && (
    <DownloadLink href={`${file.url}&with_secrets=true`}>Download unmasked</DownloadLink>
  );
  return (
    <>
      {data && data.names.length > 0 && (
        <Notice
          tone="hold"
          title={`This file holds ${describeSecrets(data.names)}`}
          action={original}
          className="m-4 mb-0 shrink-0"
        >
          {data.isMasked
            ? "It reads [masked] here and in the download."
            : "A binary file cannot be masked, so it is withheld."}
        </Notice>
      )}
      {data?.isMasked !== false && children}
    </>
  );
}
