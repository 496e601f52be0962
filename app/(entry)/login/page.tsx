import { headers } from "next/headers";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { EntryForm } from "@/app/(entry)/entry-form";
import { Field, Input } from "@/app/ui/field";
import { ErrorNotice } from "@/app/ui/notice";
import { Standalone } from "@/app/ui/standalone";
import { describeSsoRefusal } from "@/lib/protocol/sso";
import { signedInActor } from "@/lib/services/accounts/authenticate";
import { needsSetup } from "@/lib/services/accounts/setup";
import { signInOptions } from "@/lib/services/accounts/sign-in";
import { returnPath } from "@/lib/text/return-path";
import { SignOnLink } from "./sign-on-link";

export const metadata = { title: "Sign in" };

export default async function LoginPage({
  searchParams,
}: {
  searchParams: Promise<Record<string, unknown>>;
}): Promise<ReactNode> {
  const { next, error } = await searchParams;
  const destination = returnPath(next);
  if (!error && (await signedInActor(new Headers(await headers())))) redirect(destination);
  const { password, sso } = await signInOptions(destination);

  return (
    <Standalone title="Sign in to Holdpoint">
      <ErrorNotice error={error ? describeSsoRefusal(String(error)) : null} />
      {sso && <SignOnLink {...sso} />}
      {sso && password && (
        <p className="flex items-center gap-3 text-xs text-muted before:flex-1 before:border-t before:border-line after:flex-1 after:border-t after:border-line">
          or
        </p>
      )}
      {password && (
        <EntryForm
          endpoint="/api/auth/sign-in/email"
          destination={destination}
          submitLabel="Sign in"
          variant={sso ? "secondary" : "primary"}
        >
          <Field label="Email">
            <Input name="email" type="email" autoComplete="username" required autoFocus={!sso} />
          </Field>
          <Field label="Password">
            <Input name="password" type="password" autoComplete="current-password" required />
          </Field>
        </EntryForm>
      )}
      <p className="text-center text-[0.8125rem] text-muted">
        {(await needsSetup()) ? (
          <a href="/setup" className="link">
            This server has no admin yet. Set it up
          </a>
        ) : (
          "No account, or locked out? Ask an admin."
        )}
      </p>
    </Standalone>
  );
}
