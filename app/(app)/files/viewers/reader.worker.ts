import { whyUnreadable } from "@/lib/text/documents/limits";

const READERS = {
  csv: async () => (await import("@/lib/text/csv-file")).readCsv,
  workbook: async () => (await import("@/lib/text/documents/workbook")).readWorkbook,
  word: async () => (await import("@/lib/text/documents/word")).readWord,
  slides: async () => (await import("@/lib/text/documents/slides")).readSlides,
};

export type ReaderName = keyof typeof READERS;
export type Reader<Name extends ReaderName> = Awaited<ReturnType<(typeof READERS)[Name]>>;

addEventListener("message", async ({ data: { name, args } }: MessageEvent<{ name: ReaderName; args: unknown[] }>) => {
  try {
    const read = await READERS[name]();
    try {
      postMessage({ content: await Reflect.apply(read, undefined, args) });
    } catch (error) {
      postMessage({ problem: whyUnreadable(error) });
    }
  } catch (error) {
    // The reader could not be fetched, which is no fault of the file's.
    reportError(error);
  }
});
