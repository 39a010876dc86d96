// The first DAG's advanced settings, and the Airflow configuration.
import { h } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { store } from "../../state/store.js";
import { createDagLabel } from "./current-dag.js";
import { createDagFields, ADVANCED_KEYS, TIMETABLE_KEYS } from "./dag.js";
import { createBooleanField, createTextField } from "./fields.js";
import { isUnknown } from "./unknown.js";
import { createZoneField } from "./zones.js";

/** @param {HTMLElement} element */
export function mount(element) {
  element.append(
    createTextField("until", t("settings.until")),
    h("h3", {}, t("settings.dag")),
    createDagLabel(),
    ...createDagFields("", ["dag_id", ...ADVANCED_KEYS]),
    h("h3", {}, t("settings.timetable")),
    ...createDagFields("", TIMETABLE_KEYS),
    h("h3", {}, t("settings.site")),
    createZoneField("default_timezone", "default_timezone"),
    createTextField("parallelism", "parallelism"),
    createBooleanField("create_cron_data_intervals", "create_cron_data_intervals"),
    createBooleanField("create_delta_data_intervals", "create_delta_data_intervals"),
  );
  const keys = [...element.querySelectorAll(".field")].map((field) => field.getAttribute("data-key") ?? "");
  return {
    summary() {
      const unknownCount = keys.filter(isUnknown).length;
      if (unknownCount) return t("settings.unknown_count", { count: unknownCount });
      const count = keys.filter((key) => store.get(key)).length;
      return count ? t("settings.count", { count }) : "";
    },
  };
}
