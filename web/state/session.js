// Turns the store's pairs into a simulation in the engine. Only the newest edit is computed, and long work yields to frames.
import { DEFAULT_RELEASE } from "../client/releases.js";
import { WorkerClient } from "../client/worker-client.js";
import { t } from "../ui/labels.js";
import { deferTask, scheduleTask } from "../ui/task-queue.js";
import { store } from "./store.js";

/**
 * @import { Core, Method, RequestOf, ResponseOf } from "../client/core.js"
 * @import { LocalizedError, OverviewResponse, Pair, ScheduleDescription } from "../client/protocol.d.ts"
 *
 * @typedef {object} Reading The engine's parse result. The maps are indexed by key.
 * @property {ReadonlyMap<string, string>} texts The input that was read.
 * @property {LocalizedError[]} problems
 * @property {LocalizedError[]} notes
 * @property {string} zone In which dates without one were read.
 * @property {Record<string, string>} canonical
 * @property {Record<string, string>} defaults
 * @property {Record<string, ScheduleDescription>} schedules
 *
 * @typedef {"read" | "shown" | "progress"} Topic
 * "read": `parseResult` has changed. "shown": `overview` or a view key has. "progress": `progress` has.
 */

/** The time slice before yielding to the browser, and the scheduler iterations between deadline checks. */
const SLICE_MS = 6;
const STEP_BUDGET = 500;
/** The time slice for parsing the form, and the values between deadline checks. A longer parse is a task of its own. */
const PARSE_SLICE_MS = 12;
const PARSE_BUDGET = 400;
/** An update that takes longer leaves the rest of its work to later tasks. */
const MAX_UPDATE_MS = 30;
/** A shorter form is parsed without a budget, which needs a coroutine whose stack has to grow first. */
const SHORT_FORM_LENGTH = 2000;

/** Redacting this much text takes about a frame. */
const LONG_LINK_LENGTH = 16_000;

/** @param {Pair[]} pairs */
export const isLongLink = (pairs) =>
  pairs.reduce((length, { key, value }) => length + key.length + value.length, 0) > LONG_LINK_LENGTH;

/** Returns Unix seconds, rounded down to the minute so that displayed times omit seconds. */
export const getCurrentSeconds = () => Math.floor(Date.now() / 60_000) * 60;

class Session {
  /** @type {Core} */
  core = /** @type {any} */ (undefined);
  /** @type {Reading} */
  parseResult = {
    texts: new Map(),
    problems: [],
    notes: [],
    zone: "",
    canonical: {},
    schedules: {},
    defaults: { airflow: DEFAULT_RELEASE },
  };
  /** @type {OverviewResponse | undefined} It is kept while the form is invalid. */
  overview;
  /** Counts finished simulations, to distinguish a new one from a view change. */
  serial = 0;
  /** From 0 to 1; below 1 while a simulation takes more than a frame. */
  progress = 1;
  /** @type {LocalizedError | undefined} Why the address could not be read. Nothing is simulated until an edit. */
  brokenLink;
  /** Whether the last change was one step of a gesture, such as a keystroke. */
  isInGesture = false;
  /** Whether the form has so many values that its views are drawn in separate tasks. */
  isLarge = false;
  /** @type {WorkerClient} */
  worker = /** @type {any} */ (undefined);

  /** @type {Record<Topic, Set<() => void>>} */
  #listeners = { read: new Set(), shown: new Set(), progress: new Set() };
  #openedScenario = "";
  /** @type {"idle" | "parsing" | "simulating"} */
  #phase = "idle";
  #isScheduled = false;
  /** During an update, the time at which it has taken MAX_UPDATE_MS. */
  #drawDeadline = Infinity;
  #cancelSlice = () => {};
  /** @type {object | undefined} The request that is being simulated. */
  #request;
  /** @type {object | undefined} The request of the last completed simulation. */
  #lastValidRequest;
  /** The scenario that last crashed the engine. It is retried once. */
  #crashedScenario = "";

