// A running instance of a Go module: the JavaScript side of wasm/bridge/bridge.go.

/** The pause between slices of garbage collection. Go marks for about a quarter of it. */
const BACKGROUND_WORK_DELAY_MS = 20;
const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

export class GoInstance {
  #go;
  /** @type {{ mem: WebAssembly.Memory } & Record<string, (...args: number[]) => number>} */
  #exports;
  #isStopped = false;
  #isBackgroundWorkScheduled = false;

  /** Go reads `argument`, calls `createCallback` and sets `mountTimeline`. */
  #host = {
    /** @type {unknown} */
    argument: undefined,
    createCallback: (/** @type {number} */ index) => (/** @type {unknown} */ argument) => {
      if (this.#isStopped) return;
      this.#host.argument = argument;
      this.#exports.invokeCallback(index);
      this.#host.argument = undefined;
      this.#scheduleBackgroundWork();
    },
    /** @type {(callbacks: object) => void} */
    mountTimeline() {},
  };

  /**
   * Runs the module's main function, which returns to JavaScript once it blocks.
   * @param {any} go a `Go` of wasm_exec.js
   * @param {WebAssembly.Instance} instance
   */
  constructor(go, instance) {
    this.#go = go;
    this.#exports = /** @type {any} */ (instance.exports);
    go.exit = () => {
      throw new Error("the Go program exited");
    };
    Reflect.set(globalThis, "dagtimeHost", this.#host);
    go.run(instance);
    Reflect.deleteProperty(globalThis, "dagtimeHost");
  }

  /**
   * Throws if the program crashes.
   * @param {string} method
   * @param {string} request as JSON
   * @param {Uint8Array} [attachment]
   * @returns {string} the response as JSON
   */
  call(method, request, attachment = new Uint8Array()) {
    const [nameBytes, requestBytes] = [encoder.encode(method), encoder.encode(request)];
    this.#writeInput(nameBytes, requestBytes, attachment);
    const header = this.#exports.call(nameBytes.length, requestBytes.length) >>> 0;
    const { buffer } = this.#exports.mem;
    const [address, , length] = new Uint32Array(buffer, header, 3); // A slice header has 64-bit fields.
    this.#scheduleBackgroundWork();
    return decoder.decode(new Uint8Array(buffer, address, length));
  }

  /** @param {string} text as for rpc.Server.SetCatalogue */
  setCatalogue(text) {
    this.#writeInput(encoder.encode(text));
    this.#exports.setCatalogue();
  }

  /**
   * @param {object} callbacks the root element and the listeners that wasm/bridge/timeline.go reads
   * @returns {Record<string, (argument?: unknown) => void>}
   */
  mountTimeline(callbacks) {
    const binding = { ...callbacks, calls: {} };
    this.#host.mountTimeline(binding);
    return binding.calls;
  }

  /** Keeps listeners and timers from resuming a crashed instance. */
  stop() {
    this.#isStopped = true;
    this.#go._resume = () => {};
  }

  /** @param {...Uint8Array} parts */
  #writeInput(...parts) {
    let address = this.#exports.allocateInput(parts.reduce((sum, part) => sum + part.length, 0)) >>> 0;
    for (const part of parts) {
      new Uint8Array(this.#exports.mem.buffer).set(part, address);
      address += part.length;
    }
  }

  /** Finishes a garbage collection between calls, so that the next input does not wait for it. */
  #scheduleBackgroundWork() {
    if (this.#isBackgroundWorkScheduled) return;
    this.#isBackgroundWorkScheduled = true;
    setTimeout(() => {
      this.#isBackgroundWorkScheduled = false;
      if (this.#isStopped) return;
      const startedAt = performance.now();
      this.#exports.runBackgroundWork();
      if (performance.now() - startedAt >= 1) this.#scheduleBackgroundWork();
    }, BACKGROUND_WORK_DELAY_MS);
  }
}
