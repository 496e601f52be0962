import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { withConnection } from "@/db/connect";
import { expect, test } from "./testing/fixtures";
import { expectBelongings } from "./testing/used-installation";

const FIXTURES = join(import.meta.dirname, "fixtures", "upgrade");

for (const version of readdirSync(FIXTURES)) {
  test(`an installation of version ${version} opens whole`, async ({ install, model }) => {
    const installation = await install(model.variables);
    const restored = await installation.run(["restore", join(FIXTURES, version, "backup.tar.gz")]);
    expect(restored).toEqual({ code: 0, output: expect.stringContaining("Restored") });

    // The fixture's approval would have expired a day after it was made.
    await installation.cluster.start();
    await withConnection(
      installation.cluster.url(),
      (sql) => sql`update holdpoint.gates set expires_at = now() + interval '1 day' where status = 'open'`,
    );
    await installation.start();
    await expectBelongings(
      installation,
      model,
      JSON.parse(readFileSync(join(FIXTURES, version, "belongings.json"), "utf8")),
    );
  });
}

test("a database from a newer version is refused", async ({ install }) => {
  const installation = await install();
  await installation.start();
  await withConnection(
    installation.cluster.url(),
    (sql) => sql`insert into holdpoint.migrations (position, hash) values (1000, 'later')`,
  );
  await installation.stop();

  for (const command of ["start", "doctor"]) {
    expect(await installation.run([command])).toEqual({
      code: 1,
      output: expect.stringContaining("This database comes from a newer version of Holdpoint: upgrade Holdpoint"),
    });
  }
});