  /** @param {Core} core */
  attach(core) {
    this.core = core;
    this.worker = new WorkerClient(core);
    core.onRestart = () => queueMicrotask(() => this.#recover());
    store.subscribe(({ fromAddress, merge }) => {
      this.isInGesture = Boolean(merge);
      if (fromAddress || this.brokenLink) this.#openedScenario = "";
      if (!fromAddress) this.brokenLink = undefined;
      if (this.#openedScenario !== store.scenario) this.worker.cancelScenarioJobs();
      this.#schedule();
    });
  }

  /**
   * @param {Topic} topic
   * @param {() => void} listener
   * @returns {() => void} unsubscribes the listener
   */
  on(topic, listener) {
    this.#listeners[topic].add(listener);
    return () => void this.#listeners[topic].delete(listener);
  }

  /**
   * Returns a function that calls `draw` at once, or in a later task during a gesture, for a large form and after a slow
   * update. Use it for everything except the headline and the drawing of the open tab.
   * @param {() => void} draw
   */
  deferWhenBusy(draw) {
    const drawLater = deferTask(draw);
    return () => (this.isInGesture || this.isLarge || performance.now() > this.#drawDeadline ? drawLater() : draw());
  }

  /**
   * Calls the engine. The request's `dag` is the one shown, unless it names another.
   * @template {Method} M
   * @param {M} method
   * @param {RequestOf<M> & object} [request]
   */
  call(method, request) {
    return this.core.call(method, { dag: this.overview?.dag, ...request });
  }

  /**
   * Like `call`, but in the worker. The next edit of the scenario cancels the job. Restart it on "shown".
   * @template {Method} M
   * @param {M} method
   * @param {RequestOf<M> & object} request With a `budget`, the call is repeated until it is `done` or fails.
   * @param {(response: ResponseOf<M>) => void} onResponse receives each changed partial response, then the final one
   * @param {[method: Method, request: object]} [prerequisite] the call that builds the state that `method` reads
   * @returns {() => void} cancels the job
   */
  startJob(method, request, onResponse, prerequisite) {
    const dag = this.overview?.dag;
    return this.worker.startJob(method, { dag, ...request }, onResponse, {
      scenario: this.#lastValidRequest,
      prerequisite: prerequisite && [prerequisite[0], { dag, ...prerequisite[1] }],
    });
  }

  /**
   * Like `call` for a method that renders templates, but slow templates are left to a job.
   * @template {"rows" | "renderings" | "taskRenderings" | "taskRendering"} M
   * @param {M} method
   * @param {RequestOf<M> & object} request
   * @param {(response: ResponseOf<M>) => boolean} onResponse receives the response at once, and returns whether any
   *   rendering in it is pending. It then receives the job's response too.
   * @returns {() => void} cancels the job
   */
  startRendering(method, request, onResponse) {
    const isPending = onResponse(this.call(method, { ...request, quick: true }));
    return isPending ? this.startJob(method, request, onResponse) : () => {};
  }

  /**
   * Formats pairs as a link's redacted fragment: at once, or in the worker if they are long.
   * @param {Pair[]} pairs
   * @param {(response: ResponseOf<"joinLink">) => void} onResponse
   * @returns {() => void} cancels the job
   */
  joinLink(pairs, onResponse) {
    if (isLongLink(pairs)) return this.worker.startJob("joinLink", { pairs }, onResponse);
    onResponse(this.core.call("joinLink", { pairs }));
    return () => {};
  }

  /** The selected run's index: that of the `run` key, which counts from 1, or else the headline's. -1 if there is none. */
  get selected() {
    const index = Number(store.get("run")) - 1;
    return Number.isInteger(index) && index >= 0 && index < (this.overview?.runs ?? 0)
      ? index
      : (this.overview?.focus ?? -1);
  }

  /** Changes exactly when the selected run, or anything about it, may have. */
  get view() {
    return `${this.serial} ${this.overview?.dag} ${this.selected}`;
  }

  /** @param {number} index */
  select(index) {
    store.set({ run: index < 0 ? "" : String(index + 1) });
  }

  /** Simulates the scenario again at the current time. */
  refresh() {
    this.#openedScenario = "";
    this.#schedule();
  }

  /** @param {Topic} topic */
  #emit(topic) {
    for (const listener of this.#listeners[topic]) listener();
  }

  #schedule() {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    requestAnimationFrame(() => {
      this.#isScheduled = false;
      this.#advance();
    });
  }

