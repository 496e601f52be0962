import Link from "next/link";
import type { ReactNode } from "react";
import { buttonClass } from "@/app/ui/button";
import { Standalone } from "@/app/ui/standalone";

export default function NotFound(): ReactNode {
  return (
    <Standalone title="There is nothing here">
      <p className="text-center text-muted">The page does not exist, was deleted, or is not yours to see.</p>
      <Link href="/" className={buttonClass({ variant: "primary" })}>
        Go to Holdpoint
      </Link>
    </Standalone>
  );
}
