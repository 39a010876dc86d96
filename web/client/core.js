// The RPC client. engine.js builds the public API on it, and the page uses it directly.
import { getCatalogUrl, getModuleUrl } from "../engine-files.js";
import { compileModule, fetchGzipCopy } from "./assets.js";
import { Program, sendCatalog } from "./runtime.js";

/** @import { ErrorResponse, Methods } from "./protocol.d.ts" */

/** @typedef {keyof Methods} Method */
/**
 * @template {Method} M
 * @typedef {Methods[M]["request"]} RequestOf
 */
/**
 * @template {Method} M
 * @typedef {Methods[M]["response"] & Partial<ErrorResponse>} ResponseOf An error response has only the `error` key.
 */

export class Core {
  /**
   * Loads the engine outside the page, which starts it from preload.js.
   * @param {string} language
   */
  static async load(language) {
    const catalog = fetchGzipCopy(getCatalogUrl(language)).then((response) => response.text());
    return Core.start(fetchGzipCopy(getModuleUrl()).then(compileModule), catalog);
  }

  /**
   * @param {Promise<WebAssembly.Module>} module
   * @param {Promise<string>} catalog as JSON
   */
  static async start(module, catalog) {
    return new Core(...(await Promise.all([module.then(Program.start), catalog])));
  }

  /** Called when a new instance has taken over after a crash. It has nothing open or mounted. */
  onRestart = () => {};

  /**
   * @param {Program} program
   * @param {string} catalog as JSON
   */
  constructor(program, catalog) {
    this.program = program;
    this.catalog = catalog;
    sendCatalog(this.program.instance, this.catalog);
  }

  /**
   * Never throws. A failed call returns `{error}`.
   * @template {Method} M
   * @param {M} method
   * @param {RequestOf<M>} [request] an object, or JSON text
   * @param {Parameters<typeof JSON.parse>[1]} [reviver] for the response
   * @returns {ResponseOf<M>}
   */
  call(method, request = {}, reviver) {
    let text;
    try {
      text = typeof request === "string" ? request : (JSON.stringify(request) ?? "null");
    } catch {
      return this.createErrorResponse("engine.not_json");
    }
    try {
      return JSON.parse(this.program.instance.call(method, text), reviver);
    } catch {
      this.program.restart();
      sendCatalog(this.program.instance, this.catalog);
      this.onRestart();
      return this.createErrorResponse("engine.crashed");
    }
  }

  /**
   * @param {string} id of a message in the catalog
   * @returns {any} an ErrorResponse, which is a valid response to every method
   */
  createErrorResponse(id) {
    const message = JSON.parse(this.catalog)[id];
    return { error: { field: "", id, message, parts: [{ text: message }] } };
  }
}
