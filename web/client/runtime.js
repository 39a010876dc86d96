// Runs a Go WASM program, and restarts it after a crash: Go's recover() does not catch a stack overflow.
import "./wasm_exec.js";
import { GoInstance } from "./go-instance.js";

/** @typedef {{ go: any, instance: WebAssembly.Instance }} Process */

const newGo = () => new (Reflect.get(globalThis, "Go"))();

/** @param {Process} process */
const runMain = ({ go, instance }) => new GoInstance(go, instance);

/**
 * @param {WebAssembly.Module} module
 * @returns {Promise<Process>}
 */
async function instantiate(module) {
  const go = newGo();
  return { go, instance: await WebAssembly.instantiate(module, go.importObject) };
}

/**
 * Starts an instance that is never restarted.
 * @param {WebAssembly.Module} module
 */
export async function startInstance(module) {
  return runMain(await instantiate(module));
}

/**
 * @param {GoInstance} instance
 * @param {string} catalog as JSON
 */
export function sendCatalog(instance, catalog) {
  instance.setCatalogue(Object.entries(JSON.parse(catalog)).flat().join("\0"));
}

export class Program {
  /** The compiled module, which the page shares with its worker. */
  module;
  /**
   * Chromium instantiates a module of this size only asynchronously, and a restart cannot wait.
   * @type {Process | undefined}
   */
  #standby;
  /** The current instance. */
  instance;

  /** @param {WebAssembly.Module} module */
  static async start(module) {
    return new Program(module, await instantiate(module));
  }

  /**
   * @param {WebAssembly.Module} module
   * @param {Process} process
   */
  constructor(module, process) {
    this.module = module;
    this.instance = runMain(process);
    this.#prepareStandby();
  }

  restart() {
    this.instance.stop();
    const go = newGo();
    this.instance = runMain(this.#standby ?? { go, instance: new WebAssembly.Instance(this.module, go.importObject) });
    this.#prepareStandby();
  }

  async #prepareStandby() {
    this.#standby = undefined;
    this.#standby = await instantiate(this.module);
  }
}
