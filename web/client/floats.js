// JavaScript parses the JSON number 1.0 as 1, which a template would then render as Python's int.

/** @type {WeakMap<object, Map<string, string>>} The source text of each container's integral floats, by key. */
const floatSources = new WeakMap();

/** @this {Record<string, unknown>} */
function restoreFloats() {
  const copy = Object.assign(Array.isArray(this) ? [] : {}, this);
  for (const [key, source] of floatSources.get(this) ?? []) {
    if (this[key] === Number(source)) Reflect.set(copy, key, Reflect.get(JSON, "rawJSON")(source));
  }
  return copy;
}

/**
 * A JSON.parse reviver that keeps integral floats as ordinary numbers, and makes JSON.stringify write them unchanged.
 * @this {object}
 * @param {string} key
 * @param {unknown} value
 * @param {{ source?: string }} [context]
 */
export function preserveFloats(key, value, context) {
  const source = context?.source;
  if (Number.isInteger(value) && source && source !== String(value)) {
    floatSources.set(this, (floatSources.get(this) ?? new Map()).set(key, source));
    Object.defineProperty(this, "toJSON", { value: restoreFloats, configurable: true });
  }
  return value;
}
