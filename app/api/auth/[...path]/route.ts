import { handleAuth } from "@/app/api/auth/endpoints";

export const dynamic = "force-dynamic";

export const GET = handleAuth;
export const POST = handleAuth;
