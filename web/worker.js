// The entry point of the Web Worker. It fetches nothing: the page posts the compiled module and the catalog.
import { JobRunner } from "./client/job-runner.js";

const runner = new JobRunner((report) => postMessage(report));
addEventListener("message", ({ data }) => runner.postMessage(data));
postMessage({ type: "ready" });
