import type { ReactNode } from "react";
import { FileView, type FileViewProps } from "@/app/(app)/files/file-view";
import { DocumentLinks } from "@/app/(app)/sessions/[id]/linked-artifacts";
import { SecretsNotice } from "./secrets-notice";

export function SessionFileView(props: Omit<FileViewProps, "surround">): ReactNode {
  const { file } = props;
  const surround = (preview: ReactNode): ReactNode => (
    <SecretsNotice file={file}>
      <DocumentLinks path={file.path} artifactId={file.artifactId}>
        {preview}
      </DocumentLinks>
    </SecretsNotice>
  );
  return <FileView {...props} surround={surround} />;
}
