import { expect, it } from "vitest";
import { readContent } from "./content";

const image = (mimeType) => ({ type: "image", mimeType, data: "AAAA" });

it("passes on an image only when the model can see its kind", () => {
  const result = { content: [image("image/png"), image("image/tiff")] };
  expect(readContent(result, true).images).toEqual([{ mediaType: "image/png", base64: "AAAA" }]);
  expect(readContent(result, false)).toEqual({ text: expect.stringContaining("cannot be shown"), images: [] });
});

it("falls back to structured content when there is no text", () => {
  expect(readContent({ content: [], structuredContent: { open: 3 } }, false).text).toBe('{"open":3}');
});
