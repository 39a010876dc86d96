/**
 * The IANA name of the browser's time zone, read while the WASM module compiles. Intl, for browsers without Temporal,
 * first loads a locale's data, which takes three times as long.
 * @type {string}
 */
export const BROWSER_ZONE =
  Reflect.get(globalThis, "Temporal")?.Now.timeZoneId() ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
