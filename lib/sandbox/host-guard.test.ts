import { expect, test } from "vitest";
import { contextWith } from "@/lib/policy/testing/judging";
import { HostGuard, isPrivateAddress } from "./host-guard";

// These addresses are only classified. Nothing connects to them.
test.each([
  ...[
    "127.0.0.1",
    "127.9.9.9",
    "0.0.0.0",
    "10.0.0.1",
    "172.16.0.1",
    "192.168.1.1",
    "169.254.1.1",
    "100.64.0.1",
    "224.0.0.1",
  ],
  ...["::", "::1", "fe80::1", "fd00::1", "fec0::1", "::ffff:10.0.0.1", "::7f00:1", "64:ff9b::a00:1", "2002:a00:1::"],
])("%s is private", (address) => expect(isPrivateAddress(address)).toBe(true));

test.each(["93.184.216.34", "172.32.0.1", "2606:2800:220:1::1", "::ffff:93.184.216.34"])("%s is public", (address) =>
  expect(isPrivateAddress(address)).toBe(false),
);

test("a command that tries many hosts has only the first ten offered", async () => {
  const guard = new HostGuard(async () => contextWith(), []);
  for (let index = 0; index < 30; index++) await expect(guard.check(`host${index}.invalid`)).rejects.toThrow("refused");
  expect(guard.refusals).toHaveLength(10);
});

test("a member's own allow rule and auto mode open nothing", async () => {
  const guard = new HostGuard(
    async () => contextWith(["allow network a.invalid"], { role: "member", mode: "auto" }),
    [],
  );
  await expect(guard.check("a.invalid")).rejects.toThrow("needs an approval");
});
