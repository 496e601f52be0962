import type { ReactNode } from "react";
import { Card } from "./sections";

interface FieldGroupProps {
  title: string;
  description: ReactNode;
  children: ReactNode;
}

/** One part of a long form, with its explanation beside it where there is room. */
export function FieldGroup({ title, description, children }: FieldGroupProps): ReactNode {
  return (
    <section className="grid gap-x-10 gap-y-3 lg:grid-cols-[15rem_1fr]">
      <div className="lg:pt-4">
        <h2 className="text-base font-semibold">{title}</h2>
        <p className="mt-1 text-muted">{description}</p>
      </div>
      <Card className="flex flex-col gap-5">{children}</Card>
    </section>
  );
}
