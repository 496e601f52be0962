import type { Route } from "@/app/v1/route-definition";

export const webhookRoutes: Route[] = [];