  #advance() {
    this.#cancelSlice();
    if (store.isOverviewOpen && !this.brokenLink) return;
    const { serial } = this;
    const deadline = performance.now() + PARSE_SLICE_MS;
    this.#drawDeadline = performance.now() + MAX_UPDATE_MS;
    if (this.#openedScenario !== store.scenario || this.#phase === "parsing") this.#parse(deadline);
    // The first parse is slow because it compiles the module, and a further task would delay the headline.
    const isLate = performance.now() > (this.isLarge ? deadline : this.overview ? this.#drawDeadline : Infinity);
    if (this.#phase !== "idle" && isLate) this.#continueLater(0);
    else if (this.#phase === "simulating") this.#step();
    if (this.#phase === "idle") {
      this.progress = 1;
      if (serial !== this.serial || this.overview) this.#show(serial !== this.serial);
    }
    this.#emit("progress");
    this.#drawDeadline = Infinity;
  }

  /** @returns {Partial<ResponseOf<"open">>} */
  #open() {
    this.#openedScenario = store.scenario;
    this.#request = { pairs: store.pairs, now: getCurrentSeconds() };
    if (this.brokenLink) return { error: this.brokenLink };
    const budget = store.scenario.length > SHORT_FORM_LENGTH ? PARSE_BUDGET : 0;
    const response = this.core.call("open", { ...this.#request, budget });
    this.isLarge = Boolean(response.pending);
    return response;
  }

  /** @param {number} deadline */
  #parse(deadline) {
    /** @type {Partial<ResponseOf<"open">>} */
    let response = this.#openedScenario === store.scenario ? { pending: true } : this.#open();
    while (response.pending && performance.now() <= deadline)
      response = this.core.call("continueOpen", { budget: PARSE_BUDGET });
    if (response.pending) this.#phase = "parsing";
    else this.#publishParseResult(response);
  }

  /** @param {Partial<ResponseOf<"open">>} response */
  #publishParseResult(response) {
    const { error, notes = [], zone = "", canonical = {}, defaults, schedules } = response;
    const problems = error ? [error] : (response.problems ?? []);
    // The defaults are kept after an error, so the zone of their dates must be kept too.
    this.parseResult = {
      texts: store.texts,
      problems,
      notes,
      canonical,
      zone: defaults || store.get("from") ? zone : this.parseResult.zone,
      defaults: defaults ?? this.parseResult.defaults,
      schedules: schedules ?? {},
    };
    this.#phase = problems.length ? "idle" : "simulating";
    this.#emit("read");
  }

  /** Steps the simulation until it ends or SLICE_MS has passed, and returns the last response. */
  #runSlice() {
    const deadline = performance.now() + SLICE_MS;
    for (;;) {
      const response = this.core.call("step", { budget: STEP_BUDGET });
      if (response.done || response.error || performance.now() > deadline) return response;
    }
  }

  #step() {
    const { done, error, progress } = this.#runSlice();
    if (done || error) this.#phase = "idle";
    if (error) this.#reportError(error);
    else if (done) {
      this.serial++;
      this.#lastValidRequest = this.#request;
      this.worker.cancelScenarioJobs();
    } else this.#continueLater(progress);
  }

  /** @param {number} progress */
  #continueLater(progress) {
    this.progress = Math.min(progress, 0.99);
    this.#cancelSlice = scheduleTask(() => this.#advance());
  }

  /** @param {boolean} isNewSimulation whether a simulation has just ended */
  #show(isNewSimulation) {
    const dag = store.get("dag");
    const { overview } = this;
    if (isNewSimulation || overview?.dag !== (overview?.dags.includes(dag) ? dag : overview?.dags[0])) {
      const response = this.core.call("overview", { dag });
      if (response.error) return this.#reportError(response.error);
      this.overview = response;
    }
    this.#emit("shown");
  }

  /** @param {LocalizedError} fieldError */
  #reportError(fieldError) {
    this.parseResult = { ...this.parseResult, problems: [fieldError] };
    this.#emit("read");
  }

  /** A new instance of the engine has nothing open. This reopens the last valid scenario after a crash. */
  #recover() {
    const isRepeatedCrash = this.#crashedScenario === store.scenario;
    this.#crashedScenario = store.scenario;
    if (!isRepeatedCrash) this.#openedScenario = "";
    const isReopened =
      !isRepeatedCrash && this.#lastValidRequest && !this.core.call("open", this.#lastValidRequest).error;
    this.#phase = isReopened ? "simulating" : "idle";
    this.#request = this.#lastValidRequest;
    if (isRepeatedCrash) {
      const message = t("problems.crashed");
      this.#reportError({ field: "", id: "engine.crashed", message, parts: [{ text: message }] });
    }
    this.worker.cancelScenarioJobs();
    this.overview = undefined;
    this.#emit("shown");
    this.#schedule();
  }

  /**
   * Resolves once the latest edit has been simulated or rejected.
   * @returns {Promise<void>}
   */
  waitForSimulation() {
    const isIdle = () => this.#openedScenario === store.scenario && this.#phase === "idle";
    return new Promise((resolve) => {
      if (isIdle()) return resolve();
      const unsubscribe = this.on("progress", () => {
        if (!isIdle()) return;
        unsubscribe();
        resolve();
      });
    });
  }
}

export const session = new Session();
