import type { ReactNode } from "react";
import { LogoMark } from "./logo";
import { Card } from "./sections";

interface StandaloneProps {
  title: string;
  description?: ReactNode;
  children: ReactNode;
}

/** The frame of a page outside the shell, such as signing in. */
export function Standalone({ title, description, children }: StandaloneProps): ReactNode {
  return (
    <main className="mx-auto flex min-h-dvh w-full max-w-md flex-col justify-center px-4 pt-10 pb-24">
      <LogoMark className="mx-auto size-10" />
      <h1 className="mt-5 text-center text-xl font-semibold tracking-tight">{title}</h1>
      {description && <p className="mt-1.5 text-center text-muted">{description}</p>}
      <Card className="mt-6 flex flex-col gap-4 sm:p-6">{children}</Card>
    </main>
  );
}
