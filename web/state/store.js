// The page's whole state: the pairs of a link, with their text as it was typed. docs/reference/links.md lists the keys.

/** @import { Pair } from "../client/protocol.d.ts" */

/**
 * @typedef {object} ChangeOptions
 * @property {boolean} [merge] One step of a gesture, such as a keystroke: it is undone together with the steps before it.
 * @property {string} [gesture] For `replace`: consecutive calls with the same name are one step of undo.
 * @property {boolean} [navigate] Adds an entry to the browser's history.
 * @property {boolean} [keepView] Keeps the window and the selected run, although the runs change.
 * @property {boolean} [fromAddress] The change comes from the address.
 */

const VIEW_KEY = /^(lang|embed|theme|inputs|tab|window|run|at|label|dag|compare|view\..*)$/;
/** Each of these view keys is invalidated when a key that it matches changes. */
const INVALIDATED_BY = {
  run: /^(dag|airflow|from|(dag\d+\.)?(schedule|timetable|start_date|timezone|catchup|already_running))$/,
  at: /^(from|schedule|timetable|start_date)$/,
  window: /^(dag|from|(dag\d+\.)?(schedule|timetable|start_date|already_running))$/,
};
/** The values of `tab` that select a view of the overview. */
export const OVERVIEW_TABS = ["dags", "load", "calendar", "dependencies", "findings", "upgrade"];
const UNDO_LIMIT = 200;
const GESTURE_MS = 1500;

/**
 * Whether a key leaves the simulation as it is. `zones` does not count, because the engine reads it with the scenario.
 * @param {Pair} pair
 */
export const isViewPair = ({ key }) => VIEW_KEY.test(key);

/** @param {Pair[]} pairs */
const serializeScenario = (pairs) => JSON.stringify(pairs.filter((pair) => !isViewPair(pair)));

class Store {
  /** @type {Pair[]} Never changed in place, and without empty values. */
  pairs = [];
  /** Changes exactly when the scenario has to be simulated again. */
  scenario = "";
  /** @type {ReadonlyMap<string, string>} The pairs by key. Never changed in place. */
  texts = new Map();
  /** @type {Set<(options: ChangeOptions) => void>} */
  #listeners = new Set();
  /** @type {Pair[][]} */
  #undoStack = [];
  /** @type {Pair[][]} */
  #redoStack = [];
  #gesture = { keys: "", at: 0 };

  /** @param {string} key */
  get(key) {
    return this.texts.get(key) ?? "";
  }

  /** @param {string} key one that may repeat */
  getAll(key) {
    return this.pairs.filter((pair) => pair.key === key).map((pair) => pair.value);
  }

  /** @param {string} key a view key that holds a boolean */
  isOn(key) {
    return /^(1|true|yes|on)$/i.test(this.get(key).trim());
  }

  get embedded() {
    return this.isOn("embed");
  }

  get isOverviewTab() {
    return OVERVIEW_TABS.includes(this.get("tab"));
  }

  /** Whether the overview of a project, or of the scenario's DAGs, replaces the form and its views. */
  get isOverviewOpen() {
    return this.texts.has("project") || this.isOverviewTab;
  }

  /**
   * Returns the sorted numbers that follow a prefix in the keys: those of "event1." and "event4." for "event".
   * @param {string} prefixWord
   */
  listNumbers(prefixWord) {
    const pattern = new RegExp(`^${prefixWord}([1-9]\\d*)\\.`);
    return [...new Set(this.pairs.map(({ key }) => Number(pattern.exec(key)?.[1])))]
      .filter(Boolean)
      .sort((a, b) => a - b);
  }

  /**
   * Changes some keys, which keep their positions. "" removes a key, and a list repeats it.
   * @param {Record<string, string | string[]>} changes
   * @param {ChangeOptions} [options]
   */
  set(changes, options = {}) {
    const keys = Object.keys(changes);
    const invalidated = Object.entries(INVALIDATED_BY).filter(
      ([, causes]) => !options.keepView && keys.some((key) => causes.test(key)),
    );
    let pairs = this.pairs;
    for (const [key, values] of Object.entries({
      ...Object.fromEntries(invalidated.map(([key]) => [key, ""])),
      ...changes,
    })) {
      const index = pairs.findIndex((pair) => pair.key === key);
      pairs = pairs.filter((pair) => pair.key !== key);
      pairs.splice(index < 0 ? pairs.length : index, 0, ...[values].flat().map((value) => ({ key, value })));
    }
    this.#edit(pairs, options, options.merge ? keys.join() : "");
  }

  /**
   * Removes every key that starts with a prefix, such as "event2.".
   * @param {string} prefix
   */
  removeAll(prefix) {
    this.#edit(
      this.pairs.filter(({ key }) => !key.startsWith(prefix)),
      {},
      "",
    );
  }

  /**
   * Replaces the scenario. It can be undone, and Back returns from it.
   * @param {Pair[]} pairs
   * @param {ChangeOptions} [options]
   */
  replace(pairs, options = { navigate: true }) {
    this.#edit(pairs, options, options.gesture ?? "");
  }

  /**
   * As `replace`, but keeps the language and theme.
   * @param {Pair[]} pairs
   */
  load(pairs) {
    this.replace([...pairs, ...this.pairs.filter(({ key }) => key === "lang" || key === "theme")]);
  }

  get canUndo() {
    return this.#undoStack.length > 0;
  }

  get canRedo() {
    return this.#redoStack.length > 0;
  }

  undo() {
    this.#moveBetweenStacks(this.#undoStack, this.#redoStack);
  }

  redo() {
    this.#moveBetweenStacks(this.#redoStack, this.#undoStack);
  }

  /**
   * @param {(options: ChangeOptions) => void} listener called at once after each change
   * @returns {() => void} unsubscribes the listener
   */
  subscribe(listener) {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /**
   * @param {Pair[]} newPairs
   * @param {ChangeOptions} options
   * @param {string} keys of the gesture, if it is one
   */
  #edit(newPairs, options, keys) {
    const pairs = newPairs.filter(({ value }) => value !== "");
    if (!options.fromAddress && !options.navigate && JSON.stringify(pairs) === JSON.stringify(this.pairs)) return;
    if (this.scenario && serializeScenario(pairs) !== this.scenario) {
      const continuesGesture = keys && keys === this.#gesture.keys && performance.now() - this.#gesture.at < GESTURE_MS;
      if (!continuesGesture) this.#undoStack = [...this.#undoStack.slice(-UNDO_LIMIT), this.pairs];
      this.#redoStack = [];
      this.#gesture = { keys, at: performance.now() };
    }
    this.#publish(pairs, options);
  }

  /**
   * @param {Pair[][]} from
   * @param {Pair[][]} to
   */
  #moveBetweenStacks(from, to) {
    const pairs = from.pop();
    if (!pairs) return;
    to.push(this.pairs);
    this.#gesture.keys = "";
    this.#publish(pairs, {});
  }

  /**
   * @param {Pair[]} pairs
   * @param {ChangeOptions} options
   */
  #publish(pairs, options) {
    this.pairs = pairs;
    this.scenario = serializeScenario(pairs);
    this.texts = new Map(pairs.map(({ key, value }) => [key, value]));
    for (const listener of this.#listeners) listener(options);
  }
}

export const store = new Store();
