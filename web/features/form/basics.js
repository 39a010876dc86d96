// The inputs that index.html holds, so that they show before any script has loaded.
import { byId, redraw } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { bindBasicsToCurrentDag } from "./current-dag.js";
import { bindFields, onFieldsRefreshed } from "./fields.js";
import { getCanonicalText } from "./readings.js";
import { mountReleasePicker } from "./release.js";
import { anchorFocusedField, mountFormToggle } from "./viewport.js";
import { mountZoneChips, attachZoneSearch } from "./zones.js";

/** The inputs start empty and unchecked, so any value in them is user input. */
export function readEarlyInput() {
  const entries = [...new FormData(/** @type {HTMLFormElement} */ (byId("form")))];
  return Object.fromEntries(entries.filter(([, value]) => value).map(([key, value]) => [key, String(value)]));
}

function showFromLabel() {
  const key = byId("already-running-label").parentElement?.dataset.key ?? "";
  const label = t(getCanonicalText(key) === "true" ? "form.from_running" : "form.from");
  redraw(byId("from-label"), label, () => label);
}

export function mountBasics() {
  bindFields();
  bindBasicsToCurrentDag();
  onFieldsRefreshed(showFromLabel);
  mountFormToggle();
  anchorFocusedField();
  mountReleasePicker(/** @type {HTMLInputElement} */ (byId("airflow")));
  attachZoneSearch(/** @type {HTMLInputElement} */ (byId("timezone")));
  mountZoneChips(/** @type {HTMLInputElement} */ (byId("zones")));
}
