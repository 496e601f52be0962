import { useRouter } from "next/navigation";
import { useActivity } from "@/app/(app)/shell/activity";
import { api } from "@/app/ui/api";
import type { NewSession, Session } from "@/lib/protocol/sessions";

type StartSession = (fields: Partial<NewSession>, input: string, attachments?: string[]) => Promise<void>;

/** Makes a session, sends its first message and goes there. */
export function useStartSession(navigation: "push" | "replace" = "push"): StartSession {
  const router = useRouter();
  const { put, remove } = useActivity();

  return async (fields, input, attachments = []) => {
    const session = await api<Session>("POST", "/v1/sessions", fields);
    try {
      await api("POST", `/v1/sessions/${session.id}/runs`, { input, attachments });
    } catch (refusal) {
      // The message stays in the composer, so the empty session would only be litter.
      await api("DELETE", `/v1/sessions/${session.id}`).then(
        () => remove(session.id),
        () => put(session),
      );
      throw refusal;
    }
    router[navigation](`/sessions/${session.id}`);
  };
}
