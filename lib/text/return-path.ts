const ANY_ORIGIN = "http://holdpoint.invalid";

/** Where to go after signing in. Anything that a browser would take to another site becomes the home page. */
export function returnPath(wanted: unknown): string {
  if (typeof wanted !== "string" || !wanted.startsWith("/") || !URL.canParse(wanted, ANY_ORIGIN)) return "/";
  const url = new URL(wanted, ANY_ORIGIN);
  const staysHere = url.origin === ANY_ORIGIN && !url.pathname.startsWith("//");
  return staysHere ? url.pathname + url.search + url.hash : "/";
}

export function loginPath(wanted: unknown): string {
  const next = returnPath(wanted);
  return next === "/" ? "/login" : `/login?${new URLSearchParams({ next })}`;
}

/** A browser carries a link's fragment along to the sign-in page, where it must be put back on the link. */
export function withFragment(path: string, fragment: string): string {
  return path.includes("#") ? path : path + fragment;
}
