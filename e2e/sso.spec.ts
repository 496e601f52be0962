import { startOidcProvider } from "@/lib/accounts/testing/oidc-provider";
import { expect, test } from "./testing/fixtures";

test("an admin sets up single sign-on and turns passwords off, and a newcomer gets in", async ({
  admin,
  page,
  server,
  allowedErrors,
}) => {
  allowedErrors.push(/status of 409/);
  const provider = await startOidcProvider(`${server.url}/api/auth/callback/sso`);
  const passwordsOff = admin.page.getByRole("switch", { name: "Turn off password login" });
  const save = admin.page.getByRole("button", { name: "Save" });

  await admin.page.goto("/admin/sso");
  await admin.page.getByLabel("Issuer").fill(provider.client.issuer);
  await admin.page.getByLabel("Client ID").fill(provider.client.client_id);
  await admin.page.getByLabel("Client secret").fill(provider.client.client_secret);
  await admin.page.getByLabel("Name on the sign-in button").fill("Company login");
  await admin.page.getByLabel("Allowed email domains").fill("example.com");
  await admin.page.getByRole("button", { name: "Turn on single sign-on" }).click();
  await passwordsOff.check();
  await save.click();
  await expect(admin.page.getByText("so that you cannot lock yourself out")).toBeVisible();

  provider.identity = { sub: "admin", email: admin.email, email_verified: true };
  await admin.page.getByRole("link", { name: "Try signing in" }).click();
  await expect(admin.page.getByText("Your account was linked to single sign-on")).toBeVisible();
  await expect(save).toBeEnabled();
  await passwordsOff.check();
  await save.click();
  await expect(admin.page.getByText("Saved", { exact: true })).toBeVisible();

  // From localhost, while the provider sends people back to 127.0.0.1.
  await page.goto(`${server.url.replace("127.0.0.1", "localhost")}/account#approval-1`);
  const signOn = page.getByRole("link", { name: "Continue with Company login" });
  await expect(signOn).toHaveAttribute("href", /approval-1/);
  provider.identity = { sub: "outsider", email: "outsider@example.org", email_verified: true };
  await signOn.click();
  await expect(page.getByText("not in a domain that may sign in here")).toBeVisible();
  await expect(page.getByLabel("Password")).toHaveCount(0);

  await page.context().clearCookies();
  provider.identity = { sub: "newcomer", email: "newcomer@example.com", email_verified: true, name: "Newcomer" };
  await signOn.click();
  await expect(page).toHaveURL(`${server.url}/account#approval-1`);
  await expect(page.getByText("You sign in through single sign-on")).toBeVisible();

  await admin.page.getByRole("button", { name: "Remove" }).click();
  await admin.page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await expect(passwordsOff).not.toBeChecked();
  await expect(admin.page.getByLabel("Issuer")).toBeEmpty();
  await provider.close();
});
