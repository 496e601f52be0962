export const DOCUMENT_LIMITS = {
  bytes: 50 * 1024 * 1024,
  unpackedBytes: 200 * 1024 * 1024,
  pages: 2000,
  /** Of one sheet. */
  rows: 50_000,
  columns: 200,
};

/** Says why a document cannot be read, in words for a person or the model. */
export class Unreadable extends Error {}

const LOCKED = "It is protected by a password. Save a copy without one.";

/** A parser's own message means little to anyone, so it comes last. */
export function whyUnreadable(error: unknown): string {
  if (error instanceof Unreadable) return error.message;
  const detail = error instanceof Error ? error.message : String(error);
  if (/password/i.test(detail)) return LOCKED;
  return `It is damaged, or is not what its name says (${detail.slice(0, 120)}).`;
}
