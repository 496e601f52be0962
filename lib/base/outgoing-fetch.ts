import type { RequestInit as UndiciInit } from "undici";

/**
 * A fetch that waits for as long as its signal lets it, where Node's own gives up after 300 s of silence. It sends
 * through the process's dispatcher, so a proxy given to `setGlobalDispatcher` serves it as it does Node's.
 */
export const outgoingFetch: typeof fetch = async (url, init) => {
  const { getGlobalDispatcher, fetch: undiciFetch } = (await import("undici")).default;
  const dispatcher = getGlobalDispatcher().compose(
    (dispatch) => (options, handler) => dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler),
  );
  // undici's types and the DOM's describe the same objects.
  return (await undiciFetch(url as string | URL, { ...(init as UndiciInit), dispatcher })) as unknown as Response;
};
