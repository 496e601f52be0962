export const FOLDED_COOKIE = "holdpoint-sidebar-folded";

/** Kept in a cookie so that the server paints the next page at the right width. */
export function rememberFolded(folded: boolean): void {
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is missing over plain HTTP
  document.cookie = `${FOLDED_COOKIE}=1; path=/; max-age=${folded ? 31_536_000 : 0}; samesite=lax`;
}
