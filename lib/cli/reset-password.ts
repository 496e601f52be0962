import { resetPassword } from "@/lib/team/passwords";
import { reachExistingDatabase } from "./database";

export async function printNewPassword(email: string): Promise<void> {
  await reachExistingDatabase();
  console.log(`The new password of ${email} is: ${await resetPassword(email)}`);
}
