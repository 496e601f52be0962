"use client";

import { ArrowRight, MessageCircleQuestion } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/app/ui/button";
import { Checkbox, Input } from "@/app/ui/field";
import { ErrorNotice } from "@/app/ui/notice";
import { useAction } from "@/app/ui/use-action";
import { useHydrated } from "@/app/ui/use-hydrated";
import type { QuestionRequest, QuestionResponse } from "@/lib/protocol/approvals";
import { answer } from "./actions";
import { resultOf } from "./result-of";
import { WaitingCard } from "./waiting-card";

interface QuestionCardProps {
  runId: string;
  request: QuestionRequest;
  mayAnswer: boolean;
  onAnswered(): void;
}

export function QuestionCard({ runId, request, mayAnswer, onAnswered }: QuestionCardProps): ReactNode {
  const { run, pending, error } = useAction({ refresh: false });
  const hydrated = useHydrated();
  const [ticked, setTicked] = useState<string[]>([]);
  const [typed, setTyped] = useState("");
  const options = [...new Set(request.options)];
  const answers = [...options.filter((option) => ticked.includes(option)), typed.trim()].filter(Boolean);

  async function send(response: QuestionResponse): Promise<void> {
    if (await run(() => resultOf(answer(runId, request.clarify_id, response)))) onAnswered();
  }

  return (
    <WaitingCard
      gateId={request.clarify_id}
      label="Question from the agent"
      icon={MessageCircleQuestion}
      title={request.question}
      expiresAt={request.expires_at}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void send(request.multiple ? answers : typed.trim());
        }}
      >
        <fieldset disabled={!mayAnswer || !hydrated || pending} className="flex min-w-0 flex-col gap-2">
          {options.map((option) =>
            request.multiple ? (
              <Checkbox
                key={option}
                label={option}
                checked={ticked.includes(option)}
                onChange={({ target }) =>
                  setTicked(target.checked ? [...ticked, option] : ticked.filter((other) => other !== option))
                }
                className="py-1 wrap-anywhere"
              />
            ) : (
              <Button
                key={option}
                onClick={(event) => event.detail <= 1 && send(option)}
                className="h-auto min-h-9 justify-between border-line bg-sunken py-1.5 shadow-none text-left font-normal whitespace-normal wrap-anywhere pointer-coarse:h-auto pointer-coarse:min-h-11"
              >
                {option}
                <ArrowRight aria-hidden className="text-muted" />
              </Button>
            ),
          )}
          <div className="mt-1 flex gap-2">
            <Input
              aria-label="Your answer"
              placeholder={options.length > 0 ? "Or in your own words" : "Your answer"}
              maxLength={20_000}
              value={typed}
              onChange={(event) => setTyped(event.target.value)}
            />
            <Button type="submit" variant="primary" disabled={answers.length === 0}>
              Answer
            </Button>
          </div>
        </fieldset>
      </form>
      <ErrorNotice error={error} />
    </WaitingCard>
  );
}
