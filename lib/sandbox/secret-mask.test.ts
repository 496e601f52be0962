import fc from "fast-check";
import { expect, test } from "vitest";
import { maskValues, SecretMask } from "./secret-mask";

test("masks a value as it is, quoted, encoded, or as the password of an address", () => {
  const secret = 'p@ss "wörd"/123';
  const printed = [secret, JSON.stringify(secret), encodeURIComponent(secret)].join(" ");
  expect(maskValues(printed, [secret])).toBe('[masked] "[masked]" [masked]');
  expect(maskValues(Buffer.from(`${secret}\n`).toString("base64"), [secret])).toMatch(/^\[masked\].{0,4}$/);
  expect(maskValues("login hunter22 failed", ["postgres://app:hunter22@db/app"])).toBe("login [masked] failed");
  expect(maskValues("> second line", ["first line\nsecond line"])).toBe("> [masked]");
});

test("holds back only what may be the start of a secret, and leaves other bytes alone", () => {
  const mask = new SecretMask(["topsecret"]);
  expect(mask.push(Buffer.from([0xff, 0x00, 0xc3]))).toEqual(Buffer.from([0xff, 0x00, 0xc3]));
  expect(mask.push(Buffer.from("on top")).toString()).toBe("on ");
  expect(mask.push(Buffer.from(" of tops")).toString()).toBe("top of ");
  expect(mask.end().toString()).toBe("tops");
});

test("gives the same text, with no secret in it, wherever the chunks are cut", () => {
  const letters = (minLength: number, maxLength: number) =>
    fc.string({ unit: fc.constantFrom("x", "é"), minLength, maxLength });
  const property = fc.property(
    fc.array(letters(3, 7), { minLength: 1, maxLength: 3 }),
    letters(10, 60),
    fc.integer({ min: 1, max: 9 }),
    (secrets, text, size) => {
      const [mask, bytes, pieces] = [new SecretMask(secrets), Buffer.from(text), [] as Buffer[]];
      for (let at = 0; at < bytes.length; at += size) pieces.push(mask.push(bytes.subarray(at, at + size)));
      const streamed = Buffer.concat([...pieces, mask.end()]).toString();
      expect(streamed).toBe(maskValues(text, secrets));
      for (const secret of secrets) expect(streamed).not.toContain(secret);
    },
  );
  fc.assert(property, { seed: 4, numRuns: 500 });
});
