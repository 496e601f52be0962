import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./globals.css";
import type { Metadata, Viewport } from "next";
import { cookies } from "next/headers";
import type { ReactNode } from "react";
import { parseTheme, THEME_COOKIE } from "@/app/ui/theme";

export const metadata: Metadata = {
  title: { default: "Holdpoint", template: "%s · Holdpoint" },
  description: "Chat with an AI agent. Nothing risky happens until a person says so.",
  robots: { index: false },
  appleWebApp: { title: "Holdpoint" },
};

export const viewport: Viewport = { interactiveWidget: "resizes-content" };

/** Reading a cookie also renders every page per request, which the nonce of the content policy needs. */
export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const theme = parseTheme((await cookies()).get(THEME_COOKIE)?.value);
  return (
    <html lang="en" data-theme={theme}>
      <body>{children}</body>
    </html>
  );
}
