// An open project. Its files and its scenario are in a worker of its own, which no edit of the form cancels.
import { WorkerClient } from "../../client/worker-client.js";
import { BROWSER_ZONE } from "../../state/browser-zone.js";
import { getCurrentSeconds, session } from "../../state/session.js";
import { isViewPair, store } from "../../state/store.js";

/**
 * @import { Method, RequestOf, ResponseOf } from "../../client/core.js"
 * @import { OpenProjectRequest, Pair, Part, ProjectProgress, ProjectSettings } from "../../client/protocol.d.ts"
 */

const STEP_BUDGET = 2000;
/** Drawing progress in every frame would take processor time from the worker. */
const PROGRESS_INTERVAL_MS = 200;

/** @param {any} response */
const isFinal = (response) => Boolean(response.done || response.error);

export class Project {
  /** The name of its directory or zip, if it has one. */
  name = "";
  /** Whether it was read from files, as opposed to a link or the form. */
  hasFiles = false;
  /** @type {ProjectSettings} What the user has corrected or answered. It is never stored. */
  settings = { directories: "", roots: "", airflow: "", answers: {}, unset: [] };
  now = getCurrentSeconds();
  /** @type {ProjectProgress | undefined} That of reading the files, before the worker starts. */
  progress;
  /** @type {{ parts: Part[] } | undefined} Why the files could not be read. */
  error;
  isClosed = false;
  /** @type {WorkerClient | undefined} */
  #worker;
  /** @type {Map<string, { key: string, cancel: () => void, response?: any }>} The latest job of each method. */
  #jobs = new Map();
  #progressTimer = 0;

  /**
   * @param {string} id
   * @param {() => void} onChange is called when a response or the progress has changed
   */
  constructor(id, onChange) {
    this.id = id;
    this.onChange = onChange;
  }

  /** Whether the worker has the files or the link. */
  get isOpen() {
    return this.#worker !== undefined && !this.isClosed;
  }

  /** @param {Pair[]} pairs of a link or of the form */
  openPairs(pairs) {
    const request = { pairs: pairs.filter((pair) => !isViewPair(pair)), now: this.now };
    this.#startWorker("openProjectLink", request, new Blob());
  }

  /**
   * @param {Partial<OpenProjectRequest>} request
   * @param {Blob} attachment
   */
  openFiles(request, attachment) {
    this.#startWorker("openProjectFiles", request, attachment);
  }

  /**
   * @param {Method} method
   * @param {object} request
   * @param {Blob} attachment
   */
  #startWorker(method, request, attachment) {
    this.#worker = new WorkerClient(session.core, { method, request: JSON.stringify(request), attachment });
  }

  /** @type {(request?: object) => any} */
  #completeRequest = (request) => ({ settings: this.settings, now: this.now, budget: STEP_BUDGET, ...request });

  /**
   * Returns the latest response to a request, which is undefined at first and partial until it is `done`.
   * A request that differs from the method's previous one cancels that job and starts another.
   * @template {Method} M
   * @param {M} method
   * @param {RequestOf<M> & object} [request]
   * @param {unknown} [version] A change of this value repeats the request.
   * @returns {ResponseOf<M> | undefined}
   */
  query(method, request, version) {
    if (!this.#worker) return undefined;
    const fullRequest = this.#completeRequest(request);
    const key = JSON.stringify([fullRequest, version]);
    const previous = this.#jobs.get(method);
    if (previous?.key === key) return previous.response;
    previous?.cancel();
    const cancel = this.#worker.startJob(method, fullRequest, (response) => {
      this.#jobs.set(method, { key, cancel, response });
      if (isFinal(response)) this.onChange();
      else this.scheduleProgress();
    });
    this.#jobs.set(method, { key, cancel });
    return undefined;
  }

  /**
   * Starts a job whose response is not kept.
   * @template {Method} M
   * @param {M} method
   * @param {RequestOf<M> & object} request
   * @param {(response: ResponseOf<M>) => void} onDone receives only the final response
   * @returns {() => void} cancels the job
   */
  startJob(method, request, onDone) {
    const onResponse = (/** @type {ResponseOf<M>} */ response) => isFinal(response) && onDone(response);
    return this.#worker?.startJob(method, this.#completeRequest(request), onResponse) ?? (() => {});
  }

  /**
   * Changes what every job depends on. The worker keeps only the latest import, so older jobs must not continue.
   * @param {{ settings?: ProjectSettings, now?: number }} changes
   */
  change(changes) {
    for (const { cancel } of this.#jobs.values()) cancel();
    this.#jobs.clear();
    Object.assign(this, changes);
    this.onChange();
  }

  /** Calls `onChange` within PROGRESS_INTERVAL_MS. */
  scheduleProgress() {
    this.#progressTimer ||= window.setTimeout(() => {
      this.#progressTimer = 0;
      this.onChange();
    }, PROGRESS_INTERVAL_MS);
  }

  close() {
    this.isClosed = true;
    this.#worker?.terminate();
  }
}

/** Returns the part of a request that selects the display zone. */
export const getZoneRequest = () => ({
  timezone: store.get("view.timezone"),
  browserZone: BROWSER_ZONE,
});

export const getActiveTab = () => (store.isOverviewTab ? store.get("tab") : "dags");

/** Returns the part of a request that selects a view and its DAGs. */
export function getViewRequest() {
  const tab = getActiveTab();
  return {
    ...getZoneRequest(),
    tab,
    range: store.get(`view.${tab}`),
    day: store.get("view.day"),
    search: store.get("view.search"),
    dag: store.get("view.dag"),
    sort: store.get("view.sort"),
    olderRelease: store.get("view.release"),
    newerRelease: store.get("compare"),
  };
}
