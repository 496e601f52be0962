import { setNonce } from "get-nonce";
import { config } from "zod/v4/core";

// Dialogs and menus lock scrolling with a style element, which the content policy admits only with the page's nonce.
setNonce(document.querySelector<HTMLScriptElement>("script[nonce]")?.nonce ?? "");

// Zod would otherwise probe for eval, which the policy reports as a violation.
config({ jitless: true });
