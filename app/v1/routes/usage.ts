import type { Route } from "@/app/v1/route-definition";

export const usageRoutes: Route[] = [];
