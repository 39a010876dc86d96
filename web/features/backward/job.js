// Sends a tab's keys to the worker as a job. An edit cancels the previous job.
import { refreshFields } from "../form/fields.js";
import { setViewParseResult } from "../form/readings.js";
import { getCurrentSeconds, session } from "../../state/session.js";
import { store } from "../../state/store.js";

/** The work units per step, after which the worker checks its deadline. */
const BUDGET = 60;

/**
 * @param {"backward" | "compare"} method also the tab's name
 * @param {RegExp} keyPattern
 * @param {HTMLElement} results marked as busy until the response is complete
 * @param {(response: any, request: object) => void} onResponse receives each partial response, then the one that is `done`
 * @returns {() => void} starts the job with the current keys
 */
export function createJobStarter(method, keyPattern, results, onResponse) {
  let cancel = () => {};

  /**
   * @param {any} response
   * @param {object} request
   * @param {typeof store.texts} texts the input that `request` was made from
   */
  function showResponse(response, request, texts) {
    const { error, done = true, problems = [], defaults, canonical } = response;
    setViewParseResult(method, { texts, problems, defaults, canonical });
    results.ariaBusy = String(!done);
    const errorProposal = { title: error, verdict: "fails", notes: [], exceptions: [] };
    onResponse(error ? { done, problems, proposals: [errorProposal] } : response, request);
    refreshFields();
  }

  // The tab calls the returned function after every change while it is visible.
  store.subscribe(() => cancel());

  return () => {
    cancel();
    results.ariaBusy = "true";
    const { pairs, texts } = store;
    const keys = Object.fromEntries(
      pairs.filter(({ key }) => keyPattern.test(key)).map(({ key, value }) => [key, value]),
    );
    const request = { keys, now: getCurrentSeconds(), budget: BUDGET };
    cancel = session.startJob(method, request, (response) => showResponse(response, request, texts));
  };
}
