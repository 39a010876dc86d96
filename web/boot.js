// A classic script, so it runs even if modules fail: it reports startup errors, starts the downloads, and sets the
// theme and language before the first paint.
import { startPreloads } from "./client/preload.js";
import { chooseLanguage } from "./features/language/choose.js";

const root = document.documentElement;

for (const [, key, value] of (location.search + location.hash).matchAll(/[?#&](theme|embed)=(\w+)/g))
  root.dataset[key] = value;

root.lang = chooseLanguage();
const releaseDirectory = new URL(".", /** @type {HTMLScriptElement} */ (document.currentScript).src);

// The page loads only from its own host. A header cannot name the host, and in a sandboxed frame WebKit matches nothing
// with 'self'.
const ownHost = `'self' ${releaseDirectory.origin}`;
const policy = [
  `default-src ${ownHost}`,
  `script-src ${ownHost} 'wasm-unsafe-eval'`,
  `style-src ${ownHost} 'unsafe-inline'`,
  `img-src ${ownHost} data: blob:`,
].join("; ");
document.head.append(
  Object.assign(document.createElement("meta"), { httpEquiv: "Content-Security-Policy", content: policy }),
);

startPreloads(releaseDirectory, root.lang);

// index.html contains its static labels in every language, so that it can report a failed load.
function translateStaticLabels() {
  for (const element of document.querySelectorAll(`[data-${root.lang}]`))
    element.textContent = element.getAttribute(`data-${root.lang}`);
}
document.addEventListener("readystatechange", translateStaticLabels, { once: true });

/** @param {unknown} cause */
function showStartupError(cause) {
  if (root.dataset.state === "ready") return;
  if (document.readyState === "loading")
    return document.addEventListener("DOMContentLoaded", () => showStartupError(cause));
  root.dataset.state = "failed";
  document.getElementById("failure-cause")?.replaceChildren(String(cause));
  document.getElementById("failure")?.removeAttribute("hidden");
}

addEventListener("unhandledrejection", (event) => showStartupError(event.reason));
addEventListener(
  "error",
  (event) => {
    if (event.target instanceof HTMLScriptElement) showStartupError(event.target.src);
    else if (event.message) showStartupError(event.message);
  },
  true,
);
addEventListener("submit", (event) => event.preventDefault());
