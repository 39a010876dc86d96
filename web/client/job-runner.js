// The worker's side of the job protocol: runs jobs in an engine instance of its own. See worker-client.js.
import { scheduleTask } from "../ui/task-queue.js";
import { sendCatalog, startInstance } from "./runtime.js";

/**
 * @typedef {object} Call
 * @property {string} method
 * @property {string} request JSON text.
 * @property {boolean} isStepped The call is repeated until its response has `done` or `error`.
 *
 * @typedef {object} Setup The first call of every instance. Its errors are reported by the calls that depend on it.
 * @property {string} method
 * @property {string} request JSON text.
 * @property {Blob} attachment
 *
 * @typedef {object} Job
 * @property {number} id
 * @property {Call} call
 * @property {Call} [prerequisite] Builds the engine state that `call` reads. It runs only if this instance lacks it.
 * @property {boolean} usesScenario
 *
 * @typedef {{ type: "start", module: WebAssembly.Module, catalog: string, setup?: Setup }
 *   | { type: "open", request: string }
 *   | { type: "run", job: Job }
 *   | { type: "cancel", id: number }} Command
 *
 * @typedef {{ type: "ready" }
 *   | { type: "blocking", id: number }
 *   | { type: "progress" | "result", id: number, response: string }
 *   | { type: "crash", id?: number }} Report
 * "blocking" precedes a call that is not stepped, during which no command is received.
 */

/** The time that a job runs before commands are received and the next job runs. */
const SLICE_MS = 6;
const SIMULATION_STEP = JSON.stringify({ budget: 500 });

/** @param {string} response */
function isFinal(response) {
  const { done, error } = JSON.parse(response);
  return Boolean(done || error);
}

export class JobRunner {
  #post;
  /** @type {import("./go-instance.js").GoInstance | undefined} Undefined before the instance starts and after `terminate`. */
  #instance;
  #isTerminated = false;
  #isScheduled = false;
  /** @type {Map<number, Generator<string | undefined, string>>} The unfinished jobs by id, in round-robin order. */
  #jobs = new Map();
  /** @type {string | undefined} The "open" request of a scenario whose simulation has not started. */
  #openRequest;
  #isSimulated = false;
  /** @type {Set<string>} The methods that have been called for the current scenario. */
  #calledMethods = new Set();

  /** @param {(report: Report) => void} post */
  constructor(post) {
    this.#post = post;
  }

  /**
   * Receives a command. It has the name of Worker's method, so that a runner can be used in place of a Worker.
   * @param {Command} command
   */
  postMessage(command) {
    switch (command.type) {
      case "start":
        this.#start(command.module, command.catalog, command.setup).catch(() => this.#reportCrash());
        break;
      case "open":
        this.#openRequest = command.request;
        this.#isSimulated = false;
        this.#calledMethods.clear();
        break;
      case "run":
        this.#jobs.set(command.job.id, this.#runJob(command.job));
        this.#scheduleSlice();
        break;
      case "cancel":
        this.#jobs.delete(command.id);
    }
  }

  terminate() {
    this.#isTerminated = true;
    this.#instance = undefined;
  }

  /**
   * @param {WebAssembly.Module} module
   * @param {string} catalog
   * @param {Setup} [setup]
   */
  async #start(module, catalog, setup) {
    const [instance, buffer] = await Promise.all([startInstance(module), setup?.attachment.arrayBuffer()]);
    if (this.#isTerminated) return;
    sendCatalog(instance, catalog);
    if (setup && buffer) instance.call(setup.method, setup.request, new Uint8Array(buffer));
    this.#instance = instance;
    this.#scheduleSlice();
  }

  /** @param {number} [id] the job that was running */
  #reportCrash(id) {
    this.terminate();
    this.#post({ type: "crash", id });
  }

  #scheduleSlice() {
    if (this.#isScheduled || this.#jobs.size === 0) return;
    this.#isScheduled = true;
    scheduleTask(() => {
      this.#isScheduled = false;
      this.#runSlice();
    });
  }

  /** Runs the first job for SLICE_MS, and moves it to the end of the queue unless it finishes. */
  #runSlice() {
    if (!this.#instance || this.#jobs.size === 0) return;
    const [[id, steps]] = this.#jobs;
    this.#jobs.delete(id);
    const deadline = performance.now() + SLICE_MS;
    let step;
    try {
      do step = steps.next();
      while (!step.done && performance.now() < deadline);
    } catch {
      return this.#reportCrash(id);
    }
    if (!step.done) this.#jobs.set(id, steps);
    if (step.value) this.#post({ type: step.done ? "result" : "progress", id, response: step.value });
    this.#scheduleSlice();
  }

  /**
   * @param {string} method
   * @param {string} request
   * @returns {string}
   */
  #callEngine(method, request) {
    return this.#instance?.call(method, request) ?? "";
  }

  /**
   * Yields after each step, with the partial response of `call` if there is one, and returns the final response.
   * @param {Job} job
   * @returns {Generator<string | undefined, string>}
   */
  *#runJob({ id, call, prerequisite, usesScenario }) {
    while (usesScenario && !this.#isSimulated) {
      this.#stepSimulation();
      yield;
    }
    if (prerequisite && !this.#calledMethods.has(prerequisite.method)) {
      const steps = this.#runCall(id, prerequisite);
      while (!steps.next().done) yield;
    }
    return yield* this.#runCall(id, call);
  }

  #stepSimulation() {
    if (this.#openRequest) this.#callEngine("open", this.#openRequest);
    this.#openRequest = undefined;
    this.#isSimulated = isFinal(this.#callEngine("step", SIMULATION_STEP));
  }

  /**
   * @param {number} id
   * @param {Call} call
   * @returns {Generator<string, string>}
   */
  *#runCall(id, { method, request, isStepped }) {
    this.#calledMethods.add(method);
    if (!isStepped) this.#post({ type: "blocking", id });
    for (;;) {
      const response = this.#callEngine(method, request);
      if (!isStepped || isFinal(response)) return response;
      yield response;
    }
  }
}
