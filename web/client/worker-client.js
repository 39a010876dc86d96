// The page's side of the job protocol: starts the worker, sends it jobs, and replaces it when it crashes or blocks.
import { scheduleTask } from "../ui/task-queue.js";
import { JobRunner } from "./job-runner.js";

/**
 * @import { Core, Method, RequestOf, ResponseOf } from "./core.js"
 * @import { Call, Job, Report, Setup } from "./job-runner.js"
 *
 * @typedef {object} JobOptions
 * @property {object} [scenario] The "open" request of the scenario that the job reads.
 * @property {[method: Method, request: object]} [prerequisite] The call that builds the state that the job reads.
 *
 * @typedef {object} PendingJob
 * @property {Job} job
 * @property {object | undefined} scenario
 * @property {(response: any) => void} onResponse
 * @property {boolean} isSent
 * @property {number} crashCount
 * @property {string} lastResponse
 */

/** How long a cancelled call may block the worker before the worker is terminated. A new one has to simulate again. */
const CANCEL_TIMEOUT_MS = 200;
/** A job fails with engine.crashed at this number of crashes. */
const MAX_CRASH_COUNT = 2;

/**
 * @param {string} method
 * @param {unknown} request an object, or JSON text. With a `budget`, the call is stepped.
 * @returns {Call}
 */
function encodeCall(method, request) {
  if (typeof request === "string") return { method, request, isStepped: false };
  return { method, request: JSON.stringify(request), isStepped: "budget" in Object(request) };
}

export class WorkerClient {
  #core;
  #setup;
  /** @type {Worker | JobRunner | undefined} It is started by the first job. */
  #worker;
  #isWorkerAvailable = true;
  /** @type {Map<number, PendingJob>} */
  #jobs = new Map();
  #lastJobId = 0;
  /** @type {object | undefined} The scenario that the worker has received. */
  #sentScenario;
  /** @type {number | undefined} The id of the job whose call is blocking the worker. */
  #blockingJobId;
  #cancelTimer = 0;

  /**
   * @param {Core} core provides the compiled module and the catalog
   * @param {Setup} [setup] is repeated in each worker that replaces the first
   */
  constructor(core, setup) {
    this.#core = core;
    this.#setup = setup;
  }

  /** Cancels every job, and frees the worker's memory. */
  terminate() {
    this.#jobs.clear();
    this.#replaceWorker();
  }

  /**
   * Starts a job. Call `cancelScenarioJobs` before passing another `scenario`.
   * @template {Method} M
   * @param {M} method
   * @param {RequestOf<M>} request
   * @param {(response: ResponseOf<M>) => void} onResponse receives each changed partial response, then the final one
   * @param {JobOptions} [options]
   * @returns {() => void} cancels the job, after which `onResponse` is not called
   */
  startJob(method, request, onResponse, { scenario, prerequisite } = {}) {
    const id = ++this.#lastJobId;
    const job = {
      id,
      call: encodeCall(method, request),
      prerequisite: prerequisite && encodeCall(...prerequisite),
      usesScenario: Boolean(scenario),
    };
    this.#jobs.set(id, { job, scenario, onResponse, isSent: false, crashCount: 0, lastResponse: "" });
    scheduleTask(() => this.#sendJobs()); // After the current frame, which the worker would compete with for a processor.
    return () => this.#cancelJob(id);
  }

  /** Cancels every job that reads a scenario. */
  cancelScenarioJobs() {
    for (const [id, { scenario }] of this.#jobs) {
      if (scenario) this.#cancelJob(id);
    }
  }

  /** @param {number} id */
  #cancelJob(id) {
    if (this.#jobs.get(id)?.isSent) this.#worker?.postMessage({ type: "cancel", id });
    this.#jobs.delete(id);
    this.#startCancelTimer();
  }

  #startCancelTimer() {
    if (this.#blockingJobId === undefined || this.#jobs.has(this.#blockingJobId)) return;
    this.#cancelTimer ||= window.setTimeout(() => this.#replaceWorker(), CANCEL_TIMEOUT_MS);
  }

  /** @param {number} [id] */
  #setBlockingJob(id) {
    clearTimeout(this.#cancelTimer);
    this.#cancelTimer = 0;
    this.#blockingJobId = id;
    this.#startCancelTimer();
  }

  #sendJobs() {
    for (const pending of this.#jobs.values()) {
      if (pending.isSent) continue;
      const worker = this.#worker ?? this.#startWorker();
      if (pending.scenario && pending.scenario !== this.#sentScenario) {
        this.#sentScenario = pending.scenario;
        worker.postMessage({ type: "open", request: JSON.stringify(pending.scenario) });
      }
      worker.postMessage({ type: "run", job: pending.job });
      pending.isSent = true;
    }
  }

  /** Where there is no Web Worker, as in a frame sandboxed without allow-same-origin, jobs run on the main thread. */
  #startWorker() {
    const worker = this.#createWebWorker() ?? new JobRunner((report) => queueMicrotask(() => this.#receive(report)));
    const { program, catalog } = this.#core;
    worker.postMessage({ type: "start", module: program.module, catalog, setup: this.#setup });
    this.#worker = worker;
    return worker;
  }

  #createWebWorker() {
    if (!this.#isWorkerAvailable) return undefined;
    let worker;
    try {
      worker = new Worker(new URL("../worker.js", import.meta.url), { type: "module" });
    } catch {
      return undefined;
    }
    let isLoaded = false;
    worker.onmessage = ({ data }) => {
      isLoaded = true;
      if (worker === this.#worker) this.#receive(data);
    };
    worker.onerror = (event) => {
      event.preventDefault();
      if (worker !== this.#worker) return;
      if (isLoaded) return this.#recoverFromCrash();
      this.#isWorkerAvailable = false;
      this.#replaceWorker();
    };
    return worker;
  }

  /** Terminates the worker, and sends the pending jobs to a new one. */
  #replaceWorker() {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#sentScenario = undefined;
    this.#setBlockingJob(undefined);
    for (const pending of this.#jobs.values()) pending.isSent = false;
    this.#sendJobs();
  }

  /** @param {number} [id] the job that caused the crash. Without it, the crash counts against every job. */
  #recoverFromCrash(id) {
    const failedJobs = [];
    for (const pending of this.#jobs.values()) {
      if (id === undefined || id === pending.job.id) pending.crashCount++;
      if (pending.crashCount < MAX_CRASH_COUNT) continue;
      this.#jobs.delete(pending.job.id);
      failedJobs.push(pending);
    }
    this.#replaceWorker();
    for (const { onResponse } of failedJobs) onResponse(this.#core.createErrorResponse("engine.crashed"));
  }

  /** @param {Report} report */
  #receive(report) {
    this.#setBlockingJob(report.type === "blocking" ? report.id : undefined);
    if (report.type === "crash") return this.#recoverFromCrash(report.id);
    if (report.type !== "progress" && report.type !== "result") return;
    const pending = this.#jobs.get(report.id);
    if (report.type === "result") this.#jobs.delete(report.id);
    if (!pending || pending.lastResponse === report.response) return;
    pending.lastResponse = report.response;
    pending.onResponse(JSON.parse(report.response));
  }
}
