// The Airflow release input: a list of the series that also accepts a typed or pasted version.
import { RELEASE_NAMES } from "../../client/releases.js";
import { saveLastRelease } from "../../state/last-release.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";
import { t } from "../../ui/labels.js";
import { attachCombobox } from "./combobox.js";
import { getCanonicalText } from "./readings.js";

/** @param {HTMLInputElement} input */
export function mountReleasePicker(input) {
  /** Stores only the visitor's own choice, not the release of an opened link or example. */
  async function saveChoice() {
    const text = store.get("airflow");
    await session.waitForSimulation();
    const name = text === store.get("airflow") && getCanonicalText("airflow");
    if (text && name) saveLastRelease(name);
  }

  /** @param {string} name */
  const completesInput = (name) => name.startsWith(input.value) && name !== input.value;
  attachCombobox(input, {
    label: t("form.releases"),
    suggest: (isBrowsing) =>
      RELEASE_NAMES.filter((name) => isBrowsing || completesInput(name)).map((name) => ({
        name,
        detail: name === session.overview?.airflow ? "✓" : "",
      })),
    choose({ name }) {
      store.set({ airflow: name });
      saveChoice();
    },
  });
  // The document's listener updates the store. This one is registered later, so it runs after it.
  document.addEventListener("input", ({ target }) => target === input && saveChoice());
  input.addEventListener("focus", () => input.select()); // A pasted version replaces the old one.
}
