import type { ModelEndpoint } from "@/lib/model/types";
import { DEFAULT_CONTEXT_WINDOW, TOUR_MODEL } from "@/lib/protocol/models";

export const TOUR_ENDPOINT: ModelEndpoint = {
  id: TOUR_MODEL,
  name: TOUR_MODEL,
  provider: "Scripted tour",
  // Never dialled: the tour's client has a fetch of its own.
  baseUrl: "http://tour.invalid/v1",
  apiKey: null,
  api: "chat",
  contextWindow: DEFAULT_CONTEXT_WINDOW,
  maxOutputTokens: null,
  stallSeconds: null,
  seesImages: false,
  price: { input: 0, output: 0 },
  scripted: true,
};
