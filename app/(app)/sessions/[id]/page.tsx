import type { Metadata } from "next";
import { notFound } from "next/navigation";
import { cache, type ReactNode } from "react";
import { titleOf } from "@/app/(app)/shell/session-pages";
import { currentActor } from "@/app/current-actor";
import { idSchema } from "@/lib/protocol/common";
import { isAppError } from "@/lib/protocol/errors";
import type { Session } from "@/lib/protocol/sessions";
import { listModels } from "@/lib/services/models";
import { serverInfo } from "@/lib/services/server-info";
import { getSession } from "@/lib/services/sessions";
import { latestTranscript } from "@/lib/services/transcripts";
import { Chat } from "./chat";

interface Props {
  params: Promise<{ id: string }>;
}

const findSession = cache(async (id: string): Promise<Session> => {
  const actor = await currentActor();
  if (!idSchema.safeParse(id).success) notFound();
  return getSession(actor, id).catch((error) => {
    if (isAppError(error) && error.code === "not_found") notFound();
    throw error;
  });
});

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: titleOf(await findSession((await params).id)) };
}

export default async function SessionPage({ params }: Props): Promise<ReactNode> {
  const actor = await currentActor();
  const session = await findSession((await params).id);
  const [transcript, models, { refusedModes }] = await Promise.all([
    latestTranscript(actor, session.id),
    listModels(actor),
    serverInfo(),
  ]);
  // Reasoning that was hidden never reached the page, so showing it starts from a fresh transcript.
  return (
    <Chat
      key={`${session.id} ${session.reasoning}`}
      initialSession={session}
      initialTranscript={transcript}
      models={models}
      refusedModes={refusedModes}
    />
  );
}
