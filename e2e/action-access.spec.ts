import { expect, test } from "./testing/fixtures";

const CASES = [
  { action: "decide", call: { name: "shell", arguments: { command: "touch a" } }, button: "Approve" },
  {
    action: "answer",
    call: { name: "question", arguments: { question: "Which?", options: ["This one"] } },
    button: "This one",
  },
];

for (const { action, call, button } of CASES) {
  test(`the server action "${action}" serves the run's owner and nobody else`, async ({
    server,
    model,
    signIn,
    page,
  }) => {
    const owner = await signIn("member");
    model.script({ calls: [call] }, "Done.");
    const session = await owner.api.post("/v1/sessions", { title: "Mine" });
    const run = await owner.api.post(`/v1/sessions/${session.id}/runs`, { input: "Go" });
    const status = async () => (await owner.api.get(`/v1/runs/${run.id}`)).status;

    // The owner's own request is held back, and sent by everyone else first.
    const held = new Promise((resolve) => {
      owner.page.route("**/sessions/*", (route) =>
        route.request().method() === "POST" ? resolve(route) : route.continue(),
      );
    });
    await owner.page.goto(`/sessions/${session.id}`);
    await owner.page
      .getByRole("button", { name: new RegExp(`^${button}`) })
      .first()
      .click();
    const route = await held;
    const replay = async (sender, more = {}) => {
      const headers = { "next-action": route.request().headers()["next-action"], origin: server.url, ...more };
      const options = { headers, data: route.request().postData(), maxRedirects: 0 };
      return (await sender.request.post(route.request().url(), options)).text();
    };

    const colleagues = [await signIn("member"), await signIn("approver"), await signIn("admin")];
    for (const [shared, code] of [
      [false, "not_found"],
      [true, "forbidden"],
    ]) {
      await owner.api.patch(`/v1/sessions/${session.id}`, { shared });
      for (const colleague of colleagues) expect(await replay(colleague.page)).toContain(`"code":"${code}"`);
    }
    expect(await replay(page)).not.toContain('"result"');
    expect(await replay(page, { cookie: "holdpoint.session_token=made-up" })).not.toContain('"result"');
    expect(await replay(owner.page, { origin: "https://elsewhere.example" })).not.toContain('"result"');
    expect(await status()).toBe("waiting");

    await route.continue();
    await expect.poll(status).toBe("completed");
  });
}
