// The package is large, so it is loaded late. Through this file, because bundlers differ on what `import()` gives of it.
export { encrypt, generateRequestDetails } from "web-push";
