import { useRef, useState } from "react";
import { messageOf, refusal, unreachable } from "@/app/ui/api";
import { LIMITS } from "@/lib/protocol/common";
import { formatBytes, type Upload } from "@/lib/protocol/files";

export interface PendingFile {
  key: number;
  name: string;
  size: number;
  state: { progress: number } | { id: string } | { error: string };
  abort(): void;
}

/** By XMLHttpRequest, because fetch does not report an upload's progress. */
function upload(request: XMLHttpRequest, file: File, onProgress: (fraction: number) => void): Promise<Upload> {
  return new Promise((resolve, reject) => {
    if (file.size > LIMITS.uploadBytes) throw new Error(`Larger than the limit of ${formatBytes(LIMITS.uploadBytes)}.`);
    const form = new FormData();
    form.append("file", file);
    request.open("POST", "/v1/files");
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onerror = () => reject(unreachable());
    request.onload = () =>
      request.status === 201 ? resolve(request.response) : reject(refusal(request.status, request.response));
    request.send(form);
  });
}

export interface Uploads {
  files: PendingFile[];
  add(files: Iterable<File>): void;
  remove(files: PendingFile[]): void;
}

/** Each file starts to upload as soon as it is added, while the person goes on typing. */
export function useUploads(): Uploads {
  const [files, setFiles] = useState<PendingFile[]>([]);
  const nextKey = useRef(0);

  function add(chosen: Iterable<File>): void {
    for (const file of chosen) {
      const key = nextKey.current++;
      const request = new XMLHttpRequest();
      const pending = { key, name: file.name, size: file.size, state: { progress: 0 }, abort: () => request.abort() };
      const become = (state: PendingFile["state"]): void =>
        setFiles((all) => all.map((other) => (other.key === key ? { ...other, state } : other)));
      setFiles((all) => [...all, pending]);
      upload(request, file, (progress) => become({ progress })).then(
        ({ id }) => become({ id }),
        (error) => become({ error: messageOf(error) }),
      );
    }
  }

  function remove(removed: PendingFile[]): void {
    for (const file of removed) file.abort();
    setFiles((all) => all.filter(({ key }) => !removed.some((file) => file.key === key)));
  }

  return { files, add, remove };
}
