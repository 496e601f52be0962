import type { ReactNode } from "react";
import { currentAdmin } from "@/app/current-actor";
import { AdminNav } from "./admin-nav";

export default async function AdminLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  await currentAdmin();
  return (
    <>
      <AdminNav />
      {children}
    </>
  );
}
