// Keeps an "always from now" embed current while it stays open.
import { getCurrentSeconds, session } from "../../state/session.js";

const CHECK_INTERVAL_MS = 10_000;

/** Simulates again whenever the minute has changed, unless the frame is hidden or a drag is in progress. */
export function followClock() {
  let simulatedAt = getCurrentSeconds();
  function refreshIfStale() {
    const isBusy = document.hidden || document.querySelector("body:active") || session.progress < 1;
    if (isBusy || !session.overview?.followsClock || simulatedAt === getCurrentSeconds()) return;
    simulatedAt = getCurrentSeconds();
    session.refresh();
  }
  setInterval(refreshIfStale, CHECK_INTERVAL_MS);
  document.addEventListener("visibilitychange", refreshIfStale);
}
