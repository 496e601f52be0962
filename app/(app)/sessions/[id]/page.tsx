import type { Metadata } from "next";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { currentActor } from "@/app/current-actor";
import { idSchema } from "@/lib/protocol/common";
import { isAppError } from "@/lib/protocol/errors";
import { listModels } from "@/lib/services/admin/models";
import { worksInClone } from "@/lib/services/files/patch";
import { serverInfo } from "@/lib/services/server-info";
import { getSession } from "@/lib/services/sessions/sessions";
import { latestTranscript } from "@/lib/services/sessions/transcripts";
import { Chat } from "./chat";

// The chat renders the title itself, because a session is named while its page is open.
export const metadata: Metadata = { title: { absolute: "" } };

export default async function SessionPage({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const [actor, { id }] = await Promise.all([currentActor(), params]);
  if (!idSchema.safeParse(id).success) notFound();
  const session = await getSession(actor, id).catch((error) => {
    if (isAppError(error) && error.code === "not_found") notFound();
    throw error;
  });
  const [transcript, models, { refusedModes }, hasClone] = await Promise.all([
    latestTranscript(actor, session.id),
    listModels(actor),
    serverInfo(),
    worksInClone(actor, session.id),
  ]);
  // Reasoning that was hidden never reached the page, so showing it starts from a fresh transcript.
  return (
    <Chat
      key={`${session.id} ${session.reasoning}`}
      initialSession={session}
      initialTranscript={transcript}
      hasClone={hasClone}
      models={models}
      refusedModes={refusedModes}
    />
  );
}
