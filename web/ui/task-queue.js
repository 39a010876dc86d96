// Runs slices of long work as tasks of their own, so that the browser paints and takes input between them.
// Waiting for a frame each time would leave the processor idle, and setTimeout waits 4 ms once it is nested.

/** @type {{ callback?: () => void }[]} */
const queue = [];
const { port1, port2 } = new MessageChannel();
port1.onmessage = () => queue.shift()?.callback?.();

/**
 * @param {() => void} callback
 * @returns {() => void} cancels it
 */
export function scheduleTask(callback) {
  /** @type {(typeof queue)[0]} */
  const task = { callback };
  queue.push(task);
  port2.postMessage(0);
  return () => delete task.callback;
}

/**
 * Resolves in a task of its own.
 * @returns {Promise<void>}
 */
export const waitForTask = () => new Promise((resolve) => void scheduleTask(resolve));

/**
 * Returns a function that calls `task` after the next frame, once for any number of calls.
 * @param {() => void} task
 */
export function deferPastFrame(task) {
  const runLater = deferTask(task);
  let frame = 0;
  return () => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(runLater);
  };
}

/**
 * Returns a function that calls `task` in a task of its own, once for any number of calls. Called during a frame, it
 * leaves that frame to the timeline and the headline.
 * @param {() => void} task
 */
export function deferTask(task) {
  let cancel = () => {};
  return () => {
    cancel();
    cancel = scheduleTask(task);
  };
}
