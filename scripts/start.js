await import("./prepare.js");
await import("./checkout-env.js");
await import("../bin/holdpoint.js");
